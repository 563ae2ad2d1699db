package discord

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/bwmarrin/discordgo"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

const maxCached = 4096

// A directory remembers servers and their channels. What it lacks is fetched.
// Direct chats are never in it.
type directory struct {
	guilds   cache[guild]
	channels cache[channel]
}

func (d *directory) forget() {
	d.guilds.clear()
	d.channels.clear()
}

// A cache holds at most maxCached values, dropping any one to make room.
type cache[T any] struct {
	mu    sync.Mutex
	items map[string]T
}

func (c *cache[T]) get(id string) (T, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v, ok := c.items[id]
	return v, ok
}

func (c *cache[T]) put(id string, v T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.items == nil {
		c.items = map[string]T{}
	}
	delete(c.items, id)
	for other := range c.items {
		if len(c.items) < maxCached {
			break
		}
		delete(c.items, other)
	}
	c.items[id] = v
}

func (c *cache[T]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items = nil
}

type guild struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Roles []role `json:"roles"`
}

// A role has the tags that discordgo's lacks.
type role struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Tags struct {
		BotID string `json:"bot_id"`
	} `json:"tags"`
}

func (g guild) role(id string) role {
	if i := slices.IndexFunc(g.Roles, func(r role) bool { return r.ID == id }); i >= 0 {
		return g.Roles[i]
	}
	return role{}
}

type channel struct {
	ID       string                `json:"id"`
	Type     discordgo.ChannelType `json:"type"`
	GuildID  string                `json:"guild_id"`
	Name     string                `json:"name"`
	ParentID string                `json:"parent_id"` // a thread's channel, or a channel's category
}

func (c channel) isThread() bool { return (&discordgo.Channel{Type: c.Type}).IsThread() }

// track keeps the directory up to date.
func (a *Adapter) track(e *discordgo.Event) {
	switch e.Type {
	case "GUILD_CREATE", "GUILD_UPDATE":
		g, ok := decode[struct {
			guild
			Unavailable bool      `json:"unavailable"`
			Channels    []channel `json:"channels"`
			Threads     []channel `json:"threads"`
		}](a, e)
		if !ok || g.Unavailable {
			return
		}
		a.places.guilds.put(g.ID, g.guild)
		for _, c := range slices.Concat(g.Channels, g.Threads) {
			c.GuildID = g.ID
			a.places.channels.put(c.ID, c)
		}
	case "GUILD_ROLE_CREATE", "GUILD_ROLE_UPDATE":
		change, _ := decode[struct {
			GuildID string `json:"guild_id"`
			Role    role   `json:"role"`
		}](a, e)
		if g, ok := a.places.guilds.get(change.GuildID); ok {
			others := slices.DeleteFunc(slices.Clone(g.Roles), func(r role) bool { return r.ID == change.Role.ID })
			g.Roles = slices.Concat(others, []role{change.Role})
			a.places.guilds.put(g.ID, g)
		}
	case "CHANNEL_CREATE", "CHANNEL_UPDATE", "THREAD_CREATE", "THREAD_UPDATE":
		if c, ok := decode[channel](a, e); ok && c.GuildID != "" {
			a.places.channels.put(c.ID, c)
		}
	}
}

func lookUp[T any](ctx context.Context, a *api, c *cache[T], id, endpoint string) (T, error) {
	if v, ok := c.get(id); ok {
		return v, nil
	}
	v, err := get[T](ctx, a, endpoint)
	if err == nil {
		c.put(id, v)
	}
	return v, err
}

func (a *Adapter) channel(ctx context.Context, id string) (channel, error) {
	return lookUp(ctx, a.api, &a.places.channels, id, discordgo.EndpointChannel(id))
}

// locate says where a server's channel lives. Access rules name these places,
// so a passing failure is an error; what Discord will never tell is left empty.
func (a *Adapter) locate(ctx context.Context, guildID, channelID string) (*platforms.Group, guild, error) {
	g, err := lookUp(ctx, a.api, &a.places.guilds, guildID, discordgo.EndpointGuild(guildID))
	if err != nil && !permanent(err) {
		return nil, g, fmt.Errorf("look up server %s: %w", guildID, err)
	}
	var parent channel
	c, err := a.channel(ctx, channelID)
	if err == nil && c.isThread() {
		parent, err = a.channel(ctx, c.ParentID)
		parent.ID = c.ParentID
	}
	if err != nil && !permanent(err) {
		return nil, g, fmt.Errorf("look up channel %s: %w", channelID, err)
	}
	return &platforms.Group{Name: c.Name, ParentID: parent.ID, ParentName: parent.Name, GuildID: guildID, GuildName: g.Name}, g, nil
}

func (a *Adapter) setSelf(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.botID = id
}

// self returns the bot's user id. Without it no mention can be judged, so there is no guess.
func (a *Adapter) self(ctx context.Context) (string, error) {
	a.mu.Lock()
	id := a.botID
	a.mu.Unlock()
	if id != "" {
		return id, nil
	}
	me, err := get[discordgo.User](ctx, a.api, discordgo.EndpointUser("@me"))
	if err == nil {
		err = checkIDs(me.ID)
	}
	if err != nil {
		return "", fmt.Errorf("look up the bot's id: %w", err)
	}
	a.setSelf(me.ID)
	return me.ID, nil
}
