package cli

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/discordsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func (s *site) startDiscord() *discordsim.Server {
	sim, err := discordsim.Start(discordsim.Options{NoRateLimits: true})
	noError(s.T, err)
	s.Cleanup(sim.Close)
	s.env["DISCORD_API_BASE"] = sim.URL()
	return sim
}

func TestDoctorOnlyWarnsOfWhatIsNotSetUpYet(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.plug()
	s.has(s.ok("doctor"), "hermesd setup", "warn  phone", "USB debugging", "0 failures")
	if _, err := os.Stat(s.home); err == nil {
		t.Error("the doctor made the home")
	}
}

func TestDoctorPassesAWorkingInstallation(t *testing.T) {
	bothWays(t, func(s *site, ready func()) {
		s.useFeishu()
		s.useModel(alwaysSay("OK"))
		s.env["DISCORD_BOT_TOKEN"] = s.startDiscord().Token()
		s.ok("token", "list")
		ready()
		s.awaitLinks(2)
		findings := fromJSON[[]finding](s, "doctor")
		for _, want := range []finding{{fine, "home", ""}, {fine, "model", ""}, {fine, "feishu", ""}, {fine, "discord", ""}, {fine, "phone", ""}, {warned, "owner", ""}} {
			if !slices.ContainsFunc(findings, func(f finding) bool { return f.Subject == want.Subject && f.Verdict == want.Verdict }) {
				s.Errorf("no %v in %v", want, findings)
			}
		}
	})
}

func TestDoctorGivesTheFixForEachFailure(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.useFeishu()
	s.useModel(alwaysSay("OK"))
	discord := s.startDiscord()
	discord.SetMessageContent(false)
	s.env["DISCORD_BOT_TOKEN"], s.env["FEISHU_APP_SECRET"], s.env["OPENAI_API_KEY"] = discord.Token(), "wrong-secret", "wrong-key"
	s.phone.SetLink(phonesim.Unauthorized)
	noError(t, os.Mkdir(s.home, 0o700))
	noError(t, os.WriteFile(filepath.Join(s.home, "hermesd.db"), []byte("this is no database, though it is long enough to have a header"), 0o600))
	report := s.fails("doctor")
	s.has(report, "FAIL  database", "backup", "FAIL  model", "FAIL  feishu", "FAIL  discord", "Message Content", "Allow USB debugging", "5 failures")
	s.lacks(report, "wrong-secret", "wrong-key", discord.Token())
}

func TestDoctorWarnsOfAPhoneThatIsLockedOrCannotTypeChinese(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.phone.SetADBKeyboard(false)
	s.phone.Lock("1234")
	s.phone.SetSetting("secure enabled_accessibility_services", "com.example.reader/.Service")
	s.has(s.ok("doctor"), "warn  typing", "ADBKeyBoard", "device.unlockPin", "services: com.example.reader")
}
