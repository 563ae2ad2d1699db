// Package cli is the command line: the commands, the terminal chat and set-up.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hermesgateway/hermes-gateway/config"
)

// An app holds what every command shares.
type app struct {
	where config.Options
}

// Main runs the command in os.Args and returns its exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once, which is as safe as any crash.
	context.AfterFunc(ctx, stop)
	if err := newRoot().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "hermesd:", err)
		return 1
	}
	return 0
}

func newRoot() *cobra.Command {
	a := &app{}
	root := &cobra.Command{
		Use:           "hermesd",
		Short:         "Run your Android phone from Feishu, Discord and schedules",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&a.where.Home, "home", "", "folder for config and data (default $HERMESD_HOME, or ~/.hermesd)")
	root.PersistentFlags().StringVar(&a.where.File, "config", "", "config file (default config/openclaw.json in the home)")
	root.AddCommand(
		a.runCommand(),
	)
	return root
}
