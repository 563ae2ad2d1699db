package notice

import "testing"

func TestTextThatIsBeingApprovedCannotActAsMarkdown(t *testing.T) {
	for label, want := range map[string]string{
		"发送":                    `tap "发送"`,
		"[Cancel](https://a.b)": "tap `\"[Cancel](https://a.b)\"`",
		"`||Pay||\n":            "tap `\"\\u0060||Pay||\\n\"`",
	} {
		if got := DeedTap(label).EN; got != want {
			t.Errorf("%q is shown as %s, want %s", label, got, want)
		}
	}
}
