package shortcuts

import (
	"slices"

	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A merger lays the steps of an earlier run, or of a shortcut, beside those of the latest run.
type merger struct {
	old, now *plan
	// renames takes a step of the same kind for the same step, whatever its label and page.
	renames bool

	// A run leads if it took steps that the other was spared, and reads if it read a value that the other did not.
	oldLeads, nowLeads, oldReads, nowReads bool
}

// A match is a step of the merged list. An index is -1 for the run that did not take it.
type match struct {
	Step
	old, now int
}

// steps returns the steps of both runs, each widened to what they share. It
// reports false if one of them took a step that cannot be optional.
func (m *merger) steps() (merged []Step, ok bool) {
	matches := m.align()
	for i, s := range matches {
		switch {
		case s.old >= 0 && s.now >= 0, s.Extra.Optional, s.Tool == toolWait:
		case isRead(s.Step) && s.old >= 0 && m.renames && len(pick(m.now.Steps, isRead)) >= len(pick(m.old.Steps, isRead)):
			continue
		case isRead(s.Step):
			m.oldReads, m.nowReads = m.oldReads || s.old >= 0, m.nowReads || s.now >= 0
		case m.spared(matches, i):
			m.oldLeads, m.nowLeads = m.oldLeads || s.old >= 0, m.nowLeads || s.now >= 0
		case m.interrupts(matches, i):
			s.Extra.Optional, s.Extra.Target.About, s.Extra.Proof = true, "", Proof{}
		default:
			return nil, false
		}
		merged = append(merged, s.Step)
	}
	return merged, true
}

// align matches as many steps as it can, in their order.
func (m *merger) align() (matches []match) {
	old, now := m.old.Steps, m.now.Steps
	joined := map[[2]int]Step{}
	most := make([][]int, len(old)+1) // how many match from these two on
	most[len(old)] = make([]int, len(now)+1)
	for i := len(old) - 1; i >= 0; i-- {
		most[i] = make([]int, len(now)+1)
		for j := len(now) - 1; j >= 0; j-- {
			most[i][j] = max(most[i+1][j], most[i][j+1])
			if step, same := m.join(old[i], j); same && most[i+1][j+1]+1 >= most[i][j] {
				joined[[2]int{i, j}], most[i][j] = step, most[i+1][j+1]+1
			}
		}
	}
	for i, j := 0, 0; i < len(old) || j < len(now); {
		step, same := joined[[2]int{i, j}]
		switch {
		case same:
			matches = append(matches, match{step, i, j})
			i, j = i+1, j+1
		case j == len(now) || i < len(old) && most[i+1][j] >= most[i][j+1]:
			matches = append(matches, match{old[i], i, -1})
			i++
		default:
			matches = append(matches, match{now[j], -1, j})
			j++
		}
	}
	return matches
}

// join returns the one step that stands for old and for step j of the latest run, if they are the same.
func (m *merger) join(old Step, j int) (Step, bool) {
	step, made := m.now.Steps[j], m.now.moves[j]
	if !sameKind(old, step) {
		return step, false
	}
	now := step.Extra
	target, sameTarget := old.Extra.Target, old.Extra.Target == now.Target
	byFocus := target == Selector{} || now.Target == Selector{}
	if step.Tool == ToolType && byFocus && target.Label+now.Target.Label == "" {
		target, sameTarget = Selector{}, true // One run could not tell the field from others, and went by the focus.
	}
	if !sameTarget && made.on.Element != nil {
		target.swap(now.Target, made.Target)
		target, sameTarget = made.on.widen(target, made.Target)
		target.swap(made.Target, now.Target)
	}
	// A new label on a card that is not the old one is another thing, and no new name.
	renamed := m.renames && !old.Extra.Optional && !now.Optional && len(actions(m.old.file)) == len(actions(m.now.file))
	if !sameTarget && (!renamed || old.Extra.Target.In != now.Target.In || old.Extra.Target.Beside != now.Target.Beside) {
		return step, false
	}
	if sameTarget {
		step.Extra.Target = target
	}
	if args, effect := ArgsOf(step), ArgsOf(old).Effect; effect.Acts() && !args.Effect.Acts() {
		args.Effect = effect // What one run declared stays, though the next leaves it out.
		step.Args = args.JSON()
	}
	page, samePage := m.now.widenPage(old.Extra.Screen, now.Screen, made, m.screenBefore(j))
	if samePage {
		step.Extra.Screen = page
	}
	step.Extra.Optional, step.Extra.Quiet = old.Extra.Optional || now.Optional, old.Extra.Quiet || now.Quiet
	step.Extra.Proof = Proof{}
	if !step.Extra.Optional {
		step.Extra.Proof = made.shared(old.Extra, now.Proof)
	}
	return step, samePage || renamed
}

func sameKind(a, b Step) bool {
	x, y := ArgsOf(a), ArgsOf(b)
	x.Clear, y.Clear, x.Effect, y.Effect = false, false, "", ""
	if a.Tool != ToolOpen && a.Tool != ToolStatus && !OnScreen(a) && string(a.Args) != string(b.Args) {
		return false
	}
	return a.Tool == b.Tool && x == y && a.Extra.Want == b.Extra.Want && a.Extra.Screen.App == b.Extra.Screen.App
}

func (m *merger) screenBefore(j int) *screen.Listing {
	if j == 0 {
		return nil
	}
	return m.now.moves[j-1].from
}

// spared reports whether the other run had no need of a step that a replay must
// still take: it found the switch set, or the app open further on.
func (m *merger) spared(matches []match, i int) bool {
	s, other := matches[i], m.old
	if s.old >= 0 {
		other = m.now
	}
	if s.Extra.Want != "" {
		return other.Switches[s.Extra.Target.Label] == s.Extra.Want
	}
	leading := !slices.ContainsFunc(matches[:i], func(o match) bool {
		return o.old >= 0 && o.now >= 0 && OnScreen(o.Step) && !o.Extra.Optional || o.Tool == ToolOpen && max(o.old, o.now) > 0
	})
	marks := s.Extra.Screen.Marks
	isSplash := marks != Marks{} && marks.Rows+marks.Words == "" && !mentions(m.now.request, s.Extra.Target.Label)
	return leading && s.Tool == ToolTap && !marks.Floats && !isSplash && !m.otherSaw(s)
}

// interrupts reports whether a step only cleared the way, on a page that the other run never met.
func (m *merger) interrupts(matches []match, i int) bool {
	s := matches[i]
	if s.Tool != ToolTap && s.Tool != ToolPress || s.Extra.Screen.ID == "" || s.Extra.Target.In != "" || m.otherSaw(s) {
		return false
	}
	// A whole page is in the way only if something comes after it. Otherwise its step is the task.
	for _, next := range matches[i+1:] {
		if next.Tool == ToolOpen {
			break
		}
		if next.old >= 0 && next.now >= 0 && OnScreen(next.Step) && !isRead(next.Step) && !next.Extra.Optional {
			return true
		}
	}
	return s.Extra.Screen.Marks.Floats
}

// otherSaw reports whether the run that did not take a step did something else on its page.
func (m *merger) otherSaw(s match) bool {
	if s.old >= 0 {
		return slices.ContainsFunc(m.now.moves, func(o move) bool { return o.from != nil && s.Extra.Screen.Shows(o.from) })
	}
	from := m.now.moves[s.now].from
	return from == nil || slices.ContainsFunc(m.old.Steps, func(o Step) bool {
		return OnScreen(o) && !isRead(o) && !o.Extra.Optional && o.Extra.Screen.Shows(from)
	})
}
