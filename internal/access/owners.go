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
func (g *Guard) IsOwner(ctx context.Context, cfg *config.Config, p store.Person) (bool, error) {
	if local.Is(p.Platform) || slices.Contains(cfg.Account(p.Platform, p.Account).Owners, p.UserID) {
		return true, nil
	}
	m, _, err := g.Member(ctx, p)
	return m.Owner, err
}

// Sender returns who asked for a turn.
func Sender(t store.Turn) store.Person {
	return store.Person{Platform: t.Chat.Platform, Account: t.Chat.Account, UserID: t.UserID}
}

// Chatless reports whether a turn has no chat in which an owner could answer,
// so that its questions go to wherever an owner can be reached.
func Chatless(t store.Turn) bool {
	return t.Chat.Platform == "" || t.Chat.Platform == platforms.Local || t.Chat.Platform == local.API
}

// Owners returns everyone who is an owner on a chat account.
func (g *Guard) Owners(ctx context.Context, cfg *config.Config) ([]store.Person, error) {
	var owners []store.Person
	for _, account := range cfg.Accounts {
		for _, id := range account.Owners {
			owners = append(owners, store.Person{Platform: account.Platform, Account: account.Name, UserID: id})
		}
	}
	members, err := g.store.Members(ctx)
	for _, m := range members {
		if m.Owner && !slices.Contains(owners, PersonOf(m)) {
			owners = append(owners, PersonOf(m))
		}
	}
	return owners, err
}
