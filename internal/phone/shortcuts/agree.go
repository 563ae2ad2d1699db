package shortcuts

import (
	"slices"
	"strings"
)

func sameStep(a, b Step) bool {
	x, y := ArgsOf(a), ArgsOf(b)
	x.Clear, y.Clear = false, false
	_, covered := map[string]bool{ToolOpen: true, ToolStatus: true}[a.Tool]
	if !covered && !OnScreen(a) && string(a.Args) != string(b.Args) {
		return false
	}
	return a.Tool == b.Tool && x == y &&
		a.Extra.Screen == b.Extra.Screen && a.Extra.Target == b.Extra.Target && a.Extra.Want == b.Extra.Want
}

func isRead(s Step) bool { return s.Tool == ToolRead || s.Tool == ToolStatus }

func pick(steps []Step, keep func(Step) bool) []Step {
	return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return !keep(s) })
}

// actions are the steps that every run takes.
func actions(f *file) []Step {
	return pick(f.Steps, func(s Step) bool { return !isRead(s) && !s.Extra.Optional && s.Tool != toolWait })
}

func covers(all, some []Step) bool {
	return !slices.ContainsFunc(some, func(s Step) bool {
		return !slices.ContainsFunc(all, func(o Step) bool { return sameStep(s, o) })
	})
}

// agreed returns the plan to keep if two runs of one request did the same thing, and otherwise nil.
func agreed(a, b *plan) *plan {
	if len(actions(b.file)) > len(actions(a.file)) {
		a, b = b, a
	}
	long, short := actions(a.file), actions(b.file)
	reads, otherReads := pick(a.Steps, isRead), pick(b.Steps, isRead)
	if a.Varies || b.Varies || !a.Anchored && !b.Anchored {
		return nil
	}
	if slices.EqualFunc(long, short, sameStep) {
		switch {
		case a.Header.Ask != "":
			return a
		case b.Header.Ask != "":
			return b
		case a.Header.Ends != b.Header.Ends:
			return nil
		case covers(reads, otherReads):
			return a
		case covers(otherReads, reads):
			return b
		}
		return nil
	}
	// The shorter run may have found a switch set, or the app open partway.
	long = pick(long, func(s Step) bool {
		return s.Extra.Want == "" || b.Switches[s.Extra.Target.Label] != s.Extra.Want || covers(short, []Step{s})
	})
	if len(short) == 0 || len(long) < len(short) || a.Last != b.Last || !a.Anchored || !covers(reads, otherReads) {
		return nil
	}
	if rest := short[1:]; sameStep(long[0], short[0]) && slices.EqualFunc(long[len(long)-len(rest):], rest, sameStep) {
		return a
	}
	return nil
}

// mended returns what a shortcut becomes after a model finished its replay, or
// nil if one run is not proof enough that the model did the same task.
func mended(old *file, now *plan) *file {
	was, is := actions(old), actions(now.file)
	switch {
	case now.Varies, (old.Header.Ask == "") != (now.Header.Ask == ""):
		return nil
	case len(pick(now.Steps, isRead)) < len(pick(old.Steps, isRead)):
		return nil
	}
	fixed := *now.file
	fixed.Header.Description, fixed.Steps = old.Header.Description, slices.Clone(now.Steps)
	switch {
	case slices.EqualFunc(was, is, sameKind) && old.Header.Ends.App == now.Header.Ends.App:
		// Labels or pages were renamed.
	case covers(is, was) && old.Header.Ends == now.Header.Ends:
		// Something came between the steps, and may not come again.
		for i, s := range fixed.Steps {
			onTheWay := slices.ContainsFunc(was, func(o Step) bool { return o.Extra.Screen == s.Extra.Screen })
			if OnScreen(s) && !isRead(s) && !onTheWay {
				fixed.Steps[i].Extra.Optional = true
			}
		}
	default:
		return nil
	}
	keepOptional(old, &fixed)
	return &fixed
}

func sameKind(a, b Step) bool {
	return a.Tool == b.Tool && ArgsOf(a) == ArgsOf(b) && a.Extra.Want == b.Extra.Want && a.Extra.Screen.App == b.Extra.Screen.App
}

// keepOptional carries over the pop-ups that did not come up this time.
func keepOptional(old, fixed *file) {
	for i, s := range old.Steps {
		if !s.Extra.Optional || i == 0 || covers(fixed.Steps, []Step{s}) {
			continue
		}
		if at := slices.IndexFunc(fixed.Steps, func(o Step) bool { return sameStep(o, old.Steps[i-1]) }); at >= 0 {
			fixed.Steps = slices.Insert(fixed.Steps, at+1, s)
		}
	}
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
