package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

const (
	intents = discordgo.IntentGuilds | discordgo.IntentGuildMessages |
		discordgo.IntentDirectMessages | discordgo.IntentMessageContent

	// backlog lets heartbeats and interactions be answered while the inbox is slow.
	backlog          = 1024
	maxFailedResumes = 3
)

// A resumePoint is what a resume needs.
type resumePoint struct {
	id, url string
	// seq is the last event dealt with, not the last received, so that a resume
	// replays whatever the inbox has not taken.
	seq      int64
	failures int
}

// An event is a dispatch on its way from the reader to the inbox.
type event struct {
	*discordgo.Event
	interaction *interaction
}

// Run implements [platforms.Adapter]. It resumes the session of its last call if it can.
func (a *Adapter) Run(ctx context.Context, inbox platforms.Inbox) error {
	defer a.api.wire.CloseIdleConnections() // they are likely as dead as the link
	err := a.connect(ctx, inbox)
	if ctx.Err() != nil {
		a.session = resumePoint{}
		return context.Cause(ctx)
	}
	if a.sessionLost(ctx, err) {
		a.session = resumePoint{}
	}
	return fatal(fmt.Errorf("discord gateway: %w", err))
}

func (a *Adapter) sessionLost(ctx context.Context, err error) bool {
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		if closed.Code == 4003 || closed.Code == 4004 || closed.Code == 4007 || closed.Code >= 4009 {
			return true
		}
	}
	if a.session.id != "" && a.session.failures >= maxFailedResumes {
		// If Discord answers elsewhere, the fault is the session's and not the network's.
		_, err := a.gatewayInfo(ctx)
		return err == nil || permanent(err)
	}
	return errors.Is(err, errInvalidSession)
}

func (a *Adapter) gatewayInfo(ctx context.Context) (discordgo.GatewayBotResponse, error) {
	return get[discordgo.GatewayBotResponse](ctx, a.api, discordgo.EndpointGatewayBot)
}

// connect never returns nil.
func (a *Adapter) connect(ctx context.Context, inbox platforms.Inbox) error {
	address := a.session.url
	if a.session.id == "" {
		info, err := a.gatewayInfo(ctx)
		if err != nil {
			return fmt.Errorf("ask for the address: %w", err)
		}
		if err := a.budget.wait(ctx, info.SessionStartLimit); err != nil {
			return err
		}
		address, a.session.url = info.URL, info.URL
	}
	a.session.failures++ // until an event arrives
	l, err := a.dial(ctx, address)
	if err != nil {
		return err
	}

	var wg sync.WaitGroup
	defer wg.Wait()
	linkCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	wg.Go(func() {
		<-linkCtx.Done()
		if ctx.Err() != nil {
			l.signOff()
		}
		l.fail(context.Cause(linkCtx))
	})

	interval, err := l.hello()
	if err != nil {
		return err
	}
	if err := a.login(l); err != nil {
		return fmt.Errorf("log in: %w", err)
	}
	wg.Go(func() { l.heartbeat(linkCtx, interval) })

	events := make(chan event, backlog)
	var readErr error
	wg.Go(func() {
		defer close(events)
		readErr = a.read(linkCtx, l, events, func(in *interaction) {
			wg.Go(func() { a.acknowledge(ctx, linkCtx.Done(), in) })
		})
	})
	// What was read before the link failed is still passed on.
	if err := a.consume(ctx, events, inbox); err != nil {
		return err
	}
	return readErr
}

func (a *Adapter) login(l *link) error {
	l.expect()
	if a.session.id != "" {
		l.seq.Store(a.session.seq)
		return write(l, opResume, struct {
			Token   string `json:"token"`
			Session string `json:"session_id"`
			Seq     int64  `json:"seq"`
		}{a.token, a.session.id, a.session.seq})
	}
	a.budget.spend()
	type properties struct {
		OS      string `json:"os"`
		Browser string `json:"browser"`
		Device  string `json:"device"`
	}
	return write(l, opIdentify, struct {
		Token      string           `json:"token"`
		Intents    discordgo.Intent `json:"intents"`
		Properties properties       `json:"properties"`
	}{a.token, intents, properties{runtime.GOOS, "hermesd", "hermesd"}})
}

// read queues dispatches until the link fails, and starts each interaction's clock.
func (a *Adapter) read(ctx context.Context, l *link, events chan<- event, onInteraction func(*interaction)) error {
	for step := "wait for the session"; ; {
		e, err := l.next()
		if err != nil {
			return fmt.Errorf("%s: %w", step, err)
		}
		if e.Operation != opDispatch {
			continue
		}
		step = "read"
		l.settle()
		next := event{Event: e}
		if e.Type == "INTERACTION_CREATE" {
			if in, ok := decode[interaction](a, e); ok && in.command() != "" {
				in.stored = make(chan struct{})
				next.interaction = &in
				onInteraction(&in)
			}
		}
		select {
		case events <- next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// consume deals with events in order, and stops at the first that it cannot.
func (a *Adapter) consume(ctx context.Context, events <-chan event, inbox platforms.Inbox) error {
	connected := false
	for e := range events {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if e.Type == "READY" {
			if err := a.begin(e.RawData); err != nil {
				return err
			}
		}
		if !connected {
			// A resume's replay comes before its RESUMED.
			connected, a.session.failures = true, 0
			inbox.Connected(e.Type != "READY")
		}
		if err := a.handle(ctx, e, inbox); err != nil {
			return err
		}
		a.session.seq = max(a.session.seq, e.Sequence)
	}
	return nil
}

func (a *Adapter) begin(data json.RawMessage) error {
	var ready struct {
		SessionID string         `json:"session_id"`
		ResumeURL string         `json:"resume_gateway_url"`
		User      discordgo.User `json:"user"`
	}
	if err := json.Unmarshal(data, &ready); err != nil {
		return fmt.Errorf("read READY: %w", err)
	}
	a.session = resumePoint{id: ready.SessionID, url: cmp.Or(ready.ResumeURL, a.session.url)}
	a.setSelf(ready.User.ID)
	a.places.forget() // changes during the gap were missed
	return nil
}

func (a *Adapter) handle(ctx context.Context, e event, inbox platforms.Inbox) error {
	switch {
	case e.interaction != nil:
		return a.passInteraction(ctx, e.interaction, inbox)
	case e.Type == "MESSAGE_CREATE":
		if m, ok := decode[message](a, e.Event); ok {
			return a.pass(ctx, &m, inbox.Accept)
		}
	case e.Type == "MESSAGE_DELETE", e.Type == "MESSAGE_DELETE_BULK":
		if d, ok := decode[deletion](a, e.Event); ok {
			return a.passDeletion(ctx, d, inbox)
		}
	default:
		a.track(e.Event)
	}
	return nil
}

// decode skips an event that cannot be read, since a replay would be no better.
func decode[T any](a *Adapter, e *discordgo.Event) (data T, ok bool) {
	err := json.Unmarshal(e.RawData, &data)
	if err != nil {
		a.log.Warn("skipped a Discord event that cannot be read", "event", e.Type, "err", err)
	}
	return data, err == nil
}
