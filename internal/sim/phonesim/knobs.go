package phonesim

import (
	"context"
	"image"
	"maps"
	"slices"
	"strconv"
	"time"
)

// A Link is the state of the phone's connection.
type Link string

// The links.
const (
	Online       Link = "device"
	Offline      Link = "offline"
	Unauthorized Link = "unauthorized"
	Unplugged    Link = "unplugged"
)

// SetLink changes the connection. Leaving Online cuts off running commands.
func (p *Phone) SetLink(link Link) {
	p.update(func() {
		if link != Online {
			p.unlink()
		} else if p.link != Online {
			p.linked, p.unlink = context.WithCancel(context.Background())
		}
		p.link = link
	})
}

// whileLinked derives a context that also ends when the link drops.
func (p *Phone) whileLinked(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(read(p, func() context.Context { return p.linked }), cancel)
	return ctx, func() { stop(); cancel() }
}

func (p *Phone) linkState() Link { return read(p, func() Link { return p.link }) }

// SetSerial tells this phone from others on one adb server.
func (p *Phone) SetSerial(serial string) { p.update(func() { p.serial = serial }) }

// SetAddresses says under which names an adb server lists the phone, in place
// of its serial number. Each is a new connection, and one left out is gone.
func (p *Phone) SetAddresses(addresses ...string) {
	p.update(func() { p.addresses, p.connection = addresses, p.connection+1 })
}

// SetSetting changes one of Android's settings, named as in "secure android_id".
func (p *Phone) SetSetting(name, value string) { p.update(func() { p.settings[name] = value }) }

// Set changes a value of the apps' state, such as [Points].
func (p *Phone) Set(key, value string) { p.update(func() { p.values[key] = value }) }

// SetBattery sets the charge, in percent.
func (p *Phone) SetBattery(percent int) { p.Set(Battery, strconv.Itoa(percent)) }

// SetResolution lays built pages out anew. XML pages keep their own bounds.
func (p *Phone) SetResolution(width, height int) {
	p.update(func() { p.size = image.Pt(width, height) })
}

// SetScreen is the owner pressing the power button.
func (p *Phone) SetScreen(on bool) {
	p.update(func() {
		if p.screenOn = on; !on {
			p.sleep()
		}
	})
}

// SetCall starts or ends a phone call.
func (p *Phone) SetCall(on bool) { p.update(func() { p.inCall = on }) }

// SetAppCall starts or ends a call in an app, of which telephony knows nothing.
func (p *Phone) SetAppCall(on bool) { p.update(func() { p.inAppCall = on }) }

// SetIdle says how long ago the last input was. Any input resets it.
func (p *Phone) SetIdle(d time.Duration) { p.update(func() { p.touched = time.Now().Add(-d) }) }

// BlockInput refuses injected input, as Xiaomi's phones do out of the box.
func (p *Phone) BlockInput(on bool) { p.update(func() { p.blockInput = on }) }

// DeadTaps makes taps report success, and be logged, without any effect.
func (p *Phone) DeadTaps(on bool) { p.update(func() { p.deadTaps = on }) }

// MoveRows puts n unrelated rows above the items of every built page.
func (p *Phone) MoveRows(n int) { p.update(func() { p.extra = n }) }

// Rename shows a label under another name, on every page.
func (p *Phone) Rename(label, shown string) { p.update(func() { p.renames[label] = shown }) }

// UseChinese renames the built-in apps' labels: 设置, 签到, 确认, 发送, 立即支付...
func (p *Phone) UseChinese() { p.update(func() { maps.Copy(p.renames, chinese()) }) }

// SlowLoad makes each page opened from now on show only a spinner for n dumps.
func (p *Phone) SlowLoad(n int) { p.update(func() { p.slow = n }) }

// Popup covers the screen with a dialog of the app in front. Back or any of
// its buttons closes it, and the value [PopupChoice] then holds the button.
func (p *Phone) Popup(title string, buttons ...string) { p.PopupFrom("", title, buttons...) }

// PopupFrom is Popup for a dialog that another package draws.
func (p *Phone) PopupFrom(pkg, title string, buttons ...string) {
	var items []Item
	for _, label := range buttons {
		items = append(items, Button(label, Do(Set(PopupChoice, label), Back)))
	}
	p.update(func() {
		if pkg == "" {
			pkg = p.render().pkg
		}
		p.popup = &view{pkg: pkg, name: "popup", page: Page{Title: title, Dialog: true, Items: Items(items...)}}
	})
}

// Add installs an app, in place of any with the same package.
func (p *Phone) Add(app App) {
	p.update(func() {
		p.apps = append(slices.DeleteFunc(p.apps, func(a App) bool { return a.Package == app.Package }), app)
		delete(p.stacks, app.Package)
		if app.Launcher {
			if p.front == p.launcher {
				p.front = app.Package
			}
			p.launcher = app.Package
		}
	})
}

// SetVersion updates an installed app.
func (p *Phone) SetVersion(pkg, version string) {
	p.update(func() {
		if app := p.app(pkg); app != nil {
			app.Version = version
		}
	})
}

// Show is the owner opening an app afresh, and going through the named pages.
func (p *Phone) Show(pkg string, pages ...string) {
	p.update(func() {
		delete(p.stacks, pkg)
		p.launch(pkg)
		for _, page := range pages {
			Go(page)(&UI{p})
		}
	})
}

// ShowXML puts one captured screen in front, with no transitions.
func (p *Phone) ShowXML(xml string) {
	pkg := read(p, func() string { return p.parse(xml).pkg })
	p.Add(Sequence(pkg, pkg, Step{XML: xml}))
	p.Show(pkg)
}

// CloseApps returns to the launcher and closes every app. Otherwise an app
// opens on the page where it was left, as on a real phone. Values are kept.
func (p *Phone) CloseApps() {
	p.update(func() { clear(p.stacks); p.front, p.popup = p.launcher, nil })
}

// AddFile stores a file at an absolute path.
func (p *Phone) AddFile(path string, data []byte) { p.update(func() { p.files[path] = data }) }

// A DumpFault is one way in which reading the screen goes wrong.
type DumpFault int

// The faults. All but Noisy leave any older dump file in place.
const (
	NotIdle  DumpFault = iota + 1 // a video or timer never lets the screen settle
	NullRoot                      // no active window
	Killed                        // another automation client is registered
	Noisy                         // succeeds after a stack trace, as on MIUI
	Crashed                       // a label holds a character that the dumper cannot write
)

// FailDumps spoils the next dumps, one fault each. With none, it ends the faults.
func (p *Phone) FailDumps(faults ...DumpFault) { p.update(func() { p.dumpFaults = faults }) }

// OnDump sets a hook that runs before each dump; n is what Dumps then gives.
// A hook may change the phone, or block until ctx ends, which it does when the
// caller hangs up. Nil removes it.
func (p *Phone) OnDump(hook func(ctx context.Context, n int)) { p.update(func() { p.onDump = hook }) }

// OnProgram sets a hook that runs before each program of a script, with its
// name and arguments. It may change the phone. Nil removes it.
func (p *Phone) OnProgram(hook func(args []string)) { p.update(func() { p.onProgram = hook }) }

// OnScreenshot is OnDump for screenshots.
func (p *Phone) OnScreenshot(hook func(ctx context.Context)) { p.update(func() { p.onShot = hook }) }

// OnAction is OnDump for actions. If ctx has ended when the hook returns, the
// action does not happen.
func (p *Phone) OnAction(hook func(ctx context.Context, kind Kind)) {
	p.update(func() { p.onAction = hook })
}
