package web

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms/local"
)

const (
	// maxPrompt is the gateway's limit on a message, and maxEarlier the agent's on a quote.
	maxPrompt  = 64 << 10
	maxEarlier = 6000
	maxUser    = 256
)

// A chatRequest has the fields of OpenAI's that mean something to an agent. The others are ignored.
type chatRequest struct {
	Messages      []chatMessage `json:"messages"`
	User          string        `json:"user"`
	Stream        bool          `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`

	N              int             `json:"n"`
	ToolChoice     json.RawMessage `json:"tool_choice"`
	ResponseFormat struct {
		Type string `json:"type"`
	} `json:"response_format"`
}

type chatMessage struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

// content is a string or a list of parts.
type content struct {
	text string
	// other is the type of a part that is not text, if there is one.
	other string
}

func (c *content) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.text) == nil {
		return nil
	}
	var parts []struct{ Type, Text string }
	if json.Unmarshal(data, &parts) != nil {
		return badRequest("a message's content must be a string or a list of parts")
	}
	var texts []string
	for _, part := range parts {
		if part.Type == "text" || part.Type == "" {
			texts = append(texts, part.Text)
		} else {
			c.other = part.Type
		}
	}
	c.text = strings.Join(texts, "\n")
	return nil
}

// check refuses what a client relies on and would not get.
func (req chatRequest) check() error {
	if len(req.Messages) == 0 {
		return badRequest(`messages is empty: send {"messages": [{"role": "user", "content": "..."}]}`)
	}
	switch last := req.Messages[len(req.Messages)-1]; {
	case last.Role != "user":
		return badRequest(fmt.Sprintf("the last message has the role %q: it must be the user's", last.Role))
	case last.Content.other != "":
		return badRequest(fmt.Sprintf("content of the type %q is not supported: send text", last.Content.other))
	case strings.TrimSpace(last.Content.text) == "":
		return badRequest("the last message is empty")
	case len(last.Content.text) > maxPrompt:
		return problem{http.StatusRequestEntityTooLarge, "request_too_large", "the last message is larger than 64 KiB: send less text"}
	case len(req.User) > maxUser:
		return badRequest(fmt.Sprintf("user is longer than %d bytes: send a short id", maxUser))
	case req.N > 1:
		return badRequest("n must be 1: a task on the phone runs once")
	case !slices.Contains([]string{"", "null", `"auto"`, `"none"`}, string(req.ToolChoice)):
		return badRequest("tool_choice is not supported: the agent calls its own tools, and answers with text")
	case req.ResponseFormat.Type != "" && req.ResponseFormat.Type != "text":
		return badRequest("response_format is not supported: ask for the format in the message")
	}
	return nil
}

// chatPrefix begins the id of every chat of a token's, and of no other's: a
// name has no slash, and the hash tells apart tokens that have had the same name.
func chatPrefix(token store.Token) string { return fmt.Sprintf("%s/%.8s/", token.Name, token.Hash) }

// message gives a request with a user that user's session, and any other a new one.
func (req chatRequest) message(token store.Token) control.ChatMessage {
	chat := url.QueryEscape(req.User)
	if chat == "" {
		// No escaped name has this character.
		chat = "@" + strings.ToLower(rand.Text()[:12])
	}
	last := len(req.Messages) - 1
	return control.ChatMessage{
		Platform: local.API, Chat: chatPrefix(token) + chat, User: token.Name, Apps: token.Apps,
		Text: req.Messages[last].Content.text, Earlier: transcript(req.Messages[:last]),
	}
}

// transcript keeps the start of the system messages, and the end of the conversation.
func transcript(messages []chatMessage) string {
	var system, conversation strings.Builder
	for _, m := range messages {
		to := &conversation
		if m.Role == "system" || m.Role == "developer" {
			to = &system
		}
		if text := strings.TrimSpace(m.Content.text); text != "" {
			fmt.Fprintf(to, "%s: %s\n", m.Role, text)
		}
	}
	head, tail := system.String(), conversation.String()
	if len(head)+len(tail) > maxEarlier {
		const gap = "\n[…]\n"
		room := maxEarlier - len(gap)
		head = head[:min(len(head), max(room/2, room-len(tail)))]
		tail = gap + tail[max(0, len(head)+len(tail)-room):]
	}
	return strings.TrimSpace(strings.ToValidUTF8(head+tail, ""))
}
