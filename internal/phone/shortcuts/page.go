package shortcuts

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

const (
	// maxMarks is how many marks of one kind a page keeps.
	maxMarks = 24
	// maxMarkedLabel keeps prose out, which seldom comes twice.
	maxMarkedLabel  = 60
	maxSplashLabels = 6
)

// Marks are what the top layer of a page showed in every run, as short hashes with spaces between.
type Marks struct {
	// Frame and Labels are the ids and the words that do not scroll.
	Frame  string `json:"frame,omitempty"`
	Labels string `json:"labels,omitempty"`
	// Rows and Words are the ids and the words that do.
	Rows  string `json:"rows,omitempty"`
	Words string `json:"words,omitempty"`
	// Tabs are the words that were selected.
	Tabs string `json:"tabs,omitempty"`
	// Scrims is the most that any run showed. One more is a pop-up.
	Scrims int `json:"scrims,omitempty"`
	// Floats marks a dialog, a sheet or a pop-up.
	Floats bool `json:"floats,omitempty"`
	// Field marks a page on which a field had the focus, so that one without any field is another.
	Field bool `json:"field,omitempty"`
}

type markSet map[string]bool

func mark(text string) string {
	h := fnv.New32a()
	h.Write([]byte(text))
	return fmt.Sprintf("%04x", uint16(h.Sum32()>>16^h.Sum32()))
}

// sample picks by hash, so that two runs of a long page pick much the same.
func (m markSet) sample() string {
	all := slices.Sorted(maps.Keys(m))
	return strings.Join(all[:min(len(all), maxMarks)], " ")
}

// among returns those of marks that m has.
func (m markSet) among(marks string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(marks), func(mark string) bool { return !m[mark] }), " ")
}

// A sight is the top layer of one screen, as pages are compared with it.
type sight struct {
	*screen.Listing
	frame, labels, rows, words, selected, unselected markSet
	// ids and texts hold both what scrolls and what does not, since a view scrolls only on days when it is full.
	ids, texts markSet

	title string
	// named marks a title that the app calls one, and fixed a title that is no suggestion or button.
	named, fixed bool

	web, hasField bool
}

func look(l *screen.Listing) *sight {
	s := &sight{Listing: l}
	for _, set := range []*markSet{&s.frame, &s.labels, &s.rows, &s.words, &s.selected, &s.unselected, &s.ids, &s.texts} {
		*set = markSet{}
	}
	for _, root := range l.Tree.Roots {
		s.add(root, false, false)
	}
	if n, rank := titleView(l, l.Covered); n != nil {
		s.title = asTitle(wordsOn(n))
		s.named = rank >= 3 && !suggests(n)
		s.fixed = s.named || rank == 2 && !suggests(n) && !inControl(l, n)
	}
	return s
}

func (s *sight) add(n *phone.Node, scrolls, selected bool) {
	selected = n.Selected || selected && !isList(n)
	ids, labels := s.frame, s.labels
	if scrolls {
		ids, labels = s.rows, s.words
	}
	if !n.Bounds.Empty() && !s.Covered(n) {
		s.web, s.hasField = s.web || isWeb(n), s.hasField || n.Editable
		if id := steadyID(n); id != "" {
			ids[mark(id)], s.ids[mark(id)] = true, true
		}
		text := []rune(screen.Fold(withoutNumbers(withoutCounter(wordsOn(n)))))
		if !n.Editable && len(text) <= maxMarkedLabel && slices.ContainsFunc(text, unicode.IsLetter) {
			label := mark(string(text))
			labels[label], s.texts[label] = true, true
			if selected {
				s.selected[label] = true
			} else {
				s.unselected[label] = true
			}
		}
	}
	inner := scrolls || showsContent(n)
	for _, c := range n.Children {
		s.add(c, inner, selected)
	}
}

// showsContent reports whether n is a list, and not a pager or a scroller around a
// whole page, which holds that page's bars as well as its list.
func showsContent(n *phone.Node) bool {
	if n.HoldsRows() || !n.Scrolls() {
		return n.HoldsRows()
	}
	window := n
	for window.Parent != nil {
		window = window.Parent
	}
	fills := n.Bounds.Dy()*10 >= window.Bounds.Dy()*9
	for inner := range n.All() {
		if inner != n && isList(inner) && (fills || inner.Bounds.Dy()*3 > n.Bounds.Dy()) {
			return false
		}
	}
	return true
}

func isWeb(n *phone.Node) bool { return strings.HasSuffix(n.Class, "WebView") }

// steadyID is a view's id, unless it looks generated.
func steadyID(n *phone.Node) string {
	id := n.ShortID()
	if !strings.Contains(n.ID, ":id/") && hasDigit(id) {
		return ""
	}
	return id
}

// suggests reports whether n belongs to a search bar or a ticker, where apps put other words each time.
func suggests(n *phone.Node) bool {
	for range 4 {
		if n == nil {
			break
		}
		if words().ticker.MatchString(strings.ToLower(n.ShortID() + " " + n.Class)) {
			return true
		}
		n = n.Parent
	}
	return false
}

func inControl(l *screen.Listing, n *phone.Node) bool {
	return slices.ContainsFunc(l.Elements, func(e *screen.Element) bool { return !e.Panel && e.Role != screen.Text && e.Node.Holds(n) })
}

// pageOf describes the page that l shows. A title that may be a suggestion is
// kept only if it is among the words that led there.
func pageOf(l *screen.Listing, ledBy string) Screen {
	s, page := look(l), Identify(l)
	page.Title = ""
	if s.fixed || mentions(ledBy, s.title) {
		page.Title = s.title
	}
	page.Marks = Marks{
		Frame: s.frame.sample(), Labels: s.labels.sample(), Rows: s.rows.sample(), Words: s.words.sample(), Tabs: s.selected.sample(),
		Scrims: l.Scrims(), Floats: floats(l), Field: l.Tree.Focused() != nil && !s.web,
	}
	return page
}

func floats(l *screen.Listing) bool { return isDialog(l) || l.Layered() }

// Shows reports whether l is the page that s names.
func (s Screen) Shows(l *screen.Listing) bool {
	if s.App != "" && s.App != l.Tree.App() {
		return false
	}
	if s.Marks == (Marks{}) {
		now := Identify(l)
		return (s.ID == "" || s.ID == now.ID) && (s.Title == "" || s.titled(now))
	}
	now := look(l)
	if s.Title != "" && !s.titled(Screen{Title: now.title}) {
		return false
	}
	return l.Scrims() <= s.Marks.Scrims && !now.onOtherTab(s.Marks) && now.bears(s.Marks, s.Title != "" && now.named)
}

// SamePage reports whether two screens are one page, perhaps in different states.
func SamePage(a, b *screen.Listing) bool { return pageOf(a, "").Shows(b) && pageOf(b, "").Shows(a) }

// CountsDown reports whether l looks like a splash: a few words, and a small one with a number of seconds.
func CountsDown(l *screen.Listing) bool {
	return len(l.Texts()) <= maxSplashLabels && slices.ContainsFunc(l.Elements, func(e *screen.Element) bool {
		numbers := numbersIn(strings.Join(e.Labels, " "))
		return e.Box.Dx()*3 <= l.Tree.Bounds().Dx() && len(numbers) == 1 && len(numbers[0]) == 1
	})
}

// onOtherTab goes by a tab that is there but not selected, since apps also select a text to make it roll.
func (s *sight) onOtherTab(m Marks) bool {
	return slices.ContainsFunc(strings.Fields(m.Tabs), func(tab string) bool { return s.unselected[tab] && !s.selected[tab] })
}

// A tally counts the marks of a page that a screen has.
type tally struct{ found, of int }

func (m markSet) tally(marks string) tally {
	return tally{len(strings.Fields(m.among(marks))), len(strings.Fields(marks))}
}

func (t tally) plus(u tally) tally { return tally{t.found + u.found, t.of + u.of} }

func (t tally) reaches(percent int) bool { return t.found*100 >= t.of*percent }

// bears reports whether the screen has enough of a page's marks. Less is asked
// of a page that has the same title, where the app calls that its title.
func (s *sight) bears(m Marks, titled bool) bool {
	frame, labels := s.ids.tally(m.Frame), s.texts.tally(m.Labels)
	rows, said := s.ids.tally(m.Rows), s.texts.tally(m.Words)
	switch {
	case isDialog(s.Listing) && !labels.reaches(76):
		return false // Dialogs share a frame, a heading and buttons, and differ in one sentence.
	case m.Field && !s.hasField && !titled:
		return false
	case titled:
		return frame.plus(labels).reaches(50)
	case !frame.plus(labels).reaches(60):
		return false
	case s.frame.tally(m.Frame+" "+m.Rows).found*100 < min(len(s.frame), maxMarks)*40:
		return false // Most of this frame is unknown.
	case len(s.rows)+len(s.words) == 0:
		return frame.of+labels.of >= rows.of+said.of || frame.of >= maxMarks/2 // Its content has yet to load.
	case !s.web && rows.of < 3 && frame.of >= 6 && frame.plus(labels).reaches(85):
		return true // In a frame of its own, the words that scroll are only data.
	}
	return rows.of > 0 && rows.reaches(30) || said.of > 0 && said.reaches(30) || rows.of+said.of < 3
}

// widenedTo returns what s shares with another run's page, which is now and was
// seen as l. It reports false if they share too little to be one page.
func (s Screen) widenedTo(now Screen, l *screen.Listing, request string) (Screen, bool) {
	if s.Marks == (Marks{}) || now.Marks == (Marks{}) || l == nil {
		return now, s.App == now.App && s.ID == now.ID
	}
	seen, old := look(l), s.Marks
	wide := Screen{App: now.App, Title: s.Title, ID: now.ID, Marks: Marks{
		Frame: seen.ids.among(old.Frame), Labels: seen.texts.among(old.Labels),
		Rows: seen.ids.among(old.Rows), Words: seen.texts.among(old.Words), Tabs: seen.selected.among(old.Tabs),
		Scrims: max(old.Scrims, l.Scrims()), Floats: old.Floats && floats(l), Field: old.Field && seen.hasField,
	}}
	fixed := seen.ids.tally(old.Frame).plus(seen.texts.tally(old.Labels))
	alike := s.Shows(l) || fixed.reaches(50) && fixed.found > 0
	if s.Title != "" && !s.titled(Screen{Title: seen.title}) {
		// A title may go if it is all that differs, as a greeting or a date does, and is not what was asked for.
		wide.Title = ""
		asked := mentions(request, s.Title) || mentions(request, cmp.Or(now.Title, seen.title))
		alike = !asked && !isDialog(l) && fixed.reaches(50) && seen.texts.tally(old.Words).plus(fixed).reaches(40)
	}
	return wide, s.App == now.App && alike && wide.Marks != Marks{} && wide.Shows(l)
}
