package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"gorm.io/gorm"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// openNew uses a path that a URL would misread.
func openNew(t *testing.T) *Store {
	return openAt(t, filepath.Join(t.TempDir(), "a #b %41 家", "hermesd.db"))
}

func message(chat, id string) Arrival {
	return Arrival{Turn: Turn{Chat: Chat{Platform: "feishu", ID: chat}, MessageID: id, Session: chat, Kind: KindMessage, Text: id}}
}

func (s *Store) run(t *testing.T, statement string) {
	t.Helper()
	must(t, s.write(t.Context(), "test", func(tx *gorm.DB) error { return tx.Exec(statement).Error }))
}

func (s *Store) number(t *testing.T, query string) (n int) {
	t.Helper()
	must(t, s.write(t.Context(), "test", func(tx *gorm.DB) error { return tx.Raw(query).Scan(&n).Error }))
	return n
}

func TestCommitsAreSyncedAndTheFileIsPrivate(t *testing.T) {
	s := openNew(t)
	if mode := s.number(t, "PRAGMA synchronous"); mode != 2 {
		t.Errorf("synchronous = %d, want 2 (FULL)", mode)
	}
	info, err := os.Stat(s.path)
	must(t, err)
	if info.Size() == 0 || filepath.Separator == '/' && info.Mode().Perm() != 0o600 {
		t.Errorf("the file has %d bytes and mode %v", info.Size(), info.Mode())
	}
}

func TestConcurrentDuplicatesAreStoredOnceAndSpoilNoOtherWrite(t *testing.T) {
	s := openNew(t)
	var wg sync.WaitGroup
	errs := make([]error, 300)
	for i := range errs {
		wg.Go(func() { _, errs[i] = s.Accept(t.Context(), message(fmt.Sprint(i%10), fmt.Sprint(i%100))) })
	}
	wg.Wait()
	stored := 0
	for _, err := range errs {
		if !errors.Is(err, ErrDuplicate) {
			must(t, err)
			stored++
		}
	}
	rows, running := s.number(t, "SELECT count(*) FROM turns"), s.number(t, "SELECT count(*) FROM turns WHERE state = 'RUNNING'")
	if stored != 100 || rows != 100 || running != 10 {
		t.Errorf("%d accepted, %d rows and %d running, want 100, 100 and one for each of 10 chats", stored, rows, running)
	}
}

func TestFailedTransitionLeavesNothingBehindInItsBatch(t *testing.T) {
	s := openNew(t)
	insert := func(key string, result error) *transition {
		return &transition{apply: func(tx *gorm.DB) error {
			return errors.Join(tx.Exec("INSERT INTO sessions (key) VALUES (?)", key).Error, result)
		}}
	}
	must(t, s.commit([]*transition{insert("a", nil), insert("b", ErrStale), insert("c", nil)}))
	if kept, all := s.number(t, "SELECT count(*) FROM sessions WHERE key <> 'b'"), s.number(t, "SELECT count(*) FROM sessions"); kept != 2 || all != 2 {
		t.Errorf("%d of %d rows are the good ones, want 2 of 2", kept, all)
	}
}

func TestTurnEndsOnceWithItsReply(t *testing.T) {
	s := openNew(t)
	turn, err := s.Accept(t.Context(), message("c", "1"))
	must(t, err)
	turn.State = TurnDone
	must(t, s.Finish(t.Context(), Ending{Turn: turn, Parts: []Part{{Key: "a"}}}))
	if err := s.Finish(t.Context(), Ending{Turn: turn, Parts: []Part{{Key: "b"}}}); !errors.Is(err, ErrStale) {
		t.Errorf("a second end gave %v, want ErrStale", err)
	}
	if parts := s.number(t, "SELECT count(*) FROM outbox"); parts != 1 {
		t.Errorf("the outbox has %d parts, want 1", parts)
	}
}

func TestFullDiskIsReportedAndStoresNothing(t *testing.T) {
	s := openNew(t)
	s.number(t, "PRAGMA max_page_count = 1") // that is, as many as there are
	big := message("c", "1")
	big.Turn.Text = strings.Repeat("x", 1<<16)
	if _, err := s.Accept(t.Context(), big); err == nil || !strings.Contains(err.Error(), "free some space") || s.Fault() == nil {
		t.Fatalf("Accept = %v and Fault = %v, want the cause and the fix", err, s.Fault())
	}
	s.number(t, "PRAGMA max_page_count = 100000")
	_, err := s.Accept(t.Context(), big)
	must(t, errors.Join(err, s.Fault(), s.Check(t.Context())))
}

func TestNewerDatabaseIsRefusedUntouched(t *testing.T) {
	s := openNew(t)
	s.run(t, "PRAGMA user_version = 999")
	must(t, s.Close())
	before, err := os.ReadFile(s.path)
	must(t, err)
	if _, err := Open(t.Context(), s.path); err == nil || !strings.Contains(err.Error(), "upgrade hermesd") {
		t.Errorf("Open = %v, want a refusal with the fix", err)
	}
	if after, _ := os.ReadFile(s.path); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestBackupIsConsistentWhileWritesGoOn(t *testing.T) {
	s := openNew(t)
	var wg sync.WaitGroup
	underWay := make(chan struct{})
	wg.Go(func() {
		for i := range 200 {
			a := message("c", fmt.Sprint(i))
			a.Refusal = []Part{{Key: fmt.Sprint(i)}}
			if _, err := s.Accept(t.Context(), a); err != nil {
				t.Error(err)
			}
			if i == 20 {
				close(underWay)
			}
		}
	})
	<-underWay
	path := filepath.Join(t.TempDir(), "copy.db")
	err := s.Backup(t.Context(), path)
	wg.Wait()
	must(t, err)
	if err := s.Backup(t.Context(), path); err == nil {
		t.Error("a backup overwrote a file")
	}
	backup := openAt(t, path)
	if turns, parts := backup.number(t, "SELECT count(*) FROM turns"), backup.number(t, "SELECT count(*) FROM outbox"); turns <= 20 || turns != parts {
		t.Errorf("the copy has %d turns and %d replies", turns, parts)
	}
}

func TestPruningKeepsRecentIdsOpenWorkAndEachChatsHistory(t *testing.T) {
	s := openNew(t)
	s.run(t, fmt.Sprintf(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
		INSERT INTO turns SELECT i, 'feishu', '', 'c', '', i, iif(i <= 3, 'quiet', 'busy'), 'message', 'DONE', 1, 0, '', 1, '', i, '{}', '', '', 1, %d, iif(i = 9, 0, 1) FROM n`, Now()))
	must(t, s.Enqueue(t.Context(), []Part{{Key: "sent", State: PartSent}, {Key: "waiting"}, {Key: "newest", State: PartSent}}))
	for _, step := range []struct {
		later        time.Duration
		turns, parts int
	}{{29 * day, 1200, 3}, {31 * day, 3 + 1 + HistoryTurns, 2}, {400 * day, 2, 2}} {
		must(t, s.Prune(t.Context(), time.Now().Add(step.later)))
		if turns, parts := s.number(t, "SELECT count(*) FROM turns"), s.number(t, "SELECT count(*) FROM outbox"); turns != step.turns || parts != step.parts {
			t.Errorf("after %v there are %d turns and %d parts, want %d and %d", step.later, turns, parts, step.turns, step.parts)
		}
	}
}

func TestCompactionNeverUndoesANewConversation(t *testing.T) {
	s := openNew(t)
	must(t, s.Compact(t.Context(), "c", "", 10))
	must(t, s.Compact(t.Context(), "c", "what was said before", 9))
	if h, err := s.History(t.Context(), "c", true); err != nil || h.Summary != "" {
		t.Errorf("History = %+v, %v, want no summary", h, err)
	}
}

func TestBareNameStaysWithTheFirstDefaultAccount(t *testing.T) {
	s := openNew(t)
	for _, step := range []struct {
		configured []Account
		want       string
	}{
		{[]Account{{"feishu", "home", ""}, {"feishu", "office", "office"}}, "home= office=office"},
		{[]Account{{"feishu", "office", ""}, {"feishu", "home", "home"}}, "office=office home="},
		{[]Account{{"feishu", "club", ""}, {"feishu", "home", "home"}}, "club=club home="},
		{[]Account{{"feishu", "office", ""}}, "office=office"},
		{[]Account{{"feishu", "renamed", ""}}, "renamed="},
	} {
		named, err := s.NameAccounts(t.Context(), step.configured)
		must(t, err)
		var got []string
		for _, a := range named {
			got = append(got, a.ID+"="+a.Name)
		}
		if strings.Join(got, " ") != step.want {
			t.Errorf("names = %q, want %q", got, step.want)
		}
	}
}
