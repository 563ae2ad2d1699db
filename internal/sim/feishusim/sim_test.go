package feishusim

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	lark "github.com/larksuite/oapi-sdk-go/v3"
	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher"
	"github.com/larksuite/oapi-sdk-go/v3/event/dispatcher/callback"
	"github.com/larksuite/oapi-sdk-go/v3/scene/registration"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"
	"github.com/larksuite/oapi-sdk-go/v3/ws"
	"go.uber.org/goleak"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

func TestMain(m *testing.M) {
	// Each of the SDK's socket clients leaves its cache's goroutine behind.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/larksuite/oapi-sdk-go/v3/cache.(*cron).start"))
}

// A bot is the vendor's own client, so that the simulator answers to more than our adapter.
type bot struct {
	*Server
	t     *testing.T
	ctx   context.Context
	im    *larkim.V1
	token larkcore.RequestOptionFunc
}

func newBot(t *testing.T, opts Options) *bot {
	t.Helper()
	b := &bot{t: t}
	var err error
	b.Server, err = Start(opts)
	must.Do(b.t, err)
	t.Cleanup(b.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	client := lark.NewClient(AppID, AppSecret, lark.WithOpenBaseUrl(b.URL), lark.WithEnableTokenCache(false), lark.WithLogLevel(larkcore.LogLevelError))
	resp, err := client.GetTenantAccessTokenBySelfBuiltApp(ctx, &larkcore.SelfBuiltTenantAccessTokenReq{AppID: AppID, AppSecret: AppSecret})
	must.Do(b.t, err)
	b.ctx, b.im, b.token = ctx, client.Im.V1, larkcore.WithTenantAccessToken(resp.TenantAccessToken)
	return b
}

func (b *bot) listen(events *dispatcher.EventDispatcher) {
	b.t.Helper()
	client := ws.NewClient(AppID, AppSecret, ws.WithDomain(b.URL), ws.WithEventHandler(events), ws.WithLogLevel(larkcore.LogLevelError+1))
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = client.Start(b.ctx) // It ends with the test.
	}()
	b.t.Cleanup(func() { <-ended })
	must.Do(b.t, b.WaitConnected(b.ctx))
}

func (b *bot) post(chat, kind, content, uuid string) *larkim.CreateMessageResp {
	b.t.Helper()
	body := &larkim.CreateMessageReqBody{ReceiveId: &chat, MsgType: &kind, Content: &content, Uuid: &uuid}
	resp, err := b.im.Message.Create(b.ctx, larkim.NewCreateMessageReqBuilder().ReceiveIdType("chat_id").Body(body).Build(), b.token)
	must.Do(b.t, err)
	return resp
}

const hi = `{"text":"hi"}`

func card(markdown string) string {
	return fmt.Sprintf(`{"schema":"2.0","body":{"elements":[{"tag":"markdown","content":%q},
		{"tag":"button","text":{"tag":"plain_text","content":"Go"},"behaviors":[{"type":"callback","value":{"k":"v"}}]}]}}`, markdown)
}

func TestSDKClientReceivesAcksAndAnswersAPress(t *testing.T) {
	b := newBot(t, Options{RetryDelay: time.Millisecond})
	id := b.Mention("oc_team", "ou_alice", "电量")
	var offers atomic.Int32
	b.listen(dispatcher.NewEventDispatcher("", "").
		OnP2MessageReceiveV1(func(_ context.Context, e *larkim.P2MessageReceiveV1) error {
			m := e.Event.Message
			if *m.MessageId != id || *m.Content != `{"text":"@_user_1 电量"}` || *m.ChatType != "group" || *m.Mentions[0].Id.OpenId != BotID || *e.Event.Sender.SenderId.OpenId != "ou_alice" {
				t.Errorf("got %s", e.Body)
			}
			if offers.Add(1) == 1 {
				return errors.New("not yet")
			}
			return nil
		}).
		OnP2CardActionTrigger(func(_ context.Context, e *callback.CardActionTriggerEvent) (*callback.CardActionTriggerResponse, error) {
			seen := fmt.Sprintln(e.Event.Operator.OpenID, e.Event.Action.Value, e.Event.Context.OpenChatID)
			return &callback.CardActionTriggerResponse{Toast: &callback.Toast{Content: seen}}, nil
		}))
	must.Do(b.t, b.WaitAcked(b.ctx))
	if offers.Load() != 2 {
		t.Errorf("offered %d times, want again after the refusal", offers.Load())
	}
	sent := b.post("oc_team", "interactive", card("<at id=all></at> ok?"), "")
	if toast, err := b.Press(b.ctx, "ou_bob", *sent.Data.MessageId, "Go"); toast != "ou_bob map[k:v] oc_team\n" {
		t.Errorf("toast %q, %v", toast, err)
	}
	if m, err := b.WaitText(b.ctx, "oc_team", "ok?"); err != nil || !slices.Equal(m.Pings, []string{"all"}) || b.Stats().Refused != 0 {
		t.Errorf("shows %+v, %v, %+v", m, err, b.Stats())
	}
}

func TestLateAckMeansRedeliveryUnlessSwitchedOff(t *testing.T) {
	for off, want := range map[bool]int{false: 1, true: 0} {
		b := newBot(t, Options{NoRedelivery: off, AckWindow: 50 * time.Millisecond, RetryDelay: time.Millisecond})
		var offers atomic.Int32
		b.listen(dispatcher.NewEventDispatcher("", "").OnP2MessageReceiveV1(func(context.Context, *larkim.P2MessageReceiveV1) error {
			if offers.Add(1) == 1 {
				<-b.ctx.Done()
			}
			return nil
		}))
		b.DM("ou_alice", "hi")
		must.Do(b.t, b.WaitAcked(b.ctx))
		if got := b.Stats().Redelivered; min(got, 1) != want {
			t.Errorf("NoRedelivery %v: redelivered %d times", off, got)
		}
	}
}

func TestRefusesWhatFeishuRefuses(t *testing.T) {
	b := newBot(t, Options{NoRateLimits: true})
	for _, c := range []struct {
		chat, kind, content, uuid string
		want                      int
	}{
		{"team", "text", hi, "", CodeBadParameter},
		{"oc_1", "text", "hi", "", CodeBadParameter},
		{"oc_1", "text", hi, strings.Repeat("u", 51), CodeBadParameter},
		{"oc_1", "image", `{"image_key":"img_none"}`, "", CodeBadParameter},
		{"oc_1", "interactive", card(strings.Repeat("x", 30_000)), "", CodeTooLong},
		{"oc_1", "interactive", card(strings.Repeat("|a|b|\n|-|-|\n\n", 4)), "", CodeBadCard},
		{"oc_1", "interactive", card("![](https://example.com/a.png)"), "", CodeBadCard},
		{"oc_1", "interactive", card("[a](tel:1)"), "", CodeBadParameter},
	} {
		if got := b.post(c.chat, c.kind, c.content, c.uuid); got.Code != c.want {
			t.Errorf("%.80q: %v, want %d", c.content, got.CodeError, c.want)
		}
	}
	id := *b.post("oc_1", "text", hi, "once").Data.MessageId
	if again := *b.post("oc_1", "text", hi, "once").Data.MessageId; again != id || len(b.Sent("oc_1")) != 1 {
		t.Errorf("chat shows %+v", b.Sent("oc_1"))
	}
	for i := range maxEdits + 1 {
		body := &larkim.UpdateMessageReqBody{MsgType: new("text"), Content: new(hi)}
		resp, err := b.im.Message.Update(b.ctx, larkim.NewUpdateMessageReqBuilder().MessageId(id).Body(body).Build(), b.token)
		if must.Do(b.t, err); (resp.Code == CodeEditsSpent) != (i == maxEdits) {
			t.Errorf("edit %d: %v", i+1, resp.CodeError)
		}
	}
	b.RevokeTokens()
	if got := b.post("oc_1", "text", hi, ""); got.Code != CodeBadToken {
		t.Errorf("a revoked token gave %v", got.CodeError)
	}
}

func TestTooFastIsRefusedByChatAndByAPI(t *testing.T) {
	b := newBot(t, Options{})
	firstRefusal := func(chat func(int) string) *larkim.CreateMessageResp {
		for i := 0; ; i++ {
			if resp := b.post(chat(i), "text", hi, ""); !resp.Success() {
				return resp
			}
		}
	}
	if got := firstRefusal(func(int) string { return "oc_busy" }); got.Code != CodeChatTooFast || got.StatusCode != http.StatusBadRequest || len(b.Sent("oc_busy")) < 5 {
		t.Errorf("one chat: %v", got.CodeError)
	}
	if got := firstRefusal(func(i int) string { return fmt.Sprint("oc_", i) }); got.Code != CodeTooFast || got.Header.Get("x-ogw-ratelimit-reset") == "" {
		t.Errorf("many chats: %v", got.CodeError)
	}
}

func TestSDKReadsHistoryAndRegisters(t *testing.T) {
	b := newBot(t, Options{})
	id := b.Mention("oc_team", "ou_alice", "hi")
	list, err := b.im.Message.List(b.ctx, larkim.NewListMessageReqBuilder().ContainerIdType("chat").ContainerId("oc_team").Build(), b.token)
	must.Do(b.t, err)
	if m := list.Data.Items[0]; *m.MessageId != id || *m.Sender.Id != "ou_alice" || *m.Mentions[0].Id != BotID || *m.MsgType != "text" {
		t.Errorf("listed %s", list.RawBody)
	}
	app, err := registration.RegisterApp(b.ctx, &registration.Options{
		Domain: b.URL, LarkDomain: b.URL,
		OnQRCode: func(*registration.QRCodeInfo) { b.ScanQRCode(Scan{User: "ou_alice"}) },
	})
	if err != nil || app.ClientSecret != AppSecret || app.UserInfo.OpenID != "ou_alice" {
		t.Errorf("registered %+v, %v", app, err)
	}
}

func FuzzParseFrame(f *testing.F) {
	ping, _ := ws.NewPingFrame(serviceID).Marshal()
	f.Add(ping)
	f.Fuzz(func(t *testing.T, wire []byte) {
		if first, err := parseFrame(wire); err == nil {
			var again ws.Frame
			if err := again.Unmarshal(first.marshal()); err != nil || len(again.Headers) != len(first.headers) {
				t.Errorf("the SDK read %+v as %+v, %v", first, again, err)
			}
		}
	})
}
