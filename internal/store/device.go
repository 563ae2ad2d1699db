package store

import (
	"context"

	"gorm.io/gorm"
)

// BarPIN bars the phone's unlock PIN, or returns ErrDuplicate if it is barred.
// It is called before each attempt, so that a crash cannot earn a second try.
func (s *Store) BarPIN(ctx context.Context) error {
	return s.write(ctx, "bar unlock PIN", func(tx *gorm.DB) error {
		return changed(tx.Exec("INSERT INTO barred_pins VALUES (?, ?) ON CONFLICT DO NOTHING", DefaultPhone, Now()), ErrDuplicate)
	})
}

// ResetPIN lets the unlock PIN be tried again.
func (s *Store) ResetPIN(ctx context.Context) error {
	return s.write(ctx, "reset unlock PIN", func(tx *gorm.DB) error {
		return tx.Exec("DELETE FROM barred_pins WHERE phone = ?", DefaultPhone).Error
	})
}

// PINBarred reports whether the unlock PIN has failed and not been reset.
func (s *Store) PINBarred(ctx context.Context) (bool, error) {
	var rows int64
	err := s.read(ctx).Table("barred_pins").Where("phone = ?", DefaultPhone).Count(&rows).Error
	return rows > 0, wrap("check unlock PIN", err)
}
