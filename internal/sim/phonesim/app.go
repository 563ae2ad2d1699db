package phonesim

import (
	"strconv"
	"strings"
)

// An App is a set of named pages.
type App struct {
	Package  string // with "@USER" for a dual app or a work profile's
	Label    string // under its icon
	Version  string // "1.0" if empty
	Start    string // the page it opens on; "main" if empty
	Pages    map[string]Page
	Launcher bool // it replaces the home screen
}

// A Page is one screen, either built from Items or replayed from XML.
type Page struct {
	Activity string // class name; made from the page's name if empty
	Hidden   bool   // dumps show none of its nodes, as with WeChat and games
	Secure   bool   // screenshots are black
	Restless bool   // a video plays, so that no dump succeeds

	// A built page is a title over a list that scrolls when it must.
	Title  string
	Items  func(*UI) []Item
	Dialog bool // a small window; a tap outside it does nothing

	// XML gives a uiautomator dump. A tap runs the entry of Taps whose key is
	// the text, description or resource id of the node hit or of one inside it.
	// What is typed in a field is the value whose key is the field's resource id.
	XML  func(*UI) string
	Taps map[string]Effect

	Enter Effect // what the Enter key does

	playback *Playback
}

// Items is for a page whose items never change.
func Items(items ...Item) func(*UI) []Item { return func(*UI) []Item { return items } }

// XML is for a page whose dump never changes.
func XML(dump string) func(*UI) string { return func(*UI) string { return dump } }

type itemKind int

const (
	textItem itemKind = iota
	rowItem
	buttonItem
	switchItem
	fieldItem
	passwordItem
	iconItem
)

// An Item is one line of a built page.
type Item struct {
	kind          itemKind
	id            string
	label, detail string
	key           string
	tap           Effect
}

// Text is a plain label.
func Text(label string) Item { return Item{kind: textItem, id: "text", label: label} }

// Row is a title over an optional detail. With a nil effect it is not clickable.
func Row(label, detail string, tap Effect) Item {
	return Item{kind: rowItem, label: label, detail: detail, tap: tap}
}

// Button is a button.
func Button(label string, tap Effect) Item {
	return Item{kind: buttonItem, id: "button", label: label, tap: tap}
}

// Switch is a row with an unlabelled switch, as in Settings. A tap on it turns
// the value key "on" or "off".
func Switch(label, key string) Item {
	return Item{kind: switchItem, label: label, key: key, tap: Toggle(key)}
}

// Field is a text field that holds the value key, and shows hint when empty.
func Field(hint, key string) Item { return Item{kind: fieldItem, id: idOf(key), label: hint, key: key} }

// Password is a Field that masks its text.
func Password(hint, key string) Item {
	return Item{kind: passwordItem, id: idOf(key), label: hint, key: key}
}

// WithID sets the item's resource id, the part after ":id/".
func (i Item) WithID(id string) Item { i.id = id; return i }

func idOf(key string) string { return key[strings.LastIndex(key, ".")+1:] }

// A UI is the phone as a page or an effect sees it. These run under the phone's
// lock, so they use the UI and never the Phone.
type UI struct{ p *Phone }

// Get reads a value.
func (u *UI) Get(key string) string { return u.p.values[key] }

// Set writes a value.
func (u *UI) Set(key, value string) { u.p.values[key] = value }

// An Effect is what a tap does.
type Effect func(*UI)

// Do runs effects in order.
func Do(effects ...Effect) Effect {
	return func(u *UI) {
		for _, effect := range effects {
			effect(u)
		}
	}
}

// Go opens a page of the app in front, over the present one.
func Go(page string) Effect {
	return func(u *UI) { u.p.stacks[u.p.front] = append(u.p.stack(), u.p.newView(u.p.front, page)) }
}

// Swap shows a page in place of the present one, so that Back skips it.
func Swap(page string) Effect {
	return func(u *UI) {
		stack := u.p.stack()
		stack[len(stack)-1] = u.p.newView(u.p.front, page)
	}
}

// Back does what the Back key does.
func Back(u *UI) { u.p.back() }

// Launch opens an app.
func Launch(pkg string) Effect { return func(u *UI) { u.p.launch(pkg) } }

// Set writes a value.
func Set(key, value string) Effect { return func(u *UI) { u.Set(key, value) } }

// Toggle turns a value "on" or "off".
func Toggle(key string) Effect {
	return func(u *UI) {
		if u.Get(key) == "on" {
			u.Set(key, "off")
		} else {
			u.Set(key, "on")
		}
	}
}

// Count adds n to a value that is a number.
func Count(key string, n int) Effect {
	return func(u *UI) {
		old, _ := strconv.Atoi(u.Get(key)) // an unset value counts from zero
		u.Set(key, strconv.Itoa(old+n))
	}
}

// A Step is a captured screen, and the node whose tap leads to the next.
type Step struct{ XML, Tap string }

// Sequence is an app that plays captured screens in order. Its pages are named
// "1", "2" and so on.
func Sequence(pkg, label string, steps ...Step) App {
	app := App{Package: pkg, Label: label, Start: "1", Pages: map[string]Page{}}
	for i, step := range steps {
		page := Page{XML: XML(step.XML), Taps: map[string]Effect{}}
		if i+1 < len(steps) {
			page.Taps[step.Tap] = Go(strconv.Itoa(i + 2))
		}
		app.Pages[strconv.Itoa(i+1)] = page
	}
	return app
}

// PlayWiFi replaces the launcher and Settings by five captures of a Pixel on
// the way to its Wi-Fi switch: the launcher, Settings, "Network & internet",
// and "Internet" with Wi-Fi off and on. The value [WiFi] follows the switch.
func (p *Phone) PlayWiFi(launcher, settings, network, off, on string) {
	p.Add(App{
		Package: read(p, func() string { return p.parse(launcher).pkg }), Launcher: true,
		Pages: map[string]Page{"main": {XML: XML(launcher), Taps: map[string]Effect{"Settings": Launch(Settings)}}},
	})
	p.Add(App{Package: Settings, Label: "Settings", Pages: map[string]Page{
		"main":    {XML: XML(settings), Taps: map[string]Effect{"Network & internet": Go("network")}},
		"network": {Activity: ".SubSettings", XML: XML(network), Taps: map[string]Effect{"Internet": Go("internet"), "Navigate up": Back}},
		"internet": {Activity: ".SubSettings", Taps: map[string]Effect{"Wi-Fi": Toggle(WiFi), "Navigate up": Back},
			XML: func(u *UI) string {
				if u.Get(WiFi) == "on" {
					return on
				}
				return off
			}},
	}})
}
