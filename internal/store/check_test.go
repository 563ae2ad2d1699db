package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

func TestALargeFileIsCheckedAfterTheStartAndSetAsideAtTheNext(t *testing.T) {
	path := filepath.Join(t.TempDir(), "hermesd.db")
	s := must.Get(Open(t.Context(), path))
	var page, pageSize int64
	must.Do(t, s.readerDB.QueryRow("SELECT rootpage FROM sqlite_schema WHERE name = 'signs'").Scan(&page))
	must.Do(t, s.readerDB.QueryRow("PRAGMA page_size").Scan(&pageSize))
	must.Do(t, s.Close())
	file := must.Get(os.OpenFile(path, os.O_WRONLY, 0))
	must.Get(file.WriteAt(bytes.Repeat([]byte{0xff}, int(pageSize)), (page-1)*pageSize))
	must.Do(t, file.Close())

	const countsAsLarge = 1
	s = must.Get(open(t.Context(), path, countsAsLarge))
	if err := s.Check(t.Context()); !s.Unchecked() || !errors.Is(err, ErrDamaged) {
		t.Errorf("unchecked: %t, then %v; want a start without the check, and damage after it", s.Unchecked(), err)
	}
	must.Do(t, s.Close())
	if _, err := open(t.Context(), path, countsAsLarge); err == nil || !strings.Contains(err.Error(), "was set aside") {
		t.Errorf("the next start gave %v", err)
	}
}
