package shortcuts

import (
	"fmt"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// chat has room for three messages, and scrolls once it is full.
func chat(draft string, focused bool, messages ...string) *screen.Listing {
	nodes := fmt.Sprintf(`<node class="RecyclerView" scrollable="%t" bounds="[0,0][1000,1800]">`, len(messages) == 3)
	for i, text := range messages {
		nodes += view(0, i*600, 1000, i*600+600, text)
	}
	field := `</node><node class="android.widget.EditText" text="%s" focused="%t" bounds="[0,1800][800,2000]"/>`
	return page(nodes + fmt.Sprintf(field, draft, focused))
}

func TestMessageIsSentOnlyIfItIsSeenToLeave(t *testing.T) {
	const hi, odd = "Good morning", "The build failed"
	for name, c := range map[string]struct {
		before, after *screen.Listing
		sent          bool
	}{
		"it is added":                {chat(hi, true, hi), chat("", true, hi, hi), true},
		"it pushes its like out":     {chat(hi, true, hi, hi, hi), chat("", true, hi, hi, hi), true},
		"it pushes its like out too": {chat(hi, true, hi, "Hello", "Bye"), chat("", true, "Hello", "Bye", hi), true},
		"it speaks of failure":       {chat(odd, true), chat("", true, odd), true},
		"the field loses the focus":  {chat(hi, true), chat(hi, false), false},
		"it stays, in a full chat":   {chat(hi, true, hi, hi, hi), chat(hi, false, hi, hi, hi), false},
		"only yesterday's is there":  {chat(hi, true, hi, "Hello"), chat("", true, hi, "Hello"), false},
		"yesterday's, in a full one": {chat(hi, true, "Hello", "Bye", hi), chat("", true, "Hello", "Bye", hi), false},
		"the complaint quotes it":    {chat(hi, true), chat("", true, hi, "Could not send “Good morning”"), false},
	} {
		var step Step
		step.Extra.Proof.Shows = []string{c.before.Tree.Focused().Text}
		w := NewWitness(step, c.before)
		w.See(c.after)
		if doubt := w.Doubt(); (doubt == nil) != c.sent {
			t.Errorf("%s: the doubt is %v", name, doubt)
		}
	}
}
