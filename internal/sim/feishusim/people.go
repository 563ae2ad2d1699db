package feishusim

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// A Post is something that a person says. Only User is required.
type Post struct {
	User string // an open id such as "ou_alice"
	Text string
	// Chat defaults to DMChat(User).
	Chat  string
	Group bool
	// Mention starts Text with a mention of the bot.
	Mention bool
	// Mentions are what "@_user_1", "@_user_2" and so on stand for in Text or
	// Content. With Mention set, the bot takes the next number.
	Mentions []Mention
	// Thread is an id such as "omt_1". Its first message, or the one which
	// that replies to, is its root.
	Thread  string
	ReplyTo string
	// Type is Feishu's message type, "text" by default. For "image", "file"
	// and "audio" set File; for any other, Content.
	Type    string
	Content string
	// File can be downloaded under the key "key_" plus the message's id.
	File *File

	ID      string    // made up by default
	Time    time.Time // now by default
	FromBot bool      // the sender is another bot
	Parts   int       // how many frames carry the event
}

// A Mention names a person in a message.
type Mention struct{ ID, Name string }

func mentionKey(i int) string { return "@_user_" + strconv.Itoa(i+1) }

// DM has user say text in DMChat(user), and returns the message's id.
func (s *Server) DM(user, text string) string { return s.Say(Post{User: user, Text: text}) }

// Mention has user say text to the bot in a group, and returns the message's id.
func (s *Server) Mention(chat, user, text string) string {
	return s.Say(Post{Chat: chat, Group: true, Mention: true, User: user, Text: text})
}

// Say enters p in its chat, pushes the event and returns the message's id. It
// never blocks: with no client connected, the event waits for one.
func (s *Server) Say(p Post) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := &record{
		Message: Message{
			ID: cmp.Or(p.ID, s.newID("om_sim")), Chat: cmp.Or(p.Chat, DMChat(p.User)),
			Thread: p.Thread, ReplyTo: p.ReplyTo, Type: cmp.Or(p.Type, "text"),
			File: p.File, Time: cmp.Or(p.Time, time.Now()),
		},
		sender: p.User, fromBot: p.FromBot, mentions: slices.Clone(p.Mentions),
	}
	m.chat, m.fileKey = s.chat(m.Chat), "key_"+m.ID
	m.chat.group = m.chat.group || p.Group
	if p.Mention {
		p.Text = mentionKey(len(m.mentions)) + " " + p.Text
		m.mentions = append(m.mentions, Mention{BotID, BotName})
	}
	m.content = cmp.Or(p.Content, string(marshal(contentOf(m, p.Text))))
	s.file(m)
	toBot := slices.ContainsFunc(m.mentions, func(at Mention) bool { return at.ID == BotID })
	if !m.chat.group || toBot || !s.opts.NoGroupScope {
		s.push(&event{payload: s.receiveEvent(m), parts: p.Parts})
	}
	return m.ID
}

func contentOf(m *record, text string) object {
	switch {
	case m.File == nil:
		return object{"text": text}
	case m.Type == "image":
		return object{"image_key": m.fileKey}
	case m.Type == "audio":
		return object{"file_key": m.fileKey, "duration": 2000}
	default:
		return object{"file_key": m.fileKey, "file_name": m.File.Name}
	}
}

// Redeliver pushes a message again, under a new event id, as Feishu may even
// after an acknowledgement. It panics if Say did not return id.
func (s *Server) Redeliver(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.push(&event{payload: s.receiveEvent(s.messages[id]), offers: 1})
}

// Recall withdraws a message that Say returned, so that replies to it fail.
func (s *Server) Recall(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages[id].Deleted = true
}

// Emit pushes an event of any type, with body as its JSON.
func (s *Server) Emit(eventType, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.push(&event{payload: s.envelope(eventType, json.RawMessage(body))})
}

// Press has user press the button with this label on one of the bot's cards,
// and returns the toast that they see, if any. As on Feishu, a press is offered
// once, and fails unless a client acknowledges it in time.
func (s *Server) Press(ctx context.Context, user, id, label string) (toast string, err error) {
	e, err := s.press(user, id, label)
	if err != nil {
		return "", fmt.Errorf("press %q on %s: %w", label, id, err)
	}
	if err := s.wait(ctx, &s.changed, func() bool { return s.events[e.id] == nil }); err != nil {
		return "", fmt.Errorf("press %q on %s: %w", label, id, err)
	}
	if !e.acked {
		return "", fmt.Errorf("press %q on %s: no client acknowledged it", label, id)
	}
	var result struct{ Toast struct{ Content string } }
	if len(e.result) > 0 {
		err = json.Unmarshal(e.result, &result)
	}
	return result.Toast.Content, err
}

func (s *Server) press(user, id, label string) (*event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.messages[id]
	if m == nil || m.Deleted {
		return nil, errors.New("no such message")
	}
	i := slices.IndexFunc(m.Buttons, func(b Button) bool { return b.Label == label })
	if i < 0 {
		return nil, fmt.Errorf("its buttons are %q", m.Buttons)
	}
	e := &event{once: true, payload: s.envelope("card.action.trigger", marshal(object{
		"operator": object{"open_id": user},
		"token":    s.newID("c-"),
		"action":   object{"tag": "button", "value": json.RawMessage(m.Buttons[i].Value)},
		"host":     "im_message",
		"context":  object{"open_message_id": m.ID, "open_chat_id": m.Chat},
	}))}
	s.push(e)
	return e, nil
}

func (s *Server) envelope(eventType string, body json.RawMessage) []byte {
	return marshal(object{
		"schema": "2.0",
		"header": object{"event_id": s.newID("ev_"), "event_type": eventType, "app_id": AppID, "create_time": millis(time.Now())},
		"event":  body,
	})
}

func (s *Server) receiveEvent(m *record) []byte {
	msg := m.identity()
	msg["message_type"], msg["content"], msg["chat_type"] = m.Type, m.content, "p2p"
	if m.chat.group {
		msg["chat_type"] = "group"
	}
	var mentions []object
	for i, at := range m.mentions {
		mentions = append(mentions, object{"key": mentionKey(i), "id": object{"open_id": at.ID}, "name": at.Name})
	}
	if mentions != nil {
		msg["mentions"] = mentions
	}
	sender := object{"sender_id": object{"open_id": m.sender}, "sender_type": "user"}
	if m.fromBot {
		sender["sender_type"] = "bot"
	}
	return s.envelope("im.message.receive_v1", marshal(object{"sender": sender, "message": msg}))
}

// identity holds the fields that events and the API's items share.
func (m *record) identity() object {
	o := object{"message_id": m.ID, "chat_id": m.Chat, "create_time": millis(m.Time)}
	if m.root != "" {
		o["root_id"], o["parent_id"] = m.root, m.ReplyTo
	}
	if m.Thread != "" {
		o["thread_id"] = m.Thread
		if m.root != "" {
			o["parent_id"] = m.root
		}
	}
	return o
}

func millis(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }
