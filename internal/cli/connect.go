package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/gateway"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/store"
	"github.com/hermesgateway/hermes-gateway/internal/wakeup"
)

const (
	// commandPatience outlasts another short command, or a gateway that is starting or stopping.
	commandPatience = 10 * time.Second
	lockRetry       = 25 * time.Millisecond
)

// A need is how much of a gateway a command must bring up when none is running.
type need int

const (
	// needRecords is the database and no moving part.
	needRecords need = iota
	// needDelivery adds the outbox and the phone.
	needDelivery
	// needAgent adds the plugins, for a command that runs a turn.
	needAgent
)

// A conn is a command's way to its home's gateway: the running one, or else one in this process.
type conn struct {
	*control.Client
	cfg *config.Config
	// ours reports that the gateway ends with the command.
	ours bool
}

// serving reports whether `hermesd run` is at the other end, and not a command's own gateway.
func serving(ctx context.Context, client *control.Client) bool {
	process, err := control.GetProcess.Call(ctx, client, control.None{})
	return err == nil && process.Serving()
}

// An action is the work of a command that needs the gateway.
type action func(ctx context.Context, c conn, out io.Writer, args []string) error

// command makes a command of an action. Its arguments are checked against use.
func (a *app) command(use, short string, n need, do action) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: asUsed, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.connect(cmd.Context(), n, func(ctx context.Context, c conn) error {
				return do(ctx, c, cmd.OutOrStdout(), args)
			})
		},
	}
}

// connect calls do with the gateway.
func (a *app) connect(ctx context.Context, n need, do func(context.Context, conn) error) (err error) {
	cfg, err := config.Load(a.where)
	if err != nil {
		return err
	}
	if n != needAgent {
		cfg.Plugins = nil
	}
	var client *control.Client
	var runner *gateway.Runner
	opts := a.gateway
	opts.Attach, opts.Log = true, nil
	if n != needRecords {
		log, file := a.newLogger(cfg, io.Discard)
		defer func() { err = errors.Join(err, file.Close()) }()
		opts.Log = log
	}
	err = whileLocked(ctx, commandPatience, func() (err error) {
		if client, err = control.Dial(ctx, cfg.Home); err != nil {
			runner, err = gateway.New(ctx, cfg, opts)
		}
		return err
	})
	if err != nil {
		return err
	}
	if runner == nil {
		return do(ctx, conn{client, cfg, false})
	}
	defer func() { err = errors.Join(err, runner.Close()) }()
	if n == needRecords {
		return do(ctx, conn{control.InProcess(runner.Operations()), cfg, true})
	}
	return whileRunning(ctx, runner, func(ctx context.Context) error {
		client, err := control.Dial(ctx, cfg.Home)
		if err != nil {
			return err
		}
		return do(ctx, conn{client, cfg, true})
	})
}

// whileLocked tries again for as long as another process holds the home.
func whileLocked(ctx context.Context, patience time.Duration, try func() error) error {
	for deadline := time.Now().Add(patience); ; {
		err := try()
		if !errors.Is(err, store.ErrLocked) || time.Now().After(deadline) {
			return err
		}
		if err := wakeup.Sleep(ctx, lockRetry); err != nil {
			return err
		}
	}
}

// whileRunning runs the gateway from before do starts until it has returned, so
// that do can still finish its work after an interrupt.
func whileRunning(ctx context.Context, runner *gateway.Runner, do func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	ended := make(chan error, 1)
	go func() {
		ended <- runner.Run(running)
		cancel()
	}()
	select {
	case err := <-ended:
		return err
	case <-runner.Ready():
	}
	err := do(ctx)
	stop()
	return errors.Join(err, <-ended)
}
