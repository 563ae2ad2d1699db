package feishu

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/internal/text/markdown"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	// textLimit leaves room for a card's frame and buttons in a request of 30 kB.
	textLimit = 26_000
	// Feishu documents five tables to a card, but has refused four.
	maxTables  = 3
	maxSummary = 60
)

// wireSize is the most bytes that text takes in a request, where it is JSON
// within JSON.
func wireSize(text string) int {
	size := 0
	for _, r := range text {
		switch {
		case r == '\n', r == '\r', r == '\t':
			size += len(`\\n`)
		case r == '"', r == '\\':
			size += len(`\\\"`)
		case r == '<':
			size += len(`\\u003c` + zeroWidthSpace)
		case r < ' ', r == '>', r == '&', r == '\u2028', r == '\u2029', r == utf8.RuneError:
			size += len(`\\u003e`)
		default:
			size += utf8.RuneLen(r)
		}
	}
	return size
}

func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	mentionTag = lazyPattern(`(?i)<(\s*(?:at|person)\b)`)
	codeOrLink = lazyPattern("`[^`]*`" + `|!?\[([^\[\]]*)\]\(([^()]*(?:\([^()]*\)[^()]*)*)\)`)
)

const zeroWidthSpace = "\u200b"

// defuse breaks the tags that mention people, and leaves them looking the same.
func defuse(text string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	return mentionTag().ReplaceAllString(text, "<"+zeroWidthSpace+"$1")
}

// needsCard reports whether text would show its Markdown in a text message.
func needsCard(text string) bool {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "> ") {
			return true
		}
	}
	return strings.ContainsAny(text, "*`|") || strings.Contains(text, "](") || strings.Contains(text, "~~")
}

// cardMarkdown rewrites what would make Feishu refuse a card: images, links
// that are not to the web, and too many tables, which become code blocks.
func cardMarkdown(text string) string {
	tables := 0
	return markdown.Rewrite(text, webLinks, func(table markdown.Table) string {
		tables++
		if tables > maxTables {
			return "```\n" + strings.Join(table.Lines, "\n") + "\n```"
		}
		for i, line := range table.Lines {
			table.Lines[i] = webLinks(line)
		}
		return strings.Join(table.Lines, "\n")
	})
}

func webLinks(line string) string {
	if !strings.Contains(line, "](") {
		return line
	}
	return codeOrLink().ReplaceAllStringFunc(line, webLink)
}

func webLink(match string) string {
	if match[0] == '`' {
		return match
	}
	parts := codeOrLink().FindStringSubmatch(match)
	label, target := parts[1], parts[2]
	switch {
	case !strings.HasPrefix(target, "http://") && !strings.HasPrefix(target, "https://"):
		return label + " (" + target + ")"
	case label == "":
		return target
	default:
		return "[" + label + "](" + target + ")"
	}
}

// An element is any part of a card.
type element struct {
	Tag       string     `json:"tag,omitempty"`
	Content   string     `json:"content,omitempty"`
	Text      *element   `json:"text,omitempty"`
	Type      string     `json:"type,omitempty"`
	FlexMode  string     `json:"flex_mode,omitempty"`
	Width     string     `json:"width,omitempty"`
	Columns   []element  `json:"columns,omitempty"`
	Elements  []element  `json:"elements,omitempty"`
	Behaviors []behavior `json:"behaviors,omitempty"`
}

type behavior struct {
	Type  string      `json:"type"`
	Value buttonValue `json:"value"`
}

func plainText(text string) *element { return &element{Tag: "plain_text", Content: defuse(text)} }

// cardContent renders a card that can be edited later.
func cardContent(r platforms.Reply, buttons []platforms.Button) string {
	var card struct {
		Schema string `json:"schema"`
		Config struct {
			Shared  bool    `json:"update_multi"`
			Summary element `json:"summary"` // what a notification shows
		} `json:"config"`
		Body element `json:"body"`
	}
	card.Schema, card.Config.Shared = "2.0", true
	card.Config.Summary.Content = defuse(summary(r.Text))
	if r.Plain {
		card.Body.Elements = []element{{Tag: "div", Text: plainText(r.Text)}}
	} else {
		// Defusing comes last, since a rewrite can join the halves of a tag.
		card.Body.Elements = []element{{Tag: "markdown", Content: defuse(cardMarkdown(r.Text))}}
	}
	if len(buttons) > 0 {
		card.Body.Elements = append(card.Body.Elements, buttonRow(r.Chat, buttons))
	}
	return encode(card)
}

func buttonRow(chat platforms.Chat, buttons []platforms.Button) element {
	row := element{Tag: "column_set", FlexMode: "flow"}
	for i, b := range buttons {
		value := buttonValue{Command: b.Command, Thread: chat.Thread}
		if isUser(chat.ID) {
			value.User = chat.ID
		}
		button := element{Tag: "button", Type: "default", Text: plainText(b.Label), Behaviors: []behavior{{"callback", value}}}
		if b.Danger {
			button.Type = "danger"
		} else if i == 0 {
			button.Type = "primary"
		}
		row.Columns = append(row.Columns, element{Tag: "column", Width: "auto", Elements: []element{button}})
	}
	return row
}

func summary(text string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(text, "#>`| \n"), "\n")
	runes := []rune(strings.NewReplacer("**", "", "`", "").Replace(line))
	return string(runes[:min(len(runes), maxSummary)])
}

// encode is for our own structs and maps of strings, which cannot fail.
func encode[T any](v T) string {
	b, _ := json.Marshal(v)
	return string(b)
}
