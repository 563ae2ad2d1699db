package access

import (
	"context"
	"slices"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// Apps returns the value of every App permit that the task holds.
func (t *Task) Apps(ctx context.Context) ([]string, error) {
	apps := slices.Concat(t.grant.Apps, t.Approved().Apps)
	if t.Turn.Kind == store.KindJob {
		return apps, nil
	}
	standing, err := t.guard.store.Phone(t.Phone).PermitsOf(ctx, t.holder())
	for _, s := range standing {
		if s.Kind == string(App) {
			apps = append(apps, s.Value)
		}
	}
	return apps, err
}
