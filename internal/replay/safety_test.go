package replay

import (
	"errors"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func TestStepAfterAQuestionDoesNotTapTheChatInWhichItWasAnswered(t *testing.T) {
	t.Parallel()
	const feishu = "com.ss.android.lark"
	h := start(t)
	approve := phonesim.Button("Approve", phonesim.Back)
	h.phone.Add(phonesim.App{Package: feishu,
		Pages: map[string]phonesim.Page{"main": {Title: "Chat", Items: phonesim.Items(approve, approve, approve, approve)}}})
	h.answering = func() { h.phone.Show(feishu) }
	h.write("here.yaml", `steps:
  - {tool: app.open, args: {package_name: com.android.settings}}
  - {tool: location.get}
  - {tool: ui.tap, target: {label: Battery}}
`)
	h.say("/run here")
	h.tapped("Battery")
}

func TestScrollingThatIsTheTaskIsNotReportedAsDoneWithoutIt(t *testing.T) {
	t.Parallel()
	const request = "Open Settings and scroll to the bottom"
	h := start(t)
	h.teach(request, func(m *model) string { m.open(phonesim.Settings).call("ui.scroll", ""); return "There." })
	if reply, err := h.try(request); !errors.Is(err, errNoModel) {
		t.Errorf("the reply is %q, %v after %q", reply, err, h.phone.Log())
	}
}

func TestWrittenFileCannotPayOrTapBetweenTwo(t *testing.T) {
	t.Parallel()
	h := start(t)
	file := "steps:\n- {tool: app.open, args: {package_name: " + phonesim.Shop + "}}\n"
	for _, label := range []string{"Coffee beans", "Checkout", "Pay now"} {
		file += "- {tool: ui.click_text, args: {text: " + label + "}}\n"
	}
	h.write("buy.yaml", file)
	_, err := h.try("/run buy")
	if halt, ok := errors.AsType[*access.Halt](err); !ok || halt.Kind != access.HandedOver || h.phone.Value(phonesim.Payments) != "0" {
		t.Errorf("got %v", err)
	}

	h.phone.Add(phonesim.App{Package: phonesim.Shop, Pages: map[string]phonesim.Page{"main": {Title: "Shop", Items: phonesim.Items(
		phonesim.Row("Coffee beans", "light", phonesim.Back), phonesim.Row("Coffee beans", "dark", phonesim.Back))}}})
	h.reset()
	if _, err := h.try("/run buy"); !errors.Is(err, errNoModel) {
		t.Errorf("got %v", err)
	}
	h.contains(h.briefing, "several things")
	h.tapped()
}
