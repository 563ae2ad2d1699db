package store

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"
)

const (
	day = 24 * time.Hour
	// recordsKept is also how long a message id guards against redelivery.
	recordsKept = 30 * day
	// historyKept applies to spend and to each session's latest turns, but for
	// those of the API, where most requests have a session to themselves.
	historyKept = 366 * day
	// pruneBatch is small, so that no message waits long behind it.
	pruneBatch = 500
)

// Prune deletes old rows. SQLite reuses their pages, so the file stops growing.
func (s *Store) Prune(ctx context.Context, now time.Time) error {
	old, ancient := At(now.Add(-recordsKept)), At(now.Add(-historyKept))
	for table, condition := range map[string]string{
		"turns": `ended_at <> 0 AND (created_at < @ancient OR platform = 'api' OR NOT (` + inHistory + `) OR id <= (
			SELECT id FROM turns AS later WHERE later.session = turns.session AND ` + inHistory + `
			ORDER BY id DESC LIMIT 1 OFFSET @history))`,
		"outbox": "state <> 'PENDING'", "ops": "true", "audit": "true", "approvals": "true",
	} {
		if err := s.pruneTable(ctx, table, condition, old, ancient); err != nil {
			return err
		}
	}
	return s.write(ctx, "prune", func(tx *gorm.DB) error {
		if err := tx.Exec("DELETE FROM spend WHERE day < ?", ancient).Error; err != nil {
			return err
		}
		return tx.Exec("DELETE FROM cursors WHERE sent_at < ?", ancient).Error
	})
}

// pruneTable walks a table from its oldest row and stops at the first young
// one. It keeps the newest row, since SQLite would give its id out again.
func (s *Store) pruneTable(ctx context.Context, table, condition string, old, ancient Millis) error {
	for after := int64(0); ; {
		var through int64
		err := s.read(ctx).Raw("SELECT coalesce(max(id), 0) FROM (SELECT id, created_at FROM "+table+" WHERE id > ? ORDER BY id LIMIT ?) WHERE created_at < ?",
			after, pruneBatch, old).Scan(&through).Error
		if err != nil || through == 0 {
			return wrap("prune", err)
		}
		err = s.write(ctx, "prune", func(tx *gorm.DB) error {
			return tx.Exec("DELETE FROM "+table+" WHERE id > @after AND id <= @through AND id < (SELECT max(id) FROM "+table+") AND created_at < @old AND "+condition,
				sql.Named("after", after), sql.Named("through", through), sql.Named("old", old),
				sql.Named("ancient", ancient), sql.Named("history", HistoryTurns)).Error
		})
		if err != nil {
			return err
		}
		after = through
	}
}
