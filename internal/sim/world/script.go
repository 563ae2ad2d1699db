package world

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
)

// A Plan is what the scripted model does about a request that contains When.
type Plan struct {
	When  string
	Steps []modelsim.Reply
	// Say is the reply after the last step.
	Say string
	// Read, if set, finds a value in the last step's result, which takes the place of "%s" in Say.
	Read *regexp.Regexp
	// Mark is what the model says of the steps after Say. It is "same" if empty.
	Mark string
}

// Open is the step that opens an app.
func Open(app string) modelsim.Reply {
	return modelsim.Use("app_open", `{"package_name":`+strconv.Quote(app)+`}`)
}

// Tap is the step that taps a label.
func Tap(label string) modelsim.Reply {
	return modelsim.Use("ui_click_text", `{"text":`+strconv.Quote(label)+`}`)
}

// Script follows the first plan that fits, and otherwise echoes the request's first line.
func Script(plans ...Plan) modelsim.Script {
	return func(r modelsim.Request) modelsim.Reply {
		for _, plan := range plans {
			if strings.Contains(r.Prompt(), plan.When) {
				return plan.next(r)
			}
		}
		line, _, _ := strings.Cut(r.Prompt(), "\n")
		return modelsim.Say("You said: " + line)
	}
}

func (p Plan) next(r modelsim.Request) modelsim.Reply {
	results, mark := r.Results(), ""
	if len(p.Steps) > 0 {
		mark = r.Mark(cmp.Or(p.Mark, "same"))
	}
	if len(results) < len(p.Steps) {
		return p.Steps[len(results)]
	}
	if p.Read == nil {
		return modelsim.Say(p.Say + mark)
	}
	last := results[len(results)-1].Text
	found := p.Read.FindStringSubmatch(last)
	if found == nil {
		return modelsim.Say("That did not work: " + last + r.Mark("failed"))
	}
	return modelsim.Say(strings.Replace(p.Say, "%s", found[1], 1) + mark)
}
