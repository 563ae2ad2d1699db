package discordsim

import (
	"encoding/json"
	"slices"
	"time"
)

type wireUser struct {
	ID       string `json:"id"`
	Username string `json:"username"`
	Bot      bool   `json:"bot,omitempty"`
}

type wireMember struct {
	User  *wireUser `json:"user,omitempty"`
	Roles []string  `json:"roles"`
}

type wireRoleTags struct {
	BotID string `json:"bot_id"`
}

type wireRole struct {
	ID          string        `json:"id"`
	Name        string        `json:"name"`
	Permissions string        `json:"permissions"`
	Managed     bool          `json:"managed"`
	Tags        *wireRoleTags `json:"tags,omitempty"`
}

type wireChannel struct {
	ID            string     `json:"id"`
	Type          int        `json:"type"`
	GuildID       string     `json:"guild_id,omitempty"`
	Name          string     `json:"name,omitempty"`
	ParentID      string     `json:"parent_id,omitempty"`
	LastMessageID string     `json:"last_message_id,omitempty"`
	Recipients    []wireUser `json:"recipients,omitempty"`
}

type wireGuild struct {
	ID          string        `json:"id"`
	Name        string        `json:"name,omitempty"`
	Unavailable bool          `json:"unavailable"`
	Roles       []wireRole    `json:"roles,omitempty"`
	Channels    []wireChannel `json:"channels,omitempty"`
	Threads     []wireChannel `json:"threads,omitempty"`
}

type wireAttachment struct {
	ID          string `json:"id"`
	Filename    string `json:"filename"`
	ContentType string `json:"content_type,omitempty"`
	Size        int    `json:"size"`
	URL         string `json:"url"`
}

type wireComponent struct {
	Type       int             `json:"type"`
	Style      int             `json:"style,omitempty"`
	Label      string          `json:"label,omitempty"`
	CustomID   string          `json:"custom_id,omitempty"`
	Components []wireComponent `json:"components,omitempty"`
}

type wireReference struct {
	Type            int    `json:"type,omitempty"` // 1 is a forward
	MessageID       string `json:"message_id"`
	ChannelID       string `json:"channel_id,omitempty"`
	FailIfNotExists *bool  `json:"fail_if_not_exists,omitempty"`
}

type wireSticker struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type wireSnapshot struct {
	Message struct {
		Content     string           `json:"content"`
		Flags       int              `json:"flags"`
		Attachments []wireAttachment `json:"attachments,omitempty"`
	} `json:"message"`
}

type wireDeletion struct {
	ID        string   `json:"id,omitempty"`
	IDs       []string `json:"ids,omitempty"`
	ChannelID string   `json:"channel_id"`
	GuildID   string   `json:"guild_id,omitempty"`
}

type wireMessage struct {
	ID           string           `json:"id"`
	Type         int              `json:"type"`
	ChannelID    string           `json:"channel_id"`
	GuildID      string           `json:"guild_id,omitempty"`
	Author       wireUser         `json:"author"`
	Member       *wireMember      `json:"member,omitempty"`
	Content      string           `json:"content"`
	Timestamp    time.Time        `json:"timestamp"`
	Flags        int              `json:"flags"`
	Nonce        string           `json:"nonce,omitempty"`
	Mentions     []wireUser       `json:"mentions"`
	MentionRoles []string         `json:"mention_roles"`
	Attachments  []wireAttachment `json:"attachments"`
	Components   json.RawMessage  `json:"components,omitempty"`
	Stickers     []wireSticker    `json:"sticker_items,omitempty"`
	Snapshots    []wireSnapshot   `json:"message_snapshots,omitempty"`
	Reference    *wireReference   `json:"message_reference,omitempty"`
	Referenced   *wireMessage     `json:"referenced_message,omitempty"`
}

const (
	typeReply       = 19
	flagVoice       = 1 << 13
	componentRow    = 1
	componentButton = 2
)

func (u User) wire() wireUser { return wireUser{ID: u.ID, Username: u.Name, Bot: u.Bot} }

func (u User) member() *wireMember {
	return &wireMember{User: new(u.wire()), Roles: append([]string{}, u.Roles...)}
}

func (s *Server) wireChannel(c *channel) wireChannel {
	w := wireChannel{ID: c.id, Type: c.kind, Name: c.name, ParentID: c.parent}
	if c.kind == kindDM {
		w.Recipients = []wireUser{s.users[c.recipient].wire()}
	} else {
		w.GuildID = GuildID
	}
	if n := len(c.history); n > 0 {
		w.LastMessageID = c.history[n-1].ID
	}
	return w
}

// wireMessage is the message as REST gives it: with neither guild nor member.
// content says whether the reader has the message content intent.
func (s *Server) wireMessage(m *message, content bool) wireMessage {
	w := s.wireBare(m, content)
	if to := s.messages[m.ReplyTo]; to != nil {
		w.Type, w.Reference = typeReply, &wireReference{MessageID: to.ID, ChannelID: to.Channel}
		if !to.Deleted {
			w.Referenced = new(s.wireBare(to, content))
		}
	}
	return w
}

func (s *Server) wireBare(m *message, content bool) wireMessage {
	w := wireMessage{
		ID: m.ID, Type: m.post.System, ChannelID: m.Channel, Author: m.post.From.wire(), Timestamp: m.At.UTC(),
		Mentions: []wireUser{}, MentionRoles: append([]string{}, m.roles...), Attachments: []wireAttachment{},
	}
	for _, id := range m.mentions {
		if u, ok := s.users[id]; ok {
			w.Mentions = append(w.Mentions, u.wire())
		}
	}
	if m.post.Sticker != "" {
		w.Stickers = []wireSticker{{ID: m.ID, Name: m.post.Sticker}}
	}
	if m.post.Voice {
		w.Flags |= flagVoice
	}
	exempt := s.channels[m.Channel].kind == kindDM || m.post.From.ID == BotID || slices.Contains(m.mentions, BotID)
	if !content && !exempt {
		return w
	}
	w.Content = m.Text
	w.Attachments = append(w.Attachments, m.attachments...)
	w.Components = json.RawMessage(m.post.Components)
	if m.post.Forward != "" || m.post.ForwardFiles {
		w.Reference = &wireReference{Type: 1, MessageID: "1"}
		w.Snapshots = make([]wireSnapshot, 1)
		w.Snapshots[0].Message.Content = m.post.Forward
	}
	if m.post.ForwardFiles {
		original := &w.Snapshots[0].Message
		original.Flags, original.Attachments = w.Flags, w.Attachments
		w.Flags, w.Attachments = 0, []wireAttachment{}
	}
	return w
}

// encode is for the simulator's own types, which always encode.
func encode[T any](v T) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic("discordsim: " + err.Error())
	}
	return data
}
