package store

import (
	"context"

	"gorm.io/gorm"
)

// DefaultPhone is the phone of a turn, a job or a token that names no other.
const DefaultPhone = "default"

// A Phone is the part of the store that concerns one phone: its PIN, questions, permits, shortcuts and maps.
type Phone struct {
	Name  string
	store *Store
}

// Phone returns the rows of the named phone.
func (s *Store) Phone(name string) Phone { return Phone{name, s} }

// BarPIN bars the phone's unlock PIN, or returns ErrDuplicate if it is barred.
// It is called before each attempt, so that a crash cannot earn a second try.
func (p Phone) BarPIN(ctx context.Context) error {
	return p.store.write(ctx, "bar unlock PIN", func(tx *gorm.DB) error {
		return changed(tx.Exec("INSERT INTO barred_pins VALUES (?, ?) ON CONFLICT DO NOTHING", p.Name, Now()), ErrDuplicate)
	})
}

// ResetPIN lets the unlock PIN be tried again.
func (p Phone) ResetPIN(ctx context.Context) error {
	return p.store.write(ctx, "reset unlock PIN", func(tx *gorm.DB) error {
		return tx.Exec("DELETE FROM barred_pins WHERE phone = ?", p.Name).Error
	})
}

// PINBarred reports whether the unlock PIN has failed and not been reset.
func (p Phone) PINBarred(ctx context.Context) (bool, error) {
	var rows int64
	err := p.store.read(ctx).Table("barred_pins").Where("phone = ?", p.Name).Count(&rows).Error
	return rows > 0, wrap("check unlock PIN", err)
}
