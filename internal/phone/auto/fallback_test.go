package auto

import (
	"context"
	"errors"
	"image"
	"testing"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/adb"
	"github.com/hermesgateway/hermes-gateway/internal/phone/upstream"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

// bothWays uses two phones, so that a test can tell which way was taken.
func bothWays(t *testing.T) (d phone.Driver, byADB, byApp *phonesim.Phone) {
	byADB, byApp = phonesim.New(), phonesim.New()
	return phone.Fallback(
		adb.New(adb.Options{Server: serve(t)(phonesim.ServeADB(byADB))}),
		upstream.New("http://"+serve(t)(phonesim.ServeApp(byApp, ""))),
	), byADB, byApp
}

func TestTheAppServesOnlyWhileADBHasNoPhone(t *testing.T) {
	d, byADB, byApp := bothWays(t)
	for _, step := range []struct {
		link phonesim.Link
		want phone.Way
	}{{phonesim.Unplugged, phone.WayUpstream}, {phonesim.Online, phone.WayADB}} {
		byADB.SetLink(step.link)
		if status, err := d.Status(t.Context()); err != nil || status.Way != step.want {
			t.Errorf("%s: way = %s, err = %v", step.link, status.Way, err)
		}
	}
	byADB.SetLink(phonesim.Unauthorized)
	byApp.SetLink(phonesim.Unplugged)
	if _, err := d.Status(t.Context()); !errors.Is(err, phone.ErrUnauthorized) {
		t.Errorf("with neither way, err = %v, want adb's advice", err)
	}
}

func TestAnActionOfUnknownOutcomeIsNotTriedTheOtherWay(t *testing.T) {
	d, byADB, byApp := bothWays(t)
	byADB.OnAction(func(context.Context, phonesim.Kind) { byADB.SetLink(phonesim.Unplugged) })
	if err := d.Tap(t.Context(), image.Pt(5, 5)); err == nil || phone.IsNotDone(err) || byApp.Commands() > 0 {
		t.Errorf("err = %v, and the app got %d calls", err, byApp.Commands())
	}
}
