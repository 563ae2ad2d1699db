package store

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must.Do(t, err)
	return data
}

func TestEveryWayBackInTimeIsNoticedAndNoRestartIs(t *testing.T) {
	// Each way gets the open store, and what its file held one commit ago. It returns the path to open next.
	for name, way := range map[string]struct {
		want RewindCause
		do   func(t *testing.T, s *Store, earlier []byte) string
	}{
		"a restart": {"", func(t *testing.T, s *Store, _ []byte) string { return s.path }},
		"a moved home": {"", func(t *testing.T, s *Store, _ []byte) string {
			must.Do(t, s.Close())
			moved := filepath.Join(t.TempDir(), "moved")
			must.Do(t, os.Rename(filepath.Dir(s.path), moved))
			return filepath.Join(moved, "hermesd.db")
		}},
		"a garbled mark": {"", func(t *testing.T, s *Store, _ []byte) string {
			must.Do(t, os.WriteFile(s.path+".mark", []byte(`{"serial":9`), 0o600))
			return s.path
		}},
		"an older file": {LostCommits, func(t *testing.T, s *Store, earlier []byte) string {
			must.Do(t, errors.Join(s.Close(), os.WriteFile(s.path, earlier, 0o600)))
			return s.path
		}},
		"a deleted file": {BegunAnew, func(t *testing.T, s *Store, _ []byte) string {
			must.Do(t, errors.Join(s.Close(), os.Remove(s.path)))
			return s.path
		}},
		"a backup in a new home": {Copied, func(t *testing.T, s *Store, _ []byte) string {
			path := filepath.Join(t.TempDir(), "hermesd.db")
			must.Do(t, s.Snapshot(t.Context(), path))
			return path
		}},
		"a copy of the whole home": {Copied, func(t *testing.T, s *Store, _ []byte) string {
			must.Do(t, s.Close())
			home := t.TempDir()
			must.Do(t, os.CopyFS(home, os.DirFS(filepath.Dir(s.path))))
			// The clock that stamps files is coarse, and a real copy is not made in its first tick.
			for lock := filepath.Join(home, "hermesd.db.lock"); ; {
				if placed, err := placedAt(lock); err != nil || placed.UnixNano() != s.place {
					return filepath.Join(home, "hermesd.db")
				}
				must.Do(t, os.WriteFile(lock, nil, 0o600))
			}
		}},
		"changed files put back with their times": {Copied, func(t *testing.T, s *Store, _ []byte) string {
			then := time.Now().Add(-time.Hour)
			must.Do(t, os.Chtimes(s.path+".mark", then, then))
			return s.path
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openNew(t)
			must.Do(t, s.Enqueue(t.Context(), []Part{{Key: "waiting"}}))
			must.Do(t, s.Close())
			earlier := readFile(t, s.path)
			s = openAt(t, s.path)
			_, err := s.Accept(t.Context(), message("c", "1"))
			must.Do(t, err)
			path := way.do(t, s, earlier)
			must.Do(t, s.Close())

			// A command may open the database before the gateway does.
			must.Do(t, openAt(t, path).Close())
			s = openAt(t, path)
			rewind, err := s.Rewind(t.Context())
			must.Do(t, err)
			backlog, _ := s.Backlog(t.Context())
			question, _ := s.Phone("default").OpenApproval(t.Context(), "t1", "ok?")
			if rewound := way.want != ""; rewind.Cause != way.want || rewound == (backlog.Pending == 1) || rewound == (question == 1) {
				t.Errorf("got %+v, want %q; the outbox has %+v, and the next question is %d", rewind, way.want, backlog, question)
			}
			job := must.Get(s.AddJob(t.Context(), Job{State: JobActive}))
			if putBack := way.want == Copied || way.want == LostCommits; putBack == (job.ID == 1) {
				t.Errorf("the next job is %d", job.ID)
			}
			must.Do(t, errors.Join(s.SaveRewind(t.Context(), Rewind{}), s.Close()))
			if again, _ := openAt(t, path).Rewind(t.Context()); again.Cause != "" {
				t.Errorf("it was noticed again: %+v", again)
			}
		})
	}
}

func TestAnEmptiedFileIsSetAsideWithItsLog(t *testing.T) {
	for _, size := range []int64{0, 1, 100} {
		s := openNew(t)
		must.Do(t, errors.Join(s.Close(), os.Truncate(s.path, size), os.WriteFile(s.path+"-wal", []byte("commits"), 0o600)))
		if _, err := Open(t.Context(), s.path); err == nil || !strings.Contains(err.Error(), "hermesd restore") {
			t.Fatalf("cut to %d bytes: %v", size, err)
		}
		logs, _ := filepath.Glob(s.path + ".damaged-*-wal")
		if rewind, _ := openAt(t, s.path).Rewind(t.Context()); len(logs) != 1 || rewind.Cause != BegunAnew {
			t.Errorf("cut to %d bytes: kept %q, and then began with %+v", size, logs, rewind)
		}
	}
}

func TestAFirstStartThatWasKilledIsNoDamage(t *testing.T) {
	s := &Store{path: filepath.Join(t.TempDir(), "hermesd.db")}
	var err error
	s.mark, err = openMark(s.path)
	must.Do(t, errors.Join(err, s.inspect(), s.mark.file.Close(), os.WriteFile(s.path, nil, 0o600)))
	if rewind, err := openAt(t, s.path).Rewind(t.Context()); rewind.Cause != "" || err != nil {
		t.Errorf("got %+v, %v", rewind, err)
	}
}
