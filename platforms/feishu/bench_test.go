package feishu

import (
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
)

// Feishu's 50 calls a second put the floor at one second.
func BenchmarkBurstOf100Chats(b *testing.B) {
	for b.Loop() {
		sim, err := feishusim.Start(feishusim.Options{})
		if err != nil {
			b.Fatal(err)
		}
		a := mustNew(b, settings(sim.URL))
		burst(b, a, 100, 1)
		sim.Close()
	}
}
