package discord

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/bwmarrin/discordgo"

	"github.com/hermesgateway/hermes-gateway/internal/text/words"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	buttonsPerRow = 5
	maxLabel      = 80
	typingRenewal = 8 * time.Second // it fades after 10
)

// outgoing has the nonce fields that discordgo's MessageSend lacks.
type outgoing struct {
	Content         string                            `json:"content"`
	Nonce           string                            `json:"nonce,omitempty"`
	EnforceNonce    bool                              `json:"enforce_nonce,omitempty"`
	Flags           discordgo.MessageFlags            `json:"flags"`
	Reference       *discordgo.MessageReference       `json:"message_reference,omitempty"`
	AllowedMentions *discordgo.MessageAllowedMentions `json:"allowed_mentions"`
	Components      []discordgo.MessageComponent      `json:"components"`
}

func noPings() *discordgo.MessageAllowedMentions {
	return &discordgo.MessageAllowedMentions{Parse: []discordgo.AllowedMentionType{}}
}

// compose pings nobody, and turns previews off: Discord fetches a link to
// preview it, which would let a model's text carry data out with no click.
func compose(text string) outgoing {
	return outgoing{
		Content: text, Flags: discordgo.MessageFlagsSuppressEmbeds,
		AllowedMentions: noPings(), Components: []discordgo.MessageComponent{},
	}
}

// Send implements [platforms.Adapter].
func (a *Adapter) Send(ctx context.Context, r platforms.Reply) (string, error) {
	return a.send(ctx, r, nil, nil)
}

// SendDraft implements [platforms.Editor]. Any of the bot's messages can be edited.
func (a *Adapter) SendDraft(ctx context.Context, r platforms.Reply) (string, error) {
	return a.send(ctx, r, nil, nil)
}

// SendButtons implements [platforms.ButtonSender]. A command may have 100 characters.
func (a *Adapter) SendButtons(ctx context.Context, r platforms.Reply, buttons []platforms.Button) (string, error) {
	return a.send(ctx, r, buttons, nil)
}

// SendFile implements [platforms.FileSender].
func (a *Adapter) SendFile(ctx context.Context, r platforms.Reply, f platforms.File) (string, error) {
	return a.send(ctx, r, nil, &discordgo.File{Name: cmp.Or(f.Name, "file"), ContentType: f.MIME, Reader: bytes.NewReader(f.Data)})
}

func (a *Adapter) send(ctx context.Context, r platforms.Reply, buttons []platforms.Button, file *discordgo.File) (string, error) {
	const op = "send to Discord"
	if err := checkIDs(r.Chat.ID); err != nil {
		return "", sorted(op, err)
	}
	out := compose(r.Text)
	out.Nonce, out.EnforceNonce = r.Key, r.Key != ""
	if checkIDs(r.ReplyTo) == nil {
		out.Reference = &discordgo.MessageReference{MessageID: r.ReplyTo, FailIfNotExists: new(false)}
	}
	for row := range slices.Chunk(buttons, buttonsPerRow) {
		out.Components = append(out.Components, buttonRow(row))
	}
	body, err := call(ctx, a.api, func(s *discordgo.Session) ([]byte, error) {
		endpoint := discordgo.EndpointChannelMessages(r.Chat.ID)
		if file == nil {
			return s.Request(http.MethodPost, endpoint, out)
		}
		kind, body, err := discordgo.MultipartBodyWithJSON(out, []*discordgo.File{file})
		if err != nil {
			return nil, err
		}
		return s.RequestWithLockedBucket(http.MethodPost, endpoint, kind, body, s.Ratelimiter.LockBucket(endpoint), 0)
	})
	badForm := hasCode(err, discordgo.ErrCodeInvalidFormBody)
	switch {
	case badForm && len(buttons) > 0:
		return "", &platforms.SendError{Remedy: platforms.Simplify, Err: fmt.Errorf("%s: %w", op, err)}
	case out.Reference != nil && (badForm || hasCode(err, codeReplyNeedsAccess) || hasCode(err, discordgo.ErrCodeUnknownMessage)):
		return "", &platforms.SendError{Remedy: platforms.Detach, Err: fmt.Errorf("%s: %w", op, err)}
	case err != nil:
		return "", sorted(op, err)
	}
	var sent struct {
		ID string `json:"id"`
	}
	if json.Unmarshal(body, &sent) != nil || sent.ID == "" {
		return "", errors.New(op + ": the answer names no message; a captive portal or proxy may be in the way")
	}
	return sent.ID, nil
}

func buttonRow(buttons []platforms.Button) discordgo.ActionsRow {
	var row discordgo.ActionsRow
	for _, b := range buttons {
		style := discordgo.PrimaryButton
		if b.Danger {
			style = discordgo.DangerButton
		}
		row.Components = append(row.Components, discordgo.Button{Label: words.Clip(b.Label, maxLabel), Style: style, CustomID: b.Command})
	}
	return row
}

// Edit implements [platforms.Editor]. It removes the message's buttons.
func (a *Adapter) Edit(ctx context.Context, chat platforms.Chat, id, text string) error {
	err := checkIDs(chat.ID, id)
	if err == nil {
		_, err = call(ctx, a.api, func(s *discordgo.Session) ([]byte, error) {
			return s.Request(http.MethodPatch, discordgo.EndpointChannelMessage(chat.ID, id), compose(text))
		})
	}
	return sorted("edit Discord message", err)
}

// Delete implements [platforms.Editor].
func (a *Adapter) Delete(ctx context.Context, chat platforms.Chat, id string) error {
	err := checkIDs(chat.ID, id)
	if err == nil {
		err = do(ctx, a.api, func(s *discordgo.Session) error { return s.ChannelMessageDelete(chat.ID, id) })
	}
	if hasCode(err, discordgo.ErrCodeUnknownMessage) || hasCode(err, discordgo.ErrCodeUnknownChannel) {
		return nil
	}
	return sorted("delete Discord message", err)
}

// Indicate implements [platforms.Indicator] by showing that the bot is typing.
func (a *Adapter) Indicate(ctx context.Context, chat platforms.Chat, _ string) (handle string, renew time.Duration, err error) {
	if err = checkIDs(chat.ID); err == nil {
		err = do(ctx, a.api, func(s *discordgo.Session) error { return s.ChannelTyping(chat.ID) })
	}
	return "", typingRenewal, sorted("show typing on Discord", err)
}

// ClearIndicator implements [platforms.Indicator]. Typing ends by itself, or with the next message.
func (a *Adapter) ClearIndicator(context.Context, platforms.Chat, string, string) error { return nil }

// Direct implements [platforms.DirectOpener].
func (a *Adapter) Direct(ctx context.Context, userID string) (platforms.Chat, error) {
	const op = "open a Discord DM"
	if err := checkIDs(userID); err != nil {
		return platforms.Chat{}, sorted(op, err)
	}
	c, err := call(ctx, a.api, func(s *discordgo.Session) (*discordgo.Channel, error) { return s.UserChannelCreate(userID) })
	if err == nil && c == nil {
		err = errors.New("the answer names no channel")
	}
	if err != nil {
		return platforms.Chat{}, sorted(op, err)
	}
	return a.chat(c.ID), nil
}
