package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// The failures that a caller can do something about.
var (
	// ErrOverflow means that the request does not fit the model's context window.
	// The caller shortens it and calls again.
	ErrOverflow = errors.New("context window exceeded")
	// ErrRefused means that the same request would be refused again.
	// The caller keeps what it added out of later requests.
	ErrRefused = errors.New("request refused")
	// ErrFiltered is an [ErrRefused] that the provider puts down to what the request says.
	ErrFiltered = fmt.Errorf("%w for its content", ErrRefused)
)

// A kind sorts failures by what to do next.
type kind int

const (
	rejected    kind = iota // the same request would fail again
	unavailable             // retry: overloaded, or the stream broke
	unreachable             // retry
	stalled                 // retry once
	rateLimited             // retry, after the wait asked for
	overflow
	filtered
	badKey
	noCredit
	notFound
	unknownModel
	badImage
	toolsRefused
	badSchema
	badSignature
)

// A failure describes why one attempt failed.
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

func errCutOff() error { return &failure{kind: unavailable, message: "the answer was cut off"} }

// errAnswerFiltered reports a filtered answer. Its kind is not [filtered], since the provider accepted the request itself.
func errAnswerFiltered(reason string) error {
	return &failure{message: "stopped by the provider's content filter: " + reason}
}

func asFailure(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok || err == nil {
		return f
	}
	return &failure{message: err.Error()}
}

// classify reads an error body in any vendor's format. The status is 0 for an
// error that arrived inside a success, which may then name one itself.
func classify(status int, header http.Header, body []byte) *failure {
	p := readProblem(body)
	status = cmp.Or(status, p.status)
	f := &failure{
		status: status, retryAfter: cmp.Or(retryAfter(header), p.wait),
		message: cmp.Or(p.reason, strings.TrimSpace(p.codes), http.StatusText(status), "no reason given"),
	}
	f.kind = kindOf(status, strings.ToLower(fmt.Sprintf("%d %s %s", status, p.reason, p.codes)))
	return f
}

func kindOf(status int, words string) kind {
	if status == http.StatusPaymentRequired {
		return noCredit
	}
	for _, row := range refusalTable {
		if row.words.matches(words) {
			return row.kind
		}
	}
	switch status {
	case http.StatusForbidden:
		return badKey
	case http.StatusRequestEntityTooLarge:
		return overflow
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return notFound
	case 0, http.StatusRequestTimeout, http.StatusConflict:
		return unavailable
	}
	if status >= http.StatusInternalServerError {
		return unavailable
	}
	return rejected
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

var (
	windowInWords = matching(`(?:context length is |context size \(|tokens allowed \(|token limit: | > )(\d{3,9})\b`)
	creditInWords = matching(`can only afford (\d{1,9})\b`)
	aboutOutput   = matching(`(?i)max_(completion_|output_)?tokens|maxoutputtokens`)
)

// stated returns the number that the pattern finds in the failure's message, or 0.
func (f *failure) stated(number pattern) int {
	found := number().FindStringSubmatch(f.message)
	if found == nil {
		return 0
	}
	n, _ := strconv.Atoi(found[1]) // the patterns allow only a few digits
	return n
}

// detail returns a failure in the provider's own words, with secrets masked. Providers echo keys, so this
// is the only way that a failure's text may leave the package.
func (c *Client) detail(m Model, f *failure) string {
	const maxDetail = 400
	detail := c.cfg.Redact(f.Error())
	if key := m.Provider.APIKey; len(key) >= 6 {
		detail = strings.ReplaceAll(detail, key, "***")
	}
	runes := []rune(strings.Join(strings.Fields(detail), " "))
	if len(runes) > maxDetail {
		return string(runes[:maxDetail]) + "…"
	}
	return string(runes)
}

// explain words a model's last failure for the user.
func (c *Client) explain(ctx context.Context, m Model, f *failure) error {
	detail := c.detail(m, f)
	switch f.kind {
	case overflow:
		return &notice.Error{Text: notice.ModelOverflow(m.Ref, detail), Err: ErrOverflow}
	case filtered:
		return &notice.Error{Text: notice.ModelRejected(m.Ref, detail), Err: ErrFiltered}
	case badKey:
		return notice.Fail(notice.Join(" ", notice.ModelKeyRefused(m.Ref, m.Provider.Name, detail), otherRegion(m)))
	case noCredit:
		return notice.Fail(notice.ModelNoCredit(m.Ref, detail))
	case notFound:
		return notice.Fail(notice.ModelNotFound(m.Ref, m.Provider.Name, detail))
	case unknownModel:
		return notice.Fail(notice.ModelUnknown(m.Ref, detail, c.alternatives(ctx, m)))
	case rateLimited:
		return notice.Fail(notice.ModelRateLimited(m.Ref, detail))
	case unreachable:
		return notice.Fail(notice.ModelUnreachable(m.Ref, m.Provider.Name, detail))
	case unavailable, stalled:
		return notice.Fail(notice.ModelUnavailable(m.Ref, detail))
	default:
		return &notice.Error{Text: notice.ModelRejected(m.Ref, detail), Err: ErrRefused}
	}
}

// otherRegion names the vendor's address abroad, since a key works in one region only.
func otherRegion(m Model) notice.Text {
	for _, b := range config.Builtins() {
		if b.Abroad != "" && b.BaseURL == m.Provider.BaseURL {
			return notice.ModelOtherRegion(m.Provider.Name, b.Abroad)
		}
	}
	return notice.Text{}
}
