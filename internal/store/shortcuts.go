package store

import (
	"context"
	"errors"

	"gorm.io/gorm"
)

const (
	keptEpisodes = 200
	keptMapRows  = 5000
	// lastRunWeight is the share of a shortcut's score that its latest run makes up.
	lastRunWeight = 0.4
)

// A Shortcut is what is known of one besides its file.
type Shortcut struct {
	Name string
	// Digest is of the file as it was learned or saved, and empty if a person wrote it.
	Digest string
	// Learned marks one that nobody has named.
	Learned         bool
	Runs, Successes int
	// Score is a success rate, from 0 to 1, in which recent runs count most.
	Score float64
	// Calls and Tokens are what the task took with the model.
	Calls, Tokens           int
	CallsSaved, TokensSaved int
	UsedAt                  Millis
}

// A Trigger is a request that runs a shortcut.
type Trigger struct{ Request, Name string }

// Shortcuts returns every shortcut that has a record.
func (s *Store) Shortcuts(ctx context.Context) (rows []Shortcut, err error) {
	err = s.read(ctx).Where("phone = ?", DefaultPhone).Find(&rows).Error
	return rows, wrap("list shortcuts", err)
}

// Triggers returns every trigger.
func (s *Store) Triggers(ctx context.Context) (rows []Trigger, err error) {
	err = s.read(ctx).Table("shortcut_triggers").Where("phone = ?", DefaultPhone).Find(&rows).Error
	return rows, wrap("list shortcut triggers", err)
}

// KeepShortcut records a new shortcut, and makes request, if any, its trigger.
// It inherits the counts and triggers of the one named formerly, if any.
func (s *Store) KeepShortcut(ctx context.Context, row Shortcut, request, formerly string) error {
	return s.write(ctx, "keep shortcut", func(tx *gorm.DB) error {
		if err := dropShortcut(tx, row.Name); err != nil {
			return err
		}
		err := errors.Join(
			tx.Exec("UPDATE shortcuts SET name = ? WHERE phone = ? AND name = ?", row.Name, DefaultPhone, formerly).Error,
			tx.Exec("UPDATE shortcut_triggers SET name = ? WHERE phone = ? AND name = ?", row.Name, DefaultPhone, formerly).Error,
			tx.Exec(`INSERT INTO shortcuts (phone, name, digest, learned, calls, tokens, used_at) VALUES (?, ?, ?, ?, ?, ?, ?)
				ON CONFLICT DO UPDATE SET digest = excluded.digest, learned = excluded.learned, used_at = excluded.used_at`,
				DefaultPhone, row.Name, row.Digest, row.Learned, row.Calls, row.Tokens, Now()).Error)
		if err != nil || request == "" {
			return err
		}
		return tx.Exec("INSERT OR REPLACE INTO shortcut_triggers VALUES (?, ?, ?)", DefaultPhone, request, row.Name).Error
	})
}

// MendShortcut records a shortcut's new file, which is not held to the failures of the old.
func (s *Store) MendShortcut(ctx context.Context, name, digest string) error {
	return s.write(ctx, "mend shortcut", func(tx *gorm.DB) error {
		return tx.Exec("UPDATE shortcuts SET digest = ?, score = max(score, ?) WHERE phone = ? AND name = ?", digest, 1-lastRunWeight, DefaultPhone, name).Error
	})
}

// DropShortcut forgets a shortcut, its triggers, and the episodes that would bring it back.
func (s *Store) DropShortcut(ctx context.Context, name string) error {
	return s.write(ctx, "drop shortcut", func(tx *gorm.DB) error { return dropShortcut(tx, name) })
}

func dropShortcut(tx *gorm.DB, name string) error {
	return errors.Join(
		tx.Exec("DELETE FROM episodes WHERE request IN (SELECT request FROM shortcut_triggers WHERE phone = ? AND name = ?)", DefaultPhone, name).Error,
		tx.Exec("DELETE FROM shortcut_triggers WHERE phone = ? AND name = ?", DefaultPhone, name).Error,
		tx.Exec("DELETE FROM shortcuts WHERE phone = ? AND name = ?", DefaultPhone, name).Error)
}

// CountReplay adds a replay to a shortcut's success rate, and what it saw to the map.
func (s *Store) CountReplay(ctx context.Context, name string, succeeded bool, seen AppMap) error {
	return s.write(ctx, "count replay", func(tx *gorm.DB) error {
		return errors.Join(
			tx.Exec("INSERT INTO shortcuts (phone, name, used_at) VALUES (?, ?, 0) ON CONFLICT DO NOTHING", DefaultPhone, name).Error,
			tx.Exec("UPDATE shortcuts SET runs = runs + 1, successes = successes + ?, score = score + ? * (? - score), used_at = ? WHERE phone = ? AND name = ?",
				succeeded, lastRunWeight, succeeded, Now(), DefaultPhone, name).Error,
			addToMap(tx, seen))
	})
}

// An Episode is one phone task, as a shortcut could be made of it.
type Episode struct {
	ID               int64
	Session, Request string
	// Body is the shortcuts package's own.
	Body          string
	Calls, Tokens int
}

// AddEpisode stores an episode and what it saw. If a shortcut did the work, it
// is credited with the calls and tokens that the episode did not need.
func (s *Store) AddEpisode(ctx context.Context, e Episode, seen AppMap, replayed string) error {
	return s.write(ctx, "add episode", func(tx *gorm.DB) error {
		return errors.Join(
			tx.Exec("INSERT INTO episodes (phone, session, request, body, calls, tokens, created_at) VALUES (?, ?, ?, ?, ?, ?, ?)",
				DefaultPhone, e.Session, e.Request, e.Body, e.Calls, e.Tokens, Now()).Error,
			// A job that runs every minute must not crowd out one that runs every week.
			tx.Exec(`DELETE FROM episodes WHERE session = ? AND request = ? AND id NOT IN
				(SELECT id FROM episodes WHERE session = ? AND request = ? ORDER BY id DESC LIMIT 3)`, e.Session, e.Request, e.Session, e.Request).Error,
			tx.Exec("DELETE FROM episodes WHERE id IN (SELECT id FROM episodes ORDER BY id DESC LIMIT -1 OFFSET ?)", keptEpisodes).Error,
			tx.Exec("UPDATE shortcuts SET calls_saved = calls_saved + max(calls - ?, 0), tokens_saved = tokens_saved + max(tokens - ?, 0) WHERE phone = ? AND name = ?",
				e.Calls, e.Tokens, DefaultPhone, replayed).Error,
			addToMap(tx, seen))
	})
}

// Episodes returns the latest few that have like's Session or Request, newest first.
func (s *Store) Episodes(ctx context.Context, like Episode) (rows []Episode, err error) {
	err = s.read(ctx).Where(&like).Where("phone = ?", DefaultPhone).Order("id DESC").Limit(3).Find(&rows).Error
	return rows, wrap("read episodes", err)
}

// An AppMap is what is known of apps' screens, which it names by their fingerprints.
type AppMap struct {
	Screens []AppScreen
	// Transitions lead from a screen to the one that a tap on it opened.
	Transitions []AppLink
	// Aliases lead from a screen to what it became in an update.
	Aliases []AppLink
}

// An AppScreen is a screen, with the app's version when it was last seen.
type AppScreen struct{ App, Fingerprint, Version string }

// An AppLink joins two screens of an app.
type AppLink struct{ App, Source, Target string }

// MapOf returns one app's map.
func (s *Store) MapOf(ctx context.Context, app string) (m AppMap, err error) {
	of := func(table string) *gorm.DB {
		return s.read(ctx).Table(table).Where("phone = ? AND app = ?", DefaultPhone, app)
	}
	err = errors.Join(of("app_screens").Find(&m.Screens).Error, of("app_transitions").Find(&m.Transitions).Error, of("app_aliases").Find(&m.Aliases).Error)
	return m, wrap("read app map", err)
}

func addToMap(tx *gorm.DB, m AppMap) error {
	var errs []error
	put := func(table, app, a, b string) {
		errs = append(errs, tx.Exec("INSERT OR REPLACE INTO "+table+" VALUES (?, ?, ?, ?, ?)", DefaultPhone, app, a, b, Now()).Error)
	}
	for _, s := range m.Screens {
		put("app_screens", s.App, s.Fingerprint, s.Version)
	}
	for _, t := range m.Transitions {
		put("app_transitions", t.App, t.Source, t.Target)
	}
	for _, a := range m.Aliases {
		put("app_aliases", a.App, a.Source, a.Target)
	}
	return errors.Join(errs...)
}

// PruneAppMaps drops the episodes and the parts of maps that were last seen
// before a time, and the oldest parts of a map that has grown too large.
func (s *Store) PruneAppMaps(ctx context.Context, before Millis) error {
	return s.write(ctx, "prune app maps", func(tx *gorm.DB) error {
		errs := []error{tx.Exec("DELETE FROM episodes WHERE created_at < ?", before).Error}
		for _, table := range []string{"app_screens", "app_transitions", "app_aliases"} {
			errs = append(errs, tx.Exec("DELETE FROM "+table+" WHERE seen_at < ? OR rowid IN (SELECT rowid FROM "+table+
				" ORDER BY seen_at DESC LIMIT -1 OFFSET ?)", before, keptMapRows).Error)
		}
		return errors.Join(errs...)
	})
}
