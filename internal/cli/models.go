package cli

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hermesgateway/hermes-gateway/config"
)

// A modelRow is one line of `hermesd models`. Prices are in US dollars for a million tokens.
type modelRow struct {
	Model   string  `json:"model"`
	Input   float64 `json:"input"`
	Output  float64 `json:"output"`
	Guessed bool    `json:"guessed"`
	Window  int     `json:"window"`
	// Vision is nil where nobody has said.
	Vision  *bool `json:"vision"`
	InUse   bool  `json:"inUse"`
	Retired bool  `json:"retired"`
}

func (a *app) modelsCommand() *cobra.Command {
	var asJSON bool
	var provider string
	cmd := group("models", "List models with their price, window and vision", a.refreshModelsCommand())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := config.Load(a.where)
		if err != nil {
			return err
		}
		rows, err := modelRows(cfg, provider)
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(cmd.OutOrStdout(), rows)
		}
		showModels(cmd.OutOrStdout(), rows)
		return nil
	}
	cmd.Flags().StringVar(&provider, "provider", "", "show only the models of this `provider`")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func (a *app) refreshModelsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "refresh", Short: "Update the prices, windows and abilities of models from models.dev", Args: asUsed,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := config.Load(a.where)
			if err != nil {
				return err
			}
			models, err := cfg.RefreshCatalogue(cmd.Context())
			if err != nil {
				return fmt.Errorf("the list of models is as it was: %w", err)
			}
			say(cmd.OutOrStdout(), "Saved %s in %s.", counted(models, "model"), cfg.Home.Catalogue())
			if isRunning(cmd.Context(), cfg) {
				say(cmd.OutOrStdout(), "%s", restartAdvice)
			}
			return nil
		},
	}
}

// modelRows lists the models in use, and then the other known ones that are not retired.
func modelRows(cfg *config.Config, only string) ([]modelRow, error) {
	rows := []modelRow{}
	add := func(p config.Provider, m config.Model, inUse bool) {
		price := cfg.Budget.Price(p, m, 0)
		row := modelRow{
			Model: p.Name + "/" + m.ID, Input: price.Input, Output: price.Output, Guessed: price.Guessed,
			Window: m.ContextWindow, InUse: inUse, Retired: m.Retired,
		}
		if m.Vision || m.Blind {
			row.Vision = &m.Vision
		}
		listed := slices.ContainsFunc(rows, func(other modelRow) bool { return other.Model == row.Model })
		if !listed && (only == "" || only == p.Name) && (inUse || !m.Retired) {
			rows = append(rows, row)
		}
	}
	for _, ref := range append(cfg.ModelsInUse(), cfg.Routing.Transcription) {
		if p, m, err := cfg.Models.Find(ref); err == nil {
			add(p, m, true)
		}
	}
	var names []string
	for _, p := range cfg.Models.AllProviders() {
		names = append(names, p.Name)
		for _, m := range p.Known() {
			add(p, m, false)
		}
	}
	if only != "" && !slices.Contains(names, only) {
		return nil, fmt.Errorf("there is no provider %q: choose from %s", only, strings.Join(names, ", "))
	}
	return rows, nil
}

func showModels(out io.Writer, rows []modelRow) {
	table(out, rows, "No model is known. Try `hermesd models refresh`.", "MODEL IN OUT WINDOW VISION NOTE", modelRow.cells)
	if len(rows) > 0 {
		say(out, "\nPrices are in US dollars for a million tokens. `hermesd models refresh` updates this list.")
	}
}

func (r modelRow) cells() []string {
	vision := "unknown"
	if r.Vision != nil {
		vision = map[bool]string{true: "yes", false: "no"}[*r.Vision]
	}
	var notes []string
	for note, holds := range map[string]bool{"in use": r.InUse, "retired": r.Retired, "price guessed": r.Guessed} {
		if holds {
			notes = append(notes, note)
		}
	}
	slices.Sort(notes)
	return []string{r.Model, dollars(r.Input), dollars(r.Output), strconv.Itoa(r.Window), vision, strings.Join(notes, ", ")}
}

// dollars shows cents, and more digits only where a price has them.
func dollars(amount float64) string {
	text := strconv.FormatFloat(amount, 'f', 4, 64)
	return "$" + strings.TrimSuffix(strings.TrimSuffix(text, "0"), "0")
}
