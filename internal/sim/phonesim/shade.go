package phonesim

import (
	"fmt"
	"slices"
	"strings"
)

// A Notification is an entry in the shade.
type Notification struct {
	Package     string // with "@USER" for a copy
	Title, Text string
	Lines       []string  // of an inbox
	Messages    []Message // of a chat
	Summary     bool      // it only heads a group
}

// A Message is one line of a chat's notification.
type Message struct{ Sender, Text string }

// AddNotification posts a notification.
func (p *Phone) AddNotification(n Notification) {
	p.update(func() { p.notifications = append(p.notifications, n) })
}

func (n Notification) key(id int) string {
	pkg, user := splitUser(n.Package)
	return fmt.Sprintf("%s|%s|%d|null|10123", user, pkg, id)
}

func (c *call) notification() int {
	p := c.p
	if p.profile.SDK < 29 {
		return c.fail(255, "Unknown command: "+c.arg(1))
	}
	all := read(p, func() []Notification { return slices.Clone(p.notifications) })
	switch c.arg(1) {
	case "list":
		for id, n := range all {
			c.print(n.key(id), "\n")
		}
	case "get":
		for id, n := range all {
			if n.key(id) == c.arg(2) {
				c.print(read(p, func() string { return p.record(id, n, "", true) }))
				return 0
			}
		}
		c.print("error: no active notification matching key: ", c.arg(2), "\n")
		return 1
	case "post":
		n := Notification{Package: "com.android.shell", Title: c.option("-t"), Text: c.last()}
		p.update(func() {
			p.notifications = slices.DeleteFunc(p.notifications, func(o Notification) bool { return o.Package == n.Package })
			p.notifications = append(p.notifications, n)
			p.notices = append(p.notices, n.Text)
		})
		c.print("posting:\n  Notification(channel=shell_cmd)\n")
	default:
		return c.fail(255, "Unknown command: "+c.arg(1))
	}
	return 0
}

func (p *Phone) shadeReport(reveal bool) string {
	var b strings.Builder
	b.WriteString("Current Notification Manager state:\n  Notification List:\n")
	for id, n := range p.notifications {
		b.WriteString(p.record(id, n, "    ", reveal))
	}
	b.WriteString("\n  Enqueued Notification List:\n")
	b.WriteString(p.record(9999, Notification{Package: Shop, Title: "Not posted yet"}, "    ", reveal))
	b.WriteString("\n  mArchive=Archive (0 notifications)\n")
	return b.String()
}

// record prints texts as they are, line breaks and all, as Android does.
func (p *Phone) record(id int, n Notification, indent string, reveal bool) string {
	var b strings.Builder
	line := func(depth int, text string) { b.WriteString(indent + strings.Repeat(" ", depth) + text + "\n") }
	text := func(name, s string) {
		line(12, name+"=String "+either(reveal, "("+s+")", fmt.Sprintf("[length=%d]", len(s))))
	}
	array := func(name, kind string, items []string) {
		if len(items) > 0 {
			line(12, fmt.Sprintf("%s=%s[] (%d)", name, kind, len(items)))
		}
		for i, item := range either(reveal, items, nil) {
			line(14, fmt.Sprintf("[%d] %s", i, item))
		}
	}
	pkg, user := splitUser(n.Package)
	flags := either(n.Summary, "0x210", "0x10")
	if p.profile.SDK >= 35 {
		flags = either(n.Summary, "AUTO_CANCEL|GROUP_SUMMARY", "AUTO_CANCEL")
	}
	line(0, fmt.Sprintf("NotificationRecord(0x%08x: pkg=%s user=UserHandle{%s} id=%d tag=null importance=3 key=%s: "+
		"Notification(channel=main flags=%s))", 0xabc123+7919*id, pkg, user, id, n.key(id), flags))
	line(2, "flags="+flags)
	line(2, "notification=")
	line(8, fmt.Sprintf("when=%d", p.booted.UnixMilli()))
	line(8, "extras={")
	text("android.title", n.Title)
	line(12, "android.subText=null")
	text("android.text", n.Text)
	array("android.textLines", "CharSequence", n.Lines)
	var messages []string
	for _, m := range n.Messages {
		messages = append(messages, "Bundle[{extras=Bundle[{}], sender_person=android.app.Person@1, sender="+
			m.Sender+", text="+m.Text+", time=1767225600000}]")
	}
	array("android.messages", "Bundle", messages)
	line(12, "android.showWhen=Boolean (true)")
	line(8, "}")
	line(2, "publicNotification=")
	line(8, "extras={")
	text("android.title", "Contents hidden")
	line(8, "}")
	return b.String()
}
