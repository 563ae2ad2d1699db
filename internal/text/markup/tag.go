package markup

import "strings"

// maxTag bounds the look-ahead from one '<', which keeps scanning linear.
const maxTag = 1024

const spaces = " \t\r\n"

// A tag is an XML-like tag, or a control token such as <|im_end|>.
type tag struct {
	start, end int
	name       string // lower case, with no vendor prefix and '_' for '▁'
	label      string // the name attribute, or what follows '=' in <function=tap>
	hasType    bool   // it has a type attribute
	holdsJSON  bool   // string="false"
	token      bool
	dsml       bool
	closing    bool
	empty      bool // <self-closing/>
	cut        bool // the text ends inside it
}

// A kind is what a tag does to the text around it.
type kind int

const (
	prose    kind = iota // not markup
	noise                // the tag goes and nothing else
	thought              // encloses reasoning
	callList             // encloses tool calls
	oneCall              // names a tool and encloses its parameters
	result               // encloses a tool's result
	status               // an agent's status marker
	header               // starts a message of a chat template
)

func (t tag) kind() kind {
	if t.token {
		return t.tokenKind()
	}
	switch t.name {
	case "think", "thinking", "thought", "reasoning":
		return thought
	case "tool_call", "tool_calls", "toolcall", "tool_use", "function_call", "function_calls":
		if t.label != "" {
			return oneCall
		}
		return callList
	case "tool_result", "tool_results", "tool_response", "tool_output", "function_result", "function_results":
		return result
	case "final", "end_of_turn":
		return noise
	case "start_of_turn":
		return header
	// The remaining names occur in ordinary XML too, so they count as markup only with a telling attribute.
	case "tool", "invoke", "function":
		if t.label != "" {
			return oneCall
		}
	case "status":
		if t.hasType {
			return status
		}
	}
	if t.dsml {
		return noise
	}
	return prose
}

func (t tag) tokenKind() kind {
	switch t.name {
	case "tool_calls_begin", "tool_calls_section_begin":
		return callList
	case "tool_call_begin":
		return oneCall
	case "tool_outputs_begin", "tool_output_begin":
		return result
	case "im_start", "start_header_id", "start", "channel":
		return header
	}
	if len(t.name) < 3 { // f <|x|> g is an expression
		return prose
	}
	return noise
}

// closes reports whether t ends the block that open began.
func (t tag) closes(open tag) bool {
	if open.token {
		return t.token && t.name == strings.TrimSuffix(open.name, "begin")+"end"
	}
	return t.closing && t.name == open.name
}

// lexTag reads the tag at src[at], which is '<'.
func lexTag(src string, at int) (tag, bool) {
	limit := min(len(src), at+maxTag)
	l := lexer{rest: src[at+1 : limit]}
	t := tag{start: at, closing: l.eat("/")}
	ok := l.tag(&t)
	t.end = limit - len(l.rest)
	if !ok && t.end == len(src) {
		t.cut, ok = true, true
	}
	return t, ok
}

// nextTag returns the first whole tag from src[from] on that match accepts.
func nextTag(src string, from int, match func(tag) bool) (tag, bool) {
	for {
		i := strings.IndexByte(src[from:], '<')
		if i < 0 {
			return tag{}, false
		}
		if t, ok := lexTag(src, from+i); ok && !t.cut && match(t) {
			return t, true
		}
		from += i + 1
	}
}

// closerOf returns the first tag after open that closes it.
func closerOf(src string, open tag) (tag, bool) {
	return nextTag(src, open.end, func(t tag) bool { return t.closes(open) })
}

type lexer struct{ rest string }

func (l *lexer) tag(t *tag) bool {
	if l.bars() {
		t.name = strings.ToLower(strings.ReplaceAll(l.word(), "▁", "_"))
		if t.name != "dsml" {
			t.token = true
			return t.name != "" && l.bars() && l.eat(">")
		}
		t.dsml = true
		l.bars()
		l.eat(" ")
	}
	name := l.word()
	if name != "" && l.eat(":") { // a vendor's prefix, as in minimax:tool_call
		name = l.word()
	}
	if name == "" {
		return false
	}
	t.name = strings.ToLower(name)
	if l.eat("=") {
		t.label = l.value()
	}
	afterName := l.rest
	if l.attributes(t) {
		return true
	}
	if t.dsml && l.rest != "" { // markup beyond doubt, even without its '>'
		l.rest = afterName
		return true
	}
	return false
}

func (l *lexer) attributes(t *tag) bool {
	for {
		l.skipSpace()
		t.empty = l.eat("/")
		if l.eat(">") {
			return true
		}
		key := l.word()
		if t.empty || key == "" || !l.eat("=") {
			return false
		}
		switch value := l.value(); strings.ToLower(key) {
		case "name":
			t.label = value
		case "type":
			t.hasType = true
		case "string":
			t.holdsJSON = value == "false"
		}
	}
}

func (l *lexer) value() (v string) {
	for _, quote := range [...]string{`"`, `'`} {
		if l.eat(quote) {
			v, l.rest, _ = strings.Cut(l.rest, quote)
			return v
		}
	}
	return l.word()
}

// word reads a name: a letter, then letters, digits and joining marks.
func (l *lexer) word() string {
	from := l.rest
	for l.rest != "" {
		c, first := l.rest[0], len(l.rest) == len(from)
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z', !first && ('0' <= c && c <= '9' || c == '_' || c == '-' || c == '.'):
			l.rest = l.rest[1:]
		case first || !l.eat("▁"):
			return from[:len(from)-len(l.rest)]
		}
	}
	return from
}

// bars reads a run of ASCII or full-width bars.
func (l *lexer) bars() (found bool) {
	for l.eat("|") || l.eat("｜") {
		found = true
	}
	return found
}

func (l *lexer) skipSpace() { l.rest = strings.TrimLeft(l.rest, spaces) }

func (l *lexer) eat(prefix string) (ok bool) {
	l.rest, ok = strings.CutPrefix(l.rest, prefix)
	return ok
}
