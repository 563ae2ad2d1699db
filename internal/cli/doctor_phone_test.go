package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

// plugInForDrill gives the site a phone whose Settings has a search box, an account's name and a switch.
func (s *site) plugInForDrill(profile phonesim.Profile) {
	s.phone = phonesim.NewAs(profile)
	s.phone.SetResolution(360, 800)
	s.phone.Add(phonesim.App{Package: phonesim.Settings, Version: "14", Pages: map[string]phonesim.Page{
		"main": {Title: "Settings", Items: phonesim.Items(
			phonesim.Field("Search settings", "settings.query"),
			phonesim.Row("Zhang Wei", "13800138000", nil), phonesim.Switch("Wi-Fi", phonesim.WiFi),
		)},
	}})
	s.plug(s.phone)
}

func TestTheDrillTouchesNothingUnlessItIsAgreedTo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, answer := range []string{"n\n", "\n"} {
		s.has(s.succeeds(s.pipe(answer, "doctor", "--phone")), "not touched")
	}
	s.has(s.fails("doctor", "--phone"), "not agreed")
	s.has(s.fails("doctor", "--report", "x"), "add --phone")
	if n := s.phone.Commands(); n > 0 {
		t.Errorf("the phone got %d commands", n)
	}
}

func TestTheDrillPassesOnEachMakeAndLeavesThePhoneAsItWas(t *testing.T) {
	for _, profile := range phonesim.Profiles() {
		t.Run(profile.Name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.plugInForDrill(profile)
			keyboard := s.phone.Keyboard()
			out := s.succeeds(s.pipe("y\n", "doctor", "--phone"))
			for _, command := range []string{"uiautomator dump", "screencap", "input tap", "type Chinese", "dumpsys battery"} {
				if !regexp.MustCompile(`(?m)^ok +` + command + ` +\d+ ms$`).MatchString(out) {
					t.Errorf("%s did not pass:\n%s", command, out)
				}
			}
			want := []string{
				"stop " + phonesim.Settings, "open " + phonesim.Settings, "tap Search settings",
				"type nine, here", "clear", "type 你好", "clear", "swipe", "key home",
			}
			if got := s.phone.Log(); !slices.Equal(got, want) || s.phone.KeptAwake() || s.phone.Keyboard() != keyboard {
				t.Errorf("the phone did %q, and has the keyboard %s", got, s.phone.Keyboard())
			}
		})
	}
}

func TestTheDrillNamesOnlyThisVendorsSwitch(t *testing.T) {
	t.Parallel()
	const xiaomi, colorOS = "USB debugging (Security settings)", "Disable permission monitoring"
	s := newSite(t)
	s.plugInForDrill(phonesim.Xiaomi())
	s.phone.BlockInput(true)
	out := s.failed(s.pipe("y\n", "doctor", "--phone"))
	s.has(out, "FAIL  input tap", xiaomi)
	s.lacks(out, colorOS)

	s.plugInForDrill(phonesim.ColorOS())
	s.phone.SelectADBKeyboard(false)
	out = s.failed(s.pipe("y\n", "doctor", "--phone"))
	s.has(out, "warn  settings put", "FAIL  type ASCII", "warn  type Chinese", colorOS)
	s.lacks(out, xiaomi)
}

func TestTheDrillSendsNoInputOutsideSettings(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.plugInForDrill(phonesim.Stock())
	s.phone.OnProgram(func(args []string) {
		if args[0] == "screencap" {
			s.phone.Show(phonesim.Shop) // which has a search box too
		}
	})
	s.has(s.failed(s.pipe("y\n", "doctor", "--phone")), "Settings is not in front")
	s.phone.Lock("1234")
	s.has(s.failed(s.pipe("y\n", "doctor", "--phone")), "unlock it")
	if got := s.phone.Log(); len(got) != 2 || s.phone.ScreenOn() {
		t.Errorf("the phone did %q", got)
	}
}

func TestTheReportKeepsAndroidsWordsAndNothingPersonal(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.plugInForDrill(phonesim.Xiaomi())
	s.phone.AddNotification(phonesim.Notification{
		Package: "org.secret.dating", Title: "小王", Text: "health level: 4821\nmCallState=7733 :) 🙂",
	})
	file := filepath.Join(t.TempDir(), "phone.txt")
	s.succeeds(s.pipe("y\n", "doctor", "--phone", "--report", file))
	data, err := os.ReadFile(file)
	noError(t, err)
	s.has(string(data), "Redmi Sim Phone, Android 13", "mIsShowing=false", "cur=360x800", "level: 80", "android.title=",
		`resource-id="android:id/title"`, `bounds="[0,0][360,800]"`, "a picture of")
	s.lacks(string(data), "Zhang", "13800138000", "Wi-Fi", "小王", "health", "4821", "7733", "🙂", "dating", "example",
		s.phone.Serial(), "9774d56d", "31.23", "121.47")
}
