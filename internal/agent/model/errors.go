package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// ErrOverflow means that the request does not fit the model's context window.
// The caller shortens it and calls again.
var ErrOverflow = errors.New("context window exceeded")

// A kind sorts failures by what to do next.
type kind int

const (
	rejected    kind = iota // the same request would fail again
	unavailable             // retry: overloaded, or the stream broke
	unreachable             // retry
	stalled                 // retry once
	rateLimited             // retry, after the wait asked for
	overflow
	badKey
	noCredit
	notFound
	badImage
	noTools
	badSchema
)

// A failure is one attempt's.
type failure struct {
	kind       kind
	status     int
	message    string
	retryAfter time.Duration
}

func (f *failure) Error() string {
	if f.status == 0 {
		return f.message
	}
	return fmt.Sprintf("HTTP %d: %s", f.status, f.message)
}

func (f *failure) Is(target error) bool { return target == ErrOverflow && f.kind == overflow }

func (f *failure) mentions(marks ...string) bool { return containsAny(f.message, marks...) }

func errCutOff() error { return &failure{kind: unavailable, message: "the answer was cut off"} }

func containsAny(text string, marks ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(text, mark) })
}

// classify reads an error body in any vendor's format. The status is 0 for an
// error that arrived inside a stream.
func classify(status int, header http.Header, body []byte) *failure {
	f := &failure{status: status, message: errorMessage(body, status), retryAfter: retryAfter(header)}
	has := func(marks ...string) bool { return containsAny(string(body), marks...) || f.mentions(marks...) }
	switch {
	case status == http.StatusPaymentRequired || has("insufficient_quota", "credit balance", "insufficient balance", "余额不足"):
		f.kind = noCredit
	case status == http.StatusTooManyRequests:
		f.kind = rateLimited
	case status == http.StatusUnauthorized || status == http.StatusForbidden || has("api key not valid"):
		f.kind = badKey
	case has("context_length_exceeded", "maximum context", "context window", "context size", "context limit", "prompt is too long",
		"input is too long", "max_model_len", "input token count", "range of input length", "上下文长度"):
		f.kind = overflow
	case f.mentions("image", "图片"):
		f.kind = badImage
	case status == http.StatusRequestEntityTooLarge:
		f.kind = overflow
	case f.mentions("not support tool", "support tool use", "not support function", "tools are not supported", "enable-auto-tool-choice", "requires --jinja"):
		f.kind = noTools
	case status == http.StatusBadRequest && f.mentions("schema"):
		f.kind = badSchema
	case status == http.StatusNotFound:
		f.kind = notFound
	case status == 0 || status == http.StatusRequestTimeout || status == http.StatusConflict || status >= http.StatusInternalServerError:
		f.kind = unavailable
	}
	return f
}

func errorMessage(body []byte, status int) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message, Detail string }
	// Whichever shape fits fills in its fields; the other's error means nothing.
	_ = json.Unmarshal(body, &nested)
	_ = json.Unmarshal(body, &flat)
	text := cmp.Or(nested.Error.Message, flat.Error, flat.Message, flat.Detail, strings.TrimSpace(string(body)))
	if text == "" || text[0] == '<' {
		return cmp.Or(http.StatusText(status), "no reason given")
	}
	return text
}

func retryAfter(h http.Header) time.Duration {
	const day = 86400
	if ms, err := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64); err == nil && ms > 0 {
		return time.Duration(min(ms/1000, day) * float64(time.Second))
	}
	if s, err := strconv.ParseFloat(h.Get("Retry-After"), 64); err == nil && s > 0 {
		return time.Duration(min(s, day) * float64(time.Second))
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(0, time.Until(at))
	}
	return 0
}

// statedWindow returns the context window that an overflow's message names, or 0.
func (f *failure) statedWindow() int {
	for _, mark := range []string{"context length is ", "context size (", "tokens allowed (", " > "} {
		var n int
		if _, rest, ok := strings.Cut(f.message, mark); ok {
			if _, err := fmt.Sscanf(rest, "%d", &n); err == nil && n >= 512 {
				return n
			}
		}
	}
	return 0
}

// explain words a model's last failure for the user. Providers echo keys, so
// nothing of the failure gets out but through here.
func (c *Client) explain(m Model, f *failure) error {
	const maxDetail = 240
	detail := c.cfg.Redact(f.Error())
	if key := m.Provider.APIKey; len(key) >= 6 {
		detail = strings.ReplaceAll(detail, key, "***")
	}
	if runes := []rune(strings.Join(strings.Fields(detail), " ")); len(runes) > maxDetail {
		detail = string(runes[:maxDetail]) + "…"
	} else {
		detail = string(runes)
	}
	switch f.kind {
	case overflow:
		return &notice.Error{Text: notice.ModelOverflow(m.Ref), Err: ErrOverflow}
	case badKey:
		return notice.Fail(notice.ModelKeyRefused(m.Ref, m.Provider.Name, detail))
	case noCredit:
		return notice.Fail(notice.ModelNoCredit(m.Ref, detail))
	case notFound:
		return notice.Fail(notice.ModelNotFound(m.Ref, m.Provider.Name, detail))
	case rateLimited:
		return notice.Fail(notice.ModelRateLimited(m.Ref, detail))
	case unreachable:
		return notice.Fail(notice.ModelUnreachable(m.Ref, m.Provider.Name, detail))
	case unavailable, stalled:
		return notice.Fail(notice.ModelUnavailable(m.Ref, detail))
	default:
		return notice.Fail(notice.ModelRejected(m.Ref, detail))
	}
}
