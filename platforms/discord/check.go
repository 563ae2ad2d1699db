package discord

import (
	"context"
	"errors"
	"fmt"

	"github.com/bwmarrin/discordgo"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	// An app has one of these flags, by whether Discord has verified it.
	flagsMessageContent = 1<<18 | 1<<19

	permissions int64 = discordgo.PermissionViewChannel | discordgo.PermissionSendMessages |
		discordgo.PermissionSendMessagesInThreads | discordgo.PermissionAttachFiles | discordgo.PermissionReadMessageHistory
)

// A Bot is what [Adapter.Check] found.
type Bot struct {
	Name string
	// InviteURL adds the bot to a server with the permissions that it needs.
	InviteURL string
	// InServer is false until it has been invited. Nobody can write to it before that.
	InServer bool
}

type application struct {
	ID              string `json:"id"`
	Flags           int64  `json:"flags"`
	InteractionsURL string `json:"interactions_endpoint_url"`
}

func (a *Adapter) application(ctx context.Context) (application, error) {
	return get[application](ctx, a.api, discordgo.EndpointOAuth2Application("@me"))
}

// Check asks Discord whether the bot is set up right, without spending a login.
// A fault in the set-up is a *[platforms.FatalError] with its fix; the Bot is
// filled in with it whenever the token is good.
func (a *Adapter) Check(ctx context.Context) (Bot, error) {
	defer a.api.wire.CloseIdleConnections()
	failed := func(err error) (Bot, error) { return Bot{}, fatal(fmt.Errorf("check the Discord bot: %w", err)) }
	me, err := get[discordgo.User](ctx, a.api, discordgo.EndpointUser("@me"))
	if err != nil {
		return failed(err)
	}
	app, err := a.application(ctx)
	if err != nil {
		return failed(err)
	}
	servers, err := get[[]guild](ctx, a.api, discordgo.EndpointUserGuilds("@me")+"?limit=1")
	if err != nil {
		return failed(err)
	}
	bot := Bot{
		Name: me.Username, InServer: len(servers) > 0,
		InviteURL: fmt.Sprintf("https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d", app.ID, permissions),
	}
	switch {
	case app.Flags&flagsMessageContent == 0:
		return bot, &platforms.FatalError{Err: errNoIntent, Fix: fixIntent}
	case app.InteractionsURL != "":
		return bot, &platforms.FatalError{
			Err: errors.New("the Discord app sends buttons and slash commands to a web address"),
			Fix: "Open " + portal + ", choose the app, and clear General Information > Interactions Endpoint URL",
		}
	}
	return bot, nil
}
