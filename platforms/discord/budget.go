package discord

import (
	"context"
	"fmt"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/hermesgateway/hermes-gateway/internal/wakeup"
)

const (
	identifyGap = 5 * time.Second
	// identifyReserve is never spent, in case another program shares the token.
	identifyReserve = 5
)

// An identifyBudget keeps to Discord's daily limit on new sessions, past which
// it resets the token. The count is Discord's own, so it outlives this process.
type identifyBudget struct {
	last     time.Time
	lowSince time.Time
}

// wait returns nil when an Identify may be sent. A long wait is an error
// instead, so that it shows in the status.
func (b *identifyBudget) wait(ctx context.Context, limit discordgo.SessionInformation) error {
	if limit.Remaining < limit.Total && limit.Remaining <= max(limit.Total/10, identifyReserve) {
		// Spread what is left over the rest of the day, so that a crash loop cannot spend it.
		if b.lowSince.IsZero() {
			b.lowSince = time.Now()
		}
		wait := time.Duration(limit.ResetAfter) * time.Millisecond
		spare := limit.Remaining - identifyReserve
		if spare > 0 {
			wait = wait/time.Duration(spare) - time.Since(b.lowSince)
		}
		if spare <= 0 || wait > 0 {
			return fmt.Errorf("only %d of today's %d logins are left, so the next is in %s; "+
				"look for a restart loop or another program with this token",
				limit.Remaining, limit.Total, wait.Round(time.Second))
		}
	}
	return wakeup.Sleep(ctx, identifyGap/time.Duration(max(1, limit.MaxConcurrency))-time.Since(b.last))
}

func (b *identifyBudget) spend() { *b = identifyBudget{last: time.Now()} }
