package store

import (
	"context"

	"gorm.io/gorm"
)

// A User is a person on a platform, through any of its accounts.
type User struct{ Platform, UserID string }

// InferredOwner returns who became the owner without being named or paired, or the zero User.
func (s *Store) InferredOwner(ctx context.Context) (u User, err error) {
	err = s.read(ctx).Raw("SELECT platform, user_id FROM inferred_owner").Scan(&u).Error
	return u, wrap("read the inferred owner", err)
}

// SetInferredOwner records the inferred owner in place of any other.
func (s *Store) SetInferredOwner(ctx context.Context, u User) error {
	return s.write(ctx, "infer owner", func(tx *gorm.DB) error {
		if err := tx.Exec("DELETE FROM inferred_owner").Error; err != nil {
			return err
		}
		return tx.Exec("INSERT INTO inferred_owner (platform, user_id) VALUES (?, ?)", u.Platform, u.UserID).Error
	})
}

// PastOwners returns those who have written as owners, the earliest first.
func (s *Store) PastOwners(ctx context.Context) (users []User, err error) {
	err = s.read(ctx).Raw(`SELECT platform, user_id FROM turns WHERE owner AND kind <> 'job'
		GROUP BY platform, user_id ORDER BY min(id)`).Scan(&users).Error
	return users, wrap("list past owners", err)
}
