package discord

import (
	"context"
	"strings"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	keyToken   = "token"
	keyAPIBase = "apiBase"
)

// Kind describes Discord.
func Kind() platforms.Kind {
	return platforms.Kind{
		Name: platform,
		Keys: []platforms.Key{
			{Name: keyToken, Variable: "DISCORD_BOT_TOKEN", Form: platforms.Secret, Required: true, Prefix: "Bot "},
			{Name: keyAPIBase, Variable: "DISCORD_API_BASE", Form: platforms.Address, Default: "https://discord.com"},
		},
		Guilds:  true,
		Apps:    []string{"com.discord"},
		Links:   []string{"discord://", "discord.com/"},
		ValidID: func(id string) bool { return strings.Trim(id, "0123456789") == "" },
		New:     func(s platforms.Settings) (platforms.Adapter, error) { return newAdapter(s) },
		Setup: platforms.Setup{
			Offer: "Connect a Discord bot?",
			Intro: "At " + portal + " press New Application. Under Bot,\n" +
				"turn on Message Content Intent, save, and press Reset Token.",
			Ask:           askForToken,
			OwnerQuestion: "Your user id",
			OwnerPattern:  `^\d{15,20}$`,
		},
	}
}

func askForToken(ctx context.Context, d platforms.Dialogue, _ platforms.Settings) platforms.Answers {
	return platforms.Answers{
		Values: map[string]string{keyToken: d.AskSecret(ctx, "Bot token")},
		Advice: "For your own id, turn on Settings > Advanced > Developer Mode and right-click your name.",
	}
}
