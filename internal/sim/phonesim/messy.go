package phonesim

import (
	"cmp"
	"fmt"
	"image"
	"math/rand/v2"
	"strconv"
	"strings"
)

// The apps that [Phone.AddMess] installs. Each may open on a splash that counts down
// from "跳过 3", and then on a pop-up whose close button has no label. Its home has a search
// hint and a feed that change, and tabs with badges. "我的" > "签到" signs in and
// shows "今日已签到", or fails and says [SignInFailed] on the same page.
const (
	Mall   = "com.example.mall"   // "商城"
	Market = "com.example.market" // "集市", whose dumps list a pop-up before the page under it
)

// SignInFailed is what a messy app says when it did not sign the owner in.
const SignInFailed = "活动太火爆，签到失败，请稍后再试"

// raisedID names a view that takes touches before the siblings that a dump lists after it.
const raisedID = "popup_layer"

// A Day is what a messy app has in store.
type Day struct {
	Splash, Popup bool
	// Failures is how many taps on "签到" fail before one works.
	Failures int
}

// A Mess is the state of the messy apps.
type Mess struct {
	p      *Phone
	random *rand.Rand
	apps   map[string]*messyApp
}

type messyApp struct {
	Day
	pkg, name        string
	signed           bool
	coins, strays    int
	countdown, badge int
	splashedAt       int // the dump that first showed the splash, or 0
	offer            string
	hint             string
	feed             []string
}

var (
	goods = []string{
		"羽绒服男 加厚", "南极人保暖内衣", "无线蓝牙耳机", "进口车厘子", "儿童绘本套装", "不锈钢保温杯", "家用空气炸锅", "纯棉四件套",
		"五常大米", "运动跑步鞋", "机械键盘", "猫粮成猫", "电动牙刷", "折叠晾衣架", "云南咖啡豆", "护眼台灯",
	}
	offers = []string{"新人专享红包", "限时秒杀开抢", "年货节大促", "会员日福利"}
)

// AddMess installs [Mall] and [Market], which draw their days from seed, and begins the first day.
func (p *Phone) AddMess(seed uint64) *Mess {
	m := &Mess{p: p, random: rand.New(rand.NewPCG(seed, 0)), apps: map[string]*messyApp{}}
	for _, a := range []*messyApp{{pkg: Mall, name: "商城", coins: 100}, {pkg: Market, name: "集市", coins: 40}} {
		m.apps[a.pkg] = a
		p.Add(a.app())
	}
	m.NextDay()
	return m
}

// NextDay closes the apps, signs the owner out and draws a new day for each:
// a splash on one in two, a pop-up on one in four, and a failing sign-in on one in thirty.
func (m *Mess) NextDay() {
	m.p.CloseApps()
	m.p.update(func() {
		for _, pkg := range []string{Mall, Market} {
			a, r := m.apps[pkg], m.random
			a.Day = Day{Splash: r.IntN(2) == 0, Popup: r.IntN(4) == 0}
			if r.IntN(30) == 0 {
				a.Failures = 1 + r.IntN(2)*100 // a second tap may work, or none does
			}
			a.signed, a.countdown, a.badge, a.feed = false, 2+r.IntN(2), r.IntN(4)*r.IntN(40), nil
			for _, i := range r.Perm(len(goods))[:5] {
				a.feed = append(a.feed, goods[i])
			}
			a.hint, a.offer, a.splashedAt = goods[r.IntN(len(goods))], offers[r.IntN(len(offers))], 0
		}
	})
}

// Today returns what is left of an app's day.
func (m *Mess) Today(pkg string) Day { return read(m.p, func() Day { return m.apps[pkg].Day }) }

// SetToday replaces what was drawn for an app.
func (m *Mess) SetToday(pkg string, day Day) { m.p.update(func() { m.apps[pkg].Day = day }) }

// SignedIn reports whether an app has signed the owner in today.
func (m *Mess) SignedIn(pkg string) bool { return read(m.p, func() bool { return m.apps[pkg].signed }) }

// Strays counts the taps on adverts, goods and other tabs, which no sign-in needs.
func (m *Mess) Strays() int {
	return read(m.p, func() int { return m.apps[Mall].strays + m.apps[Market].strays })
}

func (a *messyApp) app() App {
	stray := func(*UI) { a.strays++ }
	tabs := func(taps map[string]Effect) map[string]Effect {
		taps["消息"], taps["购物车"] = stray, stray
		return taps
	}
	signIn := func(u *UI) {
		if a.Failures > 0 {
			a.Failures--
			Swap("failed")(u)
			return
		}
		a.signed, a.coins = true, a.coins+5
		Swap("mine")(u)
	}
	mine := func(notice string) Page {
		taps := tabs(map[string]Effect{"签到": signIn, "首页": Back})
		return Page{Activity: ".MainActivity", XML: func(*UI) string { return a.mine(notice).xml() }, Taps: taps}
	}
	home := Page{XML: func(u *UI) string { return a.home(u.p.dumps).xml() }, Taps: tabs(map[string]Effect{
		"我的": Go("mine"), a.id("skip"): func(*UI) { a.Splash = false }, a.id("iv_b"): func(*UI) { a.Popup = false },
		a.id("advert"): stray, a.id("iv_a"): stray, a.id("card"): stray, a.id("search_bar"): stray,
	})}
	return App{Package: a.pkg, Label: a.name, Pages: map[string]Page{"main": home, "mine": mine(""), "failed": mine(SignInFailed)}}
}

func (a *messyApp) id(name string) string { return a.pkg + ":id/" + name }

// view makes a view of a 1080 by 2400 window. A class that ends in "!" is clickable.
func (a *messyApp) view(class, id, text string, box image.Rectangle, children ...*node) *node {
	class, clickable := strings.CutSuffix(class, "!")
	n := &node{class: "android.widget." + class, pkg: a.pkg, text: text, bounds: box, clickable: clickable, children: children}
	if id != "" {
		n.id = a.id(id)
	}
	return n
}

var messyWindow = image.Rect(0, 0, 1080, 2400)

// dumpsASecond is the splash's clock, which goes by dumps so that no test depends on its speed.
const dumpsASecond = 3

func (a *messyApp) home(dumps int) *node {
	a.splashedAt = cmp.Or(a.splashedAt, dumps)
	left := a.countdown - (dumps-a.splashedAt)/dumpsASecond
	a.Splash = a.Splash && left > 0
	if a.Splash {
		return a.view("FrameLayout", "splash", "", messyWindow,
			a.view("ImageView!", "advert", "", image.Rect(0, 0, 1080, 2000)),
			a.view("TextView!", "skip", fmt.Sprint("跳过 ", left), image.Rect(840, 100, 1040, 190)),
			a.view("TextView", "slogan", a.name+"，好物每一天", image.Rect(300, 2120, 780, 2200)))
	}
	feed := a.view("RecyclerView", "feed", "", image.Rect(0, 260, 1080, 2100))
	for i, name := range a.feed {
		y := 260 + i*360
		feed.children = append(feed.children, a.view("LinearLayout!", "card", "", image.Rect(0, y, 1080, y+360),
			a.view("TextView", "goods_name", name, image.Rect(40, y+40, 500, y+320)),
			a.view("TextView", "price", fmt.Sprintf("¥%d", 9+len(name)*7), image.Rect(800, y+140, 1040, y+220))))
	}
	search := a.view("LinearLayout!", "search_bar", "", image.Rect(40, 110, 1040, 230),
		a.view("TextView", "words", a.hint, image.Rect(120, 130, 900, 210)))
	page := a.view("FrameLayout", "home_page", "", messyWindow, search, feed, a.tabs("首页"))
	switch {
	case !a.Popup:
		return a.view("FrameLayout", "root", "", messyWindow, page)
	case a.pkg == Market:
		return a.view("FrameLayout", "root", "", messyWindow, a.popup(raisedID), page)
	}
	return a.view("FrameLayout", "root", "", messyWindow, page, a.popup("layer"))
}

func (a *messyApp) popup(id string) *node {
	return a.view("FrameLayout!", id, "", messyWindow,
		a.view("ImageView!", "iv_a", "", image.Rect(140, 700, 940, 1500)),
		a.view("TextView", "offer", a.offer, image.Rect(240, 760, 840, 860)),
		a.view("ImageView!", "iv_b", "", image.Rect(490, 1560, 590, 1660)))
}

func (a *messyApp) tabs(selected string) *node {
	bar := a.view("LinearLayout", "tab_bar", "", image.Rect(0, 2100, 1080, 2256))
	for i, name := range []string{"首页", "消息", "购物车", "我的"} {
		x := i * 270
		tab := a.view("FrameLayout!", "tab", "", image.Rect(x, 2100, x+270, 2256))
		if i%2 == 1 && a.badge > 0 {
			tab.children = append(tab.children, a.view("TextView", "badge", strconv.Itoa(a.badge+i), image.Rect(x+160, 2105, x+220, 2150)))
		}
		tab.children = append(tab.children, a.view("TextView", "tab_name", name, image.Rect(x+60, 2190, x+210, 2250)))
		tab.selected = name == selected
		bar.children = append(bar.children, tab)
	}
	return bar
}

func (a *messyApp) mine(notice string) *node {
	button := a.view("Button!", "sign", "签到", image.Rect(700, 420, 1040, 540))
	if a.signed {
		button = a.view("TextView", "sign", "今日已签到", button.bounds)
	}
	page := a.view("FrameLayout", "mine_page", "", messyWindow,
		a.view("TextView", "page_title", a.name+"会员", image.Rect(40, 110, 700, 230)),
		a.view("LinearLayout", "wallet", "", image.Rect(40, 420, 600, 540),
			a.view("TextView", "coin_label", "金币", image.Rect(40, 420, 200, 540)),
			a.view("TextView", "coins", strconv.Itoa(a.coins), image.Rect(220, 420, 600, 540))),
		button,
		a.view("TextView!", "advert", "为你推荐 "+a.feed[0], image.Rect(40, 900, 1040, 1200)),
		a.tabs("我的"))
	if notice != "" {
		page.children = append(page.children, a.view("TextView", "notice", notice, image.Rect(40, 600, 1040, 700)))
	}
	return a.view("FrameLayout", "root", "", messyWindow, page)
}
