//go:build unix

package cli

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const awkwardPath = `/my files/50% "off" $HOME & it's <a\b>`

func TestServiceIsInstalledStartedAndRemoved(t *testing.T) {
	for _, c := range []struct{ manager, program, file, start, stop string }{
		{"systemd", "systemctl", ".config/systemd/user/hermesd.service", "--user enable --now hermesd.service", "--user disable --now"},
		{"launchd", "launchctl", "Library/LaunchAgents/hermesd.plist", "bootstrap gui/", "bootout gui/"},
		{"termux", "unused", ".termux/boot/hermesd", "", ""},
	} {
		s, calls := newSite(t), fakeProgram(t, c.program, "")
		s.env["DEEPSEEK_API_KEY"] = "sk-only-in-this-shell"
		file := filepath.Join(s.env["HOME"], c.file)
		printed := s.ok("service", "install", "--manager", c.manager, "--print")
		if _, err := os.Stat(file); err == nil || calls() != "" {
			t.Fatal("--print changed something")
		}
		s.has(s.ok("service", "install", "--manager", c.manager), "DEEPSEEK_API_KEY", ".env")
		if written, _ := os.ReadFile(file); string(written) != printed {
			t.Errorf("wrote %q, printed %q", written, printed)
		}
		s.has(printed, s.home)
		s.lacks(printed, "sk-only")
		s.has(calls(), c.start)
		s.ok("service", "uninstall", "--manager", c.manager)
		s.has(calls(), c.stop)
		s.has(s.ok("service", "uninstall", "--manager", c.manager), "No service is installed")
	}
}

func TestServiceThatDoesNotStartIsAFailure(t *testing.T) {
	s := newSite(t)
	fakeProgram(t, "systemctl", "echo Failed to connect to bus >&2; exit 1")
	s.has(s.fails("service", "install", "--manager", "systemd"), "Failed to connect to bus", "not started")
}

func TestSystemdGetsPathsAsTheyAre(t *testing.T) {
	text := systemdService("", launch{args: []string{"/a $b/hermesd", awkwardPath}}).text
	if want := `ExecStart="/a $b/hermesd" "/my files/50%% \"off\" $$HOME & it's <a\\b>"` + "\n"; !strings.Contains(text, want) {
		t.Errorf("no %s in\n%s", want, text)
	}
}

func TestLaunchdGetsPathsAsTheyAre(t *testing.T) {
	l := launch{args: []string{awkwardPath, "run"}, path: awkwardPath, errorLog: awkwardPath}
	var plist struct {
		Args []string `xml:"dict>array>string"`
	}
	noError(t, xml.Unmarshal([]byte(launchdService("", l).text), &plist))
	if !slices.Equal(plist.Args, l.args) {
		t.Errorf("it would run %q", plist.Args)
	}
}

func TestTermuxGetsPathsAsTheyAre(t *testing.T) {
	locks := fakeProgram(t, "termux-wake-lock", "")
	l := launch{args: []string{"printf", "%s|", "run", awkwardPath}, path: os.Getenv("PATH"), errorLog: filepath.Join(t.TempDir(), "error log")}
	out, err := exec.CommandContext(t.Context(), "/bin/sh", "-c", termuxService("", l).text).Output()
	if err != nil || string(out) != "run|"+awkwardPath+"|" || locks() == "" {
		t.Errorf("the script printed %q (%v), and took the wake lock %q", out, err, locks())
	}
}
