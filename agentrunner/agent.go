// Package agentrunner is the agent: text in, text out. It builds the prompt and
// runs the model's tool calls, and reaches the phone only as an MCP client.
//
// A program that has its own agent gives the gateway a [Func] instead.
package agentrunner

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/agent/memory"
	"github.com/hermesgateway/hermes-gateway/internal/agent/model"
	"github.com/hermesgateway/hermes-gateway/internal/agent/phonemcp"
	"github.com/hermesgateway/hermes-gateway/internal/agent/skills"
	"github.com/hermesgateway/hermes-gateway/internal/agent/tools"
	"github.com/hermesgateway/hermes-gateway/internal/markup"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/store"
)

// Options are an Agent's parts, as the gateway wires them. All are required.
type Options struct {
	Config *config.Config
	Store  *store.Store
	Memory *memory.Store
	Skills *skills.Library
	// Tools returns the agent's own tools in the given toolsets.
	Tools func(toolsets []string) []tools.Tool
	Phone *phonemcp.Client
	Log   *slog.Logger
}

// An Agent is the built-in agent. It is safe for concurrent use.
type Agent struct {
	opts   Options
	models *model.Client
	notes  distiller
}

// New returns an agent. It makes no connection until a turn needs one.
func New(opts Options) *Agent {
	spent := func(ctx context.Context, since time.Time) (float64, error) {
		return opts.Store.SpentOn(ctx, store.At(since))
	}
	return &Agent{opts: opts, models: model.New(opts.Config, spent, opts.Log), notes: newDistiller()}
}

// Close stops the note-taking under way and drops idle connections.
func (a *Agent) Close() {
	a.notes.close()
	a.models.Close()
}

// Run is the agent's [Func]. The reply is the model's raw text.
func (a *Agent) Run(ctx context.Context, r Request) (string, error) {
	t, err := a.begin(r)
	if err != nil {
		return "", err
	}
	defer t.tools.close()
	reply, err := t.run(ctx)
	if err != nil && ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if t.remembers() && !r.Turn.Scheduled() && len(r.History) >= store.HistoryTurns {
		a.distillLeaving(r.SessionKey, r.History, 1)
	}
	return reply, err
}

// An Answer is the result of [Agent.Ask].
type Answer struct {
	// Route is "code", "reasoning", "vision" or "default". Model is the one that answered.
	Route, Model string
	// Text is free of markup.
	Text string
}

// Ask makes one routed call with no tools and no history, under a policy or,
// with "", the default one. Its cost is kept under the session "task".
func (a *Agent) Ask(ctx context.Context, prompt, policy string) (Answer, error) {
	budget, err := a.sideBudget(ctx, "task", policy)
	if err != nil {
		return Answer{}, err
	}
	chain, err := budget.Chain(a.models.Route(prompt))
	if err != nil {
		return Answer{}, err
	}
	text, err := ask(ctx, chain, model.Request{Think: a.opts.Config.Agent.Thinking, Messages: userMessage(prompt)})
	return Answer{Route: chain.Route, Model: chain.Model().Ref, Text: text}, err
}

// ResolveModel returns "provider/id" for an alias or a name that a chat may
// switch to. The empty name gives the default model.
func (a *Agent) ResolveModel(name string) (string, error) {
	models := a.opts.Config.Models
	m, err := a.models.Find(cmp.Or(strings.TrimSpace(name), models.Primary))
	if err != nil {
		return "", err
	}
	if len(models.Allowed) > 0 && m.Ref != models.Primary && !slices.Contains(models.Allowed, m.Ref) {
		return "", notice.Fail(notice.ModelNotAllowed(m.Ref, strings.Join(models.Allowed, ", ")))
	}
	return m.Ref, nil
}

// sideBudget is for calls outside a turn, whose cost no turn's end would store.
func (a *Agent) sideBudget(ctx context.Context, session, policy string) (*model.Budget, error) {
	return a.models.Budget(policy, func(c model.Charge) {
		err := a.opts.Store.AddSpend(context.WithoutCancel(ctx), store.Spend{
			Day: store.DayOf(time.Now().In(a.opts.Config.Zone)), Session: session, Route: c.Route, Model: c.Model,
			Calls: 1, PromptTokens: c.Input, CompletionTokens: c.Output, Yuan: c.Yuan,
		})
		if err != nil {
			a.opts.Log.Warn("a model call's cost was not stored", "err", err)
		}
	})
}

// ask makes a call without tools, and returns its text, which is never empty.
func ask(ctx context.Context, chain *model.Chain, req model.Request) (string, error) {
	resp, err := chain.Call(ctx, req)
	if err != nil {
		return "", err
	}
	text := strings.TrimSpace(markup.Strip(resp.Text))
	if text == "" {
		return "", notice.Fail(notice.AgentNoAnswer(chain.Model().Ref))
	}
	return text, nil
}

func userMessage(text string, images ...model.Image) []model.Message {
	return []model.Message{{Role: model.User, Text: text, Images: images}}
}
