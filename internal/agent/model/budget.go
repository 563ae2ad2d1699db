package model

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

const (
	perMillion = 1e6
	// leastAnswer is the fewest output tokens worth making a call for.
	leastAnswer = 256
)

// A Charge is what one call took.
type Charge struct {
	Model, Route  string
	Input, Output int
	Yuan          float64
}

// A Budget is what one run may spend, on all its models together. It is for one goroutine.
type Budget struct {
	client *Client
	name   string
	policy config.Policy
	spent  float64
	report func(Charge)
}

// Budget starts a run under the named policy, or the default one. Each call is given to report.
func (c *Client) Budget(policy string, report func(Charge)) (*Budget, error) {
	name := cmp.Or(policy, c.cfg.Budget.Default)
	limits, ok := c.cfg.Budget.Policies[name]
	if !ok {
		return nil, notice.Fail(notice.BudgetUnknownPolicy(name))
	}
	return &Budget{client: c, name: name, policy: limits, report: report}, nil
}

// price is in yuan for a token.
func (c *Client) price(m Model) config.Cost {
	cost := c.cfg.Budget.UnknownCost
	switch {
	case m.Cost != nil:
		cost = *m.Cost
	case m.Provider.Name == "ollama" || strings.HasSuffix(m.ID, ":free"):
		return config.Cost{}
	}
	rate := c.cfg.Budget.YuanPerDollar / perMillion
	return config.Cost{
		Input: cost.Input * rate, Output: cost.Output * rate,
		CacheRead: cmp.Or(cost.CacheRead, cost.Input) * rate, CacheWrite: cmp.Or(cost.CacheWrite, cost.Input) * rate,
	}
}

// allow returns how many output tokens a call may have, so that even a full
// answer stays within the window and the caps, or says which cap was reached.
func (b *Budget) allow(ctx context.Context, m Model, input, wanted int) (int, error) {
	limit := min(b.policy.MaxTokens, max(m.ContextWindow-input, leastAnswer))
	limit = min(limit, cmp.Or(m.MaxTokens, limit), cmp.Or(wanted, limit))
	left, daily := b.policy.MaxYuan-b.spent, false
	if cfg := b.client.cfg; cfg.Budget.DailyYuan > 0 {
		today, err := b.client.day.spent(ctx, cfg.Zone)
		if err != nil {
			return 0, err
		}
		if rest := cfg.Budget.DailyYuan - today; rest < left {
			left, daily = rest, true
		}
	}
	price := b.client.price(m)
	left -= float64(input) * max(price.Input, price.CacheWrite)
	switch {
	case price == config.Cost{} || left >= float64(limit)*price.Output:
		return limit, nil
	case left >= leastAnswer*price.Output:
		return int(left / price.Output), nil
	case daily:
		return 0, &capError{notice.Fail(notice.BudgetDailyCap(b.client.cfg.Budget.DailyYuan))}
	default:
		return 0, &capError{notice.Fail(notice.BudgetRunCap(b.name, b.policy.MaxYuan, b.spent, m.Cost == nil))}
	}
}

// A capError ends a run, where another failure would move on to a fallback.
type capError struct{ error }

func (e *capError) Unwrap() error { return e.error }

func (b *Budget) charge(m Model, route string, u usage) {
	price := b.client.price(m)
	yuan := float64(max(0, u.input-u.cacheRead-u.cacheWrite))*price.Input + float64(u.output)*price.Output +
		float64(u.cacheRead)*price.CacheRead + float64(u.cacheWrite)*price.CacheWrite
	if u.dollars != nil && *u.dollars > 0 && m.Provider.Name == "openrouter" {
		yuan = *u.dollars * b.client.cfg.Budget.YuanPerDollar
	}
	yuan = max(yuan, 0)
	b.spent += yuan
	b.client.day.add(yuan)
	b.report(Charge{Model: m.Ref, Route: route, Input: u.input, Output: u.output, Yuan: yuan})
}

// A day is the running total for the daily cap. It asks the store once a day.
type day struct {
	load SpentSince

	mu    sync.Mutex
	start time.Time
	yuan  float64
}

func (d *day) spent(ctx context.Context, zone *time.Location) (float64, error) {
	year, month, date := time.Now().In(zone).Date()
	midnight := time.Date(year, month, date, 0, 0, 0, 0, zone)
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.start.Equal(midnight) {
		yuan, err := d.load(ctx, midnight)
		if err != nil {
			return 0, fmt.Errorf("check the daily cap: %w", err)
		}
		d.start, d.yuan = midnight, yuan
	}
	return d.yuan, nil
}

func (d *day) add(yuan float64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.yuan += yuan
}
