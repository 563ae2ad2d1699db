package tools

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// readable returns the title and text of a page, with its headings, lists and
// links, and without its scripts and menus.
func readable(source string, base *url.URL) (string, error) {
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", err
	}
	p := page{base: base}
	body := doc
	var title string
	for n := range doc.Descendants() {
		switch {
		case n.DataAtom == atom.Title && title == "" && n.FirstChild != nil:
			title = n.FirstChild.Data
		case n.DataAtom == atom.Main && body == doc && !hidden(n):
			body = n
		}
	}
	p.words(title)
	p.endLine()
	p.element(body)
	p.endLine()
	return strings.Join(p.lines, "\n"), nil
}

type page struct {
	base   *url.URL
	lines  []string
	line   strings.Builder
	bullet string // starts the next line that has words
	size   int    // of all that was written
}

func (p *page) words(text string) {
	p.line.WriteString(text)
	p.size += len(text)
}

func (p *page) endLine() {
	if text := strings.Join(strings.Fields(p.line.String()), " "); text != "" {
		p.lines, p.bullet = append(p.lines, p.bullet+text), ""
	}
	p.line.Reset()
}

func (p *page) children(n *html.Node) {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			p.words(child.Data)
		} else if !hidden(child) && p.size < maxPage { // a link can be repeated far beyond the page's size
			p.element(child)
		}
	}
}

func (p *page) block(n *html.Node, bullet string) {
	p.endLine()
	if bullet != "" {
		p.bullet = bullet
	}
	p.children(n)
	p.endLine()
	if bullet != "" {
		p.bullet = ""
	}
}

func (p *page) element(n *html.Node) {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Nav, atom.Footer, atom.Select:
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		p.block(n, strings.Repeat("#", int(n.Data[1]-'0'))+" ")
	case atom.Li:
		p.block(n, "- ")
	case atom.P, atom.Div, atom.Br, atom.Hr, atom.Tr, atom.Section, atom.Article, atom.Header, atom.Aside,
		atom.Blockquote, atom.Dt, atom.Dd, atom.Caption, atom.Figcaption:
		p.block(n, "")
	case atom.Td, atom.Th:
		p.children(n)
		p.words(" | ")
	case atom.Pre:
		p.endLine()
		var code strings.Builder
		for d := range n.Descendants() {
			if d.Type == html.TextNode {
				code.WriteString(d.Data)
			}
		}
		p.lines = append(p.lines, "```", strings.Trim(code.String(), "\n"), "```")
	case atom.A:
		before := p.size
		p.children(n)
		href := attribute(n, "href")
		if link, err := p.base.Parse(href); err == nil && p.size > before && href != "" && href[0] != '#' && isWeb(link) {
			p.words(" (" + link.String() + ")")
		}
	default:
		p.children(n)
	}
}

func hidden(n *html.Node) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none")
	})
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }
