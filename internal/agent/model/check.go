package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"log/slog"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
)

// A Checkup is what a check found out about a model that works.
type Checkup struct {
	// Model includes what its provider's answers taught.
	Model Model
	// CalledTool is false if the model answered without the tool that it was told to use.
	CalledTool bool
	// Saw reports that it took a picture.
	Saw bool
	// WindowMeasured reports that the server named the window in Model, and would cut a longer request.
	WindowMeasured bool
}

var (
	noArguments = json.RawMessage(`{"type":"object","properties":{}}`)
	checkTools  = []Tool{
		{Name: "screen_capture", Description: "Take a screenshot.", Schema: noArguments},
		{Name: "battery_level", Description: "Read the battery's level.", Schema: noArguments},
	}
)

// newProbe returns a client for a person who is waiting at the terminal. Its few calls are not recorded.
func newProbe(cfg *config.Config) *Client {
	nothingSpent := func(context.Context, time.Time) (map[string]float64, error) { return nil, nil }
	c := New(cfg, nothingSpent, func(context.Context, CapNews) {}, slog.New(slog.DiscardHandler))
	c.patience, c.backoff, c.longestWait = time.Minute, 100*time.Millisecond, 3*time.Second
	return c
}

// Check uses a model as a chat does, with no fallback: a tool call, its result with a
// picture and a newly loaded tool, and a second turn. Its error carries a notice with the fix.
func Check(ctx context.Context, cfg *config.Config, ref string) (Checkup, error) {
	c := newProbe(cfg)
	defer c.Close()
	budget, err := c.Budget("", Spender{}, func(Charge) {})
	if err != nil {
		return Checkup{}, err
	}
	chain, err := budget.Only("check", ref)
	if err != nil {
		return Checkup{}, err
	}
	task := Message{Role: User, Text: "Call screen_capture once. After its result, reply with the word OK."}
	req := Request{System: "You are being tested.", Messages: []Message{task}, Tools: checkTools[:1], Think: cfg.Agent.Thinking}
	step, err := chain.Call(ctx, req)
	if err != nil {
		return Checkup{}, err
	}
	chain.Adopt(&step, req.Messages, func(string) json.RawMessage { return noArguments })
	found := Checkup{CalledTool: len(step.Calls) > 0}

	req.Messages, req.Tools = append(req.Messages, answered(step.Message)...), checkTools
	reply, err := chain.Call(ctx, req)
	if err != nil {
		return Checkup{}, err
	}
	found.Saw = !reply.Blind

	// A history holds replies as plain text.
	said := Message{Role: Assistant, Text: cmp.Or(strings.TrimSpace(reply.Text), "OK")}
	req.Messages = []Message{task, said, {Role: User, Text: "Reply with the word OK again."}}
	if _, err := chain.Call(ctx, req); err != nil {
		return Checkup{}, err
	}
	found.Model = chain.Model()
	found.WindowMeasured = found.Model.has(cutsSilently) && c.loadedWindow(ctx, found.Model) > 0
	return found, nil
}

// answered returns a step with a result for each of its calls. If the model made no call, one is made up for it.
func answered(step Message) []Message {
	if len(step.Calls) == 0 {
		step = Message{Role: Assistant, Calls: []Call{{ID: "check", Name: checkTools[0].Name, Args: json.RawMessage("{}")}}}
	}
	messages := []Message{step}
	for _, call := range step.Calls {
		messages = append(messages, Message{Role: ToolResult, Answers: call, Text: "The screen is dark."})
	}
	messages[1].Images = []Image{darkPicture()}
	return messages
}

func darkPicture() Image {
	const side = 64 // some providers refuse a tiny one
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, side, side))) // a buffer takes every write
	return Image{"image/png", data.Bytes()}
}
