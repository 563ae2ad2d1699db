package tui

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/text/textfile"
	"github.com/hermesgateway/hermes-gateway/platforms/local/feed"
)

// interruptLine is the line of input that does what Esc does on the screen.
const interruptLine = "__INTERRUPT__"

// textLine is the form of every line of output except the count of tokens.
type textLine struct {
	Type    string `json:"type"`
	Content string `json:"content"`
	Code    string `json:"code,omitempty"`
}

type tokensLine struct {
	Type       string `json:"type"`
	Total      int    `json:"total"`
	Prompt     int    `json:"prompt"`
	Completion int    `json:"completion"`
}

// ServeJSON takes each line of In for a message and writes what happens as
// JSON Lines, until In has ended and every message is answered.
func (c Chat) ServeJSON(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out := &jsonWriter{to: c.Out, broken: cancel}
	conv := c.converse(out.show)
	defer func() { conv.hangUp() }()
	if err := conv.listen(ctx); err != nil {
		return err
	}
	out.text("status", "ready")
	input := make(chan message)
	// A read of standard input cannot be cancelled, and ends with the process.
	go readMessages(ctx, c.In, input)
	return conv.run(ctx, input, nil)
}

// AskJSON is Ask with the output of ServeJSON.
func (c Chat) AskJSON(ctx context.Context, text string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out := &jsonWriter{to: c.Out, broken: cancel}
	return c.once(ctx, text, nil, func(e event) {
		if e.question != nil && !e.mine {
			return
		}
		if e.question != nil {
			e.Text = e.question.Text + "\n\n" + answerElsewhere(e.question)
		}
		out.show(e)
	})
}

// ReportJSON tells a front end why the chat cannot go on.
func ReportJSON(to io.Writer, cause string) {
	(&jsonWriter{to: to, broken: func() {}}).fail("unavailable", cause)
}

func readMessages(ctx context.Context, in io.Reader, to chan<- message) {
	defer close(to)
	for lines := bufio.NewReader(in); ; {
		line, err := lines.ReadBytes('\n')
		m := parseLine(line)
		if err != nil && !errors.Is(err, io.EOF) {
			m = message{err: fmt.Errorf("read standard input: %w", err)}
		}
		if m.text != "" || m.err != nil {
			select {
			case to <- m:
			case <-ctx.Done():
				return
			}
		}
		if err != nil {
			return
		}
	}
}

func parseLine(line []byte) message {
	text, err := textfile.Decode(line)
	if err != nil || strings.ContainsRune(string(line), 0) {
		return message{err: errors.New("a line of input is not UTF-8 text: send UTF-8")}
	}
	text = strings.TrimSpace(text)
	if text == interruptLine {
		return interrupt
	}
	return message{text: text}
}

type jsonWriter struct {
	to io.Writer
	// broken is called when nobody reads any more.
	broken func()
	// thought is what has been written of the current model call's reasoning.
	thought string
}

func (w *jsonWriter) show(e event) {
	switch {
	case e.Kind == feed.Said:
		w.text("content", e.Text)
	case e.Kind == remark:
		w.text("status", e.Text)
	case e.Kind == rejected:
		w.fail("rejected", e.Text)
		if e.mine {
			writeJSON(w, tokensLine{Type: "tokens"})
		}
	case !e.mine:
	case e.Kind == feed.Started:
		w.thought = ""
		w.text("status", "working")
	case e.Kind == feed.Calling:
		w.thought = ""
		w.text("status", e.Text)
	case e.Kind == feed.Thinking:
		w.text("thinking", strings.TrimPrefix(e.Text, w.thought))
		w.thought = e.Text
	case e.Kind == feed.Ended:
		if e.failed() {
			w.fail(strings.ToLower(e.State), e.Text)
		} else {
			w.text("content", e.Text)
		}
		writeJSON(w, tokensLine{"tokens", e.PromptTokens + e.CompletionTokens, e.PromptTokens, e.CompletionTokens})
	}
}

func (w *jsonWriter) text(kind, content string) {
	if content != "" {
		writeJSON(w, textLine{Type: kind, Content: content})
	}
}

func (w *jsonWriter) fail(code, content string) { writeJSON(w, textLine{"error", content, code}) }

func writeJSON[Line textLine | tokensLine](w *jsonWriter, line Line) {
	enc := json.NewEncoder(w.to)
	enc.SetEscapeHTML(false)
	if enc.Encode(line) != nil {
		w.broken()
	}
}
