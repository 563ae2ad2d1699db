package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/platforms/local"
)

const (
	// shutdownGrace is how long running turns get. Docker kills after ten seconds.
	shutdownGrace = 4 * time.Second
	upkeepEvery   = 24 * time.Hour
)

// Run carries on from where the last process stopped, and serves until ctx
// ends. No platform's failure ends it. It is called once.
func (r *Runner) Run(ctx context.Context) error {
	s := r.service
	mcp, socket, err := r.listen()
	if err != nil {
		return err
	}
	rewound, err := r.cutOffAfterRewind(ctx)
	if err == nil {
		err = s.Store.Recover(ctx)
	}
	if err != nil {
		return errors.Join(err, mcp.Close(), socket.Close())
	}
	// Turns need the phone and the outbox until they end, so those stop last.
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	inner, outer := newGroup(context.WithoutCancel(ctx), fail), newGroup(ctx, fail)
	inner.Go(s.Router.Run)
	inner.Go(func(ctx context.Context) error { return s.Device.Serve(ctx, mcp) })
	inner.Go(func(ctx context.Context) error { return r.serveControl(ctx, socket) })

	process := &control.Process{Started: time.Now(), Attached: r.opts.Attach, MCPURL: "http://" + mcp.Addr().String() + "/mcp"}
	s.Sessions.Start(process.MCPURL)
	if err = r.resume(ctx); err == nil {
		r.process.Store(process)
		r.startSources(outer, rewound)
		close(r.ready)
		<-ctx.Done()
	} else if ctx.Err() != nil {
		err = nil
	}

	r.process.Store(nil)
	err = errors.Join(err, outer.stop())
	r.intake.stopCommands()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	s.Sessions.Shutdown(grace)
	r.intake.waitForCommands()
	s.Guard.Close()
	return errors.Join(err, inner.stop())
}

func (r *Runner) listen() (mcp, socket net.Listener, err error) {
	port := r.service.Config.Device.MCPPort
	if r.opts.Attach {
		port = 0
	}
	if mcp, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port))); err != nil {
		return nil, nil, fmt.Errorf("serve MCP: %w. Stop what uses port %d, or choose another with HERMESD_MCP_PORT or device.mcpPort", err, port)
	}
	if socket, err = control.Listen(r.service.Config.Home); err != nil {
		return nil, nil, errors.Join(err, mcp.Close())
	}
	return mcp, socket, nil
}

// resume takes up the turns that were open. Commands go first, so that a /stop still stops.
func (r *Runner) resume(ctx context.Context) error {
	open, err := r.service.Store.OpenTurns(ctx)
	for _, turn := range open {
		if turn.Kind == store.KindCommand {
			r.intake.recoverCommand(turn)
		}
	}
	// An API client has lost its connection, and may send its request again.
	abandoned := slices.DeleteFunc(slices.Clone(open), func(t store.Turn) bool { return t.Chat.Platform != local.API })
	r.service.Sessions.Stop(ctx, abandoned)
	for _, turn := range open {
		if turn.Kind != store.KindCommand && (!r.opts.Attach || turn.Chat.Platform == local.Terminal) {
			r.service.Sessions.Wake(turn.Session)
		}
	}
	return err
}

// startSources starts all that brings new work.
func (r *Runner) startSources(g *group, rewound *rewoundStart) {
	if r.opts.Attach {
		return
	}
	r.explainConfig()
	for _, l := range r.hearing.links {
		g.Go(func(ctx context.Context) error { l.run(ctx); return nil })
	}
	if r.whyNoJobFires().IsZero() {
		g.Go(r.service.Cron.Run)
	}
	if rewound != nil {
		g.Go(func(ctx context.Context) error { r.tellOfRewind(ctx, *rewound); return nil })
	}
	g.Go(r.upkeep)
}

// whyNoJobFires is zero if the scheduler is to run.
func (r *Runner) whyNoJobFires() notice.Text {
	switch {
	case r.service.Config.CronOff:
		return notice.JobsTurnedOff()
	case r.opts.Attach:
		return notice.JobsAwaitRun()
	}
	return notice.Text{}
}

func (r *Runner) explainConfig() {
	cfg, log := r.service.Config, r.opts.Log
	for _, warning := range cfg.Warnings {
		log.Warn(warning)
	}
	for _, a := range cfg.Accounts {
		if a.OwnerInferred {
			log.Info("no owner is named, so the first person to be alone in allowFrom is the owner", "platform", a.Platform, "owner", a.Owners[0])
		}
	}
}

func (r *Runner) serveControl(ctx context.Context, socket net.Listener) error {
	server := &http.Server{Handler: r.service.Handler(), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(socket); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve the control socket: %w", err)
	}
	return nil
}

func (r *Runner) upkeep(ctx context.Context) error {
	r.prune(ctx)
	for sleep(ctx, upkeepEvery) {
		_ = r.service.Store.Check(ctx) // Damage becomes a fault.
		r.prune(ctx)
	}
	return nil
}

func (r *Runner) prune(ctx context.Context) {
	pruned, err := r.service.Store.Prune(ctx, time.Now(), r.service.Config.KeepHistory)
	level := slog.LevelInfo
	if pruned == (store.Pruned{}) {
		level = slog.LevelDebug
	}
	r.opts.Log.Log(ctx, level, "deleted what is older than history.keepDays",
		"turns", pruned.Turns, "undelivered", pruned.Undelivered, "calls", pruned.Calls)
	if err != nil && ctx.Err() == nil {
		r.opts.Log.Error("delete old records", "err", err)
	}
}

// A group is parts that stop together. One that fails ends the whole gateway.
type group struct {
	ctx    context.Context
	cancel context.CancelFunc
	fail   context.CancelCauseFunc
	wg     sync.WaitGroup
	once   sync.Once
	err    error
}

func newGroup(ctx context.Context, fail context.CancelCauseFunc) *group {
	g := &group{fail: fail}
	g.ctx, g.cancel = context.WithCancel(ctx)
	return g
}

func (g *group) Go(run func(context.Context) error) {
	g.wg.Go(func() {
		if err := run(g.ctx); err != nil && g.ctx.Err() == nil {
			g.once.Do(func() { g.err = err })
			g.fail(err)
		}
	})
}

func (g *group) stop() error {
	g.cancel()
	g.wg.Wait()
	return g.err
}
