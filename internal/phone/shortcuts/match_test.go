package shortcuts

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/sim/recorded"
	"github.com/hermesgateway/hermes-gateway/internal/steps"
)

// view writes a node. An attribute is "clickable", "selected", "#id", ".Class" or else its text.
func view(left, top, right, bottom int, attributes string, children ...string) string {
	node := fmt.Sprintf(`<node package="a.b" bounds="[%d,%d][%d,%d]"`, left, top, right, bottom)
	for a := range strings.SplitSeq(attributes, ";") {
		switch {
		case a == "":
		case a == "clickable", a == "selected":
			node += " " + a + `="true"`
		case a[0] == '#':
			node += ` resource-id="a.b:id/` + a[1:] + `"`
		case a[0] == '.':
			node += ` class="` + a[1:] + `"`
		default:
			node += ` text="` + a + `"`
		}
	}
	return node + ">" + strings.Join(children, "") + "</node>"
}

// shop lists a card for each name. One that ends in "!" is cut off above its button.
func shop(names ...string) *screen.Listing {
	var cards []string
	for i, name := range names {
		name, cut := strings.CutSuffix(name, "!")
		y := 200 + i*500
		parts := []string{view(0, y, 1000, y+100, name), view(0, y+100, 300, y+200, fmt.Sprintf("¥%d;#price", 10+i))}
		if !cut {
			parts = append(parts, view(600, y+300, 1000, y+400, "Add;clickable;.Button"))
		}
		cards = append(cards, view(0, y, 1000, y+500, ".Card", parts...))
	}
	return page(view(0, 200, 1000, 2000, ".RecyclerView", cards...))
}

func nth(l *screen.Listing, n int, request string) control {
	for _, e := range l.Elements {
		if e.Role == screen.Button && !e.Panel {
			n--
		}
		if n < 0 {
			return control{Element: e, on: l, request: request}
		}
	}
	panic("too few buttons")
}

func described(t *testing.T, c control) Selector {
	t.Helper()
	s, ok := c.describe()
	if !ok {
		t.Fatalf("%q cannot be described: %+v", c.Labels, s)
	}
	return s
}

// wantFound checks which button of a screen a selector finds, or with -1 that it finds none.
func wantFound(t *testing.T, s Selector, l *screen.Listing, n int) {
	t.Helper()
	got, err := s.Find(l)
	if n < 0 && err == nil || n >= 0 && got != nth(l, n, "").Element {
		t.Errorf("%#v on %q: found %+v, %v, want button %d", s, l.Texts(), got, err, n)
	}
}

func TestButtonKeepsToItsCard(t *testing.T) {
	for name, learned := range map[string]control{
		"among others":   nth(shop("Oolong tea", "Green tea"), 1, "Add the green tea"),
		"alone in sight": nth(shop("Oolong tea!", "Green tea"), 0, "Add the green tea"),
		"not asked for":  nth(shop("Green tea"), 0, "Get my usual"),
	} {
		t.Run(name, func(t *testing.T) {
			s := described(t, learned)
			wantFound(t, s, shop("Green tea", "Black tea", "Rice"), 0)
			wantFound(t, s, shop("Black tea"), -1)
			wantFound(t, s, shop("Green tea!", "Black tea"), -1)
			wantFound(t, s, shop("Green tea cake", "Rice"), -1)
		})
	}
}

func TestContextTakesAParameter(t *testing.T) {
	f := must.Get(parse("add.yaml", `
params: [item]
steps:
  - {tool: ui.tap, target: {label: Add, in: "{item}"}}
  - {tool: ui.tap, target: {label: Add, about: "{item}"}}`))
	for _, step := range f.Steps {
		scope := must.Get(f.Params.Bind([]byte(`{"item":"black tea"}`), steps.Shortcut))
		target := must.Get(step.Fill(scope)).Extra.Target
		wantFound(t, target, shop("Green tea", "Black tea"), 1)
		wantFound(t, target, shop("Green tea", "Black tea!"), -1)
	}
}

func TestCardsMergeOnlyOnTheSameWordsOfTheRequest(t *testing.T) {
	const request = "Add some green tea"
	old := described(t, nth(shop("Rice", "Green tea, 200 g"), 1, request))
	now := nth(shop("Fine green tea", "Black tea"), 0, request)
	wide, ok := now.widen(old, described(t, now))
	if !ok {
		t.Fatal("two green teas are not one target")
	}
	wantFound(t, wide, shop("Black tea", "Loose green tea"), 1)
	wantFound(t, wide, shop("Black tea"), -1)
	wantFound(t, wide, shop("Green tea", "Loose green tea"), -1)

	for _, other := range []control{nth(shop("Black tea"), 0, request), nth(shop("Rice", "Beans"), 1, request)} {
		if wide, ok := other.widen(old, described(t, other)); ok {
			t.Errorf("%q widened it to %#v", other.on.Texts(), wide)
		}
	}
	old, now = described(t, nth(shop("Rice", "Beans"), 0, "Add one")), nth(shop("Rice", "Beans"), 1, "Add one")
	if wide, ok := now.widen(old, described(t, now)); ok {
		t.Errorf("two choices from one list were widened to %#v", wide)
	}
}

func TestButtonOfAPageKeepsToTheRequestsWords(t *testing.T) {
	detail := func(name string) *screen.Listing {
		return page(view(0, 900, 1000, 1000, name+";#a") + view(0, 1800, 1000, 1900, "加入购物车;clickable"))
	}
	s := described(t, nth(detail("云南小粒咖啡豆"), 0, "把云南咖啡豆加入购物车"))
	wantFound(t, s, detail("云南精品咖啡豆 500g"), 0)
	wantFound(t, s, detail("巴西咖啡豆"), -1)
}

func TestNumbersVaryOnlyWhereTheyCount(t *testing.T) {
	button := func(label string) *screen.Listing { return page(view(0, 1800, 500, 1900, label+";clickable")) }
	row := func(label string) *screen.Listing {
		return page(view(0, 200, 1000, 2000, ".RecyclerView", view(0, 600, 1000, 700, label+";clickable")))
	}
	for _, c := range []struct {
		on                    func(string) *screen.Listing
		learned, later, asked string
		risky                 bool
		want                  int
	}{
		{on: button, learned: "跳过 3", later: "跳过 2"},
		{on: button, learned: "跳过 3", later: "跳过"},
		{on: button, learned: "Cart 1 item", later: "Cart 12 items"},
		{on: row, learned: "Show 406 results", later: "Show 1,018 results"},
		{on: row, learned: "Order 12", later: "Order 13", want: -1},
		{on: row, learned: "Phone 15 Pro", later: "Phone 16 Pro", want: -1},
		{on: button, learned: "Room 5", later: "Room 6", asked: "Open room 5", want: -1},
		{on: button, learned: "Top up ¥30", later: "Top up ¥300", want: -1},
		{on: button, learned: "Delete 3 photos", later: "Delete 300 photos", risky: true, want: -1},
	} {
		learned := nth(c.on(c.learned), 0, c.asked)
		learned.risky = c.risky
		wantFound(t, described(t, learned), c.on(c.later), c.want)
	}
}

func TestButtonThatSaysSomethingElseIsNotMerged(t *testing.T) {
	button := func(label string) control {
		return nth(page(view(0, 900, 500, 1000, label+";clickable;#toggle")), 0, "Do it")
	}
	now := button("Unfollow")
	if wide, ok := now.widen(described(t, button("Follow")), described(t, now)); ok {
		t.Errorf("widened to %#v", wide)
	}
}

func TestTabIsFoundPastItsBadgeOrByItsPlace(t *testing.T) {
	bar := func(badge string, names ...string) *screen.Listing {
		var tabs []string
		for i, name := range names {
			x := i * 200
			parts := []string{view(x, 1940, x+200, 2000, name)}
			if i == 1 && badge != "" {
				parts = append([]string{view(x+150, 1800, x+200, 1840, badge)}, parts...)
			}
			tabs = append(tabs, view(x, 1800, x+200, 2000, "clickable;#tab", parts...))
		}
		return page(view(0, 1800, 1000, 2000, "#bar", tabs...))
	}
	named := described(t, nth(bar("3", "首页", "消息", "我的"), 1, ""))
	wantFound(t, named, bar("12", "首页", "消息", "我的"), 1)
	wantFound(t, named, bar("", "消息", "首页"), 0)

	bare := described(t, nth(bar("3", "", "", ""), 1, ""))
	wantFound(t, bare, bar("", "", "", ""), 1)
	wantFound(t, bare, bar("", "", "", "", ""), -1)
}

func TestLabelIsLeftOutOnlyWhereItIsAValue(t *testing.T) {
	search := func(hint, suggestion string) *screen.Listing {
		return page(view(0, 0, 1000, 2000, "#search_page",
			view(0, 100, 1000, 200, hint+";clickable;#bar"), view(0, 260, 1000, 360, suggestion+";clickable;#suggestion")))
	}
	wantFound(t, described(t, nth(search("Coats", "Rice"), 0, "")), search("Boots", "Beans"), 0)
	wantFound(t, described(t, nth(search("Coats", "Rice"), 1, "")), search("Coats", "Beans"), -1)

	event := func(time string) *screen.Listing {
		return page(view(500, 900, 1000, 1000, time+";clickable;#start_time"))
	}
	wantFound(t, described(t, nth(event("03:00 pm"), 0, "Set the time")), event("09:00 am"), 0)
	wantFound(t, described(t, nth(event("03:00 pm"), 0, "Take 03:00 pm")), event("09:00 am"), -1)
}

func TestRowWithADateGoesByTheDayThatWasAskedFor(t *testing.T) {
	days := func(thursday, friday string) *screen.Listing {
		row := func(y int, date, day string) string {
			return view(0, y, 1000, y+100, "clickable", view(0, y, 200, y+100, date), view(200, y, 400, y+100, day))
		}
		return page(view(0, 500, 1000, 2000, ".RecyclerView", row(500, thursday, "Thu"), row(600, friday, "Fri")))
	}
	wantFound(t, described(t, nth(days("Apr 24", "Apr 25"), 1, "Open Friday")), days("May 1", "May 2"), 1)
}

func TestPictureInAFeedHasNoPlace(t *testing.T) {
	feed := page(view(0, 0, 1000, 2000, ".RecyclerView", view(0, 0, 1000, 500, "clickable"), view(0, 500, 1000, 1000, "clickable")))
	if s, ok := nth(feed, 1, "").describe(); ok {
		t.Errorf("described as %#v", s)
	}
}

func TestOnlyTheTopLayerCounts(t *testing.T) {
	under := view(0, 0, 1000, 2000, "#page", view(0, 1500, 1000, 1600, "Home;clickable"), view(0, 1700, 1000, 1800, "OK;clickable"))
	over := func(attributes string) string {
		return view(0, 0, 1000, 2000, attributes, view(0, 0, 1000, 2000, "clickable"), view(0, 1500, 1000, 1600, "OK;clickable"))
	}
	drawnOver := strings.Replace(over("#x"), "<node", `<node drawing-order="2"`, 1)
	for name, nodes := range map[string]string{
		"listed last": under + over("#x"), "named": over("#overlay") + under, "drawn last": drawnOver + under,
	} {
		l := page(nodes)
		if hit := l.At(screen.Centre(l.Find("Home", screen.Exact)[0].Box)); hit.Label() != "OK" {
			t.Errorf("%s: a touch reaches %q", name, hit.Label())
		}
		if e, err := (Selector{Label: "OK"}).Find(l); err != nil || e.Box.Min.Y != 1500 {
			t.Errorf("%s: OK is %+v, %v", name, e, err)
		}
		wantFound(t, Selector{Label: "Home"}, l, -1)
	}
	// Nothing says which of these is on top, so the page is in doubt.
	if pageOf(page(under), "").Shows(page(over("#x") + under)) {
		t.Error("a page with an unknown layer passed for the plain one")
	}
}

func TestTabsOfOneFrameAreDifferentPages(t *testing.T) {
	tabs := func(first, second string) *screen.Listing {
		return page(view(0, 1800, 1000, 2000, "#bar",
			view(0, 1800, 500, 2000, "Alarm;clickable;"+first), view(500, 1800, 1000, 2000, "Timer;clickable;"+second)))
	}
	if alarm := pageOf(tabs("selected", ""), ""); alarm.Shows(tabs("", "selected")) || !alarm.Shows(tabs("selected", "")) {
		t.Errorf("%#v", alarm)
	}
}

func TestTitleGoesOnlyIfItIsNotWhatWasAskedFor(t *testing.T) {
	titled := func(title string) *screen.Listing {
		return page(view(0, 0, 1000, 2000, "#page", view(0, 100, 1000, 200, title+";#title"), view(0, 1800, 500, 1900, "Send;#send")))
	}
	widened := func(was, is, request string) (Screen, bool) {
		return pageOf(titled(was), request).widenedTo(pageOf(titled(is), request), titled(is), request)
	}
	if wide, ok := widened("Good morning", "Good evening", "Sign in"); !ok || !wide.Shows(titled("Good night")) {
		t.Errorf("a greeting: %#v, %v", wide, ok)
	}
	if wide, ok := widened("Alice", "Bob", "Tell Alice"); ok {
		t.Errorf("two chats became %#v", wide)
	}
}

func TestStreetNumberIsNoDate(t *testing.T) {
	for label, want := range map[string]bool{
		"宜山路1801号": false, "安定路1号": false, "2号线": false, "3月8日": true, "18号": true, "10:32": true, "Due 2026-01-05": true,
	} {
		if got := words().dated.MatchString(screen.Fold(label)); got != want {
			t.Errorf("%q is a date: %v", label, got)
		}
	}
}

// With -v this prints the figures for pages in docs/performance.md.
func TestPageFromOneCaptureIsToldFromOthers(t *testing.T) {
	t.Parallel()
	dir := testenv.Shared(t, "cases/recorded")
	loaded := map[string]*screen.Listing{}
	load := func(name string) *screen.Listing {
		if loaded[name] == nil {
			loaded[name] = screen.NewListing(must.Get(screen.Parse([]byte(must.Get(recorded.Screen(os.DirFS(dir), name))))))
		}
		return loaded[name]
	}
	pairs, taken := map[string]int{}, map[string]int{}
	for line := range strings.Lines(string(must.Get(os.ReadFile(dir + "/pairs.tsv")))) {
		fields := strings.Split(line, "\t")
		pairs[fields[2]]++
		if fields[0] != "first" && pageOf(load(fields[0]), "").Shows(load(fields[1])) {
			taken[fields[2]]++
		}
	}
	t.Logf("same page recognised: %d of %d; different pages confused: %d of %d",
		taken["same"], pairs["same"], taken["different"], pairs["different"])
	if taken["same"] < 125 || taken["different"] > 5 {
		t.Error("that is worse than the 125 and 5 that were reached")
	}
}
