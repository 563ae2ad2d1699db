package access

import (
	"context"
	"fmt"
	"slices"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// InferOwner lets the only person in an allowFrom be the owner of a home that
// has no other, and adds them to cfg. It remembers who that was, so that
// admitting someone else later makes no second owner. Those who are passed over
// get a warning in cfg.
func InferOwner(ctx context.Context, st *store.Store, cfg *config.Config) error {
	if cfg.OwnersNamed {
		return nil
	}
	var candidates []store.User
	for _, account := range cfg.Accounts {
		if u := (store.User{Platform: account.Platform, UserID: account.SoleMember()}); u.UserID != "" && !slices.Contains(candidates, u) {
			candidates = append(candidates, u)
		}
	}
	owner, err := st.InferredOwner(ctx)
	if err != nil {
		return err
	}
	members, err := st.Members(ctx)
	if err != nil {
		return err
	}
	paired := slices.DeleteFunc(members, func(m store.Member) bool { return !m.Owner })
	if len(paired) == 0 && !isAllowed(cfg, owner) {
		if owner, err = chooseOwner(ctx, st, candidates, owner); err != nil {
			return err
		}
	}

	for i := range cfg.Accounts {
		if account := &cfg.Accounts[i]; account.Platform == owner.Platform && account.Allows(owner.UserID) {
			account.Owners, account.OwnerInferred = []string{owner.UserID}, true
		}
	}
	for _, u := range candidates {
		isPaired := slices.ContainsFunc(paired, func(m store.Member) bool { return m.Platform == u.Platform && m.UserID == u.UserID })
		if u != owner && !isPaired {
			cfg.Warnings = append(cfg.Warnings, fmt.Sprintf("%s:%s is a guest, although alone in allowFrom: that makes an owner only "+
				"where nobody else is or could be one. To make them one, list every owner in commands.ownerAllowFrom",
				u.Platform, u.UserID))
		}
	}
	return nil
}

func isAllowed(cfg *config.Config, u store.User) bool {
	return slices.ContainsFunc(cfg.Accounts, func(a config.Account) bool { return a.Platform == u.Platform && a.Allows(u.UserID) })
}

// chooseOwner records and returns the one candidate who can be meant, or the zero User.
func chooseOwner(ctx context.Context, st *store.Store, candidates []store.User, former store.User) (store.User, error) {
	candidates = slices.Clone(candidates)
	if former != (store.User{}) {
		// An owner who corrects their own id has replaced it. Anyone elsewhere was a guest, and stays one.
		candidates = slices.DeleteFunc(candidates, func(u store.User) bool { return u.Platform != former.Platform })
	} else if len(candidates) > 1 {
		// The first release made owners of them all. The one who came first is the one who set it up.
		past, err := st.PastOwners(ctx)
		if err != nil {
			return store.User{}, err
		}
		past = slices.DeleteFunc(past, func(u store.User) bool { return !slices.Contains(candidates, u) })
		candidates = past[:min(len(past), 1)]
	}
	if len(candidates) != 1 {
		return store.User{}, nil
	}
	return candidates[0], st.SetInferredOwner(ctx, candidates[0])
}
