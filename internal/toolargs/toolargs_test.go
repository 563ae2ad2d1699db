package toolargs

import (
	"bytes"
	"encoding/json"
	"testing"
)

var sample = Params{
	Int("x"), Flag("long"), Choice("way", "up", "down"), Text("note").Unlisted(),
	{Name: "id", Type: Integer}, {Name: "price", Type: Number},
}

func TestArgumentsAreCoercedOrRefusedByName(t *testing.T) {
	for given, want := range map[string]string{
		``:                                  `{}`,
		`{"x":"12","way":"","long":"True"}`: `{"long":true,"x":12}`,
		`{"x":10.6,"way":" UP","id":null}`:  `{"way":"up","x":11}`,
		`{"x":-0.2,"note":7}`:               `{"note":"7","x":0}`,
		`{"id":"13800138000","price":1.50}`: `{"id":13800138000,"price":1.50}`,
		`{"id":3.0}`:                        `{"id":3}`,
		`{"id":3.5}`:                        "id: want a whole number",
		`{"price":"NaN"}`:                   "price: want a number",
		`{"x":"NaN"}`:                       "x: want a number",
		`{"x":1e99}`:                        "x: want a number",
		`{"x":[1]}`:                         "x: want one integer, not a list or an object",
		`{"long":"maybe"}`:                  "long: want true or false",
		`{"way":"left"}`:                    "way: want one of up, down",
		`{"index":1}`:                       `there is no argument "index": it takes x, long, way, note, id, price`,
		`[1]`:                               "the arguments must be a JSON object",
	} {
		args, err := sample.Check(json.RawMessage(given))
		got := string(args.JSON())
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s gave %s, want %s", given, got, want)
		}
	}
}

func TestTheSchemaAndTheCheckAgreeOnWhatIsRequired(t *testing.T) {
	params := Params{Text("a").Needed(), Text("b").Unlisted(), {Name: "c", Type: Integer, Default: json.RawMessage("2")}}
	const want = `{"type":"object","properties":{"a":{"type":"string"},"c":{"type":"integer","default":2}},"required":["a"]}`
	if got := string(params.Schema()); got != want {
		t.Errorf("the schema is %s", got)
	}
	if _, err := params.Check(json.RawMessage(`{"a":null}`)); err == nil || err.Error() != "a is required" {
		t.Errorf("without a: %v", err)
	}
	if args, err := params.Check(json.RawMessage(`{"a":""}`)); string(args.JSON()) != `{"a":"","c":2}` {
		t.Errorf("with a alone: %s, %v", args.JSON(), err)
	}
}

func FuzzCheckedArgumentsPassUnchanged(f *testing.F) {
	f.Add(`{"x":"1e3","id":"-0","price":"1E2","way":"Down","note":true}`)
	f.Fuzz(func(t *testing.T, given string) {
		once, err := sample.Check(json.RawMessage(given))
		if err != nil {
			return
		}
		if twice, err := sample.Check(once.JSON()); err != nil || !bytes.Equal(once.JSON(), twice.JSON()) {
			t.Errorf("%s became %s, and then %s, %v", given, once.JSON(), twice.JSON(), err)
		}
	})
}

func TestAForeignSchemaIsHeldToOnlyAsFarAsItIsUnderstood(t *testing.T) {
	schema := json.RawMessage(`{"required":["a"],"properties":{
		"a":{"type":"string"},"n":{"type":"integer"},"u":{"type":["string","null"]},"o":{"type":"object"}}}`)
	for given, want := range map[string]string{
		`{"n":1}`:                            "a is required",
		`{"a":5,"n":"7"}`:                    `{"a":"5","n":7}`,
		`{"u":"3", "a":"<", "o":"1", "z":1}`: `{"u":"3", "a":"<", "o":"1", "z":1}`,
		`{"a":[1],"n":"many"}`:               `{"a":[1],"n":"many"}`,
	} {
		got, err := Conform(schema, json.RawMessage(given))
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("%s gave %s, want %s", given, got, want)
		}
	}
}
