package gate

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// words/README.md describes the files.
//
//go:embed words/*.txt
var wordFiles embed.FS

// A script is the languages that are written alike. Only those of a label's own script are tried on it.
type script struct {
	// A text is in the script if it has one of its letters, and none of unless.
	letters, unless []*unicode.RangeTable
	languages       []string
	// spaced reports that words stand apart.
	spaced bool
	// verbLast is what may come before a verb that ends its clause.
	verbLast string

	mu       sync.Mutex
	compiled map[section]*regexp.Regexp
}

var kana = []*unicode.RangeTable{unicode.Hiragana, unicode.Katakana}

var scripts = []*script{
	{
		letters: []*unicode.RangeTable{unicode.Latin}, languages: []string{"en", "de", "fr", "es", "pt"},
		spaced: true, verbLast: `(?:[^ ]+ ){0,4}`,
	},
	// A Japanese button may have no kana. Its verb must then stand alone, since Chinese prose has many of the same words.
	{letters: []*unicode.RangeTable{unicode.Han}, unless: kana, languages: []string{"zh-Hans", "zh-Hant", "ja"}},
	{letters: kana, languages: []string{"ja"}, verbLast: `.{0,14}`},
	{letters: []*unicode.RangeTable{unicode.Hangul}, languages: []string{"ko"}, verbLast: `.{0,14}`},
	{letters: []*unicode.RangeTable{unicode.Cyrillic}, languages: []string{"ru"}, spaced: true},
}

// Reads reports whether the gate has words for a locale such as "pt-BR".
func Reads(locale string) bool {
	language, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(locale), "_", "-"), "-")
	return slices.ContainsFunc(scripts, func(s *script) bool {
		return slices.ContainsFunc(s.languages, func(tag string) bool { return tag[:2] == language })
	})
}

func (s *script) writes(text string) bool {
	has := func(letters []*unicode.RangeTable) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, letters...) })
	}
	return has(s.letters) && !has(s.unless)
}

// A section is one list of patterns, which each language may have.
type section string

const (
	joinWords       section = "joins"
	leadWords       section = "leads"
	harmlessWords   section = "harmless"
	payWords        section = "pays"
	submitWords     section = "submits"
	roleWords       section = "roles"
	rewardWords     section = "rewards"
	subscribeWords  section = "subscribes"
	yesWords        section = "yes"
	continueWords   section = "continues"
	dismissWords    section = "dismisses"
	navigationWords section = "navigates"
	slideWords      section = "slides"
	searchWords     section = "searches"
	totalWords      section = "total"
	captchaWords    section = "captcha"
	paymentPassword section = "paymentpassword"
	secretWords     section = "secret"
)

// match reports whether a clause, or for the sections about a page any folded text, has the section's words.
func (name section) match(text string) bool {
	return slices.ContainsFunc(scripts, func(s *script) bool { return s.writes(text) && s.pattern(name).MatchString(text) })
}

// pattern compiles a section when it is first used, since most phones meet one script.
func (s *script) pattern(name section) *regexp.Regexp {
	s.mu.Lock()
	defer s.mu.Unlock()
	if re := s.compiled[name]; re != nil {
		return re
	}
	expr := s.read(name)
	gap, wordEnd := ` ?`, ``
	if s.spaced {
		gap, wordEnd = `(?: |\b)`, `(?:$|[^\pL])`
	}
	expr = strings.NewReplacer("VERB_LAST", s.verbLast, "OBJECT", `.{0,8}$`).Replace(expr)
	switch name {
	case totalWords, captchaWords, paymentPassword, secretWords, rewardWords, subscribeWords:
	case joinWords:
		if s.spaced {
			expr = " " + expr + " "
		}
	case dismissWords, yesWords, continueWords, submitWords, roleWords:
		expr = "^" + expr
	default:
		expr = "^(?:" + s.read(leadWords) + gap + ")*" + expr + wordEnd
	}
	if s.compiled == nil {
		s.compiled = map[section]*regexp.Regexp{}
	}
	s.compiled[name] = regexp.MustCompile(expr)
	return s.compiled[name]
}

// read returns a section's lines, from all the script's languages, as one group.
func (s *script) read(name section) string {
	patterns := []string{`[^\s\S]`} // An empty section matches nothing.
	for _, language := range s.languages {
		text, err := wordFiles.ReadFile("words/" + language + ".txt")
		if err != nil {
			panic(err)
		}
		_, body, _ := strings.Cut(string(text), "["+string(name)+"]\n")
		for line := range strings.Lines(body) {
			line = strings.TrimSpace(line)
			if sectionHead.MatchString(line) {
				break
			}
			if line != "" && line[0] != '#' {
				patterns = append(patterns, line)
			}
		}
	}
	return "(?:" + strings.Join(patterns, "|") + ")"
}

var sectionHead = regexp.MustCompile(`^\[[a-z]+\]$`)
