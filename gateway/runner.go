// Package gateway joins chat platforms, schedules, an agent and a phone into
// one running program. It keeps each adapter alive, admits messages and stores
// each of them once.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/hermesgateway/hermes-gateway/agentrunner"
	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/cron"
	"github.com/hermesgateway/hermes-gateway/delivery"
	"github.com/hermesgateway/hermes-gateway/device"
	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/agent/memory"
	"github.com/hermesgateway/hermes-gateway/internal/agent/phonemcp"
	"github.com/hermesgateway/hermes-gateway/internal/agent/skills"
	"github.com/hermesgateway/hermes-gateway/internal/agent/tools"
	"github.com/hermesgateway/hermes-gateway/internal/audience"
	"github.com/hermesgateway/hermes-gateway/internal/backup"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/health"
	"github.com/hermesgateway/hermes-gateway/internal/phone/auto"
	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
	"github.com/hermesgateway/hermes-gateway/internal/replay"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/internal/version"
	"github.com/hermesgateway/hermes-gateway/platforms"
	"github.com/hermesgateway/hermes-gateway/platforms/local"
	"github.com/hermesgateway/hermes-gateway/platforms/local/feed"
	"github.com/hermesgateway/hermes-gateway/sessions"
)

// Options adjust a Runner. Each may be left out.
type Options struct {
	// Agent answers in place of the built-in one.
	Agent agentrunner.Func
	Log   *slog.Logger
	// Platforms are offered besides the built-in ones, each configured under channels.NAME.
	Platforms []platforms.Kind
	// Attach leaves the platforms' connections and the schedules alone, and
	// takes any free port for MCP: the gateway then serves only what is asked
	// of it on this machine, as for one `hermesd chat`.
	Attach bool
}

// A Runner is one gateway. It holds its home's lock from New until Close.
type Runner struct {
	opts    Options
	service *control.Service
	intake  *intake
	hearing *hearing
	closers []func() error

	ready   chan struct{}
	process atomic.Pointer[control.Process]
}

// New makes the home if need be, opens its database and builds the gateway. It
// starts the configured plugins, and connects to nothing else.
func New(ctx context.Context, cfg *config.Config, opts Options) (_ *Runner, err error) {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	cfg, err = cfg.With(opts.Platforms)
	if err != nil {
		return nil, err
	}
	if err := cfg.Home.Make(); err != nil {
		return nil, err
	}
	open := store.OpenChecked
	if opts.Attach {
		open = store.Open // A short command does not wait for the whole file to be read.
	}
	if err := backup.UnpackMisplaced(ctx, cfg.Home); err != nil {
		return nil, err
	}
	st, err := open(ctx, cfg.Home.DB())
	if errors.Is(err, store.ErrLocked) {
		err = fmt.Errorf("%w (%s). See it with `hermesd status`; stop it, or choose another home with --home", err, cfg.Home)
	}
	if err != nil {
		return nil, err
	}
	r := &Runner{opts: opts, closers: []func() error{st.Close}, ready: make(chan struct{})}
	if cfg, err = withStoredNames(ctx, st, cfg); err == nil {
		err = access.InferOwner(ctx, st, cfg)
	}
	if err == nil {
		r.service = &control.Service{Config: cfg, Store: st, Feed: new(feed.Feed), Health: health.New(opts.Log), Host: host{r}}
		err = r.wire(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.wireHealth()
	return r, nil
}

func (r *Runner) wire(ctx context.Context) (err error) {
	s, cfg, log := r.service, r.service.Config, r.opts.Log
	r.intake = &intake{Service: s, log: log, secondGateway: r.noteSecondGateway}
	r.intake.commandCtx, r.intake.stopCommands = context.WithCancel(context.Background())
	r.hearing = newHearing(log)
	r.closers = append(r.closers, func() error { r.hearing.clock.Stop(); return nil })
	adapters := local.Adapters(s.Feed)
	for _, account := range cfg.Accounts {
		adapter := adapterOrStandIn(account, log)
		adapters = append(adapters, adapter)
		if !r.opts.Attach {
			r.hearing.links = append(r.hearing.links, newLink(adapter, r.intake, r.hearing))
		}
	}
	s.Router = delivery.New(s.Store, adapters, delivery.Options{Redact: cfg.Redact, GaveUp: r.tellOfUndelivered, Log: log})
	s.Guard = access.New(s.Store, access.Options{
		Send: asides{s, log}.send, Redact: cfg.Redact, RedactAudit: cfg.RedactWithPIN, Hearing: r.hearing, Log: log,
	})
	s.Audience = audience.New(audience.Options{Config: cfg, Store: s.Store, Guard: s.Guard, Adapters: adapters, Log: log})
	if err := s.Guard.LoadCutoffs(ctx); err != nil {
		return err
	}

	mcpClient := phonemcp.New()
	s.Shortcuts, err = shortcuts.Open(ctx, shortcuts.Options{
		Home: cfg.Home, Store: s.Store.Phone(store.DefaultPhone), Changed: mcpClient.Invalidate, Log: log,
	})
	if err != nil {
		return err
	}
	phone := auto.New(auto.Options{ADBServer: cfg.Device.ADBServer, Serial: cfg.Device.Serial, Upstream: cfg.Device.Upstream})
	r.closers = append(r.closers, phone.Close)
	s.Device = device.New(device.Options{
		Phone: phone, Guard: s.Guard, Store: s.Store, Shortcuts: s.Shortcuts, Config: cfg.Device, Home: cfg.Home, Version: version.Number, Log: log,
		SecondGateway: r.noteSecondGateway,
	})
	s.Cron = cron.New(s.Store, cron.Options{
		Zone: cfg.Zone, Toolsets: cfg.Tools.Toolsets, Platforms: cfg.PlatformNames(), Log: log, Dormant: r.whyNoJobFires(),
		CutOff:    s.Guard.CutOff,
		Wake:      func(session string) { s.Sessions.Wake(session) },
		PINLocked: func(ctx context.Context) bool { return s.Device.Status(ctx).NeedsPIN() },
		Post:      r.postJobAlarm,
	})
	agent, err := r.wireAgent(mcpClient)
	if err != nil {
		return err
	}
	s.Sessions = sessions.New(sessions.Options{
		Config: cfg, Store: s.Store, Guard: s.Guard, Audience: s.Audience, Router: s.Router,
		Cron: s.Cron, Feed: s.Feed, Adapters: adapters, Agent: agent, Log: log,
	})
	return nil
}

func (r *Runner) wireAgent(phone *phonemcp.Client) (agent agentrunner.Func, err error) {
	s, cfg, log := r.service, r.service.Config, r.opts.Log
	if s.Memory, err = memory.Open(cfg.Home.Workspace()); err != nil {
		return nil, err
	}
	s.Skills = skills.Open(skills.Configured(cfg))
	s.Tools, err = tools.New(tools.Options{
		Config: cfg, Memory: s.Memory, Skills: s.Skills, Version: version.Number, Log: log,
		PhoneTools: s.Device.ToolNames(), Extra: []tools.Tool{tools.CronTool(s.Cron)},
	})
	if err != nil {
		return nil, err
	}
	s.Agent = agentrunner.New(agentrunner.Options{
		Config: cfg, Store: s.Store, Memory: s.Memory, Skills: s.Skills, Tools: s.Tools.Tools, Phone: phone, Log: log,
		TellOwner: s.Guard.Send,
	})
	r.closers = append(r.closers, func() error {
		s.Agent.Close()
		phone.Close()
		s.Tools.Close()
		return nil
	})
	if agent = r.opts.Agent; agent == nil {
		agent = s.Agent.Run
	}
	return replay.Wrap(agent, replay.Options{Library: s.Shortcuts, Trace: s.Device.Trace, Phone: phone, Config: cfg, Log: log}), nil
}

// Ready is closed once Run has recovered and is serving.
func (r *Runner) Ready() <-chan struct{} { return r.ready }

// Control is for the front ends of this module. Its type may change in any release.
func (r *Runner) Control() *control.Service { return r.service }

// Close frees the home. Run must have returned.
func (r *Runner) Close() error {
	var errs []error
	for _, closer := range slices.Backward(r.closers) {
		errs = append(errs, closer())
	}
	r.closers = nil
	return errors.Join(errs...)
}
