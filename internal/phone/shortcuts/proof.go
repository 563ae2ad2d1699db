package shortcuts

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/steps"
)

// maxNews is the most new labels that are an app's answer to an action. More are a page of content.
const maxNews = 8

// maxComplaint is the length of two or three sentences, beyond which a label is content.
const maxComplaint = 160

// A Proof is what changes on the screen when a step works.
type Proof struct {
	// Shows are whole labels that must all be new after the step, with # for any number.
	Shows []string `json:"shows,omitempty"`
	// Gone means that the target goes away.
	Gone bool `json:"gone,omitempty"`
	// Wordless means that no label is new, so one that is may be a refusal.
	Wordless bool `json:"wordless,omitempty"`
}

// IsZero reports whether the proof asks for nothing.
func (p Proof) IsZero() bool { return len(p.Shows) == 0 && !p.Gone && !p.Wordless }

// A label is what one view says. A bare number goes with the words before it.
type label struct {
	text string
	node *phone.Node
}

func labelsOn(l *screen.Listing) (labels []label) {
	name := ""
	for n := range l.Tree.All() {
		switch text := wordsOn(n); {
		case text == "" || n.Editable || n.Password || !n.Bounds.Overlaps(l.Tree.Bounds()):
		case strings.ContainsFunc(text, unicode.IsLetter):
			labels, name = append(labels, label{text, n}), text
		case hasDigit(text) && name != "":
			labels, name = append(labels, label{name + " " + text, n}), ""
		case hasDigit(text):
			labels = append(labels, label{text, n})
		}
	}
	return labels
}

// news returns the labels that after has more often than before. A count that has moved is one.
func news(before, after *screen.Listing) []label {
	had := map[string]int{}
	for _, l := range labelsOn(before) {
		had[l.text]++
	}
	return slices.DeleteFunc(labelsOn(after), func(l label) bool {
		had[l.text]--
		return had[l.text] >= 0
	})
}

func sameWords(a, b string) bool {
	return screen.Fold(withoutNumbers(a)) == screen.Fold(withoutNumbers(b))
}

func (l label) isShort() bool { return utf8.RuneCountInString(l.text) <= maxMarkedLabel }

func (l label) complains() bool {
	return utf8.RuneCountInString(l.text) <= maxComplaint && words().complaint.MatchString(screen.Fold(l.text))
}

// A sign is a new label that may show that a move worked.
type sign struct {
	text   string // as a file has it
	weight weight
}

// A weight says how surely a sign is the app's answer, and not something that it happened to show.
type weight int

const (
	framing weight = iota // it is a heading or a button, which a refusal may have too
	incidental
	inPlace  // it lies where the control was
	quoted   // the model's reply has it, or it is what was typed
	achieved // it says that something is done
)

// A prover works out the proofs of one run.
type prover struct {
	reply string
	moves []move
	steps []Step // one for each move
}

// prove gives a proof to each step that changes something, and to the last one in each app.
func (p prover) prove() {
	for i, m := range p.moves {
		submits := m.tool == ToolTap && m.Target.Role != screen.Field || m.presses(phone.KeyEnter)
		if !submits || m.Optional || m.Want != "" || m.from == nil || m.ledTo == nil || !m.effect && !p.endsVisit(i) {
			continue
		}
		signs := p.signs(i)
		p.moves[i].signs = signs
		proof := &p.steps[i].Extra.Proof
		for _, s := range signs[:min(len(signs), maxNews)] {
			proof.Shows = append(proof.Shows, s.text)
		}
		if m.effect && SamePage(m.from, m.ledTo) {
			proof.Gone = m.tool == ToolTap && m.Target.Label != "" && isGone(m.Target, m.ledTo)
			proof.Wordless = len(news(m.from, m.ledTo)) == 0
		}
	}
}

func isGone(target Selector, l *screen.Listing) bool {
	return !slices.ContainsFunc(l.Elements, func(e *screen.Element) bool { return target.namer()(e) && target.belongs(l, e) })
}

// endsVisit reports whether nothing is done in the app after move i, but to look and to leave.
func (p prover) endsVisit(i int) bool {
	for _, m := range p.moves[i+1:] {
		switch {
		case m.enters():
			return true
		case !m.Optional && (m.tool == ToolTap || m.tool == ToolType || m.presses(phone.KeyEnter)):
			return false
		}
	}
	return true
}

// signs lists what was new after move i, and after the waits and pop-ups that followed it, the weightiest first.
func (p prover) signs(i int) (signs []sign) {
	made := p.moves[i]
	screens, reads := []*screen.Listing{made.ledTo}, false
	for _, m := range p.moves[i+1:] {
		if !passes(m.tool, m.Optional) {
			break
		}
		reads = reads || m.tool == ToolRead
		if m.ledTo != nil && m.tool != ToolRead {
			screens = append(screens, m.ledTo)
		}
	}
	for _, after := range screens {
		fresh := news(made.from, after)
		least := framing
		switch {
		case reads && !made.effect:
			least = achieved // What is read is new each time, and is evidence in itself.
		case len(fresh) > maxNews && made.effect:
			least = inPlace
		case len(fresh) > maxNews, made.row && !made.effect:
			least = quoted
		}
		for _, l := range fresh {
			s, keeps := p.weigh(l, made, after)
			if keeps && s.weight >= least && !slices.ContainsFunc(signs, func(o sign) bool { return o.text == s.text }) {
				signs = append(signs, s)
			}
		}
	}
	slices.SortStableFunc(signs, func(a, b sign) int { return cmp.Compare(b.weight, a.weight) })
	return signs
}

// passes reports whether a step may come between another and its proof.
func passes(tool string, optional bool) bool { return optional || tool == ToolRead || tool == toolWait }

// AwaitsProof reports whether a step may be taken only once the steps before it are seen to have worked.
func AwaitsProof(s Step) bool { return !passes(s.Tool, s.Extra.Optional) }

func (p prover) weigh(l label, made move, after *screen.Listing) (s sign, keeps bool) {
	for i, m := range p.moves {
		if m.tool != ToolType || m.args.Text == "" || !mentions(l.text, m.args.Text) {
			continue
		}
		// The step has the text, or the placeholder that keeps it out of the file.
		typed := ArgsOf(p.steps[i]).Text
		if sameWords(l.text, m.args.Text) {
			return sign{typed, quoted}, true
		}
		if typed != steps.Escape(m.args.Text) {
			return s, false
		}
	}
	s = sign{steps.Escape(withoutNumbers(l.text)), incidental}
	var place image.Rectangle
	if made.on.Element != nil && made.effect {
		place = made.on.Box
	}
	switch {
	case words().achieved.MatchString(screen.Fold(l.text)):
		s.weight = achieved
	case utf8.RuneCountInString(l.text) > 2 && mentions(p.reply, l.text):
		s.weight = quoted
	case screen.Centre(l.node.Bounds).In(place) && !made.row && !floats(after):
		s.weight = inPlace
	case l.node.Clickable, l.text == Title(after):
		s.weight = framing
	}
	return s, l.isShort() && !l.complains() && !suggests(l.node)
}

// shared returns what the proof of an earlier run has in common with that of this move, which is now.
func (m move) shared(old Where, now Proof) Proof {
	if old.Screen.Marks == (Marks{}) && old.Proof.IsZero() {
		return now // The step was learned before there were proofs.
	}
	both := Proof{Gone: old.Proof.Gone && now.Gone, Wordless: old.Proof.Wordless && now.Wordless}
	for _, text := range old.Proof.Shows {
		if slices.Contains(now.Shows, text) || slices.ContainsFunc(m.signs, func(s sign) bool { return s.text == text }) {
			both.Shows = append(both.Shows, text)
		}
	}
	if len(old.Proof.Shows) == 0 || len(m.signs) == 0 || !m.effect && !floats(m.ledTo) || m.hasValues && m.signs[0].weight < achieved {
		return both
	}
	// If the app has put its success in other words, what is left may be only what a failure shows too.
	kept := slices.IndexFunc(m.signs, func(s sign) bool { return slices.Contains(both.Shows, s.text) })
	best := m.signs[0].weight
	reworded := kept > 0 && (m.signs[kept].weight == framing && best > framing || m.signs[kept].weight < quoted && best >= quoted)
	if reworded || kept < 0 && (best >= quoted || !both.Gone) {
		both.Shows = slices.Insert(both.Shows, 0, now.Shows[0])
	}
	return both
}

// A Witness watches the screens that follow a step for its proof.
type Witness struct {
	step   Step
	before *screen.Listing
	// seen has the label that was found for each of the proof's.
	seen      []string
	gone      bool
	objection string
}

// NewWitness begins with the screen that a step, filled in, was taken on.
func NewWitness(step Step, before *screen.Listing) *Witness {
	return &Witness{step: step, before: before, seen: make([]string, len(step.Extra.Proof.Shows))}
}

// See takes in one more screen.
func (w *Witness) See(l *screen.Listing) {
	proof, fresh := w.step.Extra.Proof, news(w.before, l)
	w.gone = w.gone || proof.Gone && !Loading(l) && isGone(w.step.Extra.Target, l)
	w.objection = cmp.Or(w.objection, w.objectionIn(fresh, l))
	for i, wanted := range proof.Shows {
		if at := slices.IndexFunc(fresh, func(l label) bool { return sameWords(l.text, wanted) }); at >= 0 {
			w.seen[i] = fresh[at].text
		} else if w.hasMoved(wanted, l) {
			w.seen[i] = wanted
		}
	}
}

// hasMoved reports whether text has left its field and is on the page. In a chat
// that is full of the same message, a new one pushes an old one out of sight.
func (w *Witness) hasMoved(text string, l *screen.Listing) bool {
	was := w.before.Tree.Focused()
	stays := slices.ContainsFunc(l.Elements, func(e *screen.Element) bool { return e.Node.Editable && e.Node.Text == text })
	if was == nil || was.Text != text || stays {
		return false
	}
	rows := scrollingWords(l)
	first := slices.Index(rows, screen.Clean(text))
	// A lone copy in a list that has not moved is an earlier day's.
	return first >= 0 && (slices.Contains(rows[first+1:], rows[first]) || !slices.Equal(rows, scrollingWords(w.before)))
}

func scrollingWords(l *screen.Listing) (texts []string) {
	for n := range l.Tree.All() {
		if text := wordsOn(n); text != "" && !n.Editable && within(n, func(o *phone.Node) bool { return o.Scrollable }) {
			texts = append(texts, text)
		}
	}
	return texts
}

// objectionIn returns a new label by which the app seems to refuse the step, if there is one.
func (w *Witness) objectionIn(fresh []label, l *screen.Listing) string {
	proof, field := w.step.Extra.Proof, w.before.Tree.Focused()
	for _, f := range fresh {
		expected := slices.ContainsFunc(proof.Shows, func(wanted string) bool { return sameWords(f.text, wanted) })
		suspect := f.complains() || proof.Wordless && !hasDigit(f.text) && !suggests(f.node) && !Loading(l)
		if field != nil && mentions(f.text, field.Text) {
			// What was typed may say anything. Only the words around it are the app's.
			suspect = label{text: strings.Replace(screen.Fold(f.text), screen.Fold(field.Text), "", 1)}.complains()
		}
		// On another page the same words are only its content, unless that page is the task's result.
		answers := func() bool { return len(fresh) <= maxNews && (!proof.IsZero() || floats(l) || SamePage(w.before, l)) }
		if suspect && !expected && answers() {
			return f.text
		}
	}
	return ""
}

// Settled reports whether further screens cannot change the verdict for the better.
func (w *Witness) Settled() bool { return w.objection != "" || w.Doubt() == nil }

// Doubt says why the step is not seen to have worked, or is nil if it is.
func (w *Witness) Doubt() error {
	switch missing := slices.Index(w.seen, ""); {
	case w.objection != "":
		return fmt.Errorf("the step %s may have failed: the screen says %s", Describe(w.step), quote(w.objection))
	case missing >= 0:
		wanted := quote(w.step.Extra.Proof.Shows[missing])
		return fmt.Errorf("the step %s is not seen to have worked: %s did not appear", Describe(w.step), wanted)
	case w.step.Extra.Proof.Gone && !w.gone:
		return fmt.Errorf("the step %s is not seen to have worked: its target is still there", Describe(w.step))
	}
	return nil
}

// Quote returns the words that best show that the step worked, if there are any.
func (w *Witness) Quote() string {
	if len(w.seen) == 0 {
		return ""
	}
	return w.seen[0]
}
