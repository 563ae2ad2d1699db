package memory

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

const maxHits = 12

// A Hit is one line that Search found.
type Hit struct {
	Layer  Layer
	Shared bool // it comes from another chat
	Text   string
}

// Search returns the lines that best match query, best first, from a session's
// own memory and from what is shared with it.
func (s *Store) Search(session, query string) ([]Hit, error) {
	type scored struct {
		Hit
		score int
	}
	var found []scored
	weights := terms(query)
	scan := func(owner string, layer Layer) error {
		lines, err := readLines(s.path(owner, layer))
		for _, line := range slices.Backward(lines) { // newer lines win ties
			score, text := 0, fold(line)
			for term, weight := range weights {
				if strings.Contains(text, term) {
					score += weight
				}
			}
			if score > 0 {
				found = append(found, scored{Hit{layer, owner != session, line}, score})
			}
		}
		return err
	}
	for _, layer := range []Layer{LongTerm, Notes, Todo, Archive} {
		if err := scan(session, layer); err != nil {
			return nil, err
		}
	}
	for _, other := range s.sharedWith(session) {
		if err := scan(other, LongTerm); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(found, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var hits []Hit
	for _, f := range found[:min(len(found), maxHits)] {
		hits = append(hits, f.Hit)
	}
	return hits, nil
}

// terms splits a query into weighted terms. Chinese has no spaces between its
// words, most of which have two characters, so every pair is a term.
func terms(query string) map[string]int {
	weights := map[string]int{}
	add := func(run []rune) {
		if len(run) < 2 || !unspaced(run[0]) {
			weights[string(run)] = min(len(string(run)), 6)
			return
		}
		for i := range len(run) - 1 {
			weights[string(run[i:i+2])] = 6
		}
	}
	separator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	for field := range strings.FieldsFuncSeq(fold(query), separator) {
		runes, start := []rune(field), 0
		for i, r := range runes {
			if unspaced(r) != unspaced(runes[start]) {
				add(runes[start:i])
				start = i
			}
		}
		add(runes[start:])
	}
	return weights
}

func unspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

// fold removes differences of case and of full-width forms.
func fold(text string) string { return strings.ToLower(width.Fold.String(text)) }
