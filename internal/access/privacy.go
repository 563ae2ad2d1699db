package access

import (
	"context"
	"net/url"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// An Exposure says what a task's model may have seen. It only ever rises.
type Exposure int

const (
	// Public is the conversation and the web.
	Public Exposure = iota
	// Private is anything from the phone, memory or files. None of it leaves in a request unasked.
	Private
	// Confidential is notifications, messages and one-time codes, which a group is not shown either.
	Confidential
)

// Expose notes what the task is about to be shown.
func (t *Task) Expose(level Exposure) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.exposure = max(t.exposure, level)
}

// Exposure returns the most private kind of thing that the task has been shown.
func (t *Task) Exposure() Exposure {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.exposure
}

// NoteOwnersWords adds to what the owner wrote, whose addresses may be fetched unasked.
func (t *Task) NoteOwnersWords(text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ownersWords = append(t.ownersWords, text)
}

// OwnersWords returns what NoteOwnersWords was told.
func (t *Task) OwnersWords() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(t.ownersWords, "\n")
}

// AskToSendOut comes before a request to a host outside, where the model
// composed the address or query. That is shown whole, since it may hold
// whatever the task has seen.
func (t *Task) AskToSendOut(ctx context.Context, to *url.URL, composed string) error {
	if t.Exposure() == Public || t.grant.Outbound {
		return nil
	}
	host := strings.ToLower(to.Host)
	return t.Ask(ctx, Question{Permit: Permit{Host, host}, Text: notice.AskToSendOut(host, composed), Deed: notice.DeedSendOut(host)})
}
