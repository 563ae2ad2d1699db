package model

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

// dearStream costs about ¥0.21 at the price of an unknown model.
const dearStream = `data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}],` +
	`"usage":{"prompt_tokens":10,"completion_tokens":2000}}` + "\n\n"

func isCapped(err error) bool { return errors.As(err, new(*capError)) }

func TestCallsInFlightCountAgainstTheDailyCap(t *testing.T) {
	for limit, want := range map[float64]int64{1: 5, 10: 20} {
		synctest.Test(t, func(t *testing.T) {
			c := offline(t, "p", config.APIChat, func(*http.Request) (*http.Response, error) {
				time.Sleep(time.Second)
				return respond(200, nil, dearStream)
			})
			c.cfg.Budget.DailyYuan = limit
			var answered atomic.Int64
			var calls sync.WaitGroup
			for range 20 {
				calls.Go(func() {
					if _, err := only(c, "p/m").Call(t.Context(), hi); !isCapped(err) {
						answered.Add(1)
					}
				})
			}
			calls.Wait()
			// A call waits for those that might have used the money, and is refused only if they did.
			if answered.Load() != want {
				t.Errorf("under ¥%v, %d calls were answered, want %d", limit, answered.Load(), want)
			}
		})
	}
}

func TestGuestsHaveCapsOfTheirOwnAndLeaveTheOwnerHalf(t *testing.T) {
	c := offline(t, "p", config.APIChat, func(*http.Request) (*http.Response, error) { return respond(200, nil, dearStream) })
	c.cfg.Budget.DailyYuan, c.cfg.Budget.GuestDailyYuan = 2, 0.65
	var news []string
	c.announce = func(_ context.Context, n CapNews) { news = append(news, n.Text.EN) }
	answers := func(guest string) (n int) {
		for range 10 {
			chain := must.Get(must.Get(c.Budget("", Spender{Guest: guest}, func(Charge) {})).Only(DefaultRoute, "p/m"))
			if _, err := chain.Call(t.Context(), hi); err == nil {
				n++
			}
		}
		return n
	}
	if ann, bob, owner := answers("feishu:ann"), answers("feishu:bob"), answers(""); ann != 3 || bob != 2 || owner != 5 {
		t.Errorf("answers: %d, %d and %d", ann, bob, owner)
	}
	if len(news) != 3 || !strings.Contains(news[0], "feishu:ann") || !strings.Contains(news[1], "Guests together") ||
		!strings.Contains(news[2], "daily budget of ¥2") || !strings.Contains(news[2], "is a guess") {
		t.Errorf("the owner was told %q", news)
	}
}

func TestDailyCapStartsAgainAtMidnight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := offline(t, "p", config.APIChat, func(*http.Request) (*http.Response, error) { return respond(200, nil, okStream) })
		c.cfg.Budget.DailyYuan = 1
		must.Get(only(c, "p/m").Call(t.Context(), hi))
		c.ledger.add("", 1)
		if _, err := only(c, "p/m").Call(t.Context(), hi); !isCapped(err) {
			t.Errorf("over the cap: %v", err)
		}
		time.Sleep(24 * time.Hour)
		must.Get(only(c, "p/m").Call(t.Context(), hi))
	})
}
