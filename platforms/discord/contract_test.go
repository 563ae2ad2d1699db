package discord

import (
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/platformtest"
)

func TestContract(t *testing.T) {
	platformtest.Run(t, func(t *testing.T) platformtest.Stage {
		h := newHarness(t, discordsim.Options{})
		spoil := func(fault discordsim.Fault) func() {
			fault.Route = discordsim.RouteSend
			return func() { h.sim.Inject(fault) }
		}
		shown := func() (texts []string) {
			for _, m := range h.sim.Sent(h.dm) {
				texts = append(texts, m.Text)
			}
			return texts
		}
		return platformtest.Stage{
			Adapter:    h.Adapter,
			Chat:       h.chat(h.dm),
			Say:        func(text string) string { return h.sim.Say(h.dm, alice, text) },
			Shown:      shown,
			DropLink:   h.sim.DropSockets,
			LoseAnswer: spoil(discordsim.Fault{Drop: true}),
			Hang:       spoil(discordsim.Fault{Hang: true}),
			Refusals: map[platforms.Remedy]func(){
				platforms.Retry:    spoil(discordsim.Fault{Status: 429}),
				platforms.Simplify: spoil(discordsim.Fault{Status: 400, Code: 50035}),
				platforms.Detach:   spoil(discordsim.Fault{Status: 400, Code: 160002}),
				platforms.GiveUp:   spoil(discordsim.Fault{Status: 403, Code: 50007}),
			},
		}
	})
}
