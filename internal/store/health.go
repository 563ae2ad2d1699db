package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"
)

// primaryCode returns SQLite's result code in err, or zero.
func primaryCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func damaged(err error) bool {
	code := primaryCode(err)
	return code == sqlitelib.SQLITE_CORRUPT || code == sqlitelib.SQLITE_NOTADB
}

func (s *Store) explainOpen(cause error) error {
	if !damaged(cause) {
		return fmt.Errorf("open %s: %w", s.path, s.withFix(cause))
	}
	aside := s.path + ".damaged-" + time.Now().UTC().Format("20060102-150405.000")
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Rename(s.path+suffix, aside+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is damaged (%w) and could not be set aside: %w", s.path, cause, err)
		}
	}
	return fmt.Errorf("%s is damaged (%w) and was set aside as %s. Copy a backup to %s, or start again to begin with an empty database",
		s.path, cause, aside, s.path)
}

// withFix adds what to do about a fault of the disk, and returns other errors as they are.
func (s *Store) withFix(err error) error {
	switch code := primaryCode(err); {
	case code == sqlitelib.SQLITE_FULL, code == sqlitelib.SQLITE_IOERR:
		return &diskFault{err, "The disk is full or failing: free some space in " + filepath.Dir(s.path)}
	case damaged(err):
		return &diskFault{err, "The database is damaged: stop hermesd, move " + s.path + " away and put a backup in its place"}
	}
	return err
}

type diskFault struct {
	err error
	fix string
}

func (f *diskFault) Error() string { return f.err.Error() + ". " + f.fix }
func (f *diskFault) Unwrap() error { return f.err }

// noteOutcome remembers whether the disk took the latest write.
func (s *Store) noteOutcome(err error) error {
	err = s.withFix(err)
	if _, fault := errors.AsType[*diskFault](err); fault || err == nil {
		s.healthMu.Lock()
		s.lastFault = err
		s.healthMu.Unlock()
	}
	return err
}

// Fault returns why the disk refused the latest write, or nil if it took it.
func (s *Store) Fault() error {
	s.healthMu.Lock()
	defer s.healthMu.Unlock()
	return s.lastFault
}

// Check reads the whole file and reports any damage.
func (s *Store) Check(ctx context.Context) error {
	var verdict string
	if err := s.readerDB.QueryRowContext(ctx, "PRAGMA quick_check(1)").Scan(&verdict); err != nil {
		return wrap("check database", s.withFix(err))
	}
	if verdict != "ok" {
		return fmt.Errorf("%s is damaged (%s): stop hermesd, move it away and put a backup in its place", s.path, verdict)
	}
	return nil
}

// Backup writes a consistent copy to a new file, while work goes on.
func (s *Store) Backup(ctx context.Context, path string) (err error) {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("back up: %s exists; name a new file", path)
	}
	// A copy cut short must not be mistaken for a backup.
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-*")
	if err != nil {
		return wrap("back up", err)
	}
	defer func() {
		if err != nil {
			_ = os.Remove(partial.Name())
		}
	}()
	db, err := sql.Open("sqlite", s.dsn())
	if err == nil {
		_, err = db.ExecContext(ctx, "VACUUM INTO ?", partial.Name())
		err = errors.Join(err, db.Close())
	}
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return wrap("back up", err)
	}
	return wrap("back up", os.Rename(partial.Name(), path))
}
