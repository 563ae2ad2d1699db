package feishu

import (
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/platformtest"
)

func TestContract(t *testing.T) {
	platformtest.Run(t, func(t *testing.T) platformtest.Stage {
		// Without redelivery, only history has what was not acknowledged.
		sim, err := feishusim.Start(feishusim.Options{NoRedelivery: true})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(sim.Close)
		spoil := func(fault feishusim.Fault) func() {
			fault.Times = 1
			return func() { sim.Fail(feishusim.Send, fault) }
		}
		return platformtest.Stage{
			Adapter:    mustNew(t, settings(sim.URL)),
			Chat:       aliceChat,
			Say:        func(text string) string { return sim.DM(alice, text) },
			Shown:      func() []string { return sim.Texts(aliceChat.ID) },
			DropLink:   sim.DropSockets,
			LoseAnswer: spoil(feishusim.Fault{DropResponse: true}),
			Hang:       spoil(feishusim.Fault{Hang: true}),
			Refusals: map[platforms.Remedy]func(){
				platforms.Retry:    spoil(feishusim.Fault{Code: 230020}),
				platforms.Simplify: spoil(feishusim.Fault{Code: 230099}),
				platforms.Detach:   spoil(feishusim.Fault{Code: 230011}),
				platforms.GiveUp:   spoil(feishusim.Fault{Code: 230002}),
				platforms.Mask:     spoil(feishusim.Fault{Code: 230028}),
			},
		}
	})
}
