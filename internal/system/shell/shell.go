// Package shell quotes words for a POSIX shell, and ends a command together with all that it started.
package shell

import "strings"

// Quote makes one shell word of any text. A NUL, which no argument can hold, would cut a script short, so it is dropped.
func Quote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\x00", "").Replace(text) + "'"
}
