package steps

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Rules are what Check holds a file to.
type Rules struct {
	Dialect Dialect
	// Known reports whether a tool exists.
	Known func(tool string) bool
	// Texts are the top-level fields, by key, that are filled after the last step.
	Texts map[string]string
	// WholeArgs says that the arguments are also passed on as they are, so a
	// parameter needs no placeholder.
	WholeArgs bool
}

// Check finds every fault that would otherwise stop a run halfway. It returns
// them joined, each an *Error.
func (f *File[H, X]) Check(r Rules) error {
	used, faults := f.checkParams()
	fault := func(line int, format string, args ...any) { faults = append(faults, f.Errorf(line, format, args...)) }
	checkText := func(text string, line, stepsBefore int) {
		r.Dialect.replace(text, func(name string) string {
			index, err := strconv.Atoi(name)
			_, declared := used[name]
			switch {
			case name == prevOutput && stepsBefore == 0:
				fault(line, "%s has no value: no step comes before this", prevOutput)
			case err == nil && (index < 0 || index >= stepsBefore):
				fault(line, "placeholder %s is not an earlier step: steps count from 0, and %d come before this", name, stepsBefore)
			case declared:
				used[name] = true
			case err != nil && name != prevOutput:
				fault(line, "placeholder %q has no parameter: declare it under params", name)
			}
			return ""
		})
	}
	if len(f.Steps) > MaxSteps {
		return f.Errorf(f.Steps[MaxSteps].Line, "there are %d steps, and the limit is %d: split the task", len(f.Steps), MaxSteps)
	}
	for i, step := range f.Steps {
		if !r.Known(step.Tool) {
			fault(step.Line, "there is no tool %q", step.Tool)
		}
		n, err := step.node()
		if err != nil {
			fault(step.Line, "%v", err)
			continue
		}
		eachText(n, func(n *yaml.Node) { checkText(n.Value, step.Line, i) })
	}
	for _, key := range slices.Sorted(maps.Keys(r.Texts)) {
		checkText(r.Texts[key], f.Line(key), len(f.Steps))
	}
	for _, p := range f.Params {
		if isUsed, declared := used[p.Name]; declared && !isUsed && !r.WholeArgs {
			fault(p.Line, "parameter %q has no placeholder: use it or remove it", p.Name)
		}
	}
	return errors.Join(faults...)
}

// checkParams returns the sound parameters' names, each marked as unused, and
// the faults of the others.
func (f *File[H, X]) checkParams() (used map[string]bool, faults []error) {
	used = map[string]bool{}
	for _, p := range f.Params {
		_, twice := used[p.Name]
		_, notNumber := strconv.Atoi(p.Name)
		switch {
		case p.Name == "" || p.Name == prevOutput || notNumber == nil || strings.TrimFunc(p.Name, isNameRune) != "":
			faults = append(faults, f.Errorf(p.Line, "%q cannot name a parameter: use a word such as city_name", p.Name))
			continue
		case twice:
			faults = append(faults, f.Errorf(p.Line, "parameter %q is declared twice", p.Name))
		case !isType(p.kind()):
			faults = append(faults, f.Errorf(p.Line, "parameter %q has type %q: use string, number, integer or boolean", p.Name, p.Type))
		case p.Default != nil:
			if _, err := p.checked(); err != nil {
				faults = append(faults, f.Errorf(p.Line, "default of %v", err))
			}
		}
		used[p.Name] = false
	}
	return used, faults
}
