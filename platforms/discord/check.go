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

type application struct {
	ID              string `json:"id"`
	Flags           int64  `json:"flags"`
	InteractionsURL string `json:"interactions_endpoint_url"`
}

func (a *Adapter) application(ctx context.Context) (application, error) {
	return get[application](ctx, a.api, discordgo.EndpointOAuth2Application("@me"))
}

// Check implements [platforms.Checker], and spends no login.
func (a *Adapter) Check(ctx context.Context) (platforms.Checkup, error) {
	defer a.api.wire.CloseIdleConnections()
	failed := func(err error) (platforms.Checkup, error) {
		return platforms.Checkup{}, fatal(fmt.Errorf("check the Discord bot: %w", err))
	}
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
	invite := fmt.Sprintf("https://discord.com/oauth2/authorize?client_id=%s&scope=bot+applications.commands&permissions=%d",
		app.ID, permissions)
	bot := platforms.Checkup{Bot: me.Username}
	if len(servers) > 0 {
		bot.Note = "its invite link: " + invite
	} else {
		bot.Warning = "the bot is in no server, so nobody can write to it. Invite it: " + invite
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
