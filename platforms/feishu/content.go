package feishu

import (
	"cmp"
	"encoding/json"
	"maps"
	"mime"
	"path"
	"slices"
	"strings"

	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"

	"github.com/hermesgateway/hermes-gateway/platforms"
)

// content reads an item's text, mentions and attachments.
func (a *Adapter) content(item *larkim.Message, bot identity) (m platforms.Message) {
	var raw []byte
	if item.Body != nil {
		raw = []byte(str(item.Body.Content))
	}
	var c struct {
		Text     string
		ImageKey string `json:"image_key"`
		FileKey  string `json:"file_key"`
		FileName string `json:"file_name"`
	}
	readable := json.Unmarshal(raw, &c) == nil
	switch kind := str(item.MsgType); {
	case readable && kind == "text":
		m.Text = c.Text
	case readable && kind == "image":
		m.Attachments = []platforms.Attachment{picture(c.ImageKey)}
	case readable && kind == "audio":
		m.Attachments = []platforms.Attachment{{Name: "voice.ogg", MIME: "audio/ogg", Ref: "file:" + c.FileKey, Voice: true}}
	case readable && (kind == "file" || kind == "media"):
		m.Attachments = []platforms.Attachment{file(c.FileKey, c.FileName)}
	case readable && (kind == "post" || kind == "interactive"):
		if m.Text, m.Attachments = flatten(raw); m.Text != "" || m.Attachments != nil {
			break
		}
		fallthrough
	default:
		m.Unsupported = cmp.Or(kind, "unknown")
	}
	m.Text, m.Mentioned = nameMentions(m.Text, item.Mentions, bot.OpenID, a.api.sdk.AppId)
	return m
}

// Feishu does not tell a picture's format.
func picture(key string) platforms.Attachment {
	return platforms.Attachment{Name: "image.jpg", MIME: "image/jpeg", Ref: "image:" + key}
}

func file(key, name string) platforms.Attachment {
	kind := cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream")
	return platforms.Attachment{Name: cmp.Or(name, "file"), MIME: kind, Ref: "file:" + key}
}

// nameMentions removes the bot's own mention and turns the others into names.
func nameMentions(text string, mentions []*larkim.Mention, self ...string) (_ string, mentioned bool) {
	mentions = slices.DeleteFunc(slices.Clone(mentions), func(at *larkim.Mention) bool { return at == nil || str(at.Key) == "" })
	// @_user_1 is also the start of @_user_10.
	slices.SortFunc(mentions, func(a, b *larkim.Mention) int { return len(*b.Key) - len(*a.Key) })
	var pairs []string
	for _, at := range mentions {
		if slices.Contains(self, str(at.Id)) {
			mentioned = true
			pairs = append(pairs, *at.Key+" ", "", *at.Key, "")
		} else {
			pairs = append(pairs, *at.Key, "@"+str(at.Name))
		}
	}
	if strings.Contains(text, "@") {
		text = strings.NewReplacer(append(pairs, "@_all", "@all")...).Replace(text)
	}
	return strings.TrimSpace(text), mentioned
}

// A post is rich text. A card that is read back has the same shape.
type post struct {
	Title    string
	Content  [][]span
	Twin     [][]span `json:"content_v2"`
	Elements [][]span
}

type span struct {
	Tag, Text, Href, Language string
	UserID                    string `json:"user_id"`
	UserName                  string `json:"user_name"`
	ImageKey                  string `json:"image_key"`
	FileKey                   string `json:"file_key"`
	Emoji                     string `json:"emoji_type"`
}

func (p post) rows() [][]span {
	if len(p.Content) > 0 {
		return p.Content
	}
	return append(p.Twin, p.Elements...)
}

// parsePost takes a post as it is, or from under its first locale.
func parsePost(raw []byte) post {
	// A field of an unexpected type is left empty, and the rest is still read.
	var p post
	_ = json.Unmarshal(raw, &p)
	if p.Title != "" || len(p.rows()) > 0 {
		return p
	}
	var locales map[string]post
	_ = json.Unmarshal(raw, &locales)
	for _, name := range slices.Sorted(maps.Keys(locales)) {
		if p = locales[name]; p.Title != "" || len(p.rows()) > 0 {
			break
		}
	}
	return p
}

// flatten gives a post as Markdown, with mentions still as their keys.
func flatten(raw []byte) (text string, attachments []platforms.Attachment) {
	p := parsePost(raw)
	var b strings.Builder
	b.WriteString(p.Title)
	for _, row := range p.rows() {
		b.WriteByte('\n')
		for _, s := range row {
			switch s.Tag {
			case "img":
				attachments = append(attachments, picture(s.ImageKey))
			case "media":
				attachments = append(attachments, file(s.FileKey, "video.mp4"))
			default:
				b.WriteString(s.markdown())
			}
		}
	}
	return strings.TrimSpace(b.String()), attachments
}

func (s span) markdown() string {
	switch s.Tag {
	case "a":
		if s.Text == "" || s.Text == s.Href {
			return s.Href
		}
		return "[" + s.Text + "](" + s.Href + ")"
	case "at":
		if strings.HasPrefix(s.UserID, "@_") {
			return s.UserID
		}
		return "@" + cmp.Or(s.UserName, s.UserID)
	case "code_block":
		return "```" + strings.ToLower(s.Language) + "\n" + strings.TrimSuffix(s.Text, "\n") + "\n```"
	case "emotion":
		return "[" + s.Emoji + "]"
	case "hr":
		return "---"
	default:
		return s.Text
	}
}
