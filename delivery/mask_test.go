package delivery

import (
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

func TestOnlyContactsAreMasked(t *testing.T) {
	for text, want := range map[string]string{
		"来电13800138000，邮箱li.na@example.com.cn。":     "来电…8000，邮箱l…@…。",
		"+86 138-0013-8000 or 1 (415) 555-0123":     "+…8000 or …0123",
		"13800138000@example.com":                   "1…@…",
		"code 482913 at 2026-12-29 10:30, ¥1234.50": "code 482913 at 2026-12-29 10:30, ¥1234.50",
	} {
		if got := maskContacts(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestAReplyRefusedForItsContactsGoesOnceMoreWithoutThem(t *testing.T) {
	simulate(t, func(h *harness) {
		audit := refuse(platforms.Mask, 0)
		h.failNext(audit)
		h.post(Post{Chat: alice, Text: "Call 13800138000"})
		h.sees(alice, "Call …8000\n\n"+notice.ContactsMasked().EN)

		h.failNext(audit, audit)
		h.post(Post{Chat: bob, Text: "Call 13800138000"})
		if kept := h.unsent(); len(kept) != 1 || kept[0].Text != "Call 13800138000" {
			t.Errorf("after a second refusal the outbox has %+v", kept)
		}
	})
}
