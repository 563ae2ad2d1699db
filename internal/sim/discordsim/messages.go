package discordsim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxContent = 2000
	maxNonce   = 25
	maxFile    = 10 << 20
	maxFiles   = 10
)

var (
	unknownMessage     = refuse(http.StatusNotFound, 10008, "Unknown Message")
	emptyMessage       = refuse(http.StatusBadRequest, 50006, "Cannot send an empty message")
	missingPermissions = refuse(http.StatusForbidden, 50013, "Missing Permissions")
)

// A draft is the body of a send, an edit or an interaction's response.
type draft struct {
	Content      *string          `json:"content"`
	Nonce        string           `json:"nonce"`
	EnforceNonce bool             `json:"enforce_nonce"`
	Reference    *wireReference   `json:"message_reference"`
	Components   *[]wireComponent `json:"components"`
	Flags        int              `json:"flags"`
	Allowed      *struct {
		Parse       []string `json:"parse"`
		Users       []string `json:"users"`
		Roles       []string `json:"roles"`
		RepliedUser bool     `json:"replied_user"`
	} `json:"allowed_mentions"`
	files []File
}

func (d *draft) text() string { return *cmp.Or(d.Content, new(string)) }

func readDraft(c call) (*draft, error) {
	d := new(draft)
	kind, params, _ := mime.ParseMediaType(c.Header.Get("Content-Type"))
	if kind == "application/json" {
		return d, cmp.Or(json.Unmarshal(c.body, d), d.check())
	}
	parts := multipart.NewReader(bytes.NewReader(c.body), params["boundary"])
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return d, d.check()
		} else if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err == nil && part.FormName() == "payload_json" {
			err = json.Unmarshal(data, d)
		} else {
			d.files = append(d.files, File{Name: part.FileName(), Type: part.Header.Get("Content-Type"), Data: data})
		}
		if err != nil {
			return nil, err
		}
	}
}

func (d *draft) check() error {
	switch {
	case utf8.RuneCountInString(d.text()) > maxContent:
		return errors.New("content must be 2000 or fewer in length")
	case utf8.RuneCountInString(d.Nonce) > maxNonce:
		return errors.New("nonce must be 25 or fewer in length")
	case len(d.files) > maxFiles:
		return errors.New("files must be 10 or fewer in length")
	case d.Reference != nil && !isSnowflake(d.Reference.MessageID):
		return errors.New("message_reference.message_id is not a snowflake")
	case d.Components == nil:
		return nil
	case len(*d.Components) > 5:
		return errors.New("components must be 5 or fewer in length")
	}
	seen := map[string]bool{}
	for _, row := range *d.Components {
		if row.Type != componentRow || len(row.Components) < 1 || len(row.Components) > 5 {
			return errors.New("a row must have between 1 and 5 components")
		}
		for _, b := range row.Components {
			if b.Type != componentButton || b.Style < 1 || b.Style > 4 || !within(b.Label, 80) || !within(b.CustomID, 100) || seen[b.CustomID] {
				return errors.New("a button needs a style, a label of up to 80 and a unique custom_id of up to 100")
			}
			seen[b.CustomID] = true
		}
	}
	return nil
}

func within(s string, limit int) bool { return s != "" && utf8.RuneCountInString(s) <= limit }

func isSnowflake(s string) bool {
	_, err := strconv.ParseUint(s, 10, 64)
	return err == nil
}

// pings lists whom the draft would notify. Without allowed_mentions that is everyone named.
func (d *draft) pings(repliedTo *message) []string {
	var pings []string
	all := d.Allowed == nil
	users, roles, everyone := parseMentions(d.text())
	if everyone && (all || slices.Contains(d.Allowed.Parse, "everyone")) {
		pings = append(pings, "everyone")
	}
	for _, id := range roles {
		if all || slices.Contains(d.Allowed.Parse, "roles") || slices.Contains(d.Allowed.Roles, id) {
			pings = append(pings, "role:"+id)
		}
	}
	for _, id := range users {
		if all || slices.Contains(d.Allowed.Parse, "users") || slices.Contains(d.Allowed.Users, id) {
			pings = append(pings, "user:"+id)
		}
	}
	if repliedTo != nil && (all || d.Allowed.RepliedUser) {
		pings = append(pings, "user:"+repliedTo.post.From.ID)
	}
	return pings
}

func (m *message) setButtons(rows *[]wireComponent) {
	if rows == nil {
		return
	}
	m.Buttons, m.post.Components = nil, string(encode(rows))
	for _, row := range *rows {
		for _, b := range row.Components {
			m.Buttons = append(m.Buttons, Button{ID: b.CustomID, Label: b.Label, Style: b.Style})
		}
	}
}

func (s *Server) createMessage(c call) response {
	d, err := readDraft(c)
	denied := c.channel.denied
	switch {
	case err != nil:
		return badForm(err.Error())
	case denied&SendMessages != 0 && c.channel.kind == kindDM:
		return refuse(http.StatusForbidden, 50007, "Cannot send messages to this user")
	case denied&SendMessages != 0, denied&AttachFiles != 0 && len(d.files) > 0:
		return missingPermissions
	case denied&ReadHistory != 0 && d.Reference != nil:
		return refuse(http.StatusForbidden, 160002, "Cannot reply without permission to read message history")
	case slices.ContainsFunc(d.files, func(f File) bool { return len(f.Data) > maxFile }):
		return refuse(http.StatusRequestEntityTooLarge, 40005, "Request entity too large")
	case strings.TrimSpace(d.text()) == "" && len(d.files) == 0 && (d.Components == nil || len(*d.Components) == 0):
		return emptyMessage
	}
	// A nonce belongs to the author, not to the channel.
	if first := s.nonces[d.Nonce]; d.EnforceNonce && first != nil && s.opts.Now().Sub(first.At) < s.opts.NonceWindow {
		s.stats.Repeats++
		return ok(s.wireMessage(first, true))
	}
	var repliedTo *message
	if ref := d.Reference; ref != nil {
		repliedTo = s.find(c.channel, ref.MessageID)
		if repliedTo == nil && (ref.FailIfNotExists == nil || *ref.FailIfNotExists) {
			return badForm("message_reference: Unknown message")
		}
	}
	return ok(s.wireMessage(s.publish(c.channel, d, repliedTo), true))
}

// publish adds a message from the bot.
func (s *Server) publish(c *channel, d *draft, repliedTo *message) *message {
	m := s.store(c, Post{From: botUser, Text: d.text(), Files: d.files})
	m.Nonce, m.Pings = d.Nonce, d.pings(repliedTo)
	m.setButtons(d.Components)
	if repliedTo != nil {
		m.ReplyTo = repliedTo.ID
	}
	if d.Nonce != "" {
		s.nonces[d.Nonce] = m
	}
	c.sent, s.sent = append(c.sent, m), append(s.sent, m)
	c.changed.fire()
	s.announce(c, m)
	return m
}

func (s *Server) find(c *channel, id string) *message {
	if m := s.messages[id]; m != nil && m.Channel == c.id && !m.Deleted {
		return m
	}
	return nil
}

func (s *Server) getMessage(c call) response {
	if c.channel.denied&ReadHistory != 0 {
		return missingPermissions
	}
	m := s.find(c.channel, c.PathValue("id"))
	if m == nil {
		return unknownMessage
	}
	return ok(s.wireMessage(m, s.contentIntent))
}

func (s *Server) editMessage(c call) response {
	m := s.find(c.channel, c.PathValue("id"))
	d, err := readDraft(c)
	switch {
	case err != nil:
		return badForm(err.Error())
	case m == nil:
		return unknownMessage
	case m.post.From.ID != BotID:
		return refuse(http.StatusForbidden, 50005, "Cannot edit a message authored by another user")
	case d.Content != nil && strings.TrimSpace(*d.Content) == "" && len(m.Files) == 0:
		return emptyMessage
	}
	m.edit(d)
	return ok(s.wireMessage(m, true))
}

// edit leaves earlier slices alone, since callers hold copies of the Message.
func (m *message) edit(d *draft) {
	if d.Content != nil {
		m.Text = *d.Content
		m.Versions = append(slices.Clip(m.Versions), m.Text)
		m.Pings = append(slices.Clip(m.Pings), d.pings(nil)...)
	}
	m.setButtons(d.Components)
}

func (s *Server) deleteMessage(c call) response {
	m := s.find(c.channel, c.PathValue("id"))
	if m == nil {
		return unknownMessage
	}
	if m.post.From.ID != BotID {
		return missingPermissions
	}
	s.remove(m)
	s.announceDeletion("MESSAGE_DELETE", wireDeletion{ID: m.ID, ChannelID: m.Channel})
	return noContent
}

// Delete is a user deleting a message: their own, or as a moderator the bot's.
// Sessions get an event, and history keeps no trace of it.
func (s *Server) Delete(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.messages[id]
	s.remove(m)
	s.announceDeletion("MESSAGE_DELETE", wireDeletion{ID: m.ID, ChannelID: m.Channel})
}

// Purge is a moderator deleting several messages of a channel, in one event.
func (s *Server) Purge(channel string, ids ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		s.remove(s.messages[id])
	}
	s.announceDeletion("MESSAGE_DELETE_BULK", wireDeletion{IDs: ids, ChannelID: channel})
}

func (s *Server) remove(m *message) {
	m.Deleted = true
	c := s.channels[m.Channel]
	c.history = slices.DeleteFunc(c.history, func(x *message) bool { return x == m })
	c.changed.fire()
	s.changed.fire()
}

// history lists newest first, whichever end the page was cut from.
func (s *Server) history(c call) response {
	query := c.URL.Query()
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "50"))
	if err != nil || limit < 1 || limit > 100 {
		return badForm("limit must be between 1 and 100")
	}
	bound, err := strconv.ParseUint(cmp.Or(query.Get("after"), query.Get("before"), "0"), 10, 63)
	if err != nil {
		return badForm("after or before is not a snowflake")
	}
	list := c.channel.history
	switch {
	case c.channel.denied&ReadHistory != 0:
		list = nil
	case query.Get("after") != "":
		list = list[c.channel.indexAfter(bound):]
		list = list[:min(limit, len(list))]
	case query.Get("before") != "":
		list = list[:c.channel.indexAfter(bound-1)]
	}
	page := []wireMessage{}
	for _, m := range slices.Backward(list[max(0, len(list)-limit):]) {
		page = append(page, s.wireMessage(m, s.contentIntent))
	}
	return ok(page)
}
