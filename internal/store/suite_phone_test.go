package store_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

func TestThePINIsTriedOnceUntilItIsReset(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *database) {
		try := func(int) error { return d.Phone("work").BarPIN(d.ctx) }
		equal(t, "tries", race(t, 8, store.ErrDuplicate, try), 1)
		d.reopen()
		refused(t, "a try after a restart", try(0), store.ErrDuplicate)
		must.Do(t, d.Phone("work").ResetPIN(d.ctx))
		must.Do(t, try(0))
	})
}

func TestARenamedShortcutKeepsItsRecordAndADroppedOneLeavesNothing(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *database) {
		phone := d.Phone("work")
		must.Do(t, errors.Join(
			phone.KeepShortcut(d.ctx, store.Shortcut{Name: "learned", Learned: true, Calls: 4}, "turn it on", ""),
			phone.CountReplay(d.ctx, "learned", true, store.AppMap{}),
			phone.CountReplay(d.ctx, "learned", false, store.AppMap{}),
			phone.AddEpisode(d.ctx, store.Episode{Request: "turn it on", Calls: 1}, store.AppMap{}, "learned"),
			phone.KeepShortcut(d.ctx, store.Shortcut{Name: "wifi"}, "", "learned"),
			phone.MendShortcut(d.ctx, "wifi", "mended")))
		d.reopen()
		phone = d.Phone("work")
		equal(t, "shortcuts", join(must.Get(phone.Shortcuts(d.ctx)), func(s store.Shortcut) string {
			return fmt.Sprintf("%s, %s: %d of %d, saved %d", s.Name, s.Digest, s.Successes, s.Runs, s.CallsSaved)
		}), "wifi, mended: 1 of 2, saved 3")
		equal(t, "requests", must.Get(phone.LearnedRequests(d.ctx)), []store.LearnedRequest{{Request: "turn it on", Name: "wifi"}})

		for range 2 {
			must.Do(t, phone.DropShortcut(d.ctx, "wifi"))
		}
		equal(t, "shortcuts", len(must.Get(phone.Shortcuts(d.ctx))), 0)
		equal(t, "requests", len(must.Get(phone.LearnedRequests(d.ctx))), 0)
		equal(t, "episodes", len(must.Get(phone.Episodes(d.ctx, store.Episode{}))), 0)
	})
}

func TestOnePhonesRowsAreNotAnothers(t *testing.T) {
	onEachEngine(t, func(t *testing.T, d *database) {
		work, home := d.Phone("work"), d.Phone("home")
		seen := store.AppMap{Screens: []store.AppScreen{{App: "a.b", Fingerprint: "f"}}}
		d.allowAlways(&store.StandingPermit{Phone: "work", Holder: "owner", Kind: "app", Value: "a.b"})
		must.Do(t, errors.Join(
			work.BarPIN(d.ctx),
			work.KeepShortcut(d.ctx, store.Shortcut{Name: "wifi"}, "request", ""),
			work.AddEpisode(d.ctx, store.Episode{Request: "request"}, seen, ""),
			// Nothing that is undone on one phone may touch the other.
			home.KeepShortcut(d.ctx, store.Shortcut{Name: "wifi"}, "request", ""),
			home.AddEpisode(d.ctx, store.Episode{Request: "another"}, seen, ""),
			home.DropShortcut(d.ctx, "wifi"),
			home.ResetPIN(d.ctx),
			home.PruneAppMaps(d.ctx, store.Now()+1000)))
		for phone, want := range map[store.Phone]int{work: 1, home: 0} {
			equal(t, phone.Name+": the PIN is barred", must.Get(phone.PINBarred(d.ctx)), want == 1)
			equal(t, phone.Name+": permits", len(must.Get(phone.PermitsOf(d.ctx, "owner"))), want)
			equal(t, phone.Name+": shortcuts", len(must.Get(phone.Shortcuts(d.ctx))), want)
			equal(t, phone.Name+": requests", len(must.Get(phone.LearnedRequests(d.ctx))), want)
			equal(t, phone.Name+": episodes", len(must.Get(phone.Episodes(d.ctx, store.Episode{}))), want)
			equal(t, phone.Name+": screens", len(must.Get(phone.MapOf(d.ctx, "a.b")).Screens), want)
		}
	})
}
