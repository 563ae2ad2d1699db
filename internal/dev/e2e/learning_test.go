package e2e

import (
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

func TestRunThatTheModelCallsFailedIsNeitherOKNorLearned(t *testing.T) {
	u := newUser(t, world.Plan{When: "ficha", Steps: []modelsim.Reply{world.Open(phonesim.CheckIn)}, Say: "No ha ido bien.", Mark: "failed"})
	u.run()
	u.hermesd("cron", "add", "0 8 * * *", "Open the app y ficha", "--allow-app", phonesim.CheckIn, "--deliver", "feishu:"+ownerChat)
	for range 2 {
		u.Phone.SetScreen(false)
		u.fails("cron", "run", "1")
		message := u.next()
		contains(t, message, "failed", "No ha ido bien.")
		equal(t, "a mark in "+message, strings.Contains(message, "[["), false)
	}
	equal(t, "failed runs", strings.Count(u.hermesd("cron", "runs", "1", "--json"), `"failed"`), 2)
	equal(t, "shortcuts", strings.TrimSpace(u.hermesd("shortcuts", "list", "--json")), "[]")
}
