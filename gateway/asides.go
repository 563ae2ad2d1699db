package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/delivery"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/local"
)

var errNoDirectChat = errors.New("no owner can be reached in a direct chat, and this group may not be sent pictures")

// asides delivers what a task says while it runs: questions, notices and files.
type asides struct {
	*control.Service
	adapters []platforms.Adapter
	log      *slog.Logger
}

func (a asides) send(ctx context.Context, m access.Message) error {
	if access.Chatless(m.Turn) {
		return a.sendToOwners(ctx, m)
	}
	if m.File == nil || !strings.HasPrefix(m.File.MIME, "image/") || a.maySeeScreenshots(ctx, m.Turn) {
		return a.Router.Post(ctx, compose(m, m.Turn))
	}
	private, err := a.privateChat(ctx, m.Turn)
	if err != nil {
		return err
	}
	pointer := access.Message{Key: m.Key, Text: notice.PictureSentPrivately()}
	return errors.Join(
		a.Router.Post(ctx, compose(m, store.Turn{Chat: private, Lang: m.Turn.Lang})),
		a.Router.Post(ctx, compose(pointer, m.Turn)))
}

func (a asides) maySeeScreenshots(ctx context.Context, t store.Turn) bool {
	if local.Is(t.Chat.Platform) || slices.Contains(a.Config.Account(t.Chat.Platform, t.Chat.Account).ScreenshotGroups, t.Chat.ID) {
		return true
	}
	if t.Kind != store.KindJob {
		return !t.Details.InGroup
	}
	// A job does not know what kind of chat it answers to, and its address may be a user's id.
	cursor, err := a.Store.Cursor(ctx, t.Chat)
	return err == nil && !cursor.InGroup || a.isOwner(ctx, access.Person{Platform: t.Chat.Platform, Account: t.Chat.Account, UserID: t.Chat.ID})
}

func (a asides) isOwner(ctx context.Context, p access.Person) bool {
	owner, err := a.Guard.IsOwner(ctx, a.Config, p)
	return owner && err == nil
}

// privateChat is that of a turn's sender. A job may have been made on another platform, or on the command line.
func (a asides) privateChat(ctx context.Context, t store.Turn) (store.Chat, error) {
	if t.Kind != store.KindJob || a.isOwner(ctx, access.Sender(t)) {
		return a.direct(ctx, access.Sender(t))
	}
	if to, ok := a.ownerChat(ctx); ok {
		return to.Chat, nil
	}
	return store.Chat{}, errNoDirectChat
}

// sendToOwners reaches the terminal, and the direct chat in which an owner last wrote.
func (a asides) sendToOwners(ctx context.Context, m access.Message) error {
	if m.Question != 0 {
		a.log.Warn("a question waits for an owner", "question", m.Text.EN, "answer", fmt.Sprintf("hermesd approvals approve|deny %d", m.Question))
	}
	err := a.Router.Post(ctx, compose(m, store.Turn{Chat: store.Chat{Platform: local.Terminal, ID: control.MainChat}}))
	if to, ok := a.ownerChat(ctx); ok {
		// Or the owner would take it for a task of their own. The terminal says whose it is by itself.
		if !m.Text.IsZero() {
			m.Text = notice.OnBehalfOf(m.Who, m.Text)
		}
		a.Guard.AskedIn(m.Question, to.Chat)
		err = errors.Join(err, a.Router.Post(ctx, compose(m, store.Turn{Chat: to.Chat, Lang: to.Lang})))
	}
	return err
}

func (a asides) ownerChat(ctx context.Context) (store.Turn, bool) {
	recent, err := a.Store.OwnerChats(ctx)
	if err != nil {
		a.log.Error("find an owner's chat", "err", err)
	}
	for _, turn := range recent {
		if !local.Is(turn.Chat.Platform) && a.isOwner(ctx, access.Sender(turn)) {
			turn.Chat.Thread = ""
			return turn, true
		}
	}
	for _, account := range a.Config.Accounts {
		for _, id := range account.Owners {
			if chat, err := a.direct(ctx, access.Person{Platform: account.Platform, Account: account.Name, UserID: id}); err == nil {
				return store.Turn{Chat: chat}, true
			}
		}
	}
	return store.Turn{}, false
}

// direct finds a person's own chat.
func (a asides) direct(ctx context.Context, p access.Person) (store.Chat, error) {
	for _, adapter := range a.adapters {
		opener, ok := adapter.(platforms.DirectOpener)
		if info := adapter.Info(); ok && info.Platform == p.Platform && info.Account == p.Account {
			chat, err := opener.Direct(ctx, p.UserID)
			return store.Chat(chat), err
		}
	}
	return store.Chat{}, errNoDirectChat
}

// compose addresses m to a turn's chat.
func compose(m access.Message, to store.Turn) delivery.Post {
	lang := notice.Lang(to.Lang)
	post := delivery.Post{Chat: platforms.Chat(to.Chat), Key: m.Key, Text: m.Text.In(lang), Lang: lang, File: m.File}
	if to.Chat.Thread != "" {
		post.ReplyTo = to.Details.ReplyTo
	}
	if m.Question == 0 {
		return post
	}
	post.Text += "\n\n" + notice.HowToAnswer(m.Question, m.Rememberable).In(lang)
	approve, always, deny := notice.AnswerLabels()
	post.Buttons = []platforms.Button{{Label: approve.In(lang), Command: fmt.Sprintf("/approve %d", m.Question)}}
	if m.Rememberable {
		post.Buttons = append(post.Buttons, platforms.Button{Label: always.In(lang), Command: fmt.Sprintf("/approve always %d", m.Question)})
	}
	post.Buttons = append(post.Buttons, platforms.Button{Label: deny.In(lang), Command: fmt.Sprintf("/deny %d", m.Question), Danger: true})
	return post
}
