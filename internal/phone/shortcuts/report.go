package shortcuts

// An Ending says how a replay ended.
type Ending string

// The endings.
const (
	Done Ending = "done"
	// Lost is a screen that was not the expected one. A model can go on from it.
	Lost Ending = "lost"
	// Denied is an owner's no.
	Denied Ending = "denied"
	// Blocked is a step that the gate or a precondition would not let run.
	Blocked Ending = "blocked"
	// Failed is a phone that cannot be used, or a step whose outcome is unknown.
	Failed Ending = "failed"
)

// A Report is the structured result of a shortcut's tool.
type Report struct {
	Ending Ending `json:"ending"`
	// Ran and Left describe the steps that were taken, and those that were not.
	Ran  []string `json:"ran,omitempty"`
	Left []string `json:"left,omitempty"`
	// Why explains any ending but Done.
	Why    string  `json:"why,omitempty"`
	Values []Value `json:"values,omitempty"`
	// Results are what the steps fetched that are not values, such as a list of notifications.
	Results []string `json:"results,omitempty"`
	// Confirmed marks a replay that tapped something which sends, deletes or confirms.
	Confirmed bool `json:"confirmed,omitempty"`
	// Seen are the words that show that the task worked, for each app in which it has a proof.
	Seen []string `json:"seen,omitempty"`
	// Unseen marks a replay whose last tap left the screen as it was.
	Unseen bool `json:"unseen,omitempty"`
	// Showing is the title of the screen that the last action led to.
	Showing string `json:"showing,omitempty"`
	// Reply and Ask are the file's, filled in.
	Reply string `json:"reply,omitempty"`
	Ask   string `json:"ask,omitempty"`
}
