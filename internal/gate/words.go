package gate

import (
	"embed"
	"regexp"
	"strings"
	"sync"
)

// Each line of a file is a regular expression for folded text, or a comment.
//
//go:embed words
var wordFiles embed.FS

// verbPlace stands for VERB in the files. An English verb counts only at the start of
// a label, or after a price, a joining word or the prefix of a view's id.
const verbPlace = `(^|[^\pL\s'] ?|\b(and|to|yes|now|btn|button|action|menu|iv|tv|ib|img|fab) )`

var (
	riskWords = map[Risk]wordList{
		Pays: words("pays"), Sends: words("sends"), Deletes: words("deletes"), Installs: words("installs"), Confirms: words("confirms"),
	}
	harmlessNouns   = words("nouns")
	captchaWords    = words("captcha")
	paymentPassword = words("paymentpassword")
	paymentLinks    = words("paymentlink")
	continueWords   = words("continues")
	slideWords      = words("slides")
	dismissWords    = words("dismisses")
	searchWords     = words("search")
	secretWords     = words("secret")
)

// A wordList is compiled when it is first used, since most commands never need it.
type wordList func() *regexp.Regexp

func words(name string) wordList {
	return sync.OnceValue(func() *regexp.Regexp {
		text, err := wordFiles.ReadFile("words/" + name + ".txt")
		if err != nil {
			panic(err)
		}
		var patterns []string
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				patterns = append(patterns, strings.ReplaceAll(line, "VERB", verbPlace))
			}
		}
		return regexp.MustCompile(strings.Join(patterns, "|"))
	})
}

func (w wordList) match(folded string) bool { return w().MatchString(folded) }
