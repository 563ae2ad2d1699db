package replay

import (
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func TestStepAfterAQuestionDoesNotTapTheChatInWhichItWasAnswered(t *testing.T) {
	t.Parallel()
	const feishu = "com.ss.android.lark"
	h := start(t)
	approve := phonesim.Button("Approve", phonesim.Back)
	h.phone.Add(phonesim.App{Package: feishu, Pages: map[string]phonesim.Page{"main": {Title: "Chat", Items: phonesim.Items(approve, approve, approve, approve)}}})
	h.answering = func() { h.phone.Show(feishu) }
	h.write("here.yaml", `steps:
  - {tool: app.open, args: {package_name: com.android.settings}}
  - {tool: location.get}
  - {tool: ui.tap, target: {label: Battery}}
`)
	h.say("/run here")
	h.tapped("Battery")
}
