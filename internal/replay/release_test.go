package replay

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// The files in testdata/release were learned and saved by the code of commit bd30289, and must not be made again.
func (h *harness) copyFromRelease(name string) {
	h.write(name+".yaml", string(must.Get(os.ReadFile("testdata/release/"+name+".yaml"))))
}

func TestShortcutsOfTheReleaseReplay(t *testing.T) {
	t.Parallel()
	h := start(t)
	for name, want := range map[string]struct{ taps, key, value string }{
		"wifi":     {"Network & internet, Wi-Fi", phonesim.WiFi, "on"},
		"check-in": {"Check in, Confirm", phonesim.Points, "130"},
		"send":     {"Alice, Message, Send", phonesim.Sent, "good morning"},
		"cart":     {"Coffee beans, Add to cart", phonesim.Cart, "1"},
	} {
		h.copyFromRelease(name)
		h.reset()
		h.say("/run " + name)
		h.tapped(strings.Split(want.taps, ", ")...)
		if got := h.phone.Value(want.key); got != want.value {
			t.Errorf("%s left %s at %q", name, want.key, got)
		}
	}
	for name, want := range map[string]string{"battery": "Battery level: 80%", "version": "Android version: 14"} {
		h.copyFromRelease(name)
		h.reset()
		h.contains(h.say("/run "+name), want)
	}
}

func TestOptionalStepOfTheReleaseRunsWhenItsPopUpComes(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.copyFromRelease("wifi")
	h.phone.OnDump(func(_ context.Context, n int) {
		if n == 2 {
			h.phone.Popup("What is new", "Understood")
		}
	})
	h.say("/run wifi")
	h.tapped("Network & internet", "Understood", "Wi-Fi")
}

func TestMapOfTheReleaseLeadsBack(t *testing.T) {
	t.Parallel()
	var old store.AppMap
	if err := json.Unmarshal(must.Get(os.ReadFile("testdata/release/settings-map.json")), &old); err != nil {
		t.Fatal(err)
	}
	for name, install := range map[string]func(*harness){
		"a shortcut of the release": func(h *harness) { h.copyFromRelease("wifi") },
		"a new shortcut": func(h *harness) {
			h.script = turnOnWiFi
			h.say("Turn on Wi-Fi")
			must.Get(h.lib.Save(h.Context(), "feishu:oc_1", "wifi"))
			h.script = nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := start(t)
			install(h)
			h.reset()
			if err := h.store.Phone(store.DefaultPhone).AddEpisode(t.Context(), store.Episode{Body: "{}"}, old, ""); err != nil {
				t.Fatal(err)
			}
			h.phone.Show(phonesim.Settings, "battery")
			h.contains(h.say("/run wifi"), "Wi-Fi: on")
		})
	}
}
