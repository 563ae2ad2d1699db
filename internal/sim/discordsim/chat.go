package discordsim

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// A User is someone in the server. Only ID, a string of digits, is required.
type User struct {
	ID     string
	Name   string
	Bot    bool
	Roles  []string // ids from AddRole
	Locale string   // sent with interactions, default en-US
}

var botUser = User{ID: BotID, Name: BotName, Bot: true, Roles: []string{BotRoleID}}

// A File is an attachment.
type File struct {
	Name string
	Type string // MIME type
	Data []byte
}

// A Post is a user's message in full.
type Post struct {
	Channel string
	From    User
	Text    string // as on the wire: <@id>, <@&id> and <#id> are mentions
	ReplyTo string // a message id
	Quiet   bool   // a reply with its ping turned off
	Files   []File
	Voice   bool      // Files holds a voice message
	Sticker string    // a sticker's name
	Forward string    // the text of a forwarded message
	System  int       // a message type such as 6, "pinned a message"
	At      time.Time // backdates the message

	// ForwardFiles makes Files and Voice those of the forwarded message.
	ForwardFiles bool
	// Components is raw JSON, for layouts that other apps send.
	Components string
}

// A Message is one that the bot sent, as it now stands.
type Message struct {
	ID       string
	Channel  string
	Text     string
	Versions []string // every text that it has had; more than one after an edit
	ReplyTo  string
	Nonce    string
	Buttons  []Button
	Files    []File
	Pings    []string // "everyone", "role:ID" and "user:ID", over all versions
	Deleted  bool
	At       time.Time
}

// A Button is a button under a message.
type Button struct {
	ID    string // custom_id
	Label string
	Style int
}

// Channel types on the wire.
const (
	kindText   = 0
	kindDM     = 1
	kindThread = 11
)

type channel struct {
	id, name, parent string
	kind             int
	recipient        string
	denied           Permission
	history          []*message // by rising id
	sent             []*message
	changed          signal
}

type message struct {
	Message
	id          uint64
	post        Post // From, and what only users can send
	attachments []wireAttachment
	mentions    []string // user ids
	roles       []string
}

// DM returns the id of the user's direct chat with the bot.
func (s *Server) DM(u User) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.meet(u)
	return s.dmLocked(u.ID).id
}

func (s *Server) dmLocked(user string) *channel {
	c := s.dms[user]
	if c == nil {
		c = &channel{id: s.nextID(), kind: kindDM, recipient: user}
		s.dms[user], s.channels[c.id] = c, c
	}
	return c
}

// meet records a user, or the changes to one.
func (s *Server) meet(u User) User {
	u.Name = cmp.Or(u.Name, "user"+u.ID)
	s.users[u.ID] = u
	return u
}

// AddChannel makes a text channel in the server and returns its id.
func (s *Server) AddChannel(name string) string {
	return s.addChannel("CHANNEL_CREATE", &channel{name: name, kind: kindText})
}

// AddThread makes a thread in a channel and returns its id.
func (s *Server) AddThread(parent, name string) string {
	return s.addChannel("THREAD_CREATE", &channel{name: name, kind: kindThread, parent: parent})
}

func (s *Server) addChannel(event string, c *channel) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.id = s.nextID()
	s.channels[c.id] = c
	s.guildEvent(event, encode(s.wireChannel(c)))
	return c.id
}

// Rename renames a channel of the server.
func (s *Server) Rename(channel, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.mustChannel(channel)
	c.name = name
	s.guildEvent("CHANNEL_UPDATE", encode(s.wireChannel(c)))
}

// AddRole makes a role in the server and returns its id.
func (s *Server) AddRole(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	role := wireRole{ID: s.nextID(), Name: name, Permissions: "0"}
	s.roles = append(s.roles, role)
	s.guildEvent("GUILD_ROLE_CREATE", encode(struct {
		GuildID string   `json:"guild_id"`
		Role    wireRole `json:"role"`
	}{GuildID, role}))
	return role.ID
}

func (s *Server) mustChannel(id string) *channel {
	c := s.channels[id]
	if c == nil {
		panic("discordsim: no channel " + id)
	}
	return c
}

// Say posts text in a channel, thread or direct chat and returns the message's id.
func (s *Server) Say(channel string, from User, text string) string {
	return s.Post(Post{Channel: channel, From: from, Text: text})
}

// Mention is Say with a mention of the bot in front.
func (s *Server) Mention(channel string, from User, text string) string {
	return s.Say(channel, from, "<@"+BotID+"> "+text)
}

// Post posts a user's message and returns its id.
func (s *Server) Post(p Post) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.From = s.meet(p.From)
	c := s.mustChannel(p.Channel)
	m := s.store(c, p)
	if to := s.messages[p.ReplyTo]; to != nil && !p.Quiet {
		m.mentions = append(m.mentions, to.post.From.ID)
	}
	s.announce(c, m)
	return m.ID
}

// Redeliver sends a message's event again, as Discord may.
func (s *Server) Redeliver(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.messages[id]
	s.announce(s.channels[m.Channel], m)
}

var mentionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<@([!&]?)(\d+)>`) })

func parseMentions(text string) (users, roles []string, everyone bool) {
	for _, m := range mentionPattern().FindAllStringSubmatch(text, -1) {
		if m[1] == "&" {
			roles = append(roles, m[2])
		} else {
			users = append(users, m[2])
		}
	}
	return users, roles, strings.Contains(text, "@everyone") || strings.Contains(text, "@here")
}

func (s *Server) store(c *channel, p Post) *message {
	m := &message{id: s.newID(p.At), post: p}
	m.Message = Message{
		ID: formatID(m.id), Channel: c.id, Text: p.Text, Versions: []string{p.Text},
		ReplyTo: p.ReplyTo, Files: p.Files, At: cmp.Or(p.At, s.opts.Now()),
	}
	m.mentions, m.roles, _ = parseMentions(p.Text)
	for _, f := range p.Files {
		id := s.nextID()
		s.files[id] = f
		m.attachments = append(m.attachments, wireAttachment{
			ID: id, Filename: f.Name, ContentType: f.Type, Size: len(f.Data),
			URL: s.url + "/attachments/" + c.id + "/" + id + "/" + url.PathEscape(f.Name),
		})
	}
	s.messages[m.ID] = m
	c.history = slices.Insert(c.history, c.indexAfter(m.id), m)
	return m
}

// indexAfter is the place in history of the first message newer than id.
func (c *channel) indexAfter(id uint64) int {
	i, _ := slices.BinarySearchFunc(c.history, id+1, func(m *message, id uint64) int { return cmp.Compare(m.id, id) })
	return i
}

// Sent returns the bot's messages in a channel, oldest first and deleted ones
// included. The empty channel means all channels, here and in the waits.
func (s *Server) Sent(channel string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	list, _ := s.sentIn(channel)
	return snapshot(*list)
}

// WaitSent waits until the bot has sent n messages in a channel, and returns them all.
func (s *Server) WaitSent(ctx context.Context, channel string, n int) ([]Message, error) {
	list, changed := s.watch(channel)
	err := s.wait(ctx, changed, "the bot's messages", func() bool { return len(*list) >= n })
	return s.Sent(channel), err
}

// WaitMessage returns the newest of the bot's messages in a channel that match
// accepts, waiting for a send or edit if there is none. match must not call the Server.
func (s *Server) WaitMessage(ctx context.Context, channel string, match func(Message) bool) (Message, error) {
	var found Message
	list, changed := s.watch(channel)
	err := s.wait(ctx, changed, "a message", func() bool {
		for _, m := range slices.Backward(*list) {
			if match(m.Message) {
				found = m.Message
				return true
			}
		}
		return false
	})
	return found, err
}

func (s *Server) watch(channel string) (*[]*message, *signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sentIn(channel)
}

func (s *Server) sentIn(channel string) (*[]*message, *signal) {
	if channel == "" {
		return &s.sent, &s.changed
	}
	c := s.mustChannel(channel)
	return &c.sent, &c.changed
}

func snapshot(list []*message) []Message {
	out := make([]Message, len(list))
	for i, m := range list {
		out[i] = m.Message
	}
	return out
}
