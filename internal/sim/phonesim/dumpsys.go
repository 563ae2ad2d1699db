package phonesim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Where the phone is.
const (
	Latitude  = 31.2304
	Longitude = 121.4737
)

func (c *call) dumpsys() int {
	p := c.p
	report := map[string]func() string{
		"battery": p.batteryReport, "power": p.powerReport, "window": p.windowReport,
		"telephony.registry": p.callReport, "location": p.locationReport,
		"notification": func() string { return p.shadeReport(slices.Contains(c.args, "--noredact")) },
		"package":      func() string { return p.packageReport(c.arg(1)) },
	}[c.arg(0)]
	if report == nil {
		return c.fail(0, "Can't find service: "+c.arg(0))
	}
	c.print(read(p, report))
	return 0
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func (p *Phone) batteryReport() string {
	return "Current Battery Service state:\n  AC powered: false\n  USB powered: false\n  status: 3\n  present: true\n" +
		"  level: " + p.values[Battery] + "\n  scale: 100\n  temperature: 285\n"
}

func (p *Phone) powerReport() string {
	return fmt.Sprintf("POWER MANAGER (dumpsys power)\n\nPower Manager State:\n  mWakefulness=%s\n  mWakefulnessChanging=false\n"+
		"  mLastUserActivityTime=%d (%d ms ago)\n",
		either(p.screenOn, "Awake", "Dozing"), max(p.touched.Sub(p.booted).Milliseconds(), 0), time.Since(p.touched).Milliseconds())
}

func (p *Phone) windowReport() string {
	stack, size := p.stack(), p.screenSize()
	app := stack[len(stack)-1]
	pkg, class := app.pkg, app.activity()
	if p.usable() {
		pkg, class = p.render().pkg, either(p.popup != nil && p.popup.pkg != app.pkg, ".PopupActivity", class)
	}
	focus := pkg + "/" + either(strings.HasPrefix(class, "."), pkg+class, class)
	return fmt.Sprintf(`WINDOW MANAGER POLICY STATE (dumpsys window policy)
    KeyguardServiceDelegate
      showing=%[1]t
      showingAndNotOccluded=true
      occluded=false
      secure=%[2]t
      screenState=SCREEN_STATE_%[3]s
      KeyguardStateMonitor
        mIsShowing=%[1]t
        mSimSecure=false
        mInputRestricted=%[1]t

WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)
  Display: mDisplayId=0
    init=%[4]dx%[5]d 420dpi cur=%[4]dx%[5]d app=%[4]dx%[5]d
  mCurrentFocus=Window{5d1c0de u0 %[6]s}
  mFocusedApp=ActivityRecord{a11ce00 u0 %[7]s/%[8]s t7}
`, p.locked, p.pin != "", either(p.screenOn, "ON", "OFF"), size.X, size.Y, either(p.usable(), focus, "NotificationShade"), pkg, class)
}

// callReport has two SIMs, and a call is on the second.
func (p *Phone) callReport() string {
	return fmt.Sprintf("last known state:\n  Phone Id=0\n    mCallState=0\n  Phone Id=1\n    mCallState=%d\n", either(p.inCall, 2, 0))
}

func (p *Phone) locationReport() string {
	return fmt.Sprintf("Location Manager State:\n    gps provider:\n      last location=null\n"+
		"    fused provider:\n      last location=Location[fused %f,%f hAcc=12.5 et=+1h55m0s0ms alt=4.0]\n", Latitude, Longitude)
}

func (p *Phone) packageReport(pkg string) string {
	app := p.app(pkg)
	if app == nil {
		return "Unable to find package: " + pkg + "\n"
	}
	return "Packages:\n  Package [" + pkg + "] (c0ffee):\n    versionCode=1 minSdk=24 targetSdk=34\n    versionName=" + cmp.Or(app.Version, "1.0") + "\n"
}

func (p *Phone) shadeReport(reveal bool) string {
	text := func(s string) string {
		return either(reveal, "String ("+s+")", fmt.Sprintf("String [length=%d]", len(s)))
	}
	var b strings.Builder
	b.WriteString("Current Notification Manager state:\n  Notification List:\n")
	for i, n := range p.notifications {
		fmt.Fprintf(&b, "    NotificationRecord(0x%08x: pkg=%s user=UserHandle{0} id=%[1]d tag=null importance=3: Notification(channel=main))\n"+
			"      notification=\n            when=%[3]d\n            extras={\n                android.title=%s\n"+
			"                android.text=%s\n                android.showWhen=Boolean (true)\n            }\n",
			i, n.Package, p.booted.UnixMilli(), text(n.Title), text(n.Text))
	}
	b.WriteString("\n  mArchive=Archive (0 notifications)\n")
	return b.String()
}
