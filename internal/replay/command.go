package replay

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/steps"
	"github.com/hermesgateway/hermes-gateway/internal/text/words"
)

// cutRun returns what follows /run, if text is that command.
func cutRun(text string) (rest string, ok bool) {
	command, rest := words.Cut(strings.TrimSpace(text))
	return rest, strings.EqualFold(command, "/run")
}

// parseRun reads NAME [param=value]... A value with spaces takes quotes, which
// phones' keyboards curl.
func parseRun(text string) (name string, args map[string]string, ok bool) {
	name, rest := words.Cut(strings.TrimSpace(text))
	args = map[string]string{}
	for rest != "" {
		i := strings.IndexAny(rest, "=＝")
		if i <= 0 || strings.ContainsFunc(rest[:i], unicode.IsSpace) {
			return "", nil, false
		}
		key := rest[:i]
		_, size := utf8.DecodeRuneInString(rest[i:])
		rest = rest[i+size:]
		first, size := utf8.DecodeRuneInString(rest)
		switch closing := map[rune]string{'"': `"`, '\'': "'", '“': "”", '‘': "’"}[first]; {
		case closing != "":
			args[key], rest, ok = strings.Cut(rest[size:], closing)
			if !ok {
				return "", nil, false
			}
		case unicode.IsSpace(first):
			args[key] = ""
		default:
			args[key], rest = words.Cut(strings.TrimSpace(rest))
		}
		rest = strings.TrimSpace(rest)
	}
	return name, args, name != ""
}

// bindArgs checks a command's arguments before the phone is touched.
func bindArgs(s *shortcuts.Shortcut, args map[string]string) (json.RawMessage, error) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !slices.ContainsFunc(s.Params, func(p steps.Param) bool { return p.Name == name }) {
			return nil, fmt.Errorf("%s has no parameter %.40q: use %s", s.Name, name, s.Usage())
		}
	}
	raw, err := json.Marshal(args)
	if err == nil {
		_, err = s.Params.Bind(raw, steps.Shortcut)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: use %s", err, s.Usage())
	}
	return raw, nil
}
