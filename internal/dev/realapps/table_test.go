package realapps

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

var explain = flag.Bool("explain", false, "say what went wrong in each case that counts against a figure")

// heldOut are the apps that matching was not tuned on.
var heldOut = []string{
	"com.autonavi.minimap", "com.coloros.note", "com.coloros.weather2", "com.google.android.youtube",
	"com.heytap.browser", "com.simplemobiletools.calendar",
}

// A row counts the cases of which something is true, for the tuned and the held-out apps apart.
type row struct {
	name string
	// faults marks a row that counts what should not happen.
	faults bool
	// reached is the count over all apps that may not get worse.
	reached int

	mu          sync.Mutex
	tuned, held share
}

type share struct{ count, of int }

func (s share) String() string { return fmt.Sprintf("%d of %d", s.count, s.of) }

// add counts one case. about says which it is and how it went.
func (r *row) add(t *testing.T, app string, counts bool, about string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	part, name := &r.tuned, "tuned"
	if slices.Contains(heldOut, app) {
		part, name = &r.held, "held out"
	}
	part.of++
	if counts {
		part.count++
	}
	if *explain && counts == r.faults {
		t.Logf("%s (%s): %s", r.name, name, about)
	}
}

// report prints the rows, and fails the test if one is worse than what was reached.
func report(t *testing.T, rows ...*row) {
	lines := []string{"", "| | Tuned apps | Held-out apps | All |", "|---|---|---|---|"}
	for _, r := range rows {
		all := share{r.tuned.count + r.held.count, r.tuned.of + r.held.of}
		lines = append(lines, fmt.Sprintf("| %s | %v | %v | %v |", r.name, r.tuned, r.held, all))
		if all.of == 0 || r.faults && all.count > r.reached || !r.faults && all.count < r.reached {
			t.Errorf("%s: %v, where %d was reached. Run with -explain", r.name, all, r.reached)
		}
	}
	t.Log(strings.Join(lines, "\n"))
}

// inParallel runs more cases at once than there are cores, since a replay that has lost its way mostly waits.
func inParallel[T any](cases []T, run func(T)) {
	var group sync.WaitGroup
	slots := make(chan struct{}, 16)
	for _, c := range cases {
		slots <- struct{}{}
		group.Go(func() {
			run(c)
			<-slots
		})
	}
	group.Wait()
}
