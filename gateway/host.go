package gateway

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/local"
)

// host is the Runner as control sees it.
type host struct{ r *Runner }

func (h host) Process() control.Process {
	running := h.r.process.Load()
	if running == nil {
		return control.Process{}
	}
	process := *running
	for _, l := range h.r.hearing.links {
		process.Links = append(process.Links, l.currentStatus())
	}
	return process
}

func (h host) Submit(ctx context.Context, messageID string, m control.ChatMessage) error {
	if h.r.process.Load() == nil {
		return errors.New("the gateway is not running: start it with `hermesd run`")
	}
	message := platforms.Message{
		Chat: platforms.Chat{Platform: m.Platform, ID: m.Chat}, ID: messageID, Sender: platforms.User{ID: cmp.Or(m.User, "owner")},
		Text: m.Text, Quoted: m.Earlier, Sent: time.Now(),
	}
	if m.Platform != local.API {
		h.r.intake.takeBackEarly(ctx, message)
	}
	_, err := h.r.intake.accept(ctx, message, arrival{apps: m.Apps})
	return err
}
