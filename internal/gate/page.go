package gate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// maxDialogLabels tells a dialog from a page.
const maxDialogLabels = 8

// maxHeading is the length of a text that tells what its page is. A longer one may only mention it.
const maxHeading = 48

func hasHeading(l *screen.Listing, words section) bool {
	return slices.ContainsFunc(l.Texts(), func(s string) bool {
		return utf8.RuneCountInString(s) <= maxHeading && words.match(screen.Fold(s))
	})
}

// pageRisk reports a screen that is the owner's to deal with as a whole: a
// captcha, or a payment that wants its password or fingerprint.
func pageRisk(l *screen.Listing) Risk {
	switch {
	case hasHeading(l, captchaWords):
		return Captcha
	case hasHeading(l, paymentPassword):
		return Pays
	}
	return Harmless
}

// offersPayment reports whether any control on the screen pays.
func offersPayment(l *screen.Listing) bool { return slices.ContainsFunc(l.Elements, pays) }

// dialogRisk returns the gravest thing that a dialog proposes, which a bare "OK" would do.
func dialogRisk(l *screen.Listing) (worst Risk) {
	texts := l.Texts()
	if len(texts) > maxDialogLabels {
		return Harmless
	}
	for _, s := range texts {
		worst = max(worst, riskOf(s))
	}
	return worst
}

func showsTotal(l *screen.Listing) bool {
	return hasHeading(l, totalWords) && slices.ContainsFunc(l.Texts(), hasPrice)
}

// isPicker reports a dialog that only chooses a date, a time or a number, which its page has yet to use.
func isPicker(l *screen.Listing) bool {
	found := false
	for n := range l.Tree.All() {
		name := strings.ToLower(strings.ReplaceAll(n.Class+" "+n.ShortID(), "_", ""))
		found = found || strings.Contains(name, "timepicker") || strings.Contains(name, "datepicker") || strings.Contains(name, "numberpicker")
	}
	return found && !slices.ContainsFunc(l.Texts(), func(s string) bool { return riskOf(s) > Confirms || hasPrice(s) })
}

// isSearch reports whether Enter in the field looks something up, rather than sends it.
func isSearch(now *Screen, field *phone.Node) bool {
	class := field.Class[strings.LastIndexByte(field.Class, '.')+1:]
	names := slices.Concat(splitWords(field.ShortID()), splitWords(class), []string{field.Desc, field.Hint})
	if slices.ContainsFunc(names, func(s string) bool { return says(s, searchWords) }) {
		return true
	}
	// A field that does not say is known by its place: beside a search button, or in the bar at the top.
	besideSearch, canSend := false, false
	for _, e := range now.Elements {
		if e.Node != field && e.Role != screen.Field && !e.Panel && len(e.Labels) <= 2 {
			besideSearch = besideSearch || level(e.Box, field.Bounds) && says(e.Label(), searchWords)
			canSend = canSend || e.Role == screen.Button && riskOf(e.Label()) >= Confirms
		}
	}
	unnamed := field.ID == "" && field.Desc == "" && field.Hint == ""
	return besideSearch || unnamed && !canSend && inTopBar(now, field)
}

func inTopBar(now *Screen, n *phone.Node) bool {
	window := now.Tree.Bounds()
	return screen.Centre(n.Bounds).Y <= window.Min.Y+max(window.Dx(), window.Dy())/7
}

// LooksSecret reports whether text typed into field should stay out of the audit.
func LooksSecret(field *phone.Node, text string) bool {
	if field == nil || field.Password {
		return true
	}
	about := splitWords(strings.Join([]string{field.ShortID(), field.Desc, field.Hint, field.Text}, " "))
	return secretWords.match(strings.Join(about, " ")) || slices.ContainsFunc(strings.Fields(text), looksLikeCode)
}

// looksLikeCode goes by the digits, of which codes, card numbers and keys have more than words do.
func looksLikeCode(word string) bool {
	digits := 0
	for _, r := range word {
		if r >= '0' && r <= '9' {
			digits++
		}
	}
	return digits >= 4 || digits > 0 && len(word) >= 8 && !strings.ContainsFunc(word, isUnspaced)
}
