package modelsim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
)

// complete fills in what a script may leave out.
func complete(reply Reply, req Request, serial int) Reply {
	reply.Calls = slices.Clone(reply.Calls)
	output := countText(reply.Text) + countText(reply.Reasoning)
	for i := range reply.Calls {
		c := &reply.Calls[i]
		c.ID = callID(req, reply, serial, i)
		c.Args = cmp.Or(c.Args, "{}")
		output += countText(c.Name) + countText(c.Args)
		if reply.Truncated && i == len(reply.Calls)-1 {
			c.Args = c.Args[:len(c.Args)/2]
		}
	}
	if reply.Usage == (Usage{}) {
		reply.Usage = Usage{Input: req.Tokens, Output: output}
	}
	if reply.Reasoning != "" {
		reply.signature = signReply(req, onlyIf(req.API != Anthropic || !req.hidesThinking, reply.Reasoning))
	}
	return reply
}

func callID(req Request, reply Reply, serial, i int) string {
	switch v := vendorOf(req.Model); {
	case v == mistral:
		return fmt.Sprintf("m%06d%02d", serial, i)
	case v == kimi: // these two start again in each answer
		return fmt.Sprintf("%s_%d", reply.Calls[i].Name, i)
	case v == groq:
		return fmt.Sprintf("functions.%s:%d", reply.Calls[i].Name, i)
	case reply.Reasoning != "":
		// The id carries the reasoning's signature, so that a later request
		// can be checked with no memory of this one.
		return fmt.Sprintf("call_%d_%d%s%s", serial, i, signedMark, sign(reply.Reasoning))
	default:
		return fmt.Sprintf("call_%d_%d", serial, i)
	}
}

func respond(w http.ResponseWriter, r *http.Request, d dialect, req Request, reply Reply) {
	if req.Stream {
		w.Header().Set("Content-Type", "text/event-stream")
		content, finish := d.stream(req, reply)
		switch reply.Fault {
		case NoFault:
			content = append(content, finish...)
		case StreamError:
			failure := event{data: d.errorBody(req, &Error{Status: 529, Code: "overloaded_error", Message: "Overloaded"})}
			if req.API == Anthropic || req.API == Responses || vendorOf(req.Model) == groq {
				failure.name = "error"
			}
			content = append(content, failure)
		}
		for _, e := range content {
			e.write(w, req.API)
		}
	} else {
		w.Header().Set("Content-Type", "application/json")
		body := d.whole(req, reply)
		if reply.Fault != NoFault {
			body = body[:len(body)/2]
		}
		_, _ = w.Write(body)
	}
	switch reply.Fault {
	case Drop:
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	case Stall:
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}
}

func (e event) write(w io.Writer, api API) {
	end := "\n\n"
	if api == Gemini {
		end = "\r\n\r\n"
	}
	if e.comment != "" {
		_, _ = io.WriteString(w, e.comment+end)
		return
	}
	if e.name != "" {
		_, _ = fmt.Fprintf(w, "event: %s\n", e.name)
	}
	_, _ = fmt.Fprintf(w, "data: %s%s", e.data, end)
}

func writeError(w http.ResponseWriter, d dialect, req Request, e *Error) {
	if e.wait > 0 && req.API != Gemini && vendorOf(req.Model) != qwen {
		w.Header().Set("Retry-After", strconv.FormatFloat(e.wait.Seconds(), 'f', -1, 64))
	}
	maps.Copy(w.Header(), e.Header)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(e.Status)
	_, _ = w.Write(d.errorBody(req, e))
}

// encode marshals the server's own types, which cannot fail.
func encode[T any](v T) []byte {
	data, _ := json.Marshal(v)
	return data
}

// tokens splits text as the recorded streams do, a few letters at a time.
func tokens(text string) []string { return chunks(text, 4) }

func chunks(text string, runes int) []string {
	var out []string
	for chunk := range slices.Chunk([]rune(text), runes) {
		out = append(out, string(chunk))
	}
	return out
}

// object returns a call's arguments where the format has no room for broken JSON.
func object(args string) json.RawMessage {
	if json.Valid([]byte(args)) {
		return json.RawMessage(args)
	}
	return json.RawMessage("{}")
}
