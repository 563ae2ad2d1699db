package gate

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A Risk is what a control's words suggest that touching it would do. The
// graver ones are greater.
type Risk int

// The risks. From Captcha on, the owner must take over.
const (
	Harmless Risk = iota
	Likes
	Follows
	Confirms
	Consents
	Installs
	Deletes
	Sends
	// Unreadable is a control whose meaning the gate cannot tell, where that matters.
	Unreadable
	MaybePays
	Captcha
	Password
	Pays
)

// riskWords are tried in this order on each clause.
var riskWords = []struct {
	words section
	risk  Risk
}{
	{harmlessWords, Harmless}, {"pays", Pays}, {"deletes", Deletes}, {"installs", Installs}, {"maybepays", MaybePays}, {"sends", Sends},
	{"follows", Follows}, {"likes", Likes}, {"consents", Consents}, {"confirms", Confirms}, {yesWords, Confirms},
}

// maxCommand is the width of a button's wording, in which a Chinese character
// counts three. A wider label is prose or a whole row, and counts only by how it begins.
const maxCommand = 42

// maxRead bounds the work on one label, in characters.
const maxRead = 80

var (
	price = lazyPattern(`[$€£¥₹₩₽] ?\d|\d ?([€₽₹$元円원]|руб|usd\b|eur\b)`)
	// number takes a price's marks with it, and the "s" of a countdown.
	number      = lazyPattern(`(\b(us|r|hk|nt))?[$€£¥₹₩₽]? ?\d[\d.,]*( ?([s元円원秒]|руб)(\b|$))?`)
	punctuation = lazyPattern(`[,.;:!?|/&·•()\[\]{}<>。、【】「」《》]| - `)
)

func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// riskOf judges one label by its wording alone.
func riskOf(label string) (worst Risk) {
	for _, clause := range commandsIn(label) {
		for _, w := range riskWords {
			if w.words.match(clause) {
				worst = max(worst, w.risk)
				break
			}
		}
	}
	// "Confirm · $20" is a payment, whatever its verb.
	takesMoney := slices.Contains([]Risk{Confirms, Consents, Sends, MaybePays}, worst)
	if takesMoney && isShort(label) && hasPrice(label) {
		return Pays
	}
	return worst
}

func hasPrice(text string) bool { return price().MatchString(screen.Fold(text)) }

func isShort(label string) bool {
	width := 0
	for _, r := range label {
		width++
		if isUnspaced(r) {
			width += 2
		}
	}
	return width <= maxCommand
}

func isUnspaced(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) }

// commandsIn returns the clauses of a label that could be commands.
func commandsIn(label string) []string {
	all := clauses(label)
	if len(all) > 1 && !isShort(label) {
		return all[:1]
	}
	return all
}

// clauses cuts a label into runs of bare words.
func clauses(label string) (all []string) {
	text := screen.Fold(label)
	if utf8.RuneCountInString(text) > maxRead {
		text = string([]rune(text)[:maxRead])
	}
	text = number().ReplaceAllString(text, " ")
	for _, s := range scripts {
		if s.writes(text) {
			text = s.pattern(joinWords).ReplaceAllString(text, ",")
		}
	}
	for _, part := range punctuation().Split(text, -1) {
		words := strings.FieldsFunc(part, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) && r != '\'' && r != '-' })
		if len(words) > 0 {
			all = append(all, joinWordsOf(words))
		}
	}
	return all
}

// joinWordsOf closes the gaps with which buttons space their characters out, as in "支 付".
func joinWordsOf(words []string) string {
	var b strings.Builder
	for _, word := range words {
		last, _ := utf8.DecodeLastRuneInString(b.String())
		first, _ := utf8.DecodeRuneInString(word)
		if b.Len() > 0 && !isUnspaced(last) && !isUnspaced(first) {
			b.WriteByte(' ')
		}
		b.WriteString(word)
	}
	return b.String()
}

// says reports whether a label, taken whole, has the section's words.
func says(label string, words section) bool { return words.match(joinWordsOf(clauses(label))) }

// isForeign reports a short label in a script for which there are no words.
func isForeign(label string) bool {
	known := slices.ContainsFunc(scripts, func(s *script) bool { return s.writes(label) })
	return !known && strings.ContainsFunc(label, unicode.IsLetter) && len(strings.Fields(label)) <= 3 && isShort(label)
}

// splitWords takes a name or a phrase apart into lower-case words.
func splitWords(s string) []string {
	var b strings.Builder
	last := ' '
	for _, r := range s {
		if unicode.IsUpper(r) && unicode.IsLower(last) || !unicode.IsLetter(r) {
			b.WriteByte(' ')
		}
		last = r
		if unicode.IsLetter(r) {
			b.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(b.String())
}
