package feishusim

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	maxTextRequest = 150_000
	maxCardRequest = 30_000
	// Feishu documents more tables than it has been seen to take.
	maxTables = 3
)

// A view is what a message's content looks like in the chat.
type view struct {
	content string
	lines   []string
	buttons []Button
	pings   []string
	file    *File
	fileKey string
	shared  bool
	tables  int
}

func (m *record) show(v *view) {
	m.content, m.shared, m.fileKey = v.content, v.shared, v.fileKey
	m.Text, m.Buttons, m.File = strings.Join(v.lines, "\n"), v.buttons, v.file
	m.Pings = append(m.Pings, v.pings...)
}

type element struct {
	Tag       string
	Content   string
	Text      json.RawMessage // a string in a post, an element in a card
	UserID    string          `json:"user_id"`
	Elements  []element
	Columns   []element
	Behaviors []struct {
		Type  string
		Value json.RawMessage
	}
}

func (s *Server) render(msgType, content string, size int) (*view, *refusal) {
	v, ref := s.layOut(msgType, content, size)
	if ref == nil && s.opts.Audit && slices.ContainsFunc(v.lines, contact().MatchString) {
		return nil, refuse(CodeSensitive, "The messages do NOT pass the audit, ext=contain sensitive data")
	}
	return v, ref
}

func (s *Server) layOut(msgType, content string, size int) (*view, *refusal) {
	if size > maxTextRequest || msgType != "text" && size > maxCardRequest {
		return nil, refuse(CodeTooLong, "The length of the message content reaches its limit")
	}
	var c struct {
		Text     string
		ImageKey string                        `json:"image_key"`
		FileKey  string                        `json:"file_key"`
		Post     struct{ Content [][]element } `json:"zh_cn"`
		Schema   string
		Config   struct {
			Shared bool `json:"update_multi"`
		}
		Body element
	}
	if err := json.Unmarshal([]byte(content), &c); err != nil {
		return nil, refuse(CodeBadParameter, "content is not a string in json format")
	}
	v := &view{content: content, shared: c.Config.Shared, fileKey: cmp.Or(c.ImageKey, c.FileKey)}
	switch {
	case msgType == "text" && strings.TrimSpace(c.Text) != "":
		v.addText(c.Text)
		return v, nil
	case msgType == "post" && len(c.Post.Content) > 0:
		return v, v.addPost(c.Post.Content)
	case msgType == "interactive" && c.Schema == "2.0" && len(c.Body.Elements) > 0:
		return v, v.addElements(c.Body.Elements)
	case msgType == "image" && strings.HasPrefix(c.ImageKey, "img_"), msgType == "file" && strings.HasPrefix(c.FileKey, "file_"):
		if v.file = s.uploads[v.fileKey]; v.file != nil {
			return v, nil
		}
	}
	return nil, refuse(CodeBadParameter, "invalid message content")
}

func (v *view) addPost(rows [][]element) *refusal {
	for _, row := range rows {
		for _, e := range row {
			var text string
			_ = json.Unmarshal(e.Text, &text) // Not every tag has text.
			if e.Tag == "at" {
				v.pings = append(v.pings, e.UserID)
			}
			v.addText(text)
		}
	}
	return nil
}

func (v *view) addElements(list []element) *refusal {
	for _, e := range list {
		var label element
		_ = json.Unmarshal(e.Text, &label) // Not every tag has text.
		var ref *refusal
		switch e.Tag {
		case "markdown":
			ref = v.addMarkdown(e.Content)
		case "div":
			v.lines = append(v.lines, label.Content)
		case "button":
			if len(e.Behaviors) != 1 || !strings.HasPrefix(string(e.Behaviors[0].Value), "{") {
				return badCard("200621", "a button's value must be an object")
			}
			v.buttons = append(v.buttons, Button{label.Content, string(e.Behaviors[0].Value)})
		case "column_set":
			ref = v.addElements(e.Columns)
		case "column":
			ref = v.addElements(e.Elements)
		case "hr":
		default:
			ref = badCard("200861", "unsupported tag "+e.Tag)
		}
		if ref != nil {
			return ref
		}
	}
	return nil
}

func badCard(code, msg string) *refusal {
	return refuse(CodeBadCard, "Failed to create card content, ext=ErrCode: "+code+"; ErrMsg: "+msg)
}

func lazyPattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	atTag     = lazyPattern(`(?i)<at\s+(?:user_id|open_id|ids?|email)\s*=\s*["']?([^"'\s>]+)`)
	code      = lazyPattern("(?s)```.*?(```|$)|`[^`\n]*`")
	link      = lazyPattern(`(!?)\[[^\]]*\]\(([^)\s]*)`)
	contact   = lazyPattern(`\w@\w+\.\w|1\d\d[ -]?\d{4}[ -]?\d{4}`)
	tableRule = lazyPattern(`(?m)^ *\|? *:?-+:? *(\| *:?-+:? *)+\|? *$`)
)

func (v *view) addMarkdown(text string) *refusal {
	prose := code().ReplaceAllString(text, "")
	if v.tables += len(tableRule().FindAllString(prose, -1)); v.tables > maxTables {
		return badCard("11310", "card table number over limit")
	}
	for _, m := range link().FindAllStringSubmatch(prose, -1) {
		if m[1] == "!" && !strings.HasPrefix(m[2], "img_") {
			return badCard("200570", "card contains invalid image keys")
		}
		if m[1] == "" && !strings.HasPrefix(m[2], "http") {
			return refuse(CodeBadParameter, "invalid href")
		}
	}
	v.addText(text)
	return nil
}

func (v *view) addText(text string) {
	for _, m := range atTag().FindAllStringSubmatch(text, -1) {
		v.pings = append(v.pings, m[1])
	}
	v.lines = append(v.lines, strings.ReplaceAll(text, "\u200b", ""))
}
