package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/control"
)

const restartAdvice = "hermesd is running: restart it to apply the change."

func (a *app) configCommand() *cobra.Command {
	check := &cobra.Command{
		Use: "check", Short: "Check the config file and the environment, without connecting", Args: asUsed,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.checkConfig(cmd.OutOrStdout()) },
	}
	get := &cobra.Command{
		Use: "get [KEY]", Short: "Print the value in effect, or the whole file, with secrets masked", Args: asUsed,
		RunE: func(cmd *cobra.Command, args []string) error {
			value, err := config.Get(a.where, optional(args, 0))
			if err == nil {
				say(cmd.OutOrStdout(), "%s", value)
			}
			return err
		},
	}
	set := &cobra.Command{
		Use: "set KEY VALUE", Short: "Change the file. VALUE is JSON5 or text; null unsets, and - reads the standard input", Args: asUsed,
		RunE: func(cmd *cobra.Command, args []string) error { return a.setConfig(cmd, args[0], args[1]) },
	}
	return group("config", "Check, read and change the configuration", check, get, set)
}

func (a *app) checkConfig(out io.Writer) error {
	cfg, err := config.Load(a.where)
	if err != nil {
		return err
	}
	for _, warning := range append(a.missingParts(cfg), cfg.Warnings...) {
		say(out, "Warning: %s", warning)
	}
	sayWhoMayOwn(out, cfg)
	say(out, "No mistakes in %s.", configSource(cfg))
	return nil
}

// sayWhoMayOwn names those whom the config makes owners, or may.
func sayWhoMayOwn(out io.Writer, cfg *config.Config) {
	for _, account := range cfg.Accounts {
		for _, id := range account.Owners {
			say(out, "Owner: %s:%s can use the phone and approve anything.", accountName(account), id)
		}
		if id := account.SoleMember(); id != "" && !cfg.OwnersNamed {
			say(out, "Note: %s:%s is alone in allowFrom. They become the owner unless someone else is or could be one, "+
				"and are a guest otherwise. commands.ownerAllowFrom settles it.", accountName(account), id)
		}
	}
}

func configSource(cfg *config.Config) string {
	if _, err := os.Stat(cfg.File); err != nil {
		return "the environment (there is no " + cfg.File + ")"
	}
	return cfg.File
}

func (a *app) setConfig(cmd *cobra.Command, key, value string) error {
	if value == "-" { // keeps a secret out of the shell's history
		piped, err := readPiped(cmd.Context(), cmd.InOrStdin())
		if err != nil {
			return err
		}
		value = literal(strings.TrimSpace(piped))
	}
	if err := config.Set(a.where, map[string]string{key: value}); err != nil {
		return err
	}
	cfg, err := config.Load(a.where)
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if now, err := config.Get(a.where, key); err == nil && now != "" {
		say(out, "Saved in %s. In effect: %s = %s", cfg.File, key, now)
	} else {
		say(out, "Saved in %s.", cfg.File)
	}
	if strings.Contains(strings.ToLower(key), "allowfrom") || strings.Contains(strings.ToLower(value), "allowfrom") {
		sayWhoMayOwn(out, cfg)
	}
	if isRunning(cmd.Context(), cfg) {
		say(out, restartAdvice)
	}
	return nil
}

func isRunning(ctx context.Context, cfg *config.Config) bool {
	client, err := control.Dial(ctx, cfg.Home)
	return err == nil && serving(ctx, client)
}
