package replay

import (
	"fmt"
	"image"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func TestAShortcutStaysWithTheCopyOfTheAppThatItWasLearnedIn(t *testing.T) {
	t.Parallel()
	h := start(t)
	dual := h.phone.AddCopy(phonesim.Settings, 999)
	h.teach("turn on Wi-Fi", func(m *model) string {
		m.open("Settings@999").tap("Network & internet", "Wi-Fi")
		return "Wi-Fi is on now."
	})
	h.contains(h.only(), "package_name: "+dual, "app: "+dual)
	h.phone.Show(phonesim.Settings)
	h.say("turn on Wi-Fi")
	if front, wifi := h.phone.Foreground(), h.phone.Value(phonesim.WiFi); h.calls != 0 || front != dual || wifi != "on" {
		t.Errorf("after %d model calls, Wi-Fi is %s and %s is in front", h.calls, wifi, front)
	}
}

func TestAFieldWithNoHintOrIDIsFoundByItsPlaceholder(t *testing.T) {
	t.Parallel()
	h := start(t)
	h.phone.Add(phonesim.App{Package: "com.example.route", Pages: map[string]phonesim.Page{"main": {
		Title: "Route",
		Items: phonesim.Items(phonesim.Field("From", "from").WithID(""), phonesim.Field("To", "to").WithID("")),
	}}})
	h.teach("plan a route to Bund", func(m *model) string {
		h.phone.Set("to", "")
		m.open("com.example.route")
		ref := regexp.MustCompile(`(\d+) field "To"`).FindStringSubmatch(m.last.Screen)[1]
		m.call("ui.tap", fmt.Sprintf(`{"ref":%s}`, ref)).typeText("Bund")
		return "Done."
	})
	h.phone.Set("to", "")
	h.say("/run " + h.list()[0].Name)
	if from, to := h.phone.Value("from"), h.phone.Value("to"); from != "" || to != "Bund" {
		t.Errorf("the fields hold %q and %q after:\n%s", from, to, h.only())
	}
}

func TestTheRecorderDoesNotTakeAReturningPlaceholderForTyping(t *testing.T) {
	t.Parallel()
	h := start(t)
	sendKey := func() {
		h.phone.Set(phonesim.Draft, "")
		h.phone.TouchAt(image.Pt(1000, 2100))
	}
	recording := h.record("greet",
		h.touch("Messages"), h.touch("Alice"), h.touch("Message"), func() { h.phone.TouchType("hello") }, sendKey)
	file := string(must.Get(os.ReadFile(recording.File)))
	if !strings.Contains(file, "default: hello") || !strings.Contains(file, "key: enter") {
		t.Errorf("recorded:\n%s", file)
	}
}
