package shortcuts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/steps"
)

// evidence is what is known of a run only while its trace is at hand. Whatever is widened is tried on it.
type evidence struct {
	request string
	moves   []move // one for each step
	// page is the last one, and last the screen that it was made from.
	page Screen
	last *screen.Listing
}

func isRead(s Step) bool { return s.Tool == ToolRead || s.Tool == ToolStatus }

func pick(steps []Step, keep func(Step) bool) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return !keep(s) })
}

// actions are the steps that every run takes.
func actions(f *file) []Step { return pick(f.Steps, isAction) }

func isAction(s Step) bool { return !isRead(s) && !s.Extra.Optional && s.Tool != toolWait }

// agreed returns the plan to keep if an earlier run of a request and the latest did the same thing, and otherwise nil.
func agreed(old, now *plan) *plan {
	if old.Varies || now.Varies || !old.Anchored && !now.Anchored {
		return nil
	}
	m := merger{old: old, now: now}
	merged, ok := m.steps()
	if !ok || m.oldLeads && m.nowLeads || m.oldReads && m.nowReads {
		return nil
	}
	// The run that did more, or that left the answer to the model, speaks for both.
	lead := now
	if m.oldLeads || !m.nowLeads && now.Header.Ask == "" && (old.Header.Ask != "" || m.oldReads) {
		lead = old
	}
	f := *lead.file
	f.Steps = merged
	ends, sameEnd := now.widenEnd(old.Last)
	switch {
	case m.oldLeads && (m.nowReads || !old.Anchored), m.nowLeads && (m.oldReads || !now.Anchored):
		return nil
	case !sameEnd && (m.oldLeads || m.nowLeads || f.Header.Ends != Screen{}):
		return nil
	case f.Header.Ask != "":
		f.Steps = pick(merged, func(s Step) bool { return s.Tool != ToolRead })
	case f.Header.Ends != Screen{}:
		f.Header.Ends = ends
	}
	return &plan{file: &f, facts: lead.facts}
}

// mended returns what a shortcut becomes after a model finished its replay, or
// nil if one run is not proof enough that the model did the same task.
func mended(old *file, now *plan) *file {
	if now.Varies || (old.Header.Ask == "") != (now.Header.Ask == "") {
		return nil
	}
	for _, renames := range []bool{false, true} {
		m := merger{old: &plan{file: old}, now: now, renames: renames}
		merged, ok := m.steps()
		ends, sameEnd := now.widenEnd(old.Header.Ends)
		if !sameEnd || now.Header.Ends == (Screen{}) {
			ends, sameEnd = now.Header.Ends, (renames || old.Header.Ends == Screen{}) && old.Header.Ends.App == now.Header.Ends.App
		}
		if ok && sameEnd && !m.oldLeads && !m.nowLeads && !m.oldReads {
			fixed := *now.file
			fixed.Header.Description, fixed.Header.Ends, fixed.Steps = old.Header.Description, ends, merged
			return &fixed
		}
	}
	return nil
}

// widenEnd widens an earlier run's last page to this run's.
func (p *plan) widenEnd(old Screen) (Screen, bool) {
	written := p.page
	written.Title = cmp.Or(p.Header.Ends.Title, steps.Escape(p.page.Title))
	var before *screen.Listing
	for _, m := range p.moves {
		before = cmp.Or(m.from, before)
	}
	return p.widenPage(old, written, move{Where: Where{Screen: p.page}, page: p.last}, before)
}

// widenPage widens old to the page of a move, which is written as now. It never goes so far that the screen before would fit.
func (ev *evidence) widenPage(old, now Screen, m move, before *screen.Listing) (Screen, bool) {
	if old == now {
		return now, true
	}
	swap(now.Title, m.Screen.Title, &old.Title)
	wide, ok := old.widenedTo(m.Screen, m.page, ev.request)
	if ok && before != nil && wide.Shows(before) && !old.Shows(before) && !m.Screen.Shows(before) {
		// A title that only this run kept may be what tells the two apart.
		wide.Title = m.Screen.Title
		ok = old.Title == "" && !wide.Shows(before)
	}
	swap(m.Screen.Title, now.Title, &wide.Title)
	return wide, ok
}

// swap changes a text between its form in a file, which may be a placeholder, and its form on this run's screens.
func swap(from, to string, text *string) {
	if *text == from {
		*text = to
	}
}

func (s *Selector) swap(from, to Selector) {
	swap(from.Label, to.Label, &s.Label)
	swap(from.In, to.In, &s.In)
	swap(from.About, to.About, &s.About)
	swap(from.Beside, to.Beside, &s.Beside)
}

// nameFor makes a name of a request's first words, which its key keeps unique.
func nameFor(description, key string) string {
	const most = 24
	var name []rune
	for word := range strings.FieldsFuncSeq(strings.ToLower(description), func(r rune) bool { return !validName(string(r)) }) {
		if len(name) > 0 && len(name)+len(word) > most {
			break
		}
		name = append(name, []rune(word+"-")...)
	}
	return string(name[:min(len(name), most+1)]) + key[:4]
}
