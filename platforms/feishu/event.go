package feishu

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

// str reads one of the SDK's optional fields.
func str(p *string) string { return larkcore.StringValue(p) }

// lookUpTime bounds the calls that complete an event, whose ack is due in 3 seconds.
const lookUpTime = 2 * time.Second

// An event is a message as it was pushed, which may leave something to be asked.
type event struct {
	platforms.Message
	// group is only a guess if unsure is set.
	group, unsure bool
	// card is set for a card, of which an event may hold only a stand-in.
	card bool
}

// parseEvent returns the message in an event, or false if it holds none.
func (a *Adapter) parseEvent(payload []byte, bot identity) (m event, ok bool, err error) {
	var e struct {
		Header struct {
			ID   string `json:"event_id"`
			Type string `json:"event_type"`
		}
		Event json.RawMessage
	}
	if err := json.Unmarshal(payload, &e); err != nil {
		return m, false, err
	}
	switch e.Header.Type {
	case "im.message.receive_v1":
		m, err = a.parseReceived(e.Event, bot)
	case "im.message.recalled_v1":
		m.Message, err = a.parseRecall(e.Event)
	case "card.action.trigger":
		// A press does not say where it was. The guess is a group, where the rules are stricter.
		m.group, m.unsure = true, true
		m.Message, err = a.parsePress(e.Event, e.Header.ID)
	default:
		return m, false, nil
	}
	if err == nil && (m.ID == "" || m.Chat.ID == "" || m.Sender.ID == "" && !m.Sender.Bot && !m.Withdrawn) {
		err = errors.New("it lacks an id, a chat or a sender")
	}
	return m, err == nil, err
}

func (a *Adapter) parseReceived(body []byte, bot identity) (event, error) {
	var e larkim.P2MessageReceiveV1Data
	if err := json.Unmarshal(body, &e); err != nil {
		return event{}, err
	}
	if e.Message == nil || e.Sender == nil {
		return event{}, errors.New("it lacks a message or a sender")
	}
	// An event says the same as the API's item, under other names.
	in := e.Message
	item := &larkim.Message{
		MessageId: in.MessageId, ChatId: in.ChatId, ThreadId: in.ThreadId, ParentId: in.ParentId,
		MsgType: in.MessageType, CreateTime: in.CreateTime,
		Body:   &larkim.MessageBody{Content: in.Content},
		Sender: &larkim.Sender{Id: openID(e.Sender.SenderId), SenderType: e.Sender.SenderType},
	}
	for _, at := range in.Mentions {
		if at != nil {
			item.Mentions = append(item.Mentions, &larkim.Mention{Key: at.Key, Id: openID(at.Id), Name: at.Name})
		}
	}
	received := event{Message: a.message(item, bot), group: true, card: str(in.MessageType) == "interactive"}
	switch str(in.ChatType) {
	case "p2p":
		received.group = false
	case "group", "topic_group":
	case "private":
		// Lark is reported to call a direct chat this, and its API for chats calls a closed group so.
		received.group, received.unsure = received.Mentioned || received.Chat.Thread != "", true
	default:
		received.unsure = true
	}
	return received, nil
}

func (a *Adapter) parseRecall(body []byte) (platforms.Message, error) {
	var e larkim.P2MessageRecalledV1Data
	if err := json.Unmarshal(body, &e); err != nil {
		return platforms.Message{}, err
	}
	chat := a.chat(str(e.ChatId), "")
	return platforms.Message{Chat: chat, ID: str(e.MessageId), Sent: parseTime(e.RecallTime), Withdrawn: true}, nil
}

func openID(id *larkim.UserId) *string {
	if id == nil {
		return nil
	}
	return id.OpenId
}

// complete asks Feishu for what an event left out.
func (a *Adapter) complete(ctx context.Context, e event, bot identity) platforms.Message {
	if e.Withdrawn {
		return e.Message
	}
	ctx, cancel := context.WithTimeout(ctx, lookUpTime)
	defer cancel()
	if e.card {
		// If the card cannot be fetched, its sender is told so, and the agent gets no stand-in.
		card := platforms.Message{Unsupported: "interactive"}
		if item, err := a.fetch(ctx, e.ID); err == nil {
			card = a.content(item, bot)
		}
		e.Text, e.Attachments, e.Unsupported = card.Text, card.Attachments, card.Unsupported
	}
	if e.unsure {
		group, err := a.isGroup(ctx, e.Chat.ID)
		if err != nil {
			a.log.Warn("cannot tell whether a Feishu chat is a group; is the scope im:chat:readonly granted?",
				"chat", e.Chat.ID, "err", err)
			return placed(e.Message, e.group)
		}
		e.group = group
	}
	a.remember(e.Message, e.group)
	return placed(e.Message, e.group)
}

// message converts an item, which does not say whether its chat is a group.
func (a *Adapter) message(item *larkim.Message, bot identity) platforms.Message {
	m := a.content(item, bot)
	m.ID, m.Chat = str(item.MessageId), a.chat(str(item.ChatId), str(item.ThreadId))
	m.QuotedID, m.Sent = str(item.ParentId), sentAt(item)
	if from := item.Sender; from != nil {
		m.Sender = platforms.User{ID: str(from.Id), Name: str(from.SenderName), Bot: str(from.SenderType) != "user"}
	}
	return m
}

// placed returns m as a message of a group, or of a direct chat.
func placed(m platforms.Message, group bool) platforms.Message {
	if group {
		m.Group = &platforms.Group{}
	} else {
		m.Mentioned = true
	}
	return m
}

// remember keeps what m shows about its chat.
func (a *Adapter) remember(m platforms.Message, group bool) {
	a.groups.put(m.Chat.ID, group)
	if !group && !m.Interaction {
		a.directs.put(m.Sender.ID, m.Chat.ID)
	}
}

func sentAt(item *larkim.Message) time.Time { return parseTime(item.CreateTime) }

func parseTime(millis *string) time.Time {
	ms, err := strconv.ParseInt(str(millis), 10, 64)
	if err != nil {
		return time.Now()
	}
	return time.UnixMilli(ms)
}

// A buttonValue comes back with a press. It holds what the event does not tell.
type buttonValue struct {
	Command string `json:"command"`
	Thread  string `json:"thread,omitempty"`
	// User is set if the card was addressed to a user instead of a chat.
	User string `json:"user,omitempty"`
}

func (a *Adapter) parsePress(body []byte, id string) (platforms.Message, error) {
	var e struct {
		Operator larkim.UserId
		Action   struct{ Value buttonValue }
		Context  struct {
			Chat string `json:"open_chat_id"`
		}
	}
	if err := json.Unmarshal(body, &e); err != nil {
		return platforms.Message{}, err
	}
	value := e.Action.Value
	if value.Command == "" {
		return platforms.Message{}, errors.New("the button is not ours")
	}
	return platforms.Message{
		Chat: a.chat(cmp.Or(value.User, e.Context.Chat), value.Thread), ID: id,
		Sender: platforms.User{ID: str(e.Operator.OpenId)}, Text: value.Command,
		Mentioned: true, Interaction: true, Sent: time.Now(),
	}, nil
}

func (a *Adapter) isGroup(ctx context.Context, chat string) (bool, error) {
	if group, ok := a.groups.get(chat); ok || isUser(chat) {
		return group, nil
	}
	req := request{method: http.MethodGet, path: "/open-apis/im/v1/chats/:id", params: larkcore.PathParams{"id": chat}}
	info, err := data[struct {
		Mode string `json:"chat_mode"`
	}](ctx, a.api, req)
	return info.Mode != "p2p", err
}
