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
		m = readRichText(kind, raw)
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

// A post is rich text. A card of schema 1.0 is pushed in the same shape.
type post struct {
	Title    string
	Content  [][]span
	Twin     [][]span `json:"content_v2"`
	Elements [][]span
	// Files are those sent together with a caption.
	Files []struct {
		Key    string `json:"file_key"`
		Name   string `json:"file_name"`
		Folder bool   `json:"is_folder"`
	}
}

type span struct {
	Tag, Text, Href, Language string
	UserID                    string `json:"user_id"`
	UserName                  string `json:"user_name"`
	ImageKey                  string `json:"image_key"`
	FileKey                   string `json:"file_key"`
	FileName                  string `json:"file_name"`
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
		local := locales[name]
		if local.Title != "" || len(local.rows()) > 0 || len(local.Files) > 0 {
			local.Files = append(local.Files, p.Files...)
			return local
		}
	}
	return p
}

// readRichText reads a post or a card, with mentions still as their keys.
func readRichText(kind string, raw []byte) (m platforms.Message) {
	if kind == "interactive" {
		m.Text = cardText(raw)
	}
	if m.Text != "" {
		return m
	}
	p := parsePost(raw)
	m.Text, m.Attachments = p.flatten()
	for _, f := range p.Files {
		if f.Folder {
			m.Unsupported = "folder" // Feishu lets no bot download one.
			continue
		}
		m.Attachments = append(m.Attachments, file(f.Key, f.Name))
	}
	if m.Text == "" && m.Attachments == nil {
		m.Unsupported = cmp.Or(m.Unsupported, kind)
	}
	return m
}

// flatten gives a post's rows as Markdown, and what is embedded in them.
func (p post) flatten() (text string, attachments []platforms.Attachment) {
	var b strings.Builder
	b.WriteString(p.Title)
	for _, row := range p.rows() {
		b.WriteByte('\n')
		for _, s := range row {
			switch s.Tag {
			case "img":
				attachments = append(attachments, picture(s.ImageKey))
			case "media":
				attachments = append(attachments, file(s.FileKey, cmp.Or(s.FileName, "video.mp4")))
			case "file":
				attachments = append(attachments, file(s.FileKey, s.FileName))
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
