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
	// Files, with Type "post", are sent together with Text as their caption.
	Files []File
	// ChatType replaces the event's "p2p" or "group".
	ChatType string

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
		sender: p.User, fromBot: p.FromBot, mentions: slices.Clone(p.Mentions), files: p.Files, chatType: p.ChatType,
	}
	m.chat, m.fileKey = s.chat(m.Chat), "key_"+m.ID
	m.chat.group = m.chat.group || p.Group
	if p.Mention {
		p.Text = mentionKey(len(m.mentions)) + " " + p.Text
		m.mentions = append(m.mentions, Mention{BotID, BotName})
	}
	m.content = cmp.Or(p.Content, string(contentOf(m, p.Text)))
	s.file(m)
	toBot := slices.ContainsFunc(m.mentions, func(at Mention) bool { return at.ID == BotID })
	if !m.chat.group || toBot || !s.opts.NoGroupScope {
		s.push(&event{payload: s.receiveEvent(m), parts: p.Parts})
	}
	return m.ID
}

func contentOf(m *record, text string) []byte {
	switch {
	case m.files != nil:
		post := postContent{Content: [][]flatElement{{{Tag: "text", Text: text}}}}
		for i, f := range m.files {
			post.Files = append(post.Files, postFile{fileContent{fileRef{m.keyOfFile(i)}, f.Name}, f.Folder})
		}
		return marshal(post)
	case m.File == nil:
		return marshal(textContent{text})
	case m.Type == "image":
		return marshal(imageRef{m.fileKey})
	case m.Type == "audio":
		return marshal(audioContent{fileRef: fileRef{m.fileKey}, Duration: 2000})
	default:
		return marshal(fileContent{fileRef{m.fileKey}, m.File.Name})
	}
}

func (m *record) keyOfFile(i int) string { return m.fileKey + "_" + strconv.Itoa(i) }

// Redeliver pushes a message again, under a new event id, as Feishu may even
// after an acknowledgement. It panics if Say did not return id.
func (s *Server) Redeliver(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.push(&event{payload: s.receiveEvent(s.messages[id]), offers: 1})
}

// Recall has a person withdraw a message that Say returned. Replies to it fail,
// history shows it as deleted, and an event that names no thread is pushed.
func (s *Server) Recall(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.messages[id]
	m.Deleted = true
	if !s.opts.NoRecallEvent {
		recall := recallEvent{Message: m.ID, Chat: m.Chat, Time: millis(time.Now()), Type: "message_owner"}
		s.push(&event{payload: s.envelope("im.message.recalled_v1", marshal(recall))})
	}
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
	if err := json.Unmarshal(e.result, &result); err != nil {
		return "", fmt.Errorf("press %q on %s: the client shows an error, since the answer has no result: %w", label, id, err)
	}
	return result.Toast.Content, nil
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
	e := &event{once: true, payload: s.envelope("card.action.trigger", marshal(pressEvent{
		Operator: userID{user},
		Token:    s.newID("c-"),
		Action:   pressAction{Tag: "button", Value: json.RawMessage(m.Buttons[i].Value)},
		Host:     "im_message",
		Context:  pressContext{Message: m.ID, Chat: m.Chat},
	}))}
	s.push(e)
	return e, nil
}

func (s *Server) envelope(eventType string, body json.RawMessage) []byte {
	return marshal(eventEnvelope{
		Schema: "2.0",
		Header: eventHeader{ID: s.newID("ev_"), Type: eventType, AppID: AppID, Created: millis(time.Now())},
		Event:  body,
	})
}

func (s *Server) receiveEvent(m *record) []byte {
	msg := eventMessage{identity: m.identity(), Type: m.Type, Content: m.content, ChatType: "p2p"}
	if m.chat.group {
		msg.ChatType = "group"
	}
	msg.ChatType = cmp.Or(m.chatType, msg.ChatType)
	if m.Type == "interactive" {
		msg.Content = cardStandIn()
	}
	for i, at := range m.mentions {
		msg.Mentions = append(msg.Mentions, eventMention{Key: mentionKey(i), ID: userID{at.ID}, Name: at.Name})
	}
	sender := eventSender{ID: userID{m.sender}, Type: "user"}
	if m.fromBot {
		sender.Type = "bot"
	}
	return s.envelope("im.message.receive_v1", marshal(messageEvent{sender, msg}))
}

func (m *record) identity() identity {
	id := identity{ID: m.ID, Chat: m.Chat, Created: millis(m.Time), Root: m.root, Thread: m.Thread}
	if m.root != "" {
		id.Parent = m.ReplyTo
		if m.Thread != "" {
			id.Parent = m.root
		}
	}
	return id
}

func millis(t time.Time) string { return strconv.FormatInt(t.UnixMilli(), 10) }
