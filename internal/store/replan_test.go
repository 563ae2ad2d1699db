package store_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

func TestRecoveryForgetsAPlanOnlyIfNothingOfItWasBegun(t *testing.T) {
	ctx := t.Context()
	s, err := store.Open(ctx, filepath.Join(t.TempDir(), "hermesd.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	for first, want := range map[store.OpState]int{store.OpNotStarted: 0, store.OpRunning: 2} {
		turn, err := s.Accept(ctx, store.Arrival{Turn: store.Turn{MessageID: string(first), Session: string(first), Kind: store.KindMessage}})
		plan := []*store.Op{{Task: turn.Task(), State: first}, {Task: turn.Task(), State: store.OpNotStarted}}
		if err := errors.Join(err, s.AddOps(ctx, plan...), s.Recover(ctx)); err != nil {
			t.Fatal(err)
		}
		if ops, err := s.Ops(ctx, turn.Task()); err != nil || len(ops) != want {
			t.Errorf("with a first step %s, the journal has %v (%v), want %d steps", first, ops, err, want)
		}
	}
}
