package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/text/width"

	"github.com/hermesgateway/hermes-gateway/internal/control"
)

// excerptWidth is how many columns free text gets in a table. --json has all of it.
const excerptWidth = 60

// plain removes what a terminal would obey rather than show: escape sequences,
// control characters and the marks that reorder text.
func plain(text string) string {
	var b strings.Builder
	for runes := []rune(text); len(runes) > 0; {
		r := runes[0]
		runes = runes[1:]
		switch {
		case r == '\x1b':
			runes = afterEscape(runes)
		case r == '\n' || r == '\t' || !isTerminalControl(r):
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isTerminalControl(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// afterEscape skips the rest of a sequence that began with ESC.
func afterEscape(runes []rune) []rune {
	if len(runes) == 0 || runes[0] != '[' && runes[0] != ']' {
		return runes
	}
	for i, r := range runes[1:] {
		switch {
		case r == '\n' || r == '\x1b':
			return runes[i+1:]
		case runes[0] == '[' && r >= '@', r == '\a':
			return runes[i+2:]
		}
	}
	return nil
}

// say prints a line, which may hold text from chats or screens.
func say(out io.Writer, format string, args ...any) {
	_, _ = io.WriteString(out, plain(fmt.Sprintf(format, args...))+"\n") // nowhere is left to report it
}

func printJSON[T any](out io.Writer, value T) error {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(value); err != nil {
		return err
	}
	// JSON escapes only some of what a terminal obeys.
	var safe strings.Builder
	for _, r := range b.String() {
		if r != '\n' && isTerminalControl(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err := io.WriteString(out, safe.String())
	return err
}

// listing makes a command that shows what fetch returns, for a person or as JSON.
func listing[T any](
	a *app, use, short string, fetch func(context.Context, conn, []string) (T, error), show func(io.Writer, conn, T),
) *cobra.Command {
	var asJSON bool
	cmd := a.command(use, short, needRecords, func(ctx context.Context, c conn, out io.Writer, args []string) error {
		value, err := fetch(ctx, c, args)
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(out, value)
		}
		show(out, c, value)
		return nil
	})
	jsonFlag(cmd, &asJSON)
	if use == "list" {
		cmd.Aliases = []string{"ls"}
	}
	return cmd
}

func jsonFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
}

func limitFlag(cmd *cobra.Command, limit *control.Limit) *cobra.Command {
	cmd.Flags().IntVar((*int)(limit), "limit", 100, "show the latest `N`")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if *limit < 1 {
			return usageError(cmd, errors.New("--limit must be 1 or more"))
		}
		return nil
	}
	return cmd
}

// table prints a row for each item under the words of header, or else the line none.
// It is not a tabwriter, which takes a Chinese character for one column.
func table[T any](out io.Writer, items []T, none, header string, row func(T) []string) {
	if len(items) == 0 {
		say(out, "%s", none)
		return
	}
	rows := [][]string{strings.Fields(header)}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	widths := make([]int, len(rows[0]))
	for _, cells := range rows {
		for i := range cells {
			cells[i] = oneLine(cells[i])
			if cells[i] == "" {
				cells[i] = "-"
			}
			widths[i] = max(widths[i], columns(cells[i]))
		}
	}
	for _, cells := range rows {
		var line strings.Builder
		for i, cell := range cells {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-columns(cell)+2))
		}
		say(out, "%s", strings.TrimRight(line.String(), " "))
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(plain(text)), " ") }

func columns(text string) (n int) {
	for _, r := range text {
		n++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}

func excerpt(text string) string {
	text = oneLine(text)
	used := 0
	for i, r := range text {
		used += columns(string(r))
		if used > excerptWidth {
			return text[:i] + "…"
		}
	}
	return text
}

// when gives a moment in the configured zone.
func (c conn) when(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(c.cfg.Zone).Format(time.DateTime)
}

// counted is "1 message" or "2 messages".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// optional returns the argument at i, or "" if it was left out.
func optional(args []string, i int) string {
	if i < len(args) {
		return args[i]
	}
	return ""
}
