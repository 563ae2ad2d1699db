package replay

import (
	"maps"
	"strings"
	"testing"
)

func TestRunCommandIsParsed(t *testing.T) {
	name, args, ok := parseRun(`go a=1　b＝"x y" c= d='=' e=“好 的”`)
	if want := map[string]string{"a": "1", "b": "x y", "c": "", "d": "=", "e": "好 的"}; !ok || name != "go" || !maps.Equal(args, want) {
		t.Errorf("got %q %q %v", name, args, ok)
	}
	for _, bad := range []string{"", "go stray", `go a="x`, "go =1", "go a=1 2"} {
		if _, _, ok := parseRun(bad); ok {
			t.Errorf("took %q", bad)
		}
	}
}

func FuzzParseRun(f *testing.F) {
	f.Add(`go a=1 b="x y" c＝“z”`)
	f.Fuzz(func(t *testing.T, text string) {
		_, args, _ := parseRun(text)
		for key, value := range args {
			if key == "" || !strings.Contains(text, key) || !strings.Contains(text, value) {
				t.Errorf("made up %q=%q", key, value)
			}
		}
	})
}
