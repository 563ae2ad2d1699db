// Command outside is hermesd with a platform, a phone and a wrapper of its own.
// The test builds it as another module, which can import nothing internal.
package main

import (
	"bufio"
	"context"
	"errors"
	"image"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/gateway"
	"github.com/hermesgateway/hermes-gateway/gateway/hermesd"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

func main() {
	os.Exit(hermesd.Main(gateway.Options{
		Platforms: []platforms.Kind{{
			Name: "pager",
			Keys: []platforms.Key{{Name: "server", Form: platforms.Address, Required: true}},
			Apps: []string{"org.example.pager"},
			New:  func(s platforms.Settings) (platforms.Adapter, error) { return pager{s}, nil },
		}},
		Phones: map[string]phone.Driver{"default": new(kiosk)},
		Wrap:   sign,
	}))
}

func sign(next agentrunner.Func) agentrunner.Func {
	return func(ctx context.Context, r agentrunner.Request) (string, error) {
		reply, err := next(ctx, r)
		return reply + " (signed)", err
	}
}

// A pager reads lines of "ID USER TEXT" from its server, and posts its replies there.
type pager struct{ platforms.Settings }

func (p pager) Info() platforms.Info { return platforms.Info{Platform: "pager", Account: p.Account} }

func (p pager) request(ctx context.Context, method, body string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, p.Values["server"], strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	return http.DefaultClient.Do(req)
}

func (p pager) Run(ctx context.Context, inbox platforms.Inbox) error {
	res, err := p.request(ctx, http.MethodGet, "")
	if err != nil {
		return err
	}
	defer res.Body.Close()
	inbox.Connected(false)
	for lines := bufio.NewScanner(res.Body); lines.Scan(); {
		fields := strings.SplitN(lines.Text(), " ", 3)
		err := inbox.Accept(ctx, platforms.Message{
			Chat: platforms.Chat{Platform: "pager", Account: p.Account, ID: fields[1]},
			ID:   fields[0], Sender: platforms.User{ID: fields[1]}, Text: fields[2], Sent: time.Now(),
		})
		if err != nil {
			return err
		}
	}
	return errors.New("the server hung up")
}

func (p pager) Send(ctx context.Context, r platforms.Reply) (string, error) {
	res, err := p.request(ctx, http.MethodPost, r.Text)
	if err != nil {
		return "", err
	}
	return r.Key, res.Body.Close()
}

const orders = "org.example.orders"

// A kiosk is a phone with one screen, whose one button sends an order.
type kiosk struct{ sent atomic.Bool }

var button = image.Rect(0, 200, 400, 300)

func (k *kiosk) Status(context.Context) (phone.Status, error) {
	return phone.Status{Way: "serial line", Model: "Kiosk 7", ScreenOn: true, Size: image.Pt(400, 800)}, nil
}

func (k *kiosk) Read(context.Context) (phone.Screen, error) {
	state := "Order: waiting"
	if k.sent.Load() {
		state = "Order: gone"
	}
	root := &phone.Node{Class: "android.widget.FrameLayout", Package: orders, Bounds: image.Rect(0, 0, 400, 800), Children: []*phone.Node{
		{Class: "android.widget.TextView", Package: orders, Text: state, Bounds: image.Rect(0, 50, 400, 150)},
		{Class: "android.widget.Button", Package: orders, Text: "Send", Bounds: button, Clickable: true},
	}}
	return phone.Screen{Tree: phone.NewTree(root), Window: phone.Window{Activity: phone.Activity{Package: orders}}, AtRest: true}, nil
}

func (k *kiosk) Tap(_ context.Context, at image.Point) error {
	if at.In(button) {
		k.sent.Store(true)
	}
	return nil
}

func (k *kiosk) Open(_ context.Context, app string) error {
	if app != orders {
		return phone.ErrNoApp
	}
	return nil
}

func (k *kiosk) Swipe(context.Context, image.Point, image.Point, time.Duration) error {
	return phone.Unsupported("it has only a button")
}
func (k *kiosk) Press(context.Context, phone.Key) error { return phone.Unsupported("it has no keys") }
func (k *kiosk) Type(context.Context, string) error     { return phone.Unsupported("it has no keys") }
func (k *kiosk) Close() error                           { return nil }
