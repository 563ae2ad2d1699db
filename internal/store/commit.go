package store

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/hermesgateway/hermes-gateway/internal/crash"
)

// maxBatch bounds how long the first transition of a batch waits for the last.
const maxBatch = 64

type transition struct {
	apply func(tx *gorm.DB) error
	err   error
	done  chan struct{}
}

// write applies fn atomically and returns once that is on disk. Once fn has
// begun, ctx no longer counts, so that an error always means "not stored".
// Fn runs inside a transaction and must not call other methods of s.
func (s *Store) write(ctx context.Context, op string, fn func(tx *gorm.DB) error) error {
	if ctx.Err() != nil {
		return wrap(op, context.Cause(ctx))
	}
	crash.Point("before " + op)
	t := &transition{apply: fn, done: make(chan struct{})}
	select {
	case s.queue <- t:
	case <-s.closing:
		return wrap(op, errClosed)
	case <-ctx.Done():
		return wrap(op, context.Cause(ctx))
	}
	<-t.done
	crash.Point("after " + op)
	return wrap(op, t.err)
}

// commitLoop lets all the transitions that wait share one sync of the disk.
func (s *Store) commitLoop() {
	defer close(s.stopped)
	for {
		select {
		case first := <-s.queue:
			s.writerBusy.Lock()
			batch := s.gather(first)
			err := s.commit(batch)
			s.writerBusy.Unlock()
			for _, t := range batch {
				if err != nil {
					t.err = err
				}
				t.err = s.noteOutcome(t.err)
				close(t.done)
			}
		case <-s.closing:
			return
		}
	}
}

func (s *Store) gather(first *transition) []*transition {
	batch := []*transition{first}
	for len(batch) < maxBatch {
		select {
		case t := <-s.queue:
			batch = append(batch, t)
		default:
			return batch
		}
	}
	return batch
}

// commit returns an error only if the whole batch is lost.
func (s *Store) commit(batch []*transition) (err error) {
	if err := s.exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = s.exec("ROLLBACK") // on a full disk SQLite has rolled back already
		}
	}()
	if len(batch) == 1 {
		if err := batch[0].apply(s.writer); err != nil {
			return err
		}
		return s.exec("COMMIT")
	}
	for _, t := range batch {
		if err := s.exec("SAVEPOINT t"); err != nil {
			return err
		}
		if t.err = t.apply(s.writer); t.err != nil {
			if err := s.exec("ROLLBACK TO t"); err != nil {
				return fmt.Errorf("lost with its batch: %w", t.err)
			}
		}
		if err := s.exec("RELEASE t"); err != nil {
			return err
		}
	}
	return s.exec("COMMIT")
}

func (s *Store) exec(statement string) error {
	_, err := s.writes.ExecContext(context.Background(), statement)
	return err
}
