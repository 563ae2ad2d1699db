package cli

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/hermesgateway/hermes-gateway/gateway"
	"github.com/hermesgateway/hermes-gateway/internal/control"
	"github.com/hermesgateway/hermes-gateway/internal/sim/feishusim"
)

func TestBareRunSaysWhatIsMissingAndEndsCleanlyOnSIGTERM(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	s := newSite(t)
	cmd, stderr := exec.CommandContext(s.within(), os.Args[0], "run"), newTranscript()
	cmd.Env, cmd.Stderr, cmd.Dir = []string{asProgram + "=1"}, stderr, s.env["HOME"]
	for name, value := range s.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	noError(t, cmd.Start())
	res, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Post(stderr.await(t, `mcp=(\S+)\n`), "application/json", nil)
	noError(t, err)
	noError(t, res.Body.Close())
	if res.StatusCode != http.StatusUnauthorized {
		t.Errorf("MCP without a token: %s", res.Status)
	}
	noError(t, cmd.Process.Signal(syscall.SIGTERM))
	noError(t, cmd.Wait())
	s.has(stderr.String(), "no chat platform is configured", "no model is configured", "hermesd has stopped")
}

func TestLogsHoldNoSecret(t *testing.T) {
	s := newSite(t)
	const secret = `sk-"quoted\secret`
	s.env["OPENAI_API_KEY"] = secret
	run, _ := s.runGateway()
	log.Printf("a library prints %s", secret)
	run.interrupt()
	s.succeeds(run)

	logger, file := new(app).newLogger(s.config(), run.err)
	logger.With("bound", secret).WithGroup("g").Error("failed", "err", errors.New(secret), "raw", []byte(secret), "any", &struct{ Key string }{secret})
	noError(t, file.Close())
	var own strings.Builder
	logger, file = (&app{gateway: gateway.Options{Log: slog.New(slog.NewTextHandler(&own, nil))}}).newLogger(s.config(), io.Discard)
	logger.Info("a program's own logger gets "+secret, "err", errors.New(secret))
	noError(t, file.Close())
	s.has(own.String(), "own logger gets [redacted]", "err=[redacted]")
	written, err := os.ReadFile(filepath.Join(s.home, "logs", logName))
	noError(t, err)
	for _, text := range []string{run.err.String(), string(written)} {
		s.has(text, "a library prints [redacted]", "Key:[redacted]")
		s.lacks(text, "quoted")
	}
	for line := range strings.Lines(string(written)) {
		var record struct{ Time, Level, Msg string }
		if err := json.Unmarshal([]byte(line), &record); err != nil || record.Time == "" || record.Level == "" || record.Msg == "" {
			t.Errorf("not a record: %s", line)
		}
	}
}

func (s *site) takePort() string {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	noError(s.T, err)
	s.Cleanup(func() { ln.Close() })
	return strconv.Itoa(ln.Addr().(*net.TCPAddr).Port)
}

func TestTakenPortIsNamedBeforeAnythingConnects(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"HERMESD_PORT", "HERMESD_MCP_PORT"} {
		s := newSite(t)
		feishu := s.useFeishu()
		s.env[variable] = s.takePort()
		s.has(s.fails("run"), "port "+s.env[variable], variable)
		if n := feishu.Calls(feishusim.Bootstrap); n != 0 {
			t.Errorf("connected %d times", n)
		}
		s.has(s.fails("doctor"), "FAIL  port", variable)
	}
}

func TestSecondGatewayInAHomeIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.runGateway()
	s.has(s.fails("run"), "hermesd status", "--home")
}

func TestCommandsAndAStartingGatewayWaitForEachOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var wg sync.WaitGroup
	for i := range 6 {
		c := s.pipe("", "token", "create", "t"+strconv.Itoa(i))
		wg.Go(func() {
			if c.wait() != 0 {
				t.Error(c.err)
			}
		})
	}
	s.runGateway()
	wg.Wait()
	if tokens := fromJSON[[]control.Token](s, "token", "list"); len(tokens) != 6 {
		t.Errorf("tokens: %v", tokens)
	}
}

func TestStatusFailsUnlessRunning(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.has(s.fails("status"), "not running")
	s.has(s.fails("status", "--json"), `"running": false`)
	run, port := s.runGateway()
	s.has(s.ok("status"), "80%", "MCP: http://127.0.0.1:")
	s.env["HERMESD_PORT"] = port
	s.has(s.fails("status", "--check"), "no-model")
	run.interrupt()
	s.succeeds(run)
	s.has(s.fails("status", "--check"), "no answer at http://127.0.0.1:"+port)
}

func TestAChatThatHoldsTheHomeIsNotTakenForTheGateway(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	feishu := s.useFeishu()
	run, _ := s.runGateway()
	feishu.DM("ou_alice", "hello")
	_, err := feishu.WaitSent(s.within(), feishusim.DMChat("ou_alice"), 1)
	noError(t, err)
	s.lacks(s.ok("cron", "add", "0 8 * * *", "Check in"), "not running")
	run.interrupt()
	s.succeeds(run)

	in, typed := io.Pipe()
	defer typed.Close()
	chat := s.start(in, nil, "chat", "--json")
	chat.out.await(t, "ready")

	status := s.fails("status")
	s.has(status, "not running", "`hermesd chat` holds this home")
	s.lacks(status, "up for", "MCP:", "Chat platforms")
	s.has(s.fails("status", "--json"), `"running": false`, `"attached": true`)
	s.has(s.ok("cron", "add", "0 9 * * *", "Check out"), "Jobs fire once it is")
	code := fromJSON[control.People](s, "pairing", "list").Pending[0].Code
	s.has(s.ok("pairing", "approve", code), "The bot answers once it is")
	s.lacks(s.ok("config", "set", "logging.level", "debug"), restartAdvice)

	_, err = io.WriteString(typed, "/cron add 0 10 * * * | Look\n")
	noError(t, err)
	chat.out.await(t, "Jobs fire once it is")
	noError(t, typed.Close())
	s.succeeds(chat)
}

func TestConsoleLinkWorksUntilTheNext(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	_, s.env["HERMESD_PORT"] = s.runGateway()
	open := func(link string) int {
		origin, token, _ := strings.Cut(strings.TrimSpace(link), "/#token=")
		req, err := http.NewRequestWithContext(s.within(), http.MethodPost, origin+"/api/status", strings.NewReader("{}"))
		noError(t, err)
		req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		res, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
		noError(t, err)
		defer res.Body.Close()
		_, _ = io.Copy(io.Discard, res.Body)
		return res.StatusCode
	}
	first, second := s.ok("console"), s.ok("console")
	if old, current := open(first), open(second); old != http.StatusUnauthorized || current != http.StatusOK {
		t.Errorf("the old link gives %d and the new one %d", old, current)
	}
}
