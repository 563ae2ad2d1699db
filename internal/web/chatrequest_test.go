package web

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/store"
)

func FuzzChatRequest(f *testing.F) {
	f.Add(`{"user":"../other/ann#x","messages":[{"role":"user","content":"hi"}]}`)
	f.Add(`{"messages":[{"role":"system","content":"` + strings.Repeat("长", 2100) + `"},{"role":"user","content":[{"text":"hi"}]}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		var req chatRequest
		if json.Unmarshal([]byte(body), &req) != nil || req.check() != nil {
			return
		}
		token := store.Token{Name: "mine", Hash: "0123456789"}
		m := req.message(token, strings.Clone)
		if rest, ok := strings.CutPrefix(m.Chat, chatPrefix(token)); !ok || strings.ContainsAny(rest, "/#:\n") {
			t.Errorf("the chat is %q", m.Chat)
		}
		for _, past := range m.Client.Earlier {
			if past.Text == "" || past.Reply == "" {
				t.Errorf("the roles do not alternate in %+v", m.Client.Earlier)
			}
		}
	})
}
