package gate

import (
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/notice"
)

// Keys is typing, Delete or Enter, which all go to the view that has the focus.
type Keys struct {
	Text  string
	Enter bool // the key itself, or a newline in Text
}

func (k Keys) judge(now *Screen, _ OffLimits) Verdict {
	field, typed, enter := now.Tree.Focused(), k.Text, k.Enter
	switch r := pageRisk(now.Listing); {
	case r != Harmless:
		return Verdict{HandOver: r}
	case field != nil && field.Password, now.HasPassword() && (enter || field == nil):
		// Enter moves the focus on, and what follows it would be typed there.
		return Verdict{HandOver: Password}
	case now.App() == SystemUI:
		return Verdict{Refusal: errNotificationReply}
	case field == nil && (enter || typed != "") && (offersPayment(now.Listing) || dialogRisk(now.Listing) == Pays):
		return Verdict{HandOver: Pays} // Enter or a space presses the button that has the focus
	case !enter && field == nil && typed != "":
		return askBlind(now, notice.DeedType(typed))
	case !enter, field != nil && isSearch(now, field) && !strings.Contains(strings.TrimSuffix(typed, "\n"), "\n"):
		return Verdict{}
	case offersPayment(now.Listing):
		return Verdict{HandOver: Pays}
	}

	v := askAbout(now, notice.DeedEnter, draft(now, typed))
	v.Target, v.Sends = now.App()+": Enter", true
	if field == nil {
		v.Target, v.Blind = "", true // there is no telling what it activates
	}
	return v
}
