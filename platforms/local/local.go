// Package local is the platform of chats held on this machine: in the
// terminal, in the console and through the HTTP API.
//
// It is used by package gateway, and is not for outside programs.
package local

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/local/feed"
)

// The local platforms. Each has sessions of its own.
const (
	Terminal = "terminal"
	Console  = "console"
	API      = "api"
)

// MainChat is the id of a local chat that was given none.
const MainChat = "main"

// Is reports whether platform is one of the local ones.
func Is(platform string) bool {
	return platform == Terminal || platform == Console || platform == API
}

// Adapters returns one adapter for each local platform, all sending to f.
func Adapters(f *feed.Feed) []platforms.Adapter {
	return []platforms.Adapter{adapter{Terminal, f}, adapter{Console, f}, adapter{API, f}}
}

type adapter struct {
	platform string
	feed     *feed.Feed
}

func (a adapter) Info() platforms.Info { return platforms.Info{Platform: a.platform} }

// Run has no link to keep: front ends hand their messages to the gateway.
func (a adapter) Run(ctx context.Context, inbox platforms.Inbox) error {
	inbox.Connected(true)
	<-ctx.Done()
	return context.Cause(ctx)
}

func (a adapter) Send(ctx context.Context, r platforms.Reply) (string, error) {
	// A reply has reached its listener already, in the event that ended its turn.
	if r.ReplyTo != "" {
		return r.Key, nil
	}
	return a.SendButtons(ctx, r, nil)
}

func (a adapter) SendButtons(_ context.Context, r platforms.Reply, buttons []platforms.Button) (string, error) {
	a.feed.Publish(feed.Event{Kind: feed.Said, Session: r.Chat.String(), Text: r.Text, Buttons: buttons})
	return r.Key, nil
}

func (a adapter) SendFile(_ context.Context, r platforms.Reply, f platforms.File) (string, error) {
	a.feed.Publish(feed.Event{Kind: feed.Said, Session: r.Chat.String(), File: &f})
	return r.Key, nil
}
