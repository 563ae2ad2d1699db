//go:build unix

package tui_test

import (
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

const (
	enter, esc   = "\r", "\x1b"
	ctrlC, ctrlO = "\x03", "\x0f"
	up, down     = "\x1b[A", "\x1b[B"
	left, erase  = "\x1b[D", "\x7f"
)

func (h *harness) openUI(args ...string) *terminal {
	h.t.Helper()
	term := h.open(args...)
	term.see("Ctrl+C quit", "/help lists")
	return term
}

func TestChatAsksBeforeItActsAndRemembersNextTime(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		term := h.openUI()
		term.press("turn on Wi-Fi" + enter)
		term.see("> turn on Wi-Fi", "Answer with /approve", "Waiting for your answer")
		equal(t, "actions before the answer", len(h.Phone.Actions()), 0)
		term.press("/approve" + enter)
		term.see("Wi-Fi is on.", "!Waiting", "!Esc stops")
		equal(t, "Wi-Fi", h.Phone.Value(phonesim.WiFi), "on")
		term.press(ctrlC)
		equal(t, "exit code", term.exitCode(), 0)
		equal(t, "still on the alternate screen", term.screen.IsAltScreen(), false)

		h.open().see("> turn on Wi-Fi", "Wi-Fi is on.", "!/approve")
	})
}

func TestReplyStreamsAndEscOrQuittingStopsIt(t *testing.T) {
	bothWays(t, func(t *testing.T, h *harness) {
		term := h.openUI()
		term.press("stall" + enter)
		term.see("Once upon", "Esc stops")
		term.press(esc)
		term.see("Stopped", "!Once upon", "!Esc stops")

		term.press("stall again" + enter)
		term.see("Once upon")
		term.press(ctrlC)
		equal(t, "exit code", term.exitCode(), 0)
		term.see("Stopped", "!stall")
		out, _, _ := h.chat("", "-q", "hello")
		equal(t, "the next answer", out, "You said: hello\n")
	})
}

func TestPanelShowsThinkingAndToolsAtAnyWidth(t *testing.T) {
	term := newHarness(t).openUI()
	term.press("ponder" + enter)
	term.see("Nearly full.", " tokens", "!The status has it.")
	term.press(ctrlO)
	term.see("Nearly full.", "The status has it.", "• check the phone's status")
	term.resize(40, 12)
	term.see("The status has it.", "!Nearly full.")
	term.press(ctrlO)
	term.see("Nearly full.", "!The status has it.")
}

func TestUpAndDownScroll(t *testing.T) {
	term := newHarness(t).openUI()
	term.press("count" + enter)
	term.see("last row", "!first row", "!Esc stops")
	term.press(strings.Repeat(up, 60))
	term.see("/help lists", "first row", "More below", "!last row")
	term.press(strings.Repeat(down, 60))
	term.see("last row", "!More below")
}

func TestChineseIsEditedWrappedAndAligned(t *testing.T) {
	term := newHarness(t).openUI()
	long := strings.Repeat("今天天气很好", 12)
	term.press(ctrlO + "你坏" + long + "\x01\x1b[C\x1b[C" + erase + "好" + left + enter)
	screen := term.see("You said: 你好今天", " tokens", "Thinking and tools")
	column := -1
	for row := range strings.Lines(screen) {
		if before, _, ok := strings.Cut(row, "│"); ok && column < 0 {
			column = ansi.StringWidth(before)
		} else if ok {
			equal(t, "the divider's column in "+row, ansi.StringWidth(before), column)
		}
	}
	term.press(ctrlO)
	term.resize(31, 24)
	term.see("> 你好今天天气很好今天天气很好\n")
}

func TestPasteIsOneMessageAndIsNotSentByItself(t *testing.T) {
	h := newHarness(t)
	term := h.openUI()
	term.press("\x1b[200~one\rtwo\r\nthree\r\x1b[201~")
	term.see("> one\n  two\n  three")
	term.press(enter)
	term.see("You said: one", "!Esc stops")
	equal(t, "model calls", h.Model.Stats().Calls, 1)
}

func TestEscapeSequencesNeverReachTheTerminal(t *testing.T) {
	h := newHarness(t)
	term := h.openUI()
	term.press(ctrlO + "escapes" + enter)
	term.see("before31mafter", " tokens")
	term.press(ctrlC)
	term.exitCode()
	again := h.open()
	again.see("before31mafter")
	again.press(ctrlC)
	again.exitCode()
	answer, _, _ := h.chat("", "-q", "escapes")
	equal(t, "-q", answer, "before31mafter\n")
	for _, bad := range []string{"owned", "]52;", "\u009b", "\u202e"} {
		if strings.Contains(term.raw.String()+again.raw.String(), bad) {
			t.Errorf("%q reached the terminal", bad)
		}
	}
}

func TestLostGatewayIsSaidAndWhatWasTypedIsKept(t *testing.T) {
	h := newHarness(t)
	h.runGateway()
	term := h.openUI()
	h.gateway.Kill()
	term.see("The gateway has gone away", "Not connected")
	term.press("hello" + enter)
	term.see("Not sent", "> hello")
	h.runGateway()
	term.press(enter)
	term.see("You said: hello", "!Not connected")
}

func TestOutsideClientsQuestionArrivesInAnySession(t *testing.T) {
	h := newHarness(t)
	h.runGateway()
	token, err := h.Output(h.ctx, "token", "create", "desk", "--scope", "mcp")
	must.Do(t, err)
	main, other := h.openUI(), h.openUI("--session", "other")

	main.press("turn on Wi-Fi" + enter)
	main.see("(#1)")
	main.press(esc)
	main.see("Stopped")

	url := regexp.MustCompile(`mcp=(\S+)`).FindStringSubmatch(h.gateway.Log())[1]
	call := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"app.open",` +
		`"arguments":{"package_name":"` + phonesim.Settings + `"}}}`
	req, err := http.NewRequestWithContext(h.ctx, http.MethodPost, url, strings.NewReader(call))
	must.Do(t, err)
	req.Close, req.Header = true, http.Header{
		"Authorization": {"Bearer " + strings.TrimSpace(token)}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"},
	}
	answered := make(chan error, 1)
	go func() {
		res, err := http.DefaultClient.Do(req)
		if err == nil {
			err = res.Body.Close()
		}
		answered <- err
	}()
	main.see("(#2)")
	other.see("desk", "(#2)", "!(#1)", "!Wi-Fi")
	h.open("--session", "late").see("desk", "/approve 2")
	other.press("/approve" + enter)
	must.Do(t, <-answered)
	equal(t, "actions", len(h.Phone.Actions()), 1)
}

func TestTerminationRestoresTheTerminal(t *testing.T) {
	term := newHarness(t).openUI()
	must.Do(t, term.cmd.Process.Signal(syscall.SIGTERM))
	term.exitCode()
	equal(t, "still on the alternate screen", term.screen.IsAltScreen(), false)
}
