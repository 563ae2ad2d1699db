package gateway

import (
	"context"
	"errors"

	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// noteAnswered takes back a message that the bot has replied to, unless this
// database sent the reply. A reply leaves here only after its turn has ended.
func (in *intake) noteAnswered(ctx context.Context, m platforms.Message) error {
	chat := m.Chat
	turn, err := in.store.TurnOfMessage(ctx, chat, m.ID)
	known := err == nil
	switch {
	case !known && !errors.Is(err, store.ErrNotFound):
		return err
	case known && turn.EndedAt != 0:
		return nil
	case known && chat.Thread != "":
		return nil // In a thread, a running turn's questions and progress are replies too.
	}
	err = in.guard.CutOff(ctx, store.Cutoff{Scope: store.MessageScope(chat, m.ID), Reason: store.CutByAnswer})
	if known {
		in.noteGivingWay(ctx, turn)
	}
	return err
}

// noteGivingWay reports a second gateway if turn was answered by one, and not by this one before a restore.
func (in *intake) noteGivingWay(ctx context.Context, turn store.Turn) {
	if in.guard.AnsweredElsewhere(turn) && turn.SentAt >= in.guard.CutOffAt(store.ScopeEverything) {
		in.secondGateway(ctx)
	}
}
