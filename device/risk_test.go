package device

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// None of the captured screens has a payment or a captcha on it.
func TestOrdinaryRealScreensRaiseFewAlarms(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "cases/screens"), "*.xml"))
	var flagged []string
	elements := 0
	for _, path := range paths {
		dump, _ := os.ReadFile(path)
		tree, err := screen.Parse(dump)
		if err != nil {
			t.Fatal(err)
		}
		l := screen.NewListing(tree)
		if pageRisk(l) != harmless {
			t.Errorf("%s would be handed over", filepath.Base(path))
		}
		for _, e := range l.Elements {
			elements++
			r, label := judge(l.Under(l.Aim(e)))
			if r >= captcha {
				t.Errorf("%s: %q would be handed over", filepath.Base(path), label)
			}
			if r != harmless {
				flagged = append(flagged, label)
			}
		}
	}
	slices.Sort(flagged)
	t.Logf("%d of %d elements would be asked about: %q", len(flagged), elements, slices.Compact(slices.Clone(flagged)))
	if elements < 1000 || len(flagged)*50 > elements {
		t.Error("the gate would ask about more than one element in fifty")
	}
}
