package store

import (
	"context"

	"gorm.io/gorm"
)

// A Cursor is the message up to which a chat is known to have been read.
type Cursor struct {
	Chat      Chat `gorm:"embedded"`
	InGroup   bool
	MessageID string
	SentAt    Millis
}

// Cursors returns up to limit of an account's cursors that moved after since, the newest first.
func (s *Store) Cursors(ctx context.Context, platform, account string, since Millis, limit int) (cursors []Cursor, err error) {
	err = s.read(ctx).Where("platform = ? AND account = ? AND sent_at > ?", platform, account, since).
		Order("sent_at DESC").Limit(limit).Find(&cursors).Error
	return cursors, wrap("list cursors", err)
}

// Cursor returns a chat's cursor, or ErrNotFound if the chat is not known.
func (s *Store) Cursor(ctx context.Context, chat Chat) (c Cursor, err error) {
	err = s.read(ctx).Where("platform = ? AND account = ? AND chat_id = ?", chat.Platform, chat.Account, chat.ID).Take(&c).Error
	return c, wrap("read cursor", err)
}

// ThreadMessage returns the id of a message in chat's thread, or ErrNotFound.
func (s *Store) ThreadMessage(ctx context.Context, chat Chat) (string, error) {
	var c Cursor
	err := s.read(ctx).Where("platform = ? AND account = ? AND chat_id = ? AND thread = ?", chat.Platform, chat.Account, chat.ID, chat.Thread).Take(&c).Error
	return c.MessageID, wrap("find a thread's message", err)
}

// AdvanceCursor moves a chat's cursor on, and never back.
func (s *Store) AdvanceCursor(ctx context.Context, c Cursor) error {
	return s.write(ctx, "advance cursor", func(tx *gorm.DB) error { return advanceCursor(tx, c) })
}

func advanceCursor(tx *gorm.DB, c Cursor) error {
	_, err := exec(tx, nil, `INSERT INTO cursors (platform, account, chat_id, thread, in_group, message_id, sent_at) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET message_id = excluded.message_id, sent_at = excluded.sent_at WHERE excluded.sent_at >= sent_at`,
		c.Chat.Platform, c.Chat.Account, c.Chat.ID, c.Chat.Thread, c.InGroup, c.MessageID, c.SentAt)
	return err
}
