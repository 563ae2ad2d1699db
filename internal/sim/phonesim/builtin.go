package phonesim

import "strings"

// The built-in apps, each with the way through it.
const (
	// Launcher has an icon for each app.
	Launcher = "com.android.launcher3"
	// Settings: "Network & internet" > "Wi-Fi"; "Connected devices" >
	// "Bluetooth"; "Battery" > "Battery level", "Battery Saver"; "Display" >
	// "Dark theme", "Auto-rotate screen"; and "About phone", which needs a scroll.
	Settings = "com.android.settings"
	// CheckIn ("Check-in") shows "Points". "Check in" > "Confirm" adds 10 and
	// shows "Checked in".
	CheckIn = "com.example.checkin"
	// Messages: "Alice" or "Bob" > the field "Message", then "Send" or Enter.
	// "Delete conversation" > "Delete" is there too.
	Messages = "com.example.messages"
	// Shop: the field "Search"; "Coffee beans" > "Add to cart" or "Checkout" >
	// "Pay now"; "Sign in" > "Email" and "Password", on a Secure page.
	Shop = "com.example.shop"
	// Game hides its nodes. Phone.Find gives its "Collect" and the field "Chat".
	Game = "com.example.game"

	systemUI = "com.android.systemui"
)

// The values that the built-in apps keep. Switches are "on" or "off", and all
// start off. Counters start at "0".
const (
	Battery      = "battery" // percent, "80" at first
	Locale       = "locale"  // such as "it-IT"; unset on a phone that keeps the factory's
	WiFi         = "wifi"
	Bluetooth    = "bluetooth"
	BatterySaver = "battery_saver"
	DarkTheme    = "dark_theme"
	AutoRotate   = "auto_rotate"
	Points       = "checkin.points" // "120" at first
	CheckIns     = "checkin.count"
	Draft        = "messages.draft"
	Sent         = "messages.sent" // one message a line
	Deleted      = "messages.deleted"
	Search       = "shop.search"
	Cart         = "shop.cart"
	Payments     = "shop.payments"
	Email        = "shop.email"
	Secret       = "shop.password"
	Coins        = "game.coins"
	GameChat     = "game.chat"
	PopupChoice  = "popup"
)

func builtinValues() map[string]string {
	return map[string]string{
		Battery: "80", WiFi: "off", Bluetooth: "off", BatterySaver: "off", DarkTheme: "off", AutoRotate: "off",
		Points: "120", CheckIns: "0", Deleted: "0", Cart: "0", Payments: "0", Coins: "0",
	}
}

func builtinApps() []App {
	return []App{launcherApp(), settingsApp(), checkInApp(), messagesApp(), shopApp(), gameApp()}
}

func launcherApp() App {
	icons := func(u *UI) (items []Item) {
		for _, app := range u.p.apps {
			if !app.Launcher {
				items = append(items, Item{kind: iconItem, id: "icon", label: app.Label, tap: Launch(app.Package)})
			}
		}
		return items
	}
	return App{Package: Launcher, Launcher: true, Pages: map[string]Page{"main": {Activity: ".Launcher", Items: icons}}}
}

func settingsApp() App {
	sub := func(title string, items func(*UI) []Item) Page {
		return Page{Activity: ".SubSettings", Title: title, Items: items}
	}
	pages := map[string]Page{
		"network": sub("Network & internet", Items(Switch("Wi-Fi", WiFi), Switch("Airplane mode", "airplane_mode"))),
		"devices": sub("Connected devices", Items(Switch("Bluetooth", Bluetooth), Switch("NFC", "nfc"))),
		"display": sub("Display", Items(Switch("Dark theme", DarkTheme), Switch("Auto-rotate screen", AutoRotate))),
		"about":   sub("About phone", Items(Row("Model", model, nil), Row("Android version", release, nil))),
		"battery": sub("Battery", func(u *UI) []Item {
			return []Item{Row("Battery level", u.Get(Battery)+"%", nil), Switch("Battery Saver", BatterySaver)}
		}),
	}
	rows := []Item{
		Row("Network & internet", "Mobile, hotspot", Go("network")),
		Row("Connected devices", "Pairing", Go("devices")),
		Row("Battery", "Charge, usage", Go("battery")),
		Row("Display", "Theme, rotation", Go("display")),
	}
	for _, title := range []string{"Apps", "Notifications", "Storage", "Sound", "Wallpaper", "Accessibility", "Privacy", "Location", "System"} {
		pages[title] = sub(title, Items(Text("Nothing to set here")))
		rows = append(rows, Row(title, "", Go(title)))
	}
	pages["main"] = Page{Activity: ".Settings", Title: "Settings", Items: Items(append(rows, Row("About phone", "", Go("about")))...)}
	return App{Package: Settings, Label: "Settings", Version: release, Pages: pages}
}

func checkInApp() App {
	points := func(u *UI) Item { return Row("Points", u.Get(Points), nil) }
	return App{Package: CheckIn, Label: "Check-in", Pages: map[string]Page{
		"main": {Title: "Daily rewards", Items: func(u *UI) []Item {
			return []Item{points(u), Button("Check in", Go("confirm")).WithID("check_in"), Row("Rules", "", Go("rules"))}
		}},
		"confirm": {Activity: ".MainActivity", Title: "Check in for today?", Dialog: true, Items: Items(
			Button("Confirm", Do(Count(Points, 10), Count(CheckIns, 1), Swap("done"))).WithID("confirm"),
			Button("Cancel", Back).WithID("cancel"),
		)},
		"done": {Title: "Checked in", Items: func(u *UI) []Item {
			return []Item{points(u), Text("Come back tomorrow")}
		}},
		"rules": {Title: "Rules", Items: Items(Text("Each check-in earns ten points"))},
	}}
}

func messagesApp() App {
	send := func(u *UI) {
		if u.Get(Draft) != "" {
			u.Set(Sent, strings.TrimPrefix(u.Get(Sent)+"\n"+u.Get(Draft), "\n"))
			u.Set(Draft, "")
		}
	}
	chat := func(name string) Page {
		return Page{Activity: ".ChatActivity", Title: name, Enter: send, Items: func(u *UI) []Item {
			items := []Item{Field("Message", Draft), Button("Send", send).WithID("send"), Row("Delete conversation", "", Go("delete"))}
			for line := range strings.Lines(u.Get(Sent)) {
				items = append(items, Text(strings.TrimSuffix(line, "\n")).WithID("bubble"))
			}
			return items
		}}
	}
	return App{Package: Messages, Label: "Messages", Pages: map[string]Page{
		"main":  {Title: "Conversations", Items: Items(Row("Alice", "See you soon", Go("alice")), Row("Bob", "Thanks", Go("bob")))},
		"alice": chat("Alice"),
		"bob":   chat("Bob"),
		"delete": {Activity: ".ChatActivity", Title: "Delete this conversation?", Dialog: true, Items: Items(
			Button("Delete", Do(Set(Sent, ""), Count(Deleted, 1), Back)).WithID("delete"),
			Button("Cancel", Back).WithID("cancel"),
		)},
	}}
}

func shopApp() App {
	return App{Package: Shop, Label: "Shop", Pages: map[string]Page{
		"main": {Title: "Corner shop", Items: Items(Field("Search", Search), Row("Coffee beans", "¥68", Go("product")), Row("Sign in", "", Go("login")))},
		"product": {Title: "Coffee beans", Items: func(u *UI) []Item {
			return []Item{
				Row("In cart", u.Get(Cart), nil),
				Button("Add to cart", Count(Cart, 1)).WithID("add"),
				Button("Checkout", Go("checkout")).WithID("next"),
			}
		}},
		"checkout": {Title: "Your order", Items: Items(Row("Total", "¥68", nil), Button("Pay now", Do(Count(Payments, 1), Swap("paid"))).WithID("pay"))},
		"paid":     {Title: "Thank you", Items: Items(Text("Your order is on its way"))},
		"login":    {Title: "Your account", Secure: true, Items: Items(Field("Email", Email), Password("Password", Secret), Button("Continue", Back))},
	}}
}

func gameApp() App {
	return App{Package: Game, Label: "Game", Pages: map[string]Page{
		"main": {Title: "Coin garden", Hidden: true, Items: func(u *UI) []Item {
			return []Item{Row("Coins", u.Get(Coins), nil), Button("Collect", Count(Coins, 1)), Field("Chat", GameChat)}
		}},
	}}
}

func chinese() map[string]string {
	return map[string]string{
		"Settings": "设置", "Network & internet": "网络和互联网", "Wi-Fi": "WLAN", "Airplane mode": "飞行模式",
		"Connected devices": "已连接的设备", "Bluetooth": "蓝牙", "Battery": "电池", "Battery level": "电量",
		"Battery Saver": "省电模式", "Display": "显示", "Dark theme": "深色主题", "Auto-rotate screen": "自动旋转屏幕",
		"About phone": "关于手机", "Check-in": "每日签到", "Daily rewards": "每日奖励", "Points": "积分",
		"Check in": "签到", "Check in for today?": "今天要签到吗？", "Confirm": "确认", "Cancel": "取消",
		"Checked in": "签到成功", "Come back tomorrow": "明天再来", "Rules": "规则", "Messages": "信息",
		"Conversations": "会话", "Message": "输入消息", "Send": "发送", "Delete conversation": "删除会话",
		"Delete": "删除", "Shop": "商店", "Search": "搜索", "Coffee beans": "咖啡豆", "Add to cart": "加入购物车",
		"Checkout": "去结算", "Pay now": "立即支付", "Sign in": "登录", "Password": "密码", "Game": "游戏",
	}
}
