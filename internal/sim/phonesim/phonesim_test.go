package phonesim

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
)

func tap(t *testing.T, p *Phone, labels ...string) {
	t.Helper()
	for _, label := range labels {
		at, found := p.Find(label)
		if !found {
			t.Fatalf("no %q among %q", label, p.Labels())
		}
		p.Shell(t.Context(), fmt.Sprintf("input tap %d %d", at.X, at.Y))
	}
}

func TestTheShellCannotReachTheHost(t *testing.T) {
	dir := t.TempDir()
	file := filepath.ToSlash(filepath.Join(dir, "present"))
	if err := os.WriteFile(file, []byte("echo host"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, script := range []string{
		"cat F", "read x <F", "echo x >F", "[ -e F ]", "[ -r F ]", ". F", "F", "type F", "command -v F", "cd F/..", "exec F", "ls",
	} {
		if out, status := New().Shell(t.Context(), strings.ReplaceAll(script, "F", file)); status == 0 {
			t.Errorf("%s succeeded: %q", script, out)
		}
	}
	if out, _ := New().Shell(t.Context(), "echo "+filepath.ToSlash(dir)+"/*"); strings.Contains(out, "present") {
		t.Errorf("a glob listed %q", out)
	}
}

func TestItRefusesWhatARealPhoneRefuses(t *testing.T) {
	for script, want := range map[string]string{
		"input text 中文":                             "NullPointerException",
		"input text 'unclosed":                      "syntax error",
		"ime set com.android.adbkeyboard/.AdbIME":   "cannot be selected",
		"am start -n no.such/.App":                  "does not exist",
		"echo junk | cmd package install -r -S 5":   "INSTALL_PARSE_FAILED",
		"am broadcast -a ADB_INPUT_B64 --es msg YQ": "Broadcast completed",
	} {
		p := New()
		if out, _ := p.Shell(t.Context(), script); !strings.Contains(out, want) || len(p.Log()) > 0 {
			t.Errorf("%s said %q and did %q", script, out, p.Log())
		}
	}
}

func TestTheCheckInWorksUnderEachDisturbance(t *testing.T) {
	for name, disturb := range map[string]func(*Phone){
		"moved row":  func(p *Phone) { p.MoveRows(3) },
		"resolution": func(p *Phone) { p.SetResolution(720, 1280) },
		"pop-up":     func(p *Phone) { p.Popup("Rate us", "Later"); tap(t, p, "Later") },
	} {
		p := New()
		tap(t, p, "Check-in")
		before, _ := p.Find("Check in")
		disturb(p)
		if after, _ := p.Find("Check in"); after == before && p.Value(PopupChoice) == "" {
			t.Errorf("%s changed nothing", name)
		}
		if tap(t, p, "Check in", "Confirm"); p.Value(Points) != "130" {
			t.Errorf("%s: %s points after %q", name, p.Value(Points), p.Log())
		}
	}
}

func TestASlowPageShowsAfterItsDumps(t *testing.T) {
	p := New()
	p.SlowLoad(2)
	p.Show(CheckIn)
	for i := range 3 {
		if out, _ := p.Shell(t.Context(), "uiautomator dump && cat /sdcard/window_dump.xml"); strings.Contains(out, "Points") != (i == 2) {
			t.Errorf("dump %d: %s", i+1, out)
		}
	}
}

func TestTheCapturedWiFiSequencePlays(t *testing.T) {
	capture := func(name string) string {
		data, err := os.ReadFile(testenv.Shared(t, "cases/screens/seq-wifi-"+name+".xml"))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	p := New()
	p.PlayWiFi(capture("1-pixel-launcher"), capture("2-settings-home"), capture("3-network"), capture("4-internet-wifi-off"), capture("5-internet-wifi-on"))
	path := []string{"Settings", "Network & internet", "Internet", "Wi-Fi"}
	tap(t, p, path...)
	if p.Value(WiFi) != "on" || !slices.Equal(p.Taps(), path) || !strings.Contains(p.XML(), `checked="true"`) {
		t.Errorf("Wi-Fi is %s after %q", p.Value(WiFi), p.Log())
	}
}
