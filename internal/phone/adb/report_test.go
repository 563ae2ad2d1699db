package adb

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

func TestARealDumpInAReportKeepsItsShapeAndNoLabel(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Shared(t, "cases/screens"), "*.xml"))
	must.Do(t, err)
	for _, file := range files {
		dump, err := os.ReadFile(file)
		must.Do(t, err)
		scrubbed := scrubHierarchy(string(dump))
		tree, err := screen.Parse([]byte(scrubbed))
		must.Do(t, err)
		equal(t, strings.Count(scrubbed, "<node"), strings.Count(string(dump), "<node"))
		for n := range tree.All() {
			if labels := strings.Trim(n.Text+n.Desc+n.Hint, "*"); labels != "" {
				t.Errorf("%s keeps %q", file, labels)
			}
		}
	}
}

func TestAWindowsTitleIsMaskedWithItsNumbers(t *testing.T) {
	equal(t, scrub("  mCurrentFocus=Window{5d1c0de u10 4821 Dr. Li}\n", plain), "  mCurrentFocus=Window{* u10 * * *}\n")
}

func TestTheDrillFindsTheSearchBoxOfARealSettingsAndNothingElse(t *testing.T) {
	for name, want := range map[string]string{
		"seq-wifi-2-settings-home": "Search settings", "seq-wifi-5-internet-wifi-on": "", "seq-miui-3-display": "",
	} {
		dump, err := os.ReadFile(testenv.Shared(t, "cases/screens/"+name+".xml"))
		must.Do(t, err)
		tree, err := screen.Parse(dump)
		must.Do(t, err)
		got := ""
		if box := searchBox(screen.NewListing(tree)); box != nil {
			got = box.Label()
		}
		equal(t, got, want)
	}
}

func FuzzAReportKeepsNoNumberOrForeignWordOfAMessage(f *testing.F) {
	f.Add("android.text=String (code 4821, 你好)\nlevel: 5 u0")
	f.Add(`<hierarchy><node text='a" index="4821' 你好="true"><`)
	leak := regexp.MustCompile(`[^\x00-\x7f]|\b\d`)
	f.Fuzz(func(t *testing.T, text string) {
		for line := range strings.Lines(text) {
			if kept, _ := scrubLine(line, personal); leak.MatchString(kept) {
				t.Errorf("%q became %q", line, kept)
			}
		}
		if kept := scrubHierarchy(text); strings.ContainsFunc(kept, func(r rune) bool { return r > '~' }) {
			t.Errorf("%q became %q", text, kept)
		}
	})
}
