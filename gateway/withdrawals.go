package gateway

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// withdraw takes back one message, whether or not it has arrived yet.
func (in *intake) withdraw(ctx context.Context, chat platforms.Chat, messageID string) error {
	return in.guard.CutOff(ctx, store.Cutoff{Scope: store.MessageScope(chat, messageID), Reason: store.CutByWithdrawal})
}

// findWithdrawals asks about each open message of a gap's chat that did not
// come from its history, since a deleted message may leave no trace there.
func (c *connection) findWithdrawals(ctx context.Context, g *gap) error {
	checker, ok := c.link.adapter.(platforms.WithdrawalChecker)
	if !ok {
		return nil
	}
	in := c.link.intake
	open, err := in.store.OpenMessages(ctx, g.from.Chat)
	if err != nil {
		return err
	}
	for _, turn := range open {
		readJustNow := turn.Details.CaughtUp && turn.CreatedAt >= store.At(c.since)
		if readJustNow || turn.SentAt > store.At(c.since) || turn.Details.ReplyTo == "" {
			continue
		}
		withdrawn, err := checker.Withdrawn(ctx, turn.Chat, turn.MessageID)
		if withdrawn {
			err = in.withdraw(ctx, turn.Chat, turn.MessageID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
