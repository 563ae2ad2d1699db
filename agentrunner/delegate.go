package agentrunner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/agent/model"
	"github.com/hermesgateway/hermes-gateway/internal/agent/tools"
	"github.com/hermesgateway/hermes-gateway/internal/footnote"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/toolargs"
)

const expertPrompt = "You are an expert whom another assistant consults. You have no tools. " +
	"Answer its question fully, and say what you are unsure of."

// delegateTool exists only where an expert is configured. An expert has no
// tools, so it cannot delegate in turn.
func (t *loop) delegateTool() (tools.Tool, bool) {
	var experts []string
	for _, r := range t.opts.Config.Routing.Routes {
		if r.Model != "" {
			experts = append(experts, r.Name)
		}
	}
	if len(experts) == 0 {
		return tools.Tool{}, false
	}
	schema := toolargs.Params{toolargs.Choice("expert", experts...).Needed(), toolargs.Text("question").Needed()}.Schema()
	return tools.Tool{
		Name:        "delegate",
		Description: "Ask an expert model. It has no tools and sees only your question (vision: and the latest image).",
		Schema:      schema,
		Run: func(ctx context.Context, call tools.Call) (tools.Result, error) {
			if err := toolargs.CheckNames(schema, call.Args); err != nil {
				return tools.Result{}, err
			}
			var in struct{ Expert, Question string }
			if json.Unmarshal(call.Args, &in) != nil || strings.TrimSpace(in.Question) == "" || !slices.Contains(experts, in.Expert) {
				return tools.Result{}, fmt.Errorf("give a question, and an expert out of %s", strings.Join(experts, ", "))
			}
			answer, err := t.consult(ctx, in.Expert, in.Question)
			if err != nil {
				footnote.Add(ctx, notice.AgentExpertFailed(in.Expert, notice.Explain(err)))
				return tools.Result{}, fmt.Errorf("the %s expert failed: %w", in.Expert, err)
			}
			return tools.Result{Text: answer}, nil
		},
	}, true
}

// consult asks one expert, with no fallback, since another model's answer would pass for the expert's.
func (t *loop) consult(ctx context.Context, expert, question string) (string, error) {
	chain, err := t.budget.Only(expert, t.models.Expert(expert))
	if err != nil {
		return "", err
	}
	var images []model.Image
	if expert == model.VisionRoute {
		images = t.conv.prompt.Images
		for _, r := range t.conv.results() {
			if len(r.Images) > 0 {
				images = r.Images
			}
		}
	}
	answer, err := askAnyLength(ctx, chain, model.Request{System: expertPrompt, Messages: userMessage(question, images...)})
	return asData("The answer of "+chain.Model().Ref, answer), err
}
