package feishu

import (
	"context"
	"errors"
	"net/http"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	messagesPath = "/open-apis/im/v1/messages"
	// Feishu gives bots no typing sign, so they use this reaction.
	workingEmoji = "Typing"
)

// onMessage is a request about one message.
func onMessage(method, id, subpath string) request {
	return request{method: method, path: messagesPath + "/:id" + subpath, params: larkcore.PathParams{"id": id}}
}

// Send implements [platforms.Adapter]. Markdown goes as a card.
func (a *Adapter) Send(ctx context.Context, r platforms.Reply) (string, error) {
	if r.Plain || !needsCard(r.Text) {
		return a.post(ctx, r, larkim.MsgTypeText, encode(map[string]string{"text": defuse(r.Text)}))
	}
	return a.SendButtons(ctx, r, nil)
}

// SendButtons implements [platforms.ButtonSender].
func (a *Adapter) SendButtons(ctx context.Context, r platforms.Reply, buttons []platforms.Button) (string, error) {
	return a.post(ctx, r, larkim.MsgTypeInteractive, cardContent(r, buttons))
}

// SendDraft implements [platforms.Editor]. A draft is a card, since a text can
// be edited only 20 times.
func (a *Adapter) SendDraft(ctx context.Context, r platforms.Reply) (string, error) {
	return a.SendButtons(ctx, r, nil)
}

func (a *Adapter) post(ctx context.Context, r platforms.Reply, kind, content string) (string, error) {
	var req request
	uuid := larkcore.StringPtrIfNotEmpty(r.Key)
	if r.ReplyTo != "" {
		req = onMessage(http.MethodPost, r.ReplyTo, "/reply")
		req.body = larkim.ReplyMessageReqBody{MsgType: &kind, Content: &content, Uuid: uuid, ReplyInThread: new(r.Chat.Thread != "")}
	} else {
		idType := "chat_id"
		if isUser(r.Chat.ID) {
			idType = "open_id"
		}
		req = request{method: http.MethodPost, path: messagesPath, query: larkcore.QueryParams{"receive_id_type": {idType}}}
		req.body = larkim.CreateMessageReqBody{ReceiveId: &r.Chat.ID, MsgType: &kind, Content: &content, Uuid: uuid}
	}
	req.target = r.Chat.ID
	sent, err := data[struct {
		ID string `json:"message_id"`
	}](ctx, a.api, req)
	can := fallbacks{simplify: kind == larkim.MsgTypeInteractive && !r.Plain, detach: r.ReplyTo != ""}
	return sent.ID, sortError("send to Feishu", err, can)
}

// Edit implements [platforms.Editor]. It also removes a card's buttons.
func (a *Adapter) Edit(ctx context.Context, _ platforms.Chat, id, text string) error {
	err := a.patch(ctx, id, platforms.Reply{Text: text})
	if e, ok := errors.AsType[*platforms.SendError](err); ok && e.Remedy == platforms.Simplify {
		return a.patch(ctx, id, platforms.Reply{Text: text, Plain: true})
	}
	return err
}

func (a *Adapter) patch(ctx context.Context, id string, r platforms.Reply) error {
	req := onMessage(http.MethodPatch, id, "")
	req.body, req.target = larkim.PatchMessageReqBody{Content: new(cardContent(r, nil))}, id
	return sortError("edit on Feishu", a.api.call(ctx, req, nil), fallbacks{simplify: !r.Plain})
}

// Delete implements [platforms.Editor].
func (a *Adapter) Delete(ctx context.Context, _ platforms.Chat, id string) error {
	err := a.api.call(ctx, onMessage(http.MethodDelete, id, ""), nil)
	if messageGone(err) {
		return nil
	}
	return sortError("delete on Feishu", err, fallbacks{})
}

type reaction struct {
	ID       string `json:"reaction_id"`
	Operator struct {
		ID string `json:"operator_id"`
	}
}

// Indicate implements [platforms.Indicator], with a reaction that stays.
func (a *Adapter) Indicate(ctx context.Context, _ platforms.Chat, messageID string) (string, time.Duration, error) {
	req := onMessage(http.MethodPost, messageID, "/reactions")
	req.body = larkim.CreateMessageReactionReqBody{ReactionType: &larkim.Emoji{EmojiType: new(workingEmoji)}}
	req.patience = 2 * time.Second // Any later, it is no sign that work has begun.
	added, err := data[reaction](ctx, a.api, req)
	return added.ID, 0, sortError("react on Feishu", err, fallbacks{})
}

// ClearIndicator implements [platforms.Indicator].
func (a *Adapter) ClearIndicator(ctx context.Context, _ platforms.Chat, messageID, handle string) (err error) {
	if handle == "" {
		handle, err = a.ownReaction(ctx, messageID)
	}
	if handle != "" {
		req := onMessage(http.MethodDelete, messageID, "/reactions/:reaction")
		req.params["reaction"] = handle
		err = a.api.call(ctx, req, nil)
	}
	if messageGone(err) || hasCode(err, codeNoReaction) {
		return nil
	}
	return sortError("remove a reaction on Feishu", err, fallbacks{})
}

func (a *Adapter) ownReaction(ctx context.Context, messageID string) (string, error) {
	req := onMessage(http.MethodGet, messageID, "/reactions")
	req.query = larkcore.QueryParams{"reaction_type": {workingEmoji}, "page_size": {"50"}}
	page, err := data[struct{ Items []reaction }](ctx, a.api, req)
	for _, r := range page.Items {
		if a.isSelf(r.Operator.ID) {
			return r.ID, nil
		}
	}
	return "", err
}
