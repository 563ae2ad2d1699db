package model

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/config"
	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
)

// A recording is a real answer of a provider, and what it holds.
type recording struct {
	path, api, provider, text, calls string
	status, input, output            int
}

func recordings(t *testing.T) (all []recording) {
	dir := testenv.Shared(t, "cases/model-streams")
	rows := strings.Split(strings.TrimSpace(string(must.Get(os.ReadFile(filepath.Join(dir, "index.tsv"))))), "\n")
	for _, row := range rows[1:] {
		cells := strings.Split(row, "\t")
		r := recording{path: filepath.Join(dir, cells[0]), api: cells[1], provider: cells[2], text: cells[4], calls: cells[5]}
		r.status = must.Get(strconv.Atoi(cells[3]))
		r.input, _ = strconv.Atoi(cells[6])
		r.output, _ = strconv.Atoi(cells[7])
		all = append(all, r)
	}
	return all
}

// playing returns a chain whose provider gives the recording to every request, and the latest request's body.
func (r recording) playing(t *testing.T, id string) (*Chain, *[]byte) {
	answer, sent := string(must.Get(os.ReadFile(r.path))), new([]byte)
	c := offline(t, r.provider, r.api, func(req *http.Request) (*http.Response, error) {
		*sent = must.Get(io.ReadAll(req.Body))
		return respond(r.status, nil, answer)
	})
	c.backoff, c.longestWait = 0, 0
	return only(c, r.provider+"/"+id), sent
}

func TestRecordedAnswersGiveTheirTextCallsAndUsage(t *testing.T) {
	for _, r := range recordings(t) {
		if strings.HasPrefix(r.text, "error:") {
			continue
		}
		t.Run(filepath.Base(r.path), func(t *testing.T) {
			chain, _ := r.playing(t, "m")
			resp, err := chain.Call(t.Context(), hi)
			if err != nil {
				t.Fatal(err)
			}
			if text := []rune(resp.Text); string(text[:min(len(text), 40)]) != parse[string](r.text) {
				t.Errorf("text = %q, want %s", resp.Text, r.text)
			}
			if got, want := parse[[]plainCall](string(encode(resp.Calls))), parse[[]plainCall](r.calls); len(got)+len(want) > 0 &&
				!reflect.DeepEqual(got, want) {
				t.Errorf("calls = %v, want %v", got, want)
			}
			if resp.usage.input != r.input || resp.usage.output != r.output {
				t.Errorf("usage = %+v, want %d in and %d out", resp.usage, r.input, r.output)
			}
			if resp.Truncated != strings.HasSuffix(r.path, "-cut.txt") {
				t.Errorf("truncated = %v", resp.Truncated)
			}
		})
	}
}

type plainCall struct {
	ID, Name string
	Args     map[string]json.RawMessage
}

func parse[T any](text string) (v T) {
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		panic(err)
	}
	return v
}

func TestRecordedFailuresAreKnownAndTheirReasonIsPassedOn(t *testing.T) {
	kinds := map[string]kind{
		"overflow": overflow, "notFound": unknownModel, "badImage": badImage, "badKey": badKey, "rateLimited": rateLimited,
		"unavailable": unavailable, "noTools": toolsRefused, "noCredit": noCredit, "rejected": rejected,
	}
	// The reason is the last message in the recording, however deeply it is wrapped.
	reasons := matching(`"(?:message|msg)\\?": ?\\?"([^"\\]{1,60})`)
	for _, r := range recordings(t) {
		name, failed := strings.CutPrefix(r.text, "error:")
		if !failed {
			continue
		}
		t.Run(filepath.Base(r.path), func(t *testing.T) {
			chain, _ := r.playing(t, "m")
			if _, f := chain.budget.client.attempt(t.Context(), chain.current, hi); f == nil || f.kind != kinds[name] {
				t.Errorf("failure = %#v, want %s", f, name)
			}
			found := reasons().FindAllStringSubmatch(string(must.Get(os.ReadFile(r.path))), -1)
			_, err := chain.Call(t.Context(), hi)
			wantError(t, err, strings.TrimSpace(found[len(found)-1][1]))
		})
	}
}

func TestWhatGoesBackAgreesWithTheAcceptedFollowUps(t *testing.T) {
	// The other client sent Ollama its reasoning under two names, and Grok its summary as text.
	alsoUnder := map[string]string{"reasoning_content": "reasoning", "text": "summary"}
	compared := []string{
		"id", "call_id", "tool_call_id", "tool_use_id", "name", "signature", "thoughtSignature", "data",
		"thinking", "reasoning", "reasoning_content", "text",
	}
	for _, r := range recordings(t) {
		accepted, err := os.ReadFile(strings.TrimSuffix(r.path, ".txt") + ".next.json")
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		t.Run(filepath.Base(r.path), func(t *testing.T) {
			chain, sent := r.playing(t, parse[struct{ Model string }](string(accepted)).Model+"-m")
			resp := must.Get(chain.Call(t.Context(), hi))
			next := Request{Messages: []Message{hi.Messages[0], resp.Message}}
			for _, call := range resp.Calls {
				next.Messages = append(next.Messages, Message{Role: ToolResult, Answers: call, Text: "done"})
			}
			must.Get(chain.Call(t.Context(), next))
			ours, theirs := handedBack(*sent), handedBack(accepted)
			for _, member := range compared {
				for _, value := range theirs[member] {
					if !slices.Contains(ours[member], value) && !slices.Contains(ours[alsoUnder[member]], value) {
						t.Errorf("%s %.80q is missing, among %.80q", member, value, ours[member])
					}
				}
			}
			if len(theirs["name"]) == 0 {
				t.Error("the follow-up has no call to compare")
			}
		})
	}
}

// handedBack gathers, by member, the strings of a request's entries that follow the user's message.
func handedBack(request []byte) map[string][]string {
	body := parse[struct{ Messages, Input, Contents []fields }](string(request))
	entries := slices.Concat(body.Messages, body.Input, body.Contents)
	first := slices.IndexFunc(entries, func(e fields) bool { return string(e["role"]) == `"user"` })
	found := map[string][]string{}
	var walk func(member string, value json.RawMessage)
	walk = func(member string, value json.RawMessage) {
		switch value[0] {
		case '"':
			found[member] = append(found[member], parse[string](string(value)))
		case '[':
			for _, item := range parse[[]json.RawMessage](string(value)) {
				walk(member, item)
			}
		case '{':
			object := parse[fields](string(value))
			if object["tool_use_id"] != nil || object["tool_call_id"] != nil {
				delete(object, "content") // a tool's result is the client's own
			}
			for name, inner := range object {
				walk(name, inner)
			}
		}
	}
	walk("", encode(entries[first+1:]))
	return found
}

func TestOddAnswersThatUsersMetAreRead(t *testing.T) {
	dir := testenv.Shared(t, "cases/inputs/provider")
	for name, want := range map[string]string{
		"arguments-a.sse":           `memory_search{"query":"tea"}`,
		"field-shape-a.sse":         `memory_search{"query": "tea"}`,
		"no-finish-reason-a.sse":    "It is 80%.",
		"error-in-200-a.200.json":   "no credit left (insufficient balance)",
		"content-filter-a.400.json": "Content Exists Risk",
		"overflow-a.400.json":       "context window",
	} {
		r := recording{path: filepath.Join(dir, name), api: config.APIChat, provider: "p", status: http.StatusOK}
		if strings.Contains(name, ".400.") {
			r.status = http.StatusBadRequest
		}
		chain, _ := r.playing(t, "m")
		chain.current.ContextWindow = 8192
		if got := outcome(chain.Call(t.Context(), hi)); !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", name, got, want)
		}
	}
}
