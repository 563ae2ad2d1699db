package player

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/gate"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
)

const (
	// loadWait is for a page that shows that it is loading, and lingerWait for
	// one that has not yet made way. Any other gets minLooks, as for a splash.
	loadWait     = 20 * time.Second
	lingerWait   = 4 * time.Second
	minLooks     = 3
	firstPause   = 10 * time.Millisecond
	longestPause = 250 * time.Millisecond

	maxScrolls = 15
	maxRewinds = 6
)

// see makes now the replay's latest screen, once the gate has permitted it.
func (p *player) see(ctx context.Context, now *gate.Screen) (err error) {
	p.now, err = p.Phone.Permit(ctx, now)
	if err == nil {
		p.Task.Saw(strings.Join(p.now.Texts(), "\n"))
	}
	return err
}

// wait looks until settled holds, and reports false when it gives up. A screen
// that is settled already costs no dump.
func (p *player) wait(ctx context.Context, settled func() (bool, error)) (ok bool, err error) {
	began, pause, looks := time.Now(), firstPause, 0
	defer func() {
		if looks > 0 && p.now != nil {
			p.Trace.Add(Call{Tool: shortcuts.ToolLook, After: p.now})
		}
	}()
	for ; ; looks++ {
		limit := loadWait
		if p.now != nil {
			if ok, err := settled(); ok || err != nil {
				return ok, err
			}
			if !shortcuts.Loading(p.now.Listing) {
				limit = 0
				if shortcuts.Identify(p.now.Listing) == p.left {
					limit = lingerWait
				}
			}
		}
		if looks >= minLooks && time.Since(began) >= limit {
			return false, err
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, longestPause)
		case <-ctx.Done():
			return false, context.Cause(ctx)
		}
		var now *gate.Screen
		p.now = nil
		now, err = p.Phone.Look(ctx)
		if errors.Is(err, phone.ErrDump) { // a loading screen often cannot be read
			continue
		}
		if err == nil {
			err = p.see(ctx, now)
		}
		if err != nil {
			return false, err
		}
	}
}

// arriveFor waits for the screen of step i. If the step is optional and a later
// one's screen comes instead, it reports false.
func (p *player) arriveFor(ctx context.Context, i int) (due bool, err error) {
	var wanted []shortcuts.Screen
	for _, s := range p.shortcut.Steps[i:] {
		wanted = append(wanted, p.filled(s.Extra.Screen))
		if !s.Extra.Optional {
			break
		}
	}
	if last := p.shortcut.Steps[i+len(wanted)-1]; last.Extra.Optional {
		wanted = append(wanted, p.filled(p.shortcut.Header.Ends))
	}
	which, err := p.arrive(ctx, wanted...)
	return which == 0, err
}

func (p *player) filled(s shortcuts.Screen) shortcuts.Screen {
	s.Title = p.scope.Text(s.Title)
	return s
}

// arrive waits for one of the screens, of which the last is the one that must come.
func (p *player) arrive(ctx context.Context, wanted ...shortcuts.Screen) (which int, err error) {
	goal := wanted[len(wanted)-1]
	for rewinds := 0; ; rewinds++ {
		further := false
		arrived, err := p.wait(ctx, func() (bool, error) {
			var err error
			which, further, err = p.locate(ctx, wanted)
			if err != nil {
				return false, err
			}
			return which >= 0 || further, nil
		})
		switch {
		case err != nil:
			return -1, err
		case arrived && which >= 0:
			return which, nil
		case goal == shortcuts.Screen{}:
			return len(wanted) - 1, nil // Any screen will do, even one that still shows a spinner.
		case !arrived || rewinds == maxRewinds:
			return -1, lost("expected %s, but the phone shows %s", goal, shortcuts.Identify(p.now.Listing))
		}
		if err := p.rewind(ctx); err != nil {
			return -1, err
		}
	}
}

// locate says which of the wanted screens is in front, or -1. further means
// that the app has opened on a page that is known to lie beyond them.
func (p *player) locate(ctx context.Context, wanted []shortcuts.Screen) (which int, further bool, err error) {
	here, loading := shortcuts.Identify(p.now.Listing), shortcuts.Loading(p.now.Listing)
	which = slices.IndexFunc(wanted, func(s shortcuts.Screen) bool {
		return s.Is(here) && (s.Title != "" || !loading || !p.now.Empty() && s.ID != "")
	})
	if which >= 0 || loading {
		return which, false, nil
	}
	known, err := p.Library.Map(ctx, here.App)
	if err != nil {
		return -1, false, err
	}
	which = slices.IndexFunc(wanted, func(s shortcuts.Screen) bool { return known.Renamed(s, here) })
	if which >= 0 {
		p.aliases = append(p.aliases, shortcuts.Alias{Old: wanted[which], New: here})
		return which, false, nil
	}
	goal := wanted[len(wanted)-1]
	version, _ := p.Phone.Version(ctx, here.App) // a phone that cannot tell never seems updated
	if known.Updated(goal, here, version) {
		p.aliases = append(p.aliases, shortcuts.Alias{Old: goal, New: here})
		return len(wanted) - 1, false, nil
	}
	ours := func(s shortcuts.Screen) bool { return s.Title+s.ID != "" && p.filled(s).Is(here) }
	further = known.Leads(goal, here) || ours(p.shortcut.Header.Ends) ||
		slices.ContainsFunc(p.shortcut.Steps, func(s shortcuts.Step) bool { return ours(s.Extra.Screen) })
	return -1, further && p.opened == here.App, nil
}

// rewind goes a page back in an app that opened where it was left.
func (p *player) rewind(ctx context.Context) error {
	app, from := p.opened, p.now
	err := p.detour(ctx, Move{Tool: shortcuts.ToolPress, On: from}, shortcuts.Args{Key: phone.KeyBack})
	if err == nil {
		_, err = p.wait(ctx, func() (bool, error) { return !p.now.Same(from), nil })
	}
	if err == nil && p.now.App() != app {
		err = p.detour(ctx, Move{Tool: shortcuts.ToolOpen}, shortcuts.Args{Package: app})
	}
	p.opened = app
	return err
}

// seek waits and scrolls until find succeeds on the page in front.
func (p *player) seek(ctx context.Context, s shortcuts.Step, find func() error) error {
	var missing error
	var page *gate.Screen
	p.left = shortcuts.Screen{} // the page is the right one, so it is not lingering
	stays := func() bool {
		return p.now.Front == page.Front && p.now.App() == page.App() && p.now.Tree.Bounds() == page.Tree.Bounds()
	}
	_, err := p.wait(ctx, func() (bool, error) {
		if page == nil {
			page = p.now
		}
		if !stays() || shortcuts.Identify(p.now.Listing).Title != shortcuts.Identify(page.Listing).Title {
			return false, lost("the screen changed before the step: %s", shortcuts.Describe(s))
		}
		missing = find()
		scrollable := errors.Is(missing, shortcuts.ErrAbsent) && p.now.MainList() != nil && !shortcuts.Loading(p.now.Listing)
		return missing == nil || scrollable, nil
	})
	for _, direction := range []string{"down", "up"} {
		for n := 0; n < maxScrolls && err == nil && errors.Is(missing, shortcuts.ErrAbsent) && p.now.MainList() != nil; n++ {
			from := p.now
			if err := p.detour(ctx, Move{Tool: shortcuts.ToolScroll, On: from}, shortcuts.Args{Direction: direction}); err != nil {
				return err
			}
			if !stays() {
				return lost("the screen changed during a scroll, before the step: %s", shortcuts.Describe(s))
			}
			missing = find()
			if p.now.Same(from) {
				break
			}
		}
	}
	if err == nil && missing != nil {
		return lost("cannot %s: %w", shortcuts.Describe(s), missing)
	}
	return err
}
