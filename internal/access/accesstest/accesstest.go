// Package accesstest gives tests a Guard without a gateway round it.
package accesstest

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// NewGuard fills in the options that a test leaves out: nothing is sent, masked or logged, and no chat is ever behind.
func NewGuard(st *store.Store, opts access.Options) *access.Guard {
	if opts.Send == nil {
		opts.Send = func(context.Context, access.Message) error { return nil }
	}
	if opts.Redact == nil {
		opts.Redact = strings.Clone
	}
	if opts.RedactAudit == nil {
		opts.RedactAudit = opts.Redact
	}
	if opts.Hearing == nil {
		opts.Hearing = neverDeaf{}
	}
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	return access.New(st, opts)
}

type neverDeaf struct{}

func (neverDeaf) Gaps() int                         { return 0 }
func (neverDeaf) Behind(store.Turn) <-chan struct{} { return nil }
func (neverDeaf) Unread(store.Turn) bool            { return false }
func (neverDeaf) Watch() func()                     { return func() {} }
