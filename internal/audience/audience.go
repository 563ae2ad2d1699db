// Package audience decides which chat may be shown what. A group gets its
// task's answer, but not pictures, notifications, messages, one-time codes or
// questions that quote the screen: those go to an owner's direct chat.
package audience

import (
	"context"
	"log/slog"
	"slices"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/local"
)

// Options are what Rules go by. All are required.
type Options struct {
	Config   *config.Config
	Store    *store.Store
	Guard    *access.Guard
	Adapters platforms.Adapters
	Log      *slog.Logger
}

// Rules find the chat in which something private may be said.
type Rules struct{ opts Options }

// New returns the Rules of one gateway.
func New(opts Options) *Rules { return &Rules{opts} }

// An Address is a chat, and the language that is spoken there.
type Address struct {
	Chat platforms.Chat
	Lang string
}

// Terminal is where things go that no owner's chat can be found for.
var Terminal = Address{Chat: platforms.Chat{Platform: local.Terminal, ID: local.MainChat}}

// Divert returns where a turn's private output goes, if its own chat may not be shown it.
func (r *Rules) Divert(ctx context.Context, t store.Turn) (to Address, diverted bool) {
	if r.mayBeShown(ctx, t) {
		return Address{}, false
	}
	to, found := r.askersChat(ctx, t)
	if !found {
		return Terminal, true
	}
	return to, to.Chat != t.Chat
}

func (r *Rules) mayBeShown(ctx context.Context, t store.Turn) bool {
	listed := slices.Contains(r.opts.Config.Account(t.Chat.Platform, t.Chat.Account).ScreenshotGroups, t.Chat.ID)
	if listed || local.Is(t.Chat.Platform) || access.Chatless(t) || !t.Details.InGroup {
		return true
	}
	if t.Kind != store.KindJob {
		return false
	}
	// A job may not know what kind of chat it answers to, and its address may be a user's id.
	cursor, err := r.opts.Store.Cursor(ctx, t.Chat)
	user := store.Person{Platform: t.Chat.Platform, Account: t.Chat.Account, UserID: t.Chat.ID}
	return err == nil && !cursor.InGroup || r.isOwner(ctx, user)
}

func (r *Rules) isOwner(ctx context.Context, p store.Person) bool {
	owner, err := r.opts.Guard.IsOwner(ctx, r.opts.Config, p)
	return owner && err == nil
}

// askersChat is the direct chat of a turn's sender. A job may have been made on
// another platform or on the command line, and then any owner's will do.
func (r *Rules) askersChat(ctx context.Context, t store.Turn) (Address, bool) {
	if t.Kind == store.KindJob && !r.isOwner(ctx, access.Sender(t)) {
		return r.OwnerChat(ctx)
	}
	chat, found := r.directChat(ctx, access.Sender(t))
	return Address{chat, t.Lang}, found
}

// OwnerChat returns the direct chat in which an owner last wrote or, failing that, any owner's.
func (r *Rules) OwnerChat(ctx context.Context) (Address, bool) {
	recent, err := r.opts.Store.OwnerChats(ctx)
	if err != nil {
		r.opts.Log.Error("find an owner's chat", "err", err)
	}
	for _, turn := range recent {
		if !local.Is(turn.Chat.Platform) && r.isOwner(ctx, access.Sender(turn)) {
			turn.Chat.Thread = ""
			return Address{turn.Chat, turn.Lang}, true
		}
	}
	owners, err := r.opts.Guard.Owners(ctx, r.opts.Config)
	if err != nil {
		r.opts.Log.Error("list the owners", "err", err)
	}
	for _, owner := range owners {
		if chat, found := r.directChat(ctx, owner); found {
			return Address{Chat: chat}, true
		}
	}
	return Address{}, false
}

// OwnerBesides returns an owner's direct chat, unless chat is one itself or none is known.
func (r *Rules) OwnerBesides(ctx context.Context, chat platforms.Chat) (to Address, needed bool) {
	recent, _ := r.opts.Store.OwnerChats(ctx) // OwnerChat logs the error.
	isOwners := func(turn store.Turn) bool {
		return !local.Is(chat.Platform) && turn.In(chat) && r.isOwner(ctx, access.Sender(turn))
	}
	// An address may be a user's id.
	user := store.Person{Platform: chat.Platform, Account: chat.Account, UserID: chat.ID}
	if slices.ContainsFunc(recent, isOwners) || !local.Is(chat.Platform) && r.isOwner(ctx, user) {
		return Address{}, false
	}
	to, found := r.OwnerChat(ctx)
	return to, found && to.Chat != chat
}

func (r *Rules) directChat(ctx context.Context, p store.Person) (platforms.Chat, bool) {
	opener, ok := r.opts.Adapters.Of(platforms.Chat{Platform: p.Platform, Account: p.Account}).(platforms.DirectOpener)
	if !ok {
		return platforms.Chat{}, false
	}
	chat, err := opener.Direct(ctx, p.UserID)
	if err != nil {
		r.opts.Log.Warn("open an owner's direct chat", "owner", p, "err", err)
	}
	return chat, err == nil
}
