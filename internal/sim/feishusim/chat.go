package feishusim

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Message is one of the bot's messages, as people see it.
type Message struct {
	ID      string
	Chat    string
	Thread  string
	ReplyTo string
	UUID    string
	Type    string // text, post, interactive, image or file
	// Text is what shows now, without buttons. Markdown stays as it was written.
	Text string
	// Earlier holds the text that each edit replaced, oldest first.
	Earlier []string
	Buttons []Button
	Pings   []string // who was ever mentioned: open ids, or "all"
	File    *File
	Deleted bool
	Time    time.Time // when it was sent
}

// A Button is a card's button.
type Button struct {
	Label string
	Value string // the JSON object that a press calls back with
}

// A File is an image or another attachment.
type File struct {
	Name string
	Data []byte
	// Folder marks one of a post's Files as a folder, which cannot be downloaded.
	Folder bool
}

// A record is a message of anybody's.
type record struct {
	Message
	chat      *chat
	sender    string // an open id
	fromBot   bool   // any bot, not only ours
	root      string
	content   string
	mentions  []Mention
	fileKey   string
	files     []File // of a post
	chatType  string
	shared    bool // a card with update_multi
	replies   []*record
	reactions []reaction
}

type reaction struct{ id, emoji string }

type chat struct {
	id      string
	group   bool
	history []*record // by time; of a thread, only its root
	sent    []*record // ours
	touched []*record // ours, once for each change, so that a wait never rescans
	changed signal
}

type thread struct {
	root    *record
	history []*record
}

func (c *chat) touch(m *record) {
	c.touched = append(c.touched, m)
	c.changed.fire()
}

// DMChat returns the id of the chat between a user and the bot.
func DMChat(user string) string { return "oc_" + strings.TrimPrefix(user, "ou_") }

func (s *Server) chat(id string) *chat {
	c := s.chats[id]
	if c == nil {
		c = &chat{id: id}
		s.chats[id] = c
	}
	return c
}

func (s *Server) lockedChat(id string) *chat {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.chat(id)
}

// file enters m in its chat or thread.
func (s *Server) file(m *record) {
	s.messages[m.ID] = m
	if parent := s.messages[m.ReplyTo]; parent != nil {
		if m.root = parent.root; m.root == "" {
			m.root = parent.ID
		}
	}
	if m.Thread != "" {
		t := s.threads[m.Thread]
		if t == nil {
			t = &thread{root: m}
			if parent := s.messages[m.ReplyTo]; parent != nil {
				t.root, parent.Thread = parent, m.Thread
				t.history = append(t.history, parent)
			}
			s.threads[m.Thread] = t
		}
		t.history = insertByTime(t.history, m)
		if t.root != m {
			m.root = t.root.ID
			return
		}
	}
	m.chat.history = insertByTime(m.chat.history, m)
}

func insertByTime(list []*record, m *record) []*record {
	i := len(list)
	for i > 0 && list[i-1].Time.After(m.Time) {
		i--
	}
	return slices.Insert(list, i, m)
}

// Sent returns the bot's messages in a chat, oldest first, deleted ones too.
func (s *Server) Sent(chat string) []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	var out []Message
	for _, m := range s.chat(chat).sent {
		out = append(out, m.Message)
	}
	return out
}

// Texts returns the text of the bot's messages that still show in a chat.
func (s *Server) Texts(chat string) []string {
	var out []string
	for _, m := range s.Sent(chat) {
		if !m.Deleted {
			out = append(out, m.Text)
		}
	}
	return out
}

// Reactions returns the emoji that the bot now has on a message.
func (s *Server) Reactions(id string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var out []string
	if m := s.messages[id]; m != nil {
		for _, r := range m.reactions {
			out = append(out, r.emoji)
		}
	}
	return out
}

// WaitSent waits for the bot's nth message in a chat, counting from 1.
func (s *Server) WaitSent(ctx context.Context, chat string, n int) (Message, error) {
	c := s.lockedChat(chat)
	return s.waitIn(ctx, c, fmt.Sprint("message ", n), func() *record {
		if len(c.sent) < n {
			return nil
		}
		return c.sent[n-1]
	})
}

// WaitReply waits for the bot's first reply to the message with this id.
func (s *Server) WaitReply(ctx context.Context, id string) (Message, error) {
	s.mu.Lock()
	m := s.messages[id]
	s.mu.Unlock()
	if m == nil {
		return Message{}, fmt.Errorf("wait for a reply: no message %s", id)
	}
	return s.waitIn(ctx, m.chat, "a reply to "+id, func() *record {
		if len(m.replies) == 0 {
			return nil
		}
		return m.replies[0]
	})
}

// WaitFor waits until one of the bot's messages in a chat, old, new or edited,
// satisfies match, which must not call the Server.
func (s *Server) WaitFor(ctx context.Context, chat string, match func(Message) bool) (Message, error) {
	c, seen := s.lockedChat(chat), 0
	return s.waitIn(ctx, c, "a matching message", func() *record {
		for ; seen < len(c.touched); seen++ {
			if match(c.touched[seen].Message) {
				return c.touched[seen]
			}
		}
		return nil
	})
}

// WaitText waits until a message of the bot's in a chat contains text.
func (s *Server) WaitText(ctx context.Context, chat, text string) (Message, error) {
	return s.WaitFor(ctx, chat, func(m Message) bool { return !m.Deleted && strings.Contains(m.Text, text) })
}

func (s *Server) waitIn(ctx context.Context, c *chat, what string, find func() *record) (found Message, err error) {
	err = s.wait(ctx, &c.changed, func() bool {
		m := find()
		if m != nil {
			found = m.Message
		}
		return m != nil
	})
	if err != nil {
		return found, fmt.Errorf("wait for %s in %s, which shows %q: %w", what, c.id, s.Texts(c.id), err)
	}
	return found, nil
}
