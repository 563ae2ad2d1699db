package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxWrapping bounds how often an error may be wrapped in another, as each relay does.
const maxWrapping = 6

// A problem is what a provider's error says.
type problem struct {
	reason string // for a person
	codes  string // for a program
	status int    // the HTTP status that it names, or 0
	wait   time.Duration
}

// errorBody has the members that any vendor puts in an error.
type errorBody struct {
	Error, Message, Msg, Detail, Code, Type, Status json.RawMessage
	StatusCode                                      json.RawMessage `json:"status_code"`
	StatusMessage                                   json.RawMessage `json:"status_msg"`
	Base                                            json.RawMessage `json:"base_resp"`
	Param                                           string
	Metadata                                        struct{ Raw json.RawMessage }
	Details                                         []struct{ RetryDelay string }
	Loc                                             json.RawMessage
}

// errorMembers are those by which an event or an answer with the status 200 says that it is an error.
type errorMembers struct {
	Error json.RawMessage
	Base  struct {
		Code int `json:"status_code"`
	} `json:"base_resp"`
}

func (e errorMembers) failed() bool { return e.Base.Code != 0 || isError(e.Error) }

// isError is false for the blanks that some servers put in every answer.
func isError(member json.RawMessage) bool {
	if len(member) == 0 {
		return false
	}
	p := readProblem(member)
	return p.reason != "" || p.codes != ""
}

func readProblem(body []byte) problem {
	if _, event, framed := bytes.Cut(body, []byte("data:")); framed && !json.Valid(body) {
		body, _, _ = bytes.Cut(event, []byte("\n"))
	}
	var p problem
	p.add(body, 0)
	return p
}

// add takes in a value, which may be words, an error, a list of errors, or any of those inside a string.
func (p *problem) add(value []byte, depth int) {
	value = bytes.TrimSpace(value)
	var text string
	var list []json.RawMessage
	var body errorBody
	switch {
	case len(value) == 0 || depth > maxWrapping:
	case !json.Valid(value):
		p.say(string(value))
	case json.Unmarshal(value, &text) == nil:
		p.add([]byte(text), depth+1)
	case json.Unmarshal(value, &list) == nil && len(list) > 0:
		p.add(list[0], depth+1)
	case value[0] == '{' && decode(value, &body):
		p.addBody(body, depth)
	}
}

func (p *problem) addBody(body errorBody, depth int) {
	for _, code := range []json.RawMessage{body.StatusCode, body.Code, body.Status, body.Type} {
		p.addCode(strings.Trim(string(code), `"`))
	}
	p.say(string(body.Loc))
	for _, inner := range []json.RawMessage{
		body.Error, body.Base, body.Message, body.Msg, body.StatusMessage, body.Detail, body.Metadata.Raw,
	} {
		p.add(inner, depth+1)
	}
	if strings.Contains(body.Param, " ") {
		p.say(body.Param) // MiMo puts its reason here
	}
	for _, detail := range body.Details {
		if wait, err := time.ParseDuration(detail.RetryDelay); err == nil && wait > 0 {
			p.wait = wait + time.Second // Gemini rounds it down
		}
	}
}

func (p *problem) addCode(code string) {
	if code == "" || code == "null" || code == "0" {
		return
	}
	p.codes += " " + code
	status, _ := strconv.Atoi(code) // most codes are words
	if code == "invalid_request_error" {
		status = http.StatusBadRequest
	}
	if status >= http.StatusBadRequest && status < 600 {
		p.status = cmp.Or(p.status, status)
	}
}

var webPage = matching(`(?i)^<(!doctype|html|head|body|\?xml)`)

func (p *problem) say(words string) {
	words = strings.Join(strings.Fields(words), " ")
	switch {
	case webPage.matches(words) || strings.Contains(p.reason, words):
	case p.reason == "":
		p.reason = words
	default:
		p.reason += ": " + words
	}
}
