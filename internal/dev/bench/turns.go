package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	openai "github.com/sashabaranov/go-openai"

	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

// A wire is an instant model that notes what it was sent.
type wire struct {
	last  atomic.Pointer[modelsim.Request]
	bytes atomic.Int64
}

func (w *wire) script(r modelsim.Request) modelsim.Reply {
	w.last.Store(&r)
	w.bytes.Add(int64(r.Size))
	return world.Script()(r)
}

// againstFloor takes samples from hermesd and from the floor, and fails unless both made the same calls.
func (b *bench) againstFloor(
	ctx context.Context, rounds int, take func(*stage, int) ([]time.Duration, error),
) (ours, floors []time.Duration, err error) {
	var ourWire, floorWire wire
	product, err := b.gateway(ctx, unpaced, lifted, ourWire.script)
	if err != nil {
		return nil, nil, err
	}
	defer product.close()
	if _, err := product.turn(ctx, "first"); err != nil {
		return nil, nil, err
	}
	floor, err := b.newStage(b.floor, "", lifted, floorWire.script)
	if err != nil {
		return nil, nil, err
	}
	defer floor.close()
	if err := writeOpening(floor.Home, ourWire.last.Load()); err != nil {
		return nil, nil, err
	}
	if err := floor.start(ctx, floor.Feishu.WaitConnected); err != nil {
		return nil, nil, err
	}
	if _, err := floor.turn(ctx, "first"); err != nil {
		return nil, nil, err
	}
	ours, floors, err = alternate(rounds, product, floor, take)
	if err != nil {
		return nil, nil, err
	}
	if sent, floorSent := ourWire.bytes.Load(), floorWire.bytes.Load(); math.Abs(float64(sent)/float64(floorSent)-1) > 0.01 {
		return nil, nil, fmt.Errorf("the floor no longer makes hermesd's calls: it sent the model %d bytes, against %d", floorSent, sent)
	}
	return ours, floors, nil
}

// writeOpening gives the floor all of hermesd's request that is the same in every turn, with the list of messages left open.
func writeOpening(home string, r *modelsim.Request) error {
	request := struct {
		Model     string                         `json:"model"`
		MaxTokens int                            `json:"max_tokens"`
		Stream    bool                           `json:"stream"`
		Options   openai.StreamOptions           `json:"stream_options"`
		Tools     []openai.Tool                  `json:"tools"`
		Messages  []openai.ChatCompletionMessage `json:"messages"`
	}{
		r.Model, r.MaxTokens, r.Stream, openai.StreamOptions{IncludeUsage: true}, nil,
		[]openai.ChatCompletionMessage{{Role: "system", Content: r.System}},
	}
	for _, t := range r.Tools {
		request.Tools = append(request.Tools, openai.Tool{
			Type:     openai.ToolTypeFunction,
			Function: &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema},
		})
	}
	text, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(home, "opening.json"), []byte(strings.TrimSuffix(string(text), "]}")), 0o600)
}

// series times turns of one chat, one at a time.
func (s *stage) series(ctx context.Context, chat string, turns int) (times []time.Duration, err error) {
	// Without the pause, a turn would wait for the commit that follows the previous reply.
	const pause = 3 * time.Millisecond
	for range turns {
		took, err := s.turn(ctx, chat)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
		time.Sleep(pause)
	}
	return times, nil
}

func (b *bench) latency(ctx context.Context) ([]row, error) {
	ours, floors, err := b.againstFloor(ctx, 6*b.rounds, func(s *stage, round int) ([]time.Duration, error) {
		return s.series(ctx, fmt.Sprint(round), b.turnsARound)
	})
	if err != nil {
		return nil, err
	}
	return []row{
		compare("Event to reply, instant model, p50", percentile(ours, 50), percentile(floors, 50), "the floor", 1.5),
		compare("Event to reply, instant model, p99", percentile(ours, 99), percentile(floors, 99), "the floor", 3),
	}, nil
}

func (b *bench) throughput(ctx context.Context) ([]row, error) {
	const turns = 10
	ours, floors, err := b.againstFloor(ctx, b.rounds, func(s *stage, round int) ([]time.Duration, error) {
		took, err := s.crowd(ctx, fmt.Sprint(round), b.chats, turns)
		// The last commits follow the last replies, and must not fall in the other's round.
		time.Sleep(took / 10)
		return []time.Duration{took}, err
	})
	if err != nil {
		return nil, err
	}
	rate := func(times []time.Duration) float64 { return float64(b.chats*turns) / percentile(times, 50).Seconds() }
	ratio := rate(ours) / rate(floors)
	return []row{{fmt.Sprintf("Turns a second, %d chats, limits lifted", b.chats), "at least 0.7× the floor",
		fmt.Sprintf("%.2f× (%.0f against %.0f)", ratio, rate(ours), rate(floors)), ratio >= 0.7}}, nil
}

// burst keeps the default config and Feishu's limits.
func (b *bench) burst(ctx context.Context) ([]row, error) {
	const thinking, repliesASecond = 500 * time.Millisecond, 50
	s, err := b.gateway(ctx, "{}", world.Options{}, func(r modelsim.Request) modelsim.Reply {
		reply := world.Script()(r)
		reply.Delay = thinking
		return reply
	})
	if err != nil {
		return nil, err
	}
	defer s.close()
	took, err := s.crowd(ctx, "burst", b.chats, 1)
	if err != nil {
		return nil, err
	}
	// Reactions are taken off after the replies, and may be refused too.
	if err := sleep(ctx, b.rest/15); err != nil {
		return nil, err
	}
	least := thinking + time.Duration((b.chats-1)/repliesASecond)*time.Second
	ratio, refused := float64(took)/float64(least), s.Feishu.Stats().Refused+s.Model.Stats().Refused
	return []row{{fmt.Sprintf("%d chats at once, 500 ms model, Feishu's limits",
		b.chats), "within 1.25× the least that they allow, none refused",
		fmt.Sprintf("%.2f× (%.2f s against %.2f s), %d refused",
			ratio, took.Seconds(), least.Seconds(), refused), ratio <= 1.25 && refused == 0}}, nil
}
