package store

import (
	"context"
	"slices"

	"gorm.io/gorm"
)

// An Account is a bot, by its key in the config. Name is what rows call it: empty for the bare platform name.
type Account struct {
	Platform, ID, Name string
	// Since is when this home first had the account.
	Since Millis
}

// AccountSince returns when this home first had the named account.
func (s *Store) AccountSince(ctx context.Context, platform, name string) (Millis, error) {
	var a Account
	err := s.read(ctx).Where("platform = ? AND name = ?", platform, name).Take(&a).Error
	return a.Since, wrap("read account", err)
}

// NameAccounts gives each account the name that it first had, so that a change
// of the default account hands nobody's history or members to another bot. A
// new account keeps the name that it comes with, unless a configured one has it.
func (s *Store) NameAccounts(ctx context.Context, configured []Account) ([]Account, error) {
	var known, added []Account
	if err := s.read(ctx).Find(&known).Error; err != nil {
		return nil, wrap("name accounts", err)
	}
	same := func(a Account) func(Account) bool {
		return func(b Account) bool { return a.Platform == b.Platform && a.ID == b.ID }
	}
	named := slices.Clone(configured)
	for i, a := range named {
		if at := slices.IndexFunc(known, same(a)); at >= 0 {
			named[i] = known[at]
			continue
		}
		if slices.ContainsFunc(known, func(k Account) bool {
			return k.Platform == a.Platform && k.Name == a.Name && slices.ContainsFunc(configured, same(k))
		}) {
			named[i].Name = a.ID
		}
		named[i].Since = Now()
		added = append(added, named[i])
	}
	if len(added) == 0 {
		return named, nil
	}
	return named, s.write(ctx, "name accounts", func(tx *gorm.DB) error {
		for _, a := range added {
			// An account that takes the place of a removed one is taken to be it, renamed.
			if err := tx.Exec("DELETE FROM accounts WHERE platform = ? AND name = ?", a.Platform, a.Name).Error; err != nil {
				return err
			}
		}
		return tx.Create(added).Error
	})
}
