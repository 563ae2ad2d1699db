package model

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// SpentOn returns the yuan spent on the day that starts at midnight: by each guest, and under "" by everyone else.
type SpentOn func(ctx context.Context, midnight time.Time) (map[string]float64, error)

// An account is what a daily cap applies to: one guest, all guests together, or everyone.
type account string

const (
	everyone  account = "*"
	allGuests account = "guests"
)

// A dailyCap bounds an account. A limit of zero is no cap.
type dailyCap struct {
	account account
	limit   float64
}

// A reachedCap is one that has no room for a call.
type reachedCap struct {
	dailyCap
	first bool   // it was not reached before today
	key   string // names the cap and the day
}

// A ledger holds today's spending, and the most that the calls under way can add to it.
// It asks the store once a day.
type ledger struct {
	load SpentOn
	zone *time.Location

	mu       sync.Mutex
	midnight time.Time
	spent    map[account]float64
	reached  map[account]bool
	holds    map[*hold]bool
	released chan struct{} // closed when a hold ends
}

// A hold is money set aside for a call under way.
type hold struct {
	ledger *ledger
	caps   []dailyCap
	yuan   float64
}

func newLedger(load SpentOn, zone *time.Location) *ledger {
	return &ledger{
		load: load, zone: zone,
		spent: map[account]float64{}, holds: map[*hold]bool{}, released: make(chan struct{}),
	}
}

// hold sets aside up to most yuan, as far as the caps allow. If a cap leaves less than least, it returns
// that cap. If only other holds are in the way it waits for them, since most calls cost far less than they
// hold.
func (l *ledger) hold(ctx context.Context, caps []dailyCap, least, most float64) (*hold, *reachedCap, error) {
	caps = slices.DeleteFunc(slices.Clone(caps), func(c dailyCap) bool { return c.limit == 0 })
	l.mu.Lock()
	defer l.mu.Unlock()
	for {
		if err := l.openDay(ctx); err != nil {
			return nil, nil, err
		}
		h := &hold{ledger: l, caps: caps, yuan: most}
		for _, c := range caps {
			left := c.limit - l.spent[c.account]
			if left < least {
				return nil, l.reach(c), nil
			}
			h.yuan = min(h.yuan, left)
		}
		if !slices.ContainsFunc(caps, func(c dailyCap) bool { return h.yuan > c.limit-l.spent[c.account]-l.held(c) }) {
			l.holds[h] = true
			return h, nil, nil
		}
		if err := l.awaitRelease(ctx); err != nil {
			return nil, nil, err
		}
	}
}

func (l *ledger) held(c dailyCap) (yuan float64) {
	for h := range l.holds {
		if slices.Contains(h.caps, c) {
			yuan += h.yuan
		}
	}
	return yuan
}

// awaitRelease lets go of the lock while it waits.
func (l *ledger) awaitRelease(ctx context.Context) error {
	released := l.released
	l.mu.Unlock()
	defer l.mu.Lock()
	select {
	case <-released:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (h *hold) release() {
	l := h.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.holds, h)
	close(l.released)
	l.released = make(chan struct{})
}

func (l *ledger) reach(c dailyCap) *reachedCap {
	first := !l.reached[c.account]
	l.reached[c.account] = true
	return &reachedCap{c, first, fmt.Sprintf("cap %s %g %s", c.account, c.limit, l.midnight.Format(time.DateOnly))}
}

// openDay starts from the stored spending at the first call of a day.
func (l *ledger) openDay(ctx context.Context) error {
	year, month, date := time.Now().In(l.zone).Date()
	midnight := time.Date(year, month, date, 0, 0, 0, 0, l.zone)
	if l.midnight.Equal(midnight) {
		return nil
	}
	stored, err := l.load(ctx, midnight)
	if err != nil {
		return fmt.Errorf("check the daily cap: %w", err)
	}
	l.midnight, l.spent, l.reached = midnight, map[account]float64{}, map[account]bool{}
	for guest, yuan := range stored {
		l.count(guest, yuan)
	}
	return nil
}

// add records a cost, which is a guest's unless guest is empty.
func (l *ledger) add(guest string, yuan float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count(guest, yuan)
}

func (l *ledger) count(guest string, yuan float64) {
	l.spent[everyone] += yuan
	if guest != "" {
		l.spent[allGuests] += yuan
		l.spent[account(guest)] += yuan
	}
}

// DailyCapReached reports that the cap for everyone has stopped a call today.
func (c *Client) DailyCapReached() bool {
	l := c.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.reached[everyone] && time.Now().Before(l.midnight.AddDate(0, 0, 1))
}
