package web_test

import (
	"net/http"
	"os"
	"syscall"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

// The limit on a file's size is the whole process's, so this test is not parallel.
func TestHealthFailsWhileTheDiskRefusesWrites(t *testing.T) {
	h := newHarness(t, turnOnWiFi("hi"))
	for _, wait := range []error{h.Feishu.WaitConnected(h.ctx), h.Discord.WaitConnected(h.ctx)} {
		if wait != nil {
			t.Fatal(wait)
		}
	}
	// The log of writes cannot grow, and smaller files still can.
	full := uint64(must.Get(os.Stat(h.home.DB() + "-wal")).Size())
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: full, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	_, refused := control.CreateToken.Call(h.ctx, h.control, control.Token{Name: "lost", Scope: "api"})
	res := h.do("GET /health", "", "")
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil || refused == nil {
		t.Fatalf("restore the limit: %v; the write gave %v", err, refused)
	}
	if res.status != http.StatusServiceUnavailable || res.body != "{\"status\":\"unavailable\"}\n" {
		t.Errorf("got %d %q", res.status, res.body)
	}
	h.token("kept", access.ScopeAPI)
	h.do("GET /health", "", "").want(t, http.StatusOK, "ok")
}
