package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

type taskRequest struct {
	Prompt string `json:"prompt"`
	Policy string `json:"policy"`
}

type taskResponse struct {
	Routing struct {
		Label string `json:"label"`
	} `json:"routing"`
	Result struct {
		Model   string `json:"model"`
		Content string `json:"content"`
		Notes   string `json:"notes,omitempty"`
	} `json:"result"`
}

// task makes one routed call, with no tools and no history.
func (s *Server) task(w http.ResponseWriter, r *http.Request) {
	var req taskRequest
	if _, err := readJSON(w, r, &req); err != nil {
		s.refuse(w, r, err)
		return
	}
	res, err := s.ask(r.Context(), req)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	writeJSON(w, http.StatusOK, res)
}

func (s *Server) ask(ctx context.Context, req taskRequest) (res taskResponse, err error) {
	if strings.TrimSpace(req.Prompt) == "" {
		return res, badRequest(`prompt is empty: send {"prompt": "..."}`)
	}
	policy := strings.TrimSpace(req.Policy)
	if _, known := s.opts.Config.Budget.Policies[policy]; policy != "" && !known {
		return res, badRequest(notice.BudgetUnknownPolicy(policy).EN)
	}
	limit := s.opts.Config.Agent.Timeout
	tooSlow := problem{http.StatusGatewayTimeout, "timeout", fmt.Sprintf("the model did not answer within %s", limit)}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, tooSlow)
	defer cancel()
	answer, err := s.opts.Ask(ctx, s.opts.Config.Redact(req.Prompt), policy)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return res, context.Cause(ctx)
	default:
		return res, problem{http.StatusBadGateway, "model_failed", notice.Explain(err).EN}
	}
	res.Routing.Label, res.Result.Model, res.Result.Content = answer.Route, answer.Model, s.opts.Config.Redact(answer.Text)
	res.Result.Notes = s.opts.Config.Redact(answer.Notes)
	return res, nil
}
