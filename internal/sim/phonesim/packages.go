package phonesim

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
)

// chooser is where MIUI asks which copy of an app to open.
const chooser = "com.miui.securitycore/com.miui.xspace.ui.activity.XSpaceResolveActivity"

// splitUser takes apart the name of an app, which for a copy is "PACKAGE@USER".
func splitUser(app string) (pkg, user string) {
	pkg, user, _ = strings.Cut(app, "@")
	return pkg, cmp.Or(user, "0")
}

func joinUser(pkg, user string) string {
	return either(user == "" || user == "0" || user == "current", pkg, pkg+"@"+user)
}

// AddCopy gives another user a copy of an installed app, and returns its name.
// The copies share their values.
func (p *Phone) AddCopy(pkg string, user int) string {
	app := read(p, func() App { return *p.app(pkg) })
	app.Package = joinUser(pkg, strconv.Itoa(user))
	p.Add(app)
	return app.Package
}

// InsistOnChooser makes the phone ask which copy to open even when it is told the user.
func (p *Phone) InsistOnChooser() { p.update(func() { p.alwaysAsks = true }) }

// AllowInstalls turns on "Install via USB".
func (p *Phone) AllowInstalls() { p.update(func() { p.installsAllowed = true }) }

func (p *Phone) copiesOf(pkg string) (copies []string) {
	for _, app := range p.apps {
		if bare, _ := splitUser(app.Package); bare == pkg {
			copies = append(copies, app.Package)
		}
	}
	return copies
}

func (c *call) am() int {
	switch c.arg(0) {
	case "start":
		return c.amStart()
	case "force-stop":
		c.p.act(c.ctx, Stop, c.forceStop)
		return 0
	case "broadcast":
		return c.broadcast()
	}
	return c.fail(255, "Unknown command: "+c.arg(0))
}

// forceStop stops every user's copy unless it is given a user.
func (c *call) forceStop(a *Action) {
	p, user := c.p, c.option("--user")
	a.Package = joinUser(c.last(), user)
	for _, app := range either(user == "", p.copiesOf(c.last()), []string{a.Package}) {
		delete(p.stacks, app)
		if p.front == app {
			p.front, p.popup = p.launcher, nil
		}
	}
}

func (c *call) amStart() int {
	p, action, component, user := c.p, c.option("-a"), c.option("-n"), c.option("--user")
	pkg, _, _ := strings.Cut(cmp.Or(component, c.option("-p")), "/")
	if pkg == "" && strings.HasPrefix(action, "android.settings.") {
		pkg = Settings
	}
	app := joinUser(pkg, user)
	c.print("Starting: Intent { act=", action, " dat=", c.option("-d"), " cmp=", component, " }\n")
	if read(p, func() *App { return p.app(app) }) == nil {
		if component != "" {
			return c.fail(0, "Error type 3\nError: Activity class {"+component+"} does not exist.")
		}
		return c.fail(0, "Error: Activity not started, unable to resolve Intent { act="+action+" }")
	}
	opened := read(p, func() string { return p.app(app).component() })
	asks := func() bool {
		return len(p.copiesOf(pkg)) > 1 && (p.alwaysAsks || p.profile.AsksWhichCopy && user == "")
	}
	if read(p, asks) {
		opened = chooser
		owner, _, _ := strings.Cut(chooser, "/")
		p.PopupFrom(owner, "Open with", "First app", "Dual app")
	} else {
		words := slices.DeleteFunc(slices.Clone(c.args[1:]), func(a string) bool { return a == "-W" })
		kind, label := Start, strings.Join(words, " ")
		if c.option("-c") == "android.intent.category.LAUNCHER" {
			kind, label = Open, ""
		}
		p.act(c.ctx, kind, func(a *Action) { a.Package, a.Label = app, label; p.launch(app) })
	}
	c.print("Status: ok\nLaunchState: WARM\nActivity: ", opened, "\nComplete\n")
	return 0
}

func (c *call) pm() int {
	switch c.arg(0) {
	case "list":
		c.listPackages()
	case "path":
		return c.packagePath()
	case "resolve-activity", "query-activities":
		c.listActivities()
	case "install":
		return c.install()
	default:
		return c.fail(255, "Unknown command: "+c.arg(0))
	}
	return 0
}

// usersApps lists the apps of the user that the call names.
func (c *call) usersApps() []App {
	apps := read(c.p, func() []App { return slices.Clone(c.p.apps) })
	return slices.DeleteFunc(apps, func(a App) bool {
		pkg, _ := splitUser(a.Package)
		return a.Package != joinUser(pkg, c.option("--user"))
	})
}

func (c *call) listPackages() {
	if c.arg(1) != "users" {
		for _, app := range c.usersApps() {
			pkg, _ := splitUser(app.Package)
			c.print("package:", pkg, "\n")
		}
		return
	}
	c.print("Users:\n\tUserInfo{0:", ownerName, ":c13} running\n")
	users := []string{"0"}
	for _, app := range read(c.p, func() []App { return slices.Clone(c.p.apps) }) {
		if _, user := splitUser(app.Package); !slices.Contains(users, user) {
			users = append(users, user)
			c.print("\tUserInfo{", user, ":Second profile:1030} running\n")
		}
	}
}

func (c *call) packagePath() int {
	named := func(a App) bool { return a.Package == joinUser(c.last(), c.option("--user")) }
	keyboard := c.last() == adbKeyboard && read(c.p, func() bool { return c.p.hasADBKeys })
	if !keyboard && !slices.ContainsFunc(c.usersApps(), named) {
		return 1
	}
	c.print("package:/data/app/", c.last(), "/base.apk\n")
	return 0
}

func (c *call) listActivities() {
	const priority = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false\n"
	launcher := read(c.p, func() string { return c.p.launcher })
	home, named := c.option("-c") == "android.intent.category.HOME", c.last() != c.option("-c")
	apps := slices.DeleteFunc(c.usersApps(), func(a App) bool {
		pkg, _ := splitUser(a.Package)
		return a.Launcher != home || named && pkg != c.last() || home && a.Package != launcher
	})
	switch {
	case c.arg(0) == "query-activities":
		c.printf("%d activities found:\n", len(apps))
		for i, app := range apps {
			c.printf("  Activity #%d:\n    %s    %s\n", i, priority, app.component())
		}
	case len(apps) == 0:
		c.print("No activity found\n")
	default:
		c.print(priority, apps[0].component(), "\n")
	}
}

// install takes anything that starts as a zip archive does, and only logs it.
func (c *call) install() int {
	size, err := strconv.ParseInt(c.option("-S"), 10, 64)
	if err != nil {
		return c.fail(255, "Error: must specify a APK size")
	}
	apk, err := io.ReadAll(io.LimitReader(c.stdin, size))
	if err != nil || int64(len(apk)) < size || !bytes.HasPrefix(apk, []byte("PK\x03\x04")) {
		c.print("Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk]\n")
		return 1
	}
	if read(c.p, func() bool { return c.p.profile.GuardsInstalls && !c.p.installsAllowed }) {
		c.print("Failure [INSTALL_FAILED_USER_RESTRICTED: Install canceled by user]\n")
		return 1
	}
	c.p.act(c.ctx, Install, func(a *Action) { a.Package, a.Label = "", c.option("-S")+" bytes" })
	c.print("Success\n")
	return 0
}
