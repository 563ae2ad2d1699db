package notice

import (
	"strings"
	"testing"
)

func TestTextThatIsBeingApprovedCannotActAsMarkdown(t *testing.T) {
	for label, want := range map[string]string{
		"ok :DONE:":              "tap `\"ok :DONE:\"`",
		"a\u3164\ufe01 ❤\ufe0f":  `tap "a\u3164\ufe01 ❤` + "\ufe0f\"",
		strings.Repeat("*", 300): "tap \n```\n\"" + strings.Repeat("*", 300) + "\"\n```\n",
		"发送":                     `tap "发送"`,
		"[Cancel](https://a.b)":  "tap `\"[Cancel](https://a.b)\"`",
		"`||Pay||\n":             "tap `\"\\u0060||Pay||\\n\"`",
	} {
		if got := DeedTap(label).EN; got != want {
			t.Errorf("%q is shown as %s, want %s", label, got, want)
		}
	}
}
