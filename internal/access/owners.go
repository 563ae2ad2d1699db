package access

import (
	"context"
	"slices"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/local"
)

// IsOwner reports whether the config names p as an owner or p was paired as
// one. Whoever reaches a local chat holds the machine or an admin token.
func (g *Guard) IsOwner(ctx context.Context, cfg *config.Config, p Person) (bool, error) {
	if local.Is(p.Platform) || slices.Contains(cfg.Account(p.Platform, p.Account).Owners, p.UserID) {
		return true, nil
	}
	m, _, err := g.Member(ctx, p)
	return m.Owner, err
}

// Sender returns who asked for a turn.
func Sender(t store.Turn) Person { return Person{t.Chat.Platform, t.Chat.Account, t.UserID} }

// Chatless reports whether a turn has no chat in which an owner could answer,
// so that its questions go to wherever an owner can be reached.
func Chatless(t store.Turn) bool {
	return t.Chat.Platform == "" || t.Chat.Platform == platforms.Local || t.Chat.Platform == local.API
}
