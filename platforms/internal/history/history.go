// Package history helps an adapter to pass on what a chat's history holds.
package history

import (
	"cmp"
	"context"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

// lookAhead is how many later messages may come between a message and its reply.
const lookAhead = 100

// An Accept takes one message.
type Accept = func(context.Context, platforms.Message) error

// Read passes to accept what read finds, in order but a little late, so that
// the news that a message was answered comes before the message.
func Read(ctx context.Context, accept Accept, read func(Accept) error) error {
	var waiting []platforms.Message
	var refused error
	passAllBut := func(keep int) error {
		for ; refused == nil && len(waiting) > keep; waiting = waiting[1:] {
			refused = accept(ctx, waiting[0])
		}
		return refused
	}
	err := read(func(ctx context.Context, m platforms.Message) error {
		if m.Answered {
			refused = accept(ctx, m)
			return refused
		}
		waiting = append(waiting, m)
		return passAllBut(lookAhead)
	})
	if refused != nil {
		return err
	}
	// An error of accept's must not be taken for one that says the chat cannot be read.
	return cmp.Or(passAllBut(0), err)
}
