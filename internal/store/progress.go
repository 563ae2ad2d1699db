package store

import (
	"context"

	"gorm.io/gorm"
)

// A Sign shows work under way in a chat: an indicator, or a progress message.
// It is stored before it is shown.
type Sign struct {
	ID   int64
	Chat Chat `gorm:"embedded"`
	// MessageID is the message that is being worked on.
	MessageID string
	// DraftKey is a progress message's idempotency key, and empty for an indicator.
	DraftKey string
	// Handle is the platform's id for the sign, once known.
	Handle    string
	Lang      string
	CreatedAt Millis `gorm:"autoCreateTime:false"`
}

// SaveSign adds sign and sets its ID, or updates it if it has one.
func (s *Store) SaveSign(ctx context.Context, sign *Sign) error {
	row := *sign
	err := s.write(ctx, "save sign", func(tx *gorm.DB) error { return tx.Save(&row).Error })
	if err == nil {
		sign.ID = row.ID
	}
	return err
}

// DropSign forgets a sign that no longer shows.
func (s *Store) DropSign(ctx context.Context, id int64) error {
	return s.write(ctx, "drop sign", func(tx *gorm.DB) error { return tx.Exec("DELETE FROM signs WHERE id = ?", id).Error })
}

// Signs returns all that may still show.
func (s *Store) Signs(ctx context.Context) (signs []Sign, err error) {
	err = s.read(ctx).Raw("SELECT * FROM signs").Scan(&signs).Error
	return signs, wrap("list signs", err)
}

// StopStreaming records that a model's text must not be shown before it is whole.
func (s *Store) StopStreaming(ctx context.Context, model string) error {
	return s.write(ctx, "stop streaming", func(tx *gorm.DB) error {
		return tx.Exec("INSERT INTO unstreamed_models (model) VALUES (?) ON CONFLICT DO NOTHING", model).Error
	})
}

// UnstreamedModels returns the models given to StopStreaming.
func (s *Store) UnstreamedModels(ctx context.Context) (models []string, err error) {
	err = s.read(ctx).Raw("SELECT model FROM unstreamed_models").Scan(&models).Error
	return models, wrap("list unstreamed models", err)
}
