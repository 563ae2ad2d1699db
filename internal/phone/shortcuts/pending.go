package shortcuts

import (
	"context"
	"slices"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// A Pending is a recent phone task that does not replay by itself.
type Pending struct {
	Session string
	// Request is empty if its words were not kept.
	Request string
	Why     notice.Text
}

// Pending says why each of the latest tasks is not learned, newest first.
func (l *Library) Pending(ctx context.Context) ([]Pending, error) {
	rows, err := l.opts.Store.Episodes(ctx, store.Episode{})
	var pending []Pending
	listed, all := map[string]bool{}, l.All()
	for i, row := range rows {
		e, p := readEpisode(row)
		latest := !listed[row.Request]
		listed[row.Request] = true
		if !latest || e.Replayed != "" || l.Triggered(row.Request) != nil {
			continue
		}
		if p != nil && p.Claim.allowsReplay() && slices.ContainsFunc(all, func(s *Shortcut) bool { return s.covers(p.file) }) {
			continue
		}
		task := Pending{Session: row.Session, Why: e.Flaw}
		if p != nil {
			task.Request, task.Why = p.Header.Description, whyNotLearned(p, row.Request, rows[i+1:])
		}
		pending = append(pending, task)
	}
	return pending, err
}

func whyNotLearned(p *plan, key string, earlier []store.Episode) notice.Text {
	switch {
	case p.Claim == Conditional, heldConditional(earlier, key):
		return notice.PendingConditional
	case key == "":
		return notice.PendingFollowUp
	case p.Claim == "":
		return notice.PendingUnsaid
	case p.Varies:
		return notice.PendingVaries
	}
	for _, row := range earlier {
		if _, q := readEpisode(row); q != nil && row.Request == key {
			return notice.PendingDisagreed
		}
	}
	return notice.PendingOnce
}
