package gateway_test

import (
	"context"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
)

// slowHistory restarts the gateway with something missed, and has Discord refuse its history once.
func slowHistory(t *testing.T, missed ...string) (h *harness, dm string, ids []string) {
	h = start(t, setup{agent: newGate().run})
	dm = h.Discord.DM(discordOwner)
	h.discordReply(dm, h.Discord.Say(dm, discordOwner, "before"))
	h.stop()
	for _, text := range missed {
		ids = append(ids, h.Discord.Say(dm, discordOwner, text))
	}
	must.Do(t, h.Discord.WaitStats(h.ctx, func(s discordsim.Stats) bool { return s.Sockets == 0 }))
	h.Discord.Inject(discordsim.Fault{Route: discordsim.RouteHistory, Status: 429, RetryAfter: 500 * time.Millisecond})
	h.start()
	must.Do(t, h.Discord.WaitConnected(h.ctx))
	return h, dm, ids
}

func TestLiveStopReachesATaskThatWasMissed(t *testing.T) {
	h, dm, missed := slowHistory(t, "wait")
	h.Discord.Say(dm, discordOwner, "/stop")
	equal(t, "the missed task", h.discordReply(dm, missed[0]), "Stopped.")
}

func TestMissedStopSparesALaterMessage(t *testing.T) {
	h, dm, missed := slowHistory(t, "/stop")
	h.Discord.Say(dm, discordOwner, "wait")
	contains(t, h.discordReply(dm, missed[0]), "Nothing of yours is running")
}

func TestStopThatComesAsTheTurnEndsIsStillAnswered(t *testing.T) {
	ending, proceed := make(chan struct{}), make(chan struct{})
	h := start(t, setup{agent: func(ctx context.Context, _ agentrunner.Request) (string, error) {
		access.TaskFrom(ctx).OnEnd(func() { close(ending); <-proceed })
		return "finished", nil
	}})
	turn := h.Feishu.DM(owner, "quick")
	<-ending
	stop := h.Feishu.DM(owner, "/stop")
	must.Do(t, h.Feishu.WaitAcked(h.ctx))
	close(proceed)
	equal(t, "the turn", h.reply(turn), "finished")
	contains(t, h.reply(stop), "Nothing of yours is running")
}

func TestStopThatAShutdownCutsOffStillStops(t *testing.T) {
	g := newGate()
	h := start(t, setup{config: withGuest, agent: g.run})
	h.Feishu.Mention(group, owner, "wait")
	<-g.entered
	queued := h.Feishu.Mention(group, guest, "never mind")
	h.Feishu.Mention(group, guest, "/stop")
	must.Do(t, h.Feishu.WaitAcked(h.ctx))
	h.stop()
	h.start()
	close(g.open)
	equal(t, "the queued message", h.reply(queued), "Stopped.")
}
