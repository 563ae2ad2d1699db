package phonesim

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	model   = "Sim Phone"
	release = "14"
)

func (c *call) getprop() int {
	c.print(map[string]string{
		"ro.product.model": model, "ro.build.version.release": release,
		"ro.serialno": c.p.Serial(), "persist.sys.timezone": "Asia/Shanghai",
	}[c.arg(0)], "\n")
	return 0
}

func (c *call) wm() int {
	switch c.line() {
	case "size":
		size := read(c.p, c.p.screenSize)
		c.printf("Physical size: %dx%d\n", size.X, size.Y)
	case "dismiss-keyguard":
		c.p.update(c.p.dismissLock)
	default:
		return c.fail(255, "Unknown command: "+c.arg(0))
	}
	return 0
}

func (c *call) screencap() int {
	if c.line() != "-p" {
		return c.fail(1, "usage: screencap -p")
	}
	c.print(string(c.p.screenshot(c.ctx)))
	return 0
}

func (c *call) logcat() int {
	n, err := strconv.Atoi(c.option("-t"))
	if err != nil || n < 1 {
		return c.fail(1, "logcat: -t needs a count")
	}
	lines := read(c.p, func() []string { return slices.Clone(c.p.logcat) })
	c.print("--------- beginning of main\n")
	for _, line := range lines[max(len(lines)-n, 0):] {
		c.print("01-01 08:00:00.000  1000  1000 ", line, "\n")
	}
	return 0
}

// uiautomator exits 0 after most failures, as the real one does.
func (c *call) uiautomator() int {
	p, file := c.p, cmp.Or(c.arg(1), "/sdcard/window_dump.xml")
	if c.arg(0) != "dump" {
		return c.fail(1, "Usage: uiautomator dump [file]")
	}
	var busy bool
	p.update(func() { busy, p.dumping = p.dumping, true })
	if busy {
		return c.fail(137, "java.lang.IllegalStateException: UiAutomationService already registered!\nKilled")
	}
	defer p.update(func() { p.dumping = false })
	root, fault := p.look(c.ctx)
	switch fault {
	case NotIdle:
		return c.fail(0, "ERROR: could not get idle state.")
	case NullRoot:
		return c.fail(0, "ERROR: null root node returned by UiTestAutomationBridge.")
	case Killed:
		return c.fail(137, "Killed")
	case Noisy:
		c.print("java.io.FileNotFoundException: /data/system/theme_config/theme_compatibility.xml\n\tat java.io.FileInputStream.<init>(FileInputStream.java:160)\n")
	}
	if writable(file) {
		p.AddFile(file, []byte(root.xml()))
	}
	c.print("UI hierchary dumped to: ", file, "\n")
	return 0
}

func (c *call) am() int {
	switch c.arg(0) {
	case "start":
		return c.amStart()
	case "force-stop":
		c.p.act(c.ctx, Stop, func(a *Action) {
			a.Package = c.last()
			if delete(c.p.stacks, a.Package); c.p.front == a.Package {
				c.p.front, c.p.popup = c.p.launcher, nil
			}
		})
	case "broadcast":
		// It reports completion whether or not a keyboard was listening.
		text, err := base64.StdEncoding.DecodeString(c.option("msg"))
		if err == nil && c.option("-a") == "ADB_INPUT_B64" && read(c.p, func() bool { return c.p.settings[currentIME] == adbIME && c.p.imeBound }) {
			c.p.typeText(c.ctx, string(text))
		}
		c.print("Broadcasting: Intent { act=", c.option("-a"), " flg=0x400000 (has extras) }\nBroadcast completed: result=0\n")
	default:
		return c.fail(255, "Unknown command: "+c.arg(0))
	}
	return 0
}

func (c *call) amStart() int {
	action, component := c.option("-a"), c.option("-n")
	pkg, _, _ := strings.Cut(cmp.Or(component, c.option("-p")), "/")
	if pkg == "" && strings.HasPrefix(action, "android.settings.") {
		pkg = Settings
	}
	c.print("Starting: Intent { act=", action, " dat=", c.option("-d"), " cmp=", component, " }\n")
	if read(c.p, func() *App { return c.p.app(pkg) }) == nil {
		if component != "" {
			return c.fail(0, "Error type 3\nError: Activity class {"+component+"} does not exist.")
		}
		return c.fail(0, "Error: Activity not started, unable to resolve Intent { act="+action+" }")
	}
	kind, label := Start, strings.Join(slices.DeleteFunc(slices.Clone(c.args[1:]), func(a string) bool { return a == "-W" }), " ")
	if c.option("-c") == "android.intent.category.LAUNCHER" {
		kind, label = Open, ""
	}
	c.p.act(c.ctx, kind, func(a *Action) { a.Package, a.Label = pkg, label; c.p.launch(pkg) })
	c.print("Status: ok\nLaunchState: WARM\nComplete\n")
	return 0
}

func (c *call) cmd() int {
	switch service := c.arg(0); {
	case service == "package":
		c.args = c.args[1:]
		return c.pm()
	case service == "notification" && c.arg(1) == "post":
		n := Notification{Package: "com.android.shell", Title: c.option("-t"), Text: c.last()}
		c.p.update(func() {
			c.p.notifications = append(slices.DeleteFunc(c.p.notifications, func(o Notification) bool { return o.Package == n.Package }), n)
			c.p.notices = append(c.p.notices, n.Text)
		})
		c.print("posting:\n  Notification(channel=shell_cmd)\n")
		return 0
	default:
		return c.fail(20, "cmd: Can't find service: "+service)
	}
}

func (c *call) pm() int {
	apps := read(c.p, func() []App { return slices.Clone(c.p.apps) })
	launcher := read(c.p, func() string { return c.p.launcher })
	if c.arg(0) == "resolve-activity" || c.arg(0) == "query-activities" {
		home, named := c.option("-c") == "android.intent.category.HOME", c.last() != c.option("-c")
		apps = slices.DeleteFunc(apps, func(a App) bool {
			return a.Launcher != home || named && a.Package != c.last() || home && a.Package != launcher
		})
	}
	const priority = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false\n"
	switch c.arg(0) {
	case "list", "path":
		for _, app := range apps {
			if c.arg(0) == "list" {
				c.print("package:", app.Package, "\n")
			} else if app.Package == c.last() {
				c.print("package:/data/app/", app.Package, "/base.apk\n")
				return 0
			}
		}
		if c.arg(0) == "path" {
			return 1
		}
	case "resolve-activity":
		if len(apps) == 0 {
			c.print("No activity found\n")
		} else {
			c.print(priority, apps[0].component(), "\n")
		}
	case "query-activities":
		c.printf("%d activities found:\n", len(apps))
		for i, app := range apps {
			c.printf("  Activity #%d:\n    %s    %s\n", i, priority, app.component())
		}
	case "install":
		return c.install()
	default:
		return c.fail(255, "Unknown command: "+c.arg(0))
	}
	return 0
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
	c.p.act(c.ctx, Install, func(a *Action) { a.Package, a.Label = "", c.option("-S")+" bytes" })
	c.print("Success\n")
	return 0
}
