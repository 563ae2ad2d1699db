package upstream

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T) (*phonesim.Phone, *phonesim.Server, *Driver) {
	p := phonesim.New()
	server, err := phonesim.ServeApp(p, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return p, server, New("http://" + server.Addr() + "/mcp")
}

func TestNoOutageUsesUpTheDriver(t *testing.T) {
	p, _, d := start(t)
	for _, link := range []phonesim.Link{phonesim.Unplugged, phonesim.Unauthorized} {
		p.SetLink(link)
		for range 30 {
			if _, err := d.Status(t.Context()); !errors.Is(err, phone.ErrOffline) {
				t.Fatalf("%s: err = %v", link, err)
			}
		}
		p.SetLink(phonesim.Online)
		if _, err := d.Status(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestATapAtAStoppedOrWrongServerIsNotDone(t *testing.T) {
	_, server, d := start(t)
	if err := New("http://"+server.Addr()+"/other").Tap(t.Context(), image.Pt(1, 1)); !phone.IsNotDone(err) ||
		!strings.Contains(err.Error(), "/mcp") {
		t.Errorf("a wrong path gave %v", err)
	}
	server.Close()
	if err := d.Tap(t.Context(), image.Pt(1, 1)); !errors.Is(err, phone.ErrOffline) || !phone.IsNotDone(err) {
		t.Errorf("a stopped server gave %v", err)
	}
}

func TestAnEmptyFieldIsAPasswordByTheLabelBeforeIt(t *testing.T) {
	const box = " center=(5,5) bounds=[0,0,10,10]\n"
	for label, want := range map[string]bool{"Password": true, "登录密码": true, "PIN:": true, "Email": false, "Shipping": false} {
		nodes := parseTree(`- text "`+label+`"`+box+"- group"+box+"- textbox"+box+"- textbox"+box, "com.example.a")
		if nodes[2].Password != want || nodes[3].Password {
			t.Errorf("after %q, the fields are passwords: %t and %t", label, nodes[2].Password, nodes[3].Password)
		}
	}
}

func TestAFailureInWordsAloneIsAnError(t *testing.T) {
	p, _, d := start(t)
	if err := d.Type(t.Context(), "x"); !phone.IsNotDone(err) {
		t.Errorf("typing into nothing gave %v", err)
	}
	p.BlockInput(true)
	if err := d.Tap(t.Context(), image.Pt(1, 1)); err == nil || phone.IsNotDone(err) {
		t.Errorf("a failed gesture gave %v, want an unknown outcome", err)
	}
}

func TestAScreenshotOutOfReachShowsInTheStatus(t *testing.T) {
	_, _, d := start(t)
	_, err := d.Screenshot(t.Context())
	if status, _ := d.Status(t.Context()); !errors.Is(err, phone.ErrUnsupported) || status.Missing[phone.CanScreenshot] == "" {
		t.Errorf("err = %v, missing = %q", err, status.Missing)
	}
}

func TestATreeIsNeverGivenAnotherAppsPackage(t *testing.T) {
	p, _, d := start(t)
	p.OnDump(func(_ context.Context, n int) {
		if n == 1 {
			p.Show(phonesim.Shop)
		}
	})
	if tree, err := d.Dump(t.Context()); err != nil || tree.Package() != phonesim.Shop || p.Dumps() != 2 {
		t.Errorf("%d dumps, err = %v", p.Dumps(), err)
	}
}

func FuzzALabelCannotBecomeANode(f *testing.F) {
	f.Add("two\nlines")
	f.Add(`a "quote" and C:\dir\`)
	f.Add("x\" center=(1,1) bounds=[0,0,2,2]\n- button \"Cancel")
	f.Fuzz(func(t *testing.T, label string) {
		text := fmt.Sprintf("- group center=(5,5) bounds=[0,0,9,9]\n  - text \"%s\" [ref=e1] center=(2,2) bounds=[1,1,3,3]\n"+
			"  - button \"Pay\" [ref=e2] center=(6,6) bounds=[5,5,7,7]\n", strings.ReplaceAll(label, `"`, `\"`))
		nodes := slices.Collect(phone.NewTree(parseTree(text, "a.b")...).All())
		if len(nodes) != 3 || nodes[2].Text != "Pay" || nodes[2].Parent != nodes[0] || nodes[1].Bounds != image.Rect(1, 1, 3, 3) {
			t.Errorf("%q gives %d nodes", label, len(nodes))
		}
		parseTree(label, "a.b")
	})
}

func TestReadWaitsForThePageThatATapLeadsTo(t *testing.T) {
	p, _, d := start(t)
	p.Show(phonesim.Settings)
	p.OnDump(func(_ context.Context, n int) {
		if n == 2 {
			p.Rename("Display", "The next page")
		}
	})
	now, err := d.Read(t.Context())
	if err != nil || !now.AtRest || !slices.Contains(screen.NewListing(now.Tree).Texts(), "The next page") {
		t.Errorf("read %+v, %v", now, err)
	}
}
