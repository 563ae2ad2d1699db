package modelsim

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"image"
	_ "image/jpeg" // for DecodeConfig
	_ "image/png"  // for DecodeConfig
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxImageBytes = 5 << 20
	maxImageSide  = 8000
	imageTokens   = 1000
	signedMark    = "_r"
)

func invalid(format string, args ...any) *Error {
	return &Error{Status: http.StatusBadRequest, Code: "invalid_request_error", Message: fmt.Sprintf(format, args...)}
}

func sign(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

// signatureOf returns the signature of the reasoning that came with m's calls.
func signatureOf(m Message) (string, bool) {
	if len(m.Calls) == 0 || !strings.HasPrefix(m.Calls[0].ID, "call_") {
		return "", false
	}
	_, signature, ok := strings.Cut(m.Calls[0].ID, signedMark)
	return signature, ok
}

// countText counts four ASCII bytes, or one other character, as a token.
func countText(s string) int {
	ascii := 0
	for i := range len(s) {
		if s[i] < utf8.RuneSelf {
			ascii++
		}
	}
	return (ascii+3)/4 + utf8.RuneCountInString(s) - ascii
}

func countInput(req Request) int {
	n := countText(req.System)
	for _, t := range req.Tools {
		n += countText(t.Name) + countText(t.Description) + len(t.Schema)/4
	}
	for _, m := range req.Messages {
		n += 4 + countText(m.Text) + countText(m.Reasoning) + imageTokens*len(m.Images)
		for _, c := range m.Calls {
			n += countText(c.Name) + countText(c.Args)
		}
	}
	return n
}

func decodeImage(mime, data string) (Image, *Error) {
	raw, err := base64.StdEncoding.DecodeString(data)
	if err != nil {
		return Image{}, invalid("invalid base64 image data")
	}
	return checkImage(mime, raw)
}

func decodeDataURL(url string) (Image, *Error) {
	mime, data, _ := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	return decodeImage(mime, data)
}

func checkImage(mime string, raw []byte) (Image, *Error) {
	if size := base64.StdEncoding.EncodedLen(len(raw)); size > maxImageBytes {
		return Image{}, invalid("image exceeds 5 MB maximum: %d bytes > %d bytes", size, maxImageBytes)
	}
	if found := http.DetectContentType(raw); found != mime {
		return Image{}, invalid("the image was specified as %s, but appears to be %s", mime, found)
	}
	if c, _, err := image.DecodeConfig(bytes.NewReader(raw)); err == nil && max(c.Width, c.Height) > maxImageSide {
		return Image{}, invalid("at least one of the image dimensions exceeds the max allowed size: %d pixels", maxImageSide)
	}
	return Image{MIME: mime, Data: raw}, nil
}

func validName(name string, api API) bool {
	for i, r := range name {
		letter := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
		other := r >= '0' && r <= '9' || r == '_' || r == '-' || r == '.' && api == Gemini
		if !letter && (i == 0 || !other) {
			return false
		}
	}
	return name != "" && len(name) <= 64
}

// check holds the rules that all vendors share, and names each tool result.
func check(req *Request) *Error {
	if req.Model == "" || len(req.Messages) == 0 {
		return invalid("model and messages are required")
	}
	if len(req.Tools) > 0 && strings.Contains(req.Model, "no-tools") {
		return invalid("%s does not support tools", req.Model)
	}
	for i, t := range req.Tools {
		var schema struct{ Type string }
		switch {
		case !validName(t.Name, req.API):
			return invalid("tools[%d].name %q does not match '^[a-zA-Z0-9_-]{1,64}$'", i, t.Name)
		case slices.ContainsFunc(req.Tools[:i], func(u ToolSpec) bool { return u.Name == t.Name }):
			return invalid("tools: names must be unique, and %q is not", t.Name)
		case json.Unmarshal(t.Schema, &schema) != nil || !strings.EqualFold(schema.Type, "object"):
			return invalid("Invalid schema for function %q: it must be a JSON Schema of type object", t.Name)
		}
	}
	var open []Call
	for i := range req.Messages {
		m := &req.Messages[i]
		if len(m.Images) > 0 && strings.Contains(req.Model, "text-only") {
			return invalid("messages[%d]: image input is not supported by this model", i)
		}
		if m.Role == Tool {
			at := slices.IndexFunc(open, func(c Call) bool { return c.ID == m.CallID })
			if at < 0 {
				return invalid("messages[%d]: a tool result must answer a tool call in the message before it", i)
			}
			m.Name = open[at].Name
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		if m.Text == "" && len(m.Images) == 0 && len(m.Calls) == 0 {
			return invalid("messages[%d]: content must not be empty", i)
		}
		for _, c := range m.Calls {
			if !validName(c.Name, req.API) || !strings.HasPrefix(c.Args, "{") || !json.Valid([]byte(c.Args)) {
				return invalid("messages[%d]: tool call %q has a bad name or arguments", i, c.Name)
			}
		}
		open = slices.Clone(m.Calls)
	}
	if len(open) > 0 {
		return invalid("tool call %s has no result directly after it", open[0].ID)
	}
	return nil
}
