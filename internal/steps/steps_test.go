package steps

import (
	"encoding/json"
	"errors"
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type header struct {
	Name   string `json:"name,omitempty"`
	Answer string `json:"answer,omitempty"`
}

type extra struct {
	Target struct {
		Text string `json:"text,omitempty"`
	} `json:"target,omitzero"`
}

func load(text string, d Dialect) (*File[header, extra], error) {
	f, err := Parse[header, extra]("f", text, d)
	if err != nil {
		return nil, err
	}
	known := func(tool string) bool { return tool == "tap" || tool == "type" }
	return f, f.Check(Rules{Dialect: d, Known: known, Texts: map[string]string{"answer": f.Header.Answer}})
}

// play returns each filled step's arguments and target, then the answer.
func play(t rapid.TB, f *File[header, extra], d Dialect, args string) []string {
	t.Helper()
	scope, err := f.Params.Bind(json.RawMessage(args), d)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, step := range f.Steps {
		if step, err = step.Fill(scope); err != nil {
			t.Fatal(err)
		}
		got = append(got, string(step.Args)+step.Extra.Target.Text)
		scope.Record("did " + step.Tool)
	}
	return append(got, scope.Text(f.Header.Answer))
}

const shortcut = `name: go
params:
  城市: Where to go
  times: {type: integer, default: 2}
steps:
  - tool: type
    args:
      text: {城市}
      code: 007
      at: 08:30
  - tool: tap
    args: {count: "{times}", note: "{0} x{times} {{}0}"}
    target: {text: "{{城市}}站"}
answer: "{1}"
`

const manifest = "{\"version\": 1,\n\t\"params\": [{\"name\": \"q\"}, {\"name\": \"n\", \"type\": \"number\", \"required\": false}],\n" +
	`"steps": [{"tool": "type", "args": {"text": "{{ q }} \ud83d\ude42 \/ a{3}", "n": "{{n}}"}}, {"tool": "tap", "args": {"in": ["{{prev_output}}"]}}]}`

func TestPlaceholdersAreFilled(t *testing.T) {
	for _, c := range []struct {
		dialect    Dialect
		text, args string
		want       []string
	}{
		{Shortcut, shortcut, `{"城市":"北京"}`,
			[]string{`{"text":"北京","code":"007","at":"08:30"}`, `{"count":2,"note":"did type x2 {0}"}北京站`, "did tap"}},
		{Manifest, manifest, `{"q":5}`, []string{`{"text":"5 🙂 / a{3}","n":null}`, `{"in":["did type"]}`, ""}},
		{Manifest, manifest, `{"q":"","n":" 1.5"}`, []string{`{"text":" 🙂 / a{3}","n":1.5}`, `{"in":["did type"]}`, ""}},
	} {
		f, err := load(c.text, c.dialect)
		if err != nil {
			t.Fatal(err)
		}
		if got := play(t, f, c.dialect, c.args); !reflect.DeepEqual(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestFaultsPointAtTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"steps:\n- tool: tap\n- tool: tapp":                               `f:3: there is no tool "tapp"`,
		"{\"steps\": [\n{\"tool\": \"tap\"},\n{\"tool\": \"x\"}]}":        `f:3: there is no tool "x"`,
		"steps:\n- {tool: tap, target: {text: '{who}'}}":                  `f:2: placeholder "who" has no parameter`,
		"name: a\nparams: [who]\nsteps: [tool: tap]":                      `f:2: parameter "who" has no placeholder`,
		"steps:\n- {tool: tap, args: {a: '{0}'}}":                         "f:2: placeholder 0 is not an earlier step",
		"steps:\n- {tool: tap, args: {a: '{{prev_output}}'}}":             "f:2: prev_output has no value",
		"steps: [tool: tap]\nanswer: '{1}'":                               "f:2: placeholder 1",
		"steps:\n" + strings.Repeat("- tool: tap\n", MaxSteps+1):          "f:52: there are 51 steps",
		"steps:\n- tool: tap\n  targte: x":                                `f:3: unknown field "targte"`,
		"steps:\n- tool: tap\n  tool: type":                               `f:3: "tool" is given twice`,
		"steps:\n- tool: tap\n  args: [1]":                                "f:3: args: want",
		"steps:\n- tap":                                                   "f:2: a step needs a tool",
		"\nname: [1]":                                                     "f:2: name: want string, not array",
		"params:\n- {name: n, type: int}":                                 `f:2: parameter "n" has type "int"`,
		"params:\n- {name: n, type: number, default: x}":                  "f:2: default of n",
		"params: [a, a]":                                                  "declared twice",
		"params: [3]":                                                     "cannot name a parameter",
		"name: &a x\nanswer: *a":                                          "f:2: aliases",
		"name: a\nanswer: a: b":                                           "f:2: not valid YAML",
		"{\n\"name\": 1,\n}":                                              "f:3: not valid JSON",
		`{"a":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "}": "nested more than",
		"# nothing": "f:1: the file is empty",
	} {
		if _, err := load(text, Shortcut); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func TestArgumentsAreChecked(t *testing.T) {
	f, err := load(shortcut, Shortcut)
	if err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		`{}`: "城市 is required", `{"城市":["a"]}`: "not a list", `{"城市":"a","times":"1,\"x\":2"}`: "times: want a number",
		`{"城市":"a","time":1}`: `no argument "time"`, `3`: "JSON object",
	} {
		if _, err := f.Params.Bind(json.RawMessage(args), Shortcut); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
	want := `{"type":"object","properties":{"times":{"type":"integer","default":2},"城市":{"type":"string","description":"Where to go"}},"required":["城市"]}`
	if got := string(f.Params.Args().Schema()); got != want {
		t.Errorf("schema = %s", got)
	}
}

func TestAnyTextSurvivesWritingReadingAndFilling(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := rapid.OneOf(rapid.String(),
		rapid.SampledFrom([]string{"{", "}", "{p}", "{0}", `"`, `\`, "\n", " ", "null", "12", "yes", ": ", "#", "<<"}))
	texts := rapid.Map(rapid.SliceOfN(pieces, 0, 5), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		learned, given := texts.Draw(t, "learned"), texts.Draw(t, "given")
		step := Step[extra]{Tool: "type", Args: json.RawMessage(`{"a":` + string(quote(Escape(learned))) + `,"b":"{p}"}`)}
		written, err := (&File[header, extra]{Params: Params{{Name: "p"}}, Steps: []Step[extra]{step}}).YAML()
		if err != nil {
			t.Fatal(err)
		}
		f, err := load(string(written), Shortcut)
		if err != nil {
			t.Fatal(err)
		}
		want := `{"a":` + string(quote(learned)) + `,"b":` + string(quote(given)) + `}`
		if got := play(t, f, Shortcut, `{"p":`+string(quote(given))+`}`)[0]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(shortcut, true)
	f.Add(manifest, false)
	f.Fuzz(func(t *testing.T, text string, isShortcut bool) {
		d := map[bool]Dialect{true: Shortcut, false: Manifest}[isShortcut]
		file, err := load(text, d)
		if err != nil {
			if _, ok := errors.AsType[*Error](err); !ok {
				t.Errorf("a fault has no place: %v", err)
			}
			return
		}
		scope := &Scope{dialect: d}
		for _, step := range file.Steps {
			if step, err := step.Fill(scope); err != nil || !json.Valid(step.Args) {
				t.Errorf("a checked step became %s: %v", step.Args, err)
			}
		}
	})
}
