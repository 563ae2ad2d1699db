package main

import (
	"context"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
)

// linear runs the packages' own benchmarks, which hold the inputs that are hardest on them.
func (*bench) linear(ctx context.Context) (rows []row, err error) {
	// Ten times the input takes ten times as long if the work is linear, and a hundred if it is quadratic.
	const limit = 20
	for _, c := range []struct{ what, pkg, benchmark string }{
		{"Markup stripping", "/internal/text/markup", "^BenchmarkStrip$"},
		{"Splitting", "/delivery", "^BenchmarkSplit$"},
		{"Screen listing", "/internal/screen", "^BenchmarkListing$"},
	} {
		out, err := exec.CommandContext(ctx, "go", "test", "-run=^$", "-bench="+c.benchmark, "-benchtime=100ms",
			"-count=3", module+c.pkg).CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("run %s: %w\n%s", c.benchmark, err, out)
		}
		growth := timeGrowth(string(out))
		if len(growth) == 0 {
			return nil, fmt.Errorf("%s has no input at two sizes:\n%s", c.benchmark, out)
		}
		worst := slices.Max(growth)
		rows = append(rows, row{c.what + " at ten times the size", fmt.Sprintf("linear: under %d× the time", limit),
			fmt.Sprintf("%.1f×%s", worst, either(len(growth) > 1,
				fmt.Sprintf(" (the worst of %d inputs)", len(growth)), "")), worst < limit})
	}
	return rows, nil
}

// timeGrowth reads benchmarks named NAME/SIZE, the smaller size first, and
// returns for each name how many times longer the larger took, at best.
func timeGrowth(output string) (growth []float64) {
	var order []string
	best := map[string]float64{}
	for line := range strings.Lines(output) {
		words := strings.Fields(line)
		if len(words) < 4 || words[3] != "ns/op" {
			continue
		}
		name := words[0]
		ns, _ := strconv.ParseFloat(words[2], 64) // testing wrote it
		if best[name] == 0 {
			order, best[name] = append(order, name), ns
		}
		best[name] = min(best[name], ns)
	}
	for pair := range slices.Chunk(order, 2) {
		if len(pair) != 2 || path.Dir(pair[0]) != path.Dir(pair[1]) {
			return nil
		}
		growth = append(growth, best[pair[1]]/best[pair[0]])
	}
	return growth
}
