package agentrunner

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/agent/model"
	"github.com/hermesgateway/hermes-gateway/internal/agent/tools"
)

// A Shortcut is a learned task that takes values from the request.
type Shortcut struct {
	Name string
	// Task is the request that it was learned from, with {name} in the place of each value.
	Task string
}

// A Pick is the error with which an agent leaves the whole turn to one of
// [Request.Shortcuts]. If that does not finish, the agent is called again.
type Pick struct {
	Name string `json:"name"`
	// Values are the request's own words, one for each placeholder, in their order.
	Values []string `json:"values"`
}

func (p *Pick) Error() string { return "the turn is left to the shortcut " + p.Name }

const (
	pickName  = "repeat_task"
	pickAbout = "Do a learned phone task with other values, and end the turn. Call it first and alone, if the request is one of these " +
		"in any wording and nothing more: no opposite, condition or further wish. values: the user's exact words for each {…}, in order."
)

var pickSchema = json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},` +
	`"values":{"type":"array","items":{"type":"string"}}},"required":["name","values"]}`)

// pickTool runs only for a call that [loop.picked] did not take.
func pickTool(shortcuts []Shortcut) tools.Tool {
	lines := []string{pickAbout}
	for _, s := range shortcuts {
		lines = append(lines, s.Name+": "+s.Task)
	}
	return tools.Tool{
		Name: pickName, Description: strings.Join(lines, "\n"), Schema: pickSchema, Guides: true,
		Run: func(context.Context, tools.Call) (tools.Result, error) {
			return tools.Result{}, errors.New("not run: it works only as a turn's one call, with a list of texts. Use the phone's tools")
		},
	}
}

// picked returns the shortcut that the model has chosen, if that is all that it has done in the turn.
func (t *loop) picked(calls []model.Call) *Pick {
	if len(calls) != 1 || calls[0].Name != pickName || t.tools.find(pickName) == nil || t.ranTools || t.steered() {
		return nil
	}
	var pick Pick
	if json.Unmarshal(calls[0].Args, &pick) != nil {
		return nil
	}
	return &pick
}
