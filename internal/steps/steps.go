// Package steps is the file format that phone shortcuts and skill manifests
// share: declared parameters, and steps that each call a tool.
//
//	params:
//	  - {name: city, description: Where to go}
//	steps:
//	  - tool: ui.input_text
//	    args: {text: "{city}"}
//
// A file is YAML or JSON. Each kind of file adds fields of its own, to the top
// level (H) and to a step (X), as structs with json tags.
package steps

import (
	"encoding/json"
	"fmt"
)

// MaxSteps is the most steps that a file may have.
const MaxSteps = 50

// A File is a parsed file of steps.
type File[H, X any] struct {
	Path   string // names the file in errors
	Header H
	Params Params
	Steps  []Step[X]

	lines map[string]int // of the top-level keys
}

// A Step is one call of a tool.
type Step[X any] struct {
	Tool  string
	Args  json.RawMessage // a JSON object
	Extra X
	Line  int
}

// An Error is a fault at a place in a file.
type Error struct {
	Path    string
	Line    int // 0 if not known
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
}

// Errorf returns an Error at a line of the file.
func (f *File[H, X]) Errorf(line int, format string, args ...any) error {
	return &Error{f.Path, line, fmt.Sprintf(format, args...)}
}

// Line returns the line of a top-level key, or 1 if the file lacks it.
func (f *File[H, X]) Line(key string) int { return max(f.lines[key], 1) }
