package phonesim

import (
	"cmp"
	"fmt"
	"slices"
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
		"battery": p.batteryReport, "power": p.powerReport, "audio": p.audioReport,
		"telephony.registry": p.callReport, "location": p.locationReport, "input_method": p.inputMethodReport,
		"window":       func() string { return p.windowReport(c.arg(1)) },
		"activity":     func() string { return either(c.arg(1) == "broadcasts", p.broadcastsReport(), p.resumedReport()) },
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

func (p *Phone) audioReport() string {
	mode := either(p.inAppCall, "MODE_IN_COMMUNICATION", "MODE_NORMAL")
	return "Audio mode: \n- Requested mode = " + mode + "\n- Actual mode = " + mode + "\n\n" +
		"Audio event log: phone state\n01-01 07:00:00:000 setMode(MODE_IN_COMMUNICATION) selected mode=MODE_IN_COMMUNICATION\n"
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
