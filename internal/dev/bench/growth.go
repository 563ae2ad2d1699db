package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite"

	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

const (
	storedChats = 1000
	// usedChat is one of the stored ones.
	usedChat = "old0"
)

func (b *bench) growth(ctx context.Context) ([]row, error) {
	full, err := b.gateway(ctx, unpaced, lifted, world.Script())
	if err != nil {
		return nil, err
	}
	defer full.close()
	if err := full.fill(ctx, b.storedMessages, b.jobs); err != nil {
		return nil, fmt.Errorf("fill a home: %w", err)
	}
	empty, err := b.gateway(ctx, unpaced, lifted, world.Script())
	if err != nil {
		return nil, err
	}
	defer empty.close()
	if err := empty.stop(ctx); err != nil {
		return nil, err
	}

	fullStarts, emptyStarts, err := alternate(2*b.rounds, full, empty, func(s *stage, _ int) ([]time.Duration, error) {
		began := time.Now()
		if err := s.start(ctx, s.Feishu.WaitConnected, s.Discord.WaitConnected); err != nil {
			return nil, err
		}
		return []time.Duration{time.Since(began)}, s.stop(ctx)
	})
	if err != nil {
		return nil, err
	}

	// With a whole history in each home, the model is sent the same from both.
	for _, s := range []*stage{full, empty} {
		if err := s.start(ctx, s.Feishu.WaitConnected, s.Discord.WaitConnected); err != nil {
			return nil, err
		}
		if _, err := s.series(ctx, usedChat, store.HistoryTurns); err != nil {
			return nil, err
		}
	}
	fullTurns, emptyTurns, err := alternate(2*b.rounds, full, empty, func(s *stage, _ int) ([]time.Duration, error) {
		return s.series(ctx, usedChat, b.turnsARound)
	})
	if err != nil {
		return nil, err
	}
	with := fmt.Sprintf(" with %d messages and %d jobs", b.storedMessages, b.jobs)
	return []row{
		compare("Start"+with, percentile(fullStarts, 50), percentile(emptyStarts, 50), "an empty home's", 1.5),
		compare("A turn"+with, percentile(fullTurns, 50), percentile(emptyTurns, 50), "an empty home's", 1.5),
	}, nil
}

// fill has the gateway store one turn and one job, stops it, and multiplies the rows that it wrote.
func (s *stage) fill(ctx context.Context, messages, jobs int) error {
	if _, err := s.Output(ctx, "cron", "add", farOff, question); err != nil {
		return err
	}
	if _, err := s.turn(ctx, usedChat); err != nil {
		return err
	}
	if err := s.stop(ctx); err != nil {
		return err
	}
	chat := fmt.Sprintf("'oc_old' || (n %% %d)", storedChats)
	session := "'feishu:' || " + chat
	return errors.Join(
		s.multiply(ctx, "turns", messages, map[string]string{
			"id": "NULL", "chat_id": chat, "session": session, "message_id": "'om_old' || n",
		}),
		s.multiply(ctx, "outbox", messages,
			map[string]string{"id": "NULL", "chat_id": chat, "turn_id": "n + 1", "key": "hex(randomblob(12))"}),
		s.multiply(ctx, "cursors", min(storedChats, messages), map[string]string{"chat_id": chat}),
		s.multiply(ctx, "spend", min(storedChats, messages), map[string]string{"session": session}),
		s.multiply(ctx, "jobs", jobs, map[string]string{"id": "NULL", "name": "'job ' || n"}))
}

// multiply copies a table's one row until there are so many. In the nth copy, some columns are expressions of n.
func (s *stage) multiply(ctx context.Context, table string, rows int, differ map[string]string) error {
	db, err := s.openDatabase()
	if err != nil {
		return err
	}
	defer db.Close()
	var list string
	if err := db.QueryRowContext(ctx, "SELECT group_concat(name) FROM pragma_table_info(?)", table).Scan(&list); err != nil {
		return fmt.Errorf("list the columns of %s: %w", table, err)
	}
	columns := strings.Split(list, ",")
	for i, name := range columns {
		columns[i] = cmp.Or(differ[name], name)
	}
	res, err := db.ExecContext(ctx, fmt.Sprintf(`WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < %d)
		INSERT INTO %s SELECT %s FROM (SELECT * FROM %[2]s LIMIT 1) CROSS JOIN copies`, rows, table, strings.Join(columns, ", ")))
	if err != nil {
		return fmt.Errorf("fill %s: %w", table, err)
	}
	if added, _ := res.RowsAffected(); added != int64(rows-1) {
		return fmt.Errorf("fill %s: %d rows were added, not %d", table, added, rows-1)
	}
	return nil
}

func (s *stage) database() string { return filepath.Join(s.Home, "hermesd.db") }

func (s *stage) openDatabase() (*sql.DB, error) {
	return sql.Open("sqlite", "file:"+s.database()+"?_pragma=busy_timeout(10000)&_pragma=cache_size(-262144)")
}

func (s *stage) alter(ctx context.Context, statement string) error {
	db, err := s.openDatabase()
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statement)
	return errors.Join(err, db.Close())
}
