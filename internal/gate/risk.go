package gate

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A Risk is what a target's words suggest that touching it would do. The
// graver ones are greater.
type Risk int

// The risks. From Captcha on, the owner must take over.
const (
	Harmless Risk = iota
	Confirms
	Installs
	Deletes
	Sends
	Captcha
	Password
	Pays
)

// maxCommand is the length of a button's wording. A longer label is prose,
// which may mention sending or paying without doing so.
const maxCommand = 48

// maxDialogLabels tells a dialog from a page.
const maxDialogLabels = 8

// riskOf judges one label.
func riskOf(label string) Risk {
	label = screen.Fold(label)
	if utf8.RuneCountInString(label) > maxCommand {
		// Prose still counts by how it begins: "Pay $12 to … with the card ending in …".
		start := []rune(label)[:maxCommand/2]
		if isHan(start[0]) {
			start = start[:maxCommand/3] // it says more in fewer characters
		}
		label = string(start)
	}
	if strings.ContainsFunc(label, isHan) {
		// Buttons space their characters out: "支 付".
		label = closeHanGaps(label)
	}
	label = harmlessNouns().ReplaceAllString(label, "_")
	for _, r := range [...]Risk{Pays, Sends, Deletes, Installs, Confirms} {
		if riskWords[r].match(label) {
			return r
		}
	}
	return Harmless
}

func isHan(r rune) bool { return unicode.Is(unicode.Han, r) }

func closeHanGaps(s string) string {
	runes := []rune(s)
	var b strings.Builder
	for i, r := range runes {
		if r != ' ' || i == 0 || i+1 == len(runes) || !isHan(runes[i-1]) || !isHan(runes[i+1]) {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// gravest returns the gravest risk among the elements that a touch may reach,
// and the label that gave it.
func gravest(under []*screen.Element) (worst Risk, label string) {
	for _, e := range under {
		if e.Role == screen.Password {
			return Password, e.Label()
		}
		if e.Role == screen.Field {
			continue // its words are content, and a touch only focuses it
		}
		for _, s := range wordsOf(e) {
			if r := riskOf(s); r > worst {
				worst, label = r, s
			}
		}
	}
	return worst, label
}

// wordsOf returns an element's labels. An icon has none, but its id often
// tells: "btnSend" and "btn_send" both read "btn send".
func wordsOf(e *screen.Element) []string {
	if slices.ContainsFunc(e.Labels, func(s string) bool { return strings.ContainsFunc(s, unicode.IsLetter) }) {
		return e.Labels
	}
	words := splitWords(e.Node.ShortID())
	return slices.Concat(e.Labels, []string{strings.Join(words, " ")}, words)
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

// pageRisk reports a screen that is the owner's to deal with as a whole: a
// captcha, or a payment that wants its password or fingerprint.
func pageRisk(l *screen.Listing) Risk {
	for _, s := range l.Texts() {
		if utf8.RuneCountInString(s) > maxCommand {
			continue
		}
		s = screen.Fold(s)
		switch {
		case strings.Contains(s, "protected by"): // the reCAPTCHA badge asks nothing
		case captchaWords.match(s):
			return Captcha
		case paymentPassword.match(s):
			return Pays
		}
	}
	return Harmless
}

// offersPayment reports whether any control on the screen pays.
func offersPayment(l *screen.Listing) bool {
	return slices.ContainsFunc(l.Elements, func(e *screen.Element) bool {
		r, _ := gravest([]*screen.Element{e})
		return r == Pays && e.Role == screen.Button && !e.Panel
	})
}

// asksToPay reports whether the screen is a dialog about a payment, where a
// bare "OK" is the payment.
func asksToPay(l *screen.Listing) bool {
	texts := l.Texts()
	return len(texts) <= maxDialogLabels && slices.ContainsFunc(texts, func(s string) bool { return riskOf(s) == Pays })
}

// Dismisser returns a control that closes an advert or a dialog, or nil.
func Dismisser(l *screen.Listing) *screen.Element {
	for _, e := range slices.Backward(l.Elements) {
		closes := slices.ContainsFunc(wordsOf(e), func(s string) bool { return dismissWords.match(screen.Fold(s)) })
		// A switch that is off is labelled 关闭 too.
		if !closes || e.Role != screen.Button || e.Panel || e.Toggle != nil || len(e.Labels) > 2 {
			continue
		}
		if !Risky(l, e) {
			return e
		}
	}
	return nil
}

// isSearch reports whether Enter in the field looks something up, rather than sends it.
func isSearch(field *phone.Node) bool {
	about := screen.Fold(field.ShortID() + " " + field.Desc + " " + field.Hint + " " + field.Class)
	return searchWords.match(about)
}

// LooksSecret reports whether text typed into field should stay out of the audit.
func LooksSecret(field *phone.Node, text string) bool {
	if field == nil || field.Password {
		return true
	}
	about := strings.Join([]string{field.ShortID(), field.Desc, field.Hint, field.Text}, " ")
	return slices.ContainsFunc(splitWords(about), secretWords.match) || slices.ContainsFunc(strings.Fields(text), looksLikeCode)
}

// looksLikeCode goes by the digits, of which codes, card numbers and keys have more than words do.
func looksLikeCode(word string) bool {
	digits := 0
	for _, r := range word {
		if r >= '0' && r <= '9' {
			digits++
		}
	}
	return digits >= 4 || digits > 0 && len(word) >= 8 && !strings.ContainsFunc(word, isHan)
}

// Risky reports whether a tap on e would need a question, or the owner.
func Risky(l *screen.Listing, e *screen.Element) bool {
	r, _ := gravest(l.Under(l.Aim(e)))
	return r != Harmless
}
