//go:build unix

package tui_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"go.uber.org/goleak"

	"github.com/hermesgateway/hermes-gateway/gateway"
	"github.com/hermesgateway/hermes-gateway/internal/cli"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/dev/rig"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
)

// asHermesd makes the test binary the program, which saves linking another.
const asHermesd = "TUI_TEST_AS_HERMESD"

func TestMain(m *testing.M) {
	if os.Getenv(asHermesd) != "" {
		os.Exit(cli.Main(gateway.Options{}))
	}
	goleak.VerifyTestMain(m)
}

const hostile = "before\x1b]0;owned\a\x1b[2J\x1b]52;c;aGk=\a\u009b31m\u202eafter"

var plans = []world.Plan{
	{
		When:  "Wi-Fi",
		Steps: []modelsim.Reply{world.Open(phonesim.Settings), world.Tap("Network & internet"), world.Tap("Wi-Fi")},
		Read:  regexp.MustCompile(`"Wi-Fi" (on|off)`), Say: "Wi-Fi is %s.",
	},
	{When: "ponder", Steps: []modelsim.Reply{
		{Reasoning: "The status has it.", Calls: modelsim.Use("android_get_status", "{}").Calls},
	}, Say: "Nearly full."},
	{When: "stall", Steps: []modelsim.Reply{{Text: "Once upon a time there was a phone that", Fault: modelsim.Stall}}},
	{When: "break", Steps: []modelsim.Reply{modelsim.Fail(401, "bad key")}},
	{When: "escapes", Steps: []modelsim.Reply{{Text: hostile, Reasoning: hostile}}},
	{When: "count", Say: "first row\n" + strings.Repeat("another row\n", 40) + "last row"},
}

type harness struct {
	*world.World
	rig.Install
	t       *testing.T
	ctx     context.Context
	gateway *rig.Process
}

func newHarness(t *testing.T) *harness {
	t.Helper()
	t.Parallel()
	w, err := world.Start(world.Options{}, world.Script(plans...))
	must.Do(t, err)
	t.Cleanup(w.Close)
	// The control socket's path must be short.
	home, err := os.MkdirTemp("", "tui") //nolint:usetesting // as above
	must.Do(t, err)
	t.Cleanup(func() { must.Do(t, os.RemoveAll(home)) })
	binary, err := os.Executable()
	must.Do(t, err)
	env := w.Env()
	env[asHermesd], env["TERM"], env["GORACE"] = "1", "xterm-256color", "atexit_sleep_ms=0"
	ctx, cancel := context.WithTimeout(t.Context(), 40*time.Second)
	t.Cleanup(cancel)
	return &harness{World: w, Install: rig.Install{Binary: binary, Home: home, Env: env}, t: t, ctx: ctx}
}

// bothWays runs a test attached in-process, and against a running gateway.
func bothWays(t *testing.T, test func(*testing.T, *harness)) {
	t.Helper()
	t.Parallel()
	t.Run("attached", func(t *testing.T) { test(t, newHarness(t)) })
	t.Run("running", func(t *testing.T) {
		h := newHarness(t)
		h.runGateway()
		test(t, h)
	})
}

func (h *harness) runGateway() {
	h.t.Helper()
	h.gateway = h.start("run")
	must.Do(h.t, h.gateway.WaitLog(h.ctx, "hermesd is running"))
}

func (h *harness) start(args ...string) *rig.Process {
	h.t.Helper()
	p, err := h.Start(h.ctx, args...)
	must.Do(h.t, err)
	h.t.Cleanup(p.Kill)
	return p
}

// chat runs `hermesd chat` to its end, with no terminal.
func (h *harness) chat(stdin string, args ...string) (stdout, stderr string, code int) {
	h.t.Helper()
	var out, errOut strings.Builder
	cmd := h.Command(h.ctx, append([]string{"chat"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must.Do(h.t, err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

// A terminal is a program on a pty, and an emulator that shows what it draws.
type terminal struct {
	*harness
	pty    *os.File
	cmd    *exec.Cmd
	drew   chan struct{}
	closed chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	raw    bytes.Buffer
}

func (h *harness) open(args ...string) *terminal {
	h.t.Helper()
	const columns, rows = 100, 24
	term := &terminal{
		harness: h, cmd: h.Command(h.ctx, append([]string{"chat"}, args...)...),
		screen: vt.NewEmulator(columns, rows), drew: make(chan struct{}, 1), closed: make(chan struct{}),
	}
	var err error
	term.pty, err = pty.StartWithSize(term.cmd, &pty.Winsize{Cols: columns, Rows: rows})
	must.Do(h.t, err)
	var answers sync.WaitGroup
	answers.Go(func() { _, _ = io.Copy(io.Discard, term.screen) })
	go func() {
		defer close(term.closed)
		_, _ = io.Copy(term, term.pty) // it ends with an error when the program does
		_ = term.cmd.Wait()
	}()
	h.t.Cleanup(func() {
		_ = term.cmd.Process.Kill()
		<-term.closed
		_ = term.screen.InputPipe().(io.Closer).Close()
		answers.Wait()
		_ = term.pty.Close()
	})
	return term
}

func (term *terminal) Write(data []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw.Write(data)
	select {
	case term.drew <- struct{}{}:
	default:
	}
	return term.screen.Write(data)
}

func (term *terminal) text() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.String()
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	_, err := term.pty.WriteString(keys)
	must.Do(term.t, err)
}

func (term *terminal) resize(columns, rows uint16) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen.Resize(int(columns), int(rows))
	must.Do(term.t, pty.Setsize(term.pty, &pty.Winsize{Cols: columns, Rows: rows}))
}

// see waits until the screen shows every text, and none of those that begin with "!".
func (term *terminal) see(texts ...string) string {
	term.t.Helper()
	for over := false; ; {
		screen, all := term.text(), true
		for _, text := range texts {
			text, absent := strings.CutPrefix(text, "!")
			all = all && strings.Contains(screen, text) != absent
		}
		if all {
			return screen
		}
		if over {
			term.t.Fatalf("the screen never came to %q:\n%s", texts, screen)
		}
		select {
		case <-term.drew:
		case <-term.closed:
			over = true
		}
	}
}

func (term *terminal) exitCode() int {
	<-term.closed
	return term.cmd.ProcessState.ExitCode()
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %#v, want %#v", what, got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("no %q in %q", part, text)
	}
}
