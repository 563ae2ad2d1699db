package phonesim

import (
	"fmt"
	"image"
	"strings"
)

// The ids of a foldable's panels, as screencap takes them.
const (
	innerPanel = "4619827677550801152"
	outerPanel = "4619827677550801153"
)

// Hang is the app in front failing to take input. For two hours after that, a
// bare `dumpsys window` starts with the state of that moment.
func (p *Phone) Hang() {
	p.update(func() {
		p.frozen = "  ANR time: Jan 1, 2026 08:00:00\n" + p.focusLines() + "\nLast ANR continued\n" + p.displaysReport()
	})
}

// Fold moves the screen to the other panel of a phone with two.
func (p *Phone) Fold(width, height int) {
	p.update(func() { p.folded, p.size = !p.folded, image.Pt(width, height) })
}

// KeyboardUp reports whether the soft keyboard is showing.
func (p *Phone) KeyboardUp() bool { return read(p, func() bool { return !p.keyboardArea().Empty() }) }

func (p *Phone) keyboardArea() image.Rectangle {
	if !p.keyboardUp || !p.usable() || p.top().focus == "" {
		return image.Rectangle{}
	}
	return image.Rect(0, p.size.Y*3/5, p.size.X, p.size.Y)
}

func (p *Phone) windowReport(section string) string {
	switch section {
	case "policy":
		return p.policyReport()
	case "displays":
		return p.displaysReport()
	case "windows":
		return p.windowsReport()
	case "":
		lastANR := "WINDOW MANAGER LAST ANR (dumpsys window lastanr)\n" +
			either(p.frozen == "", "  <no ANR has occurred since boot>\n", p.frozen)
		return strings.Join([]string{lastANR, p.policyReport(), p.displaysReport(), p.windowsReport()}, "\n")
	}
	return "Bad window command, or no windows match: " + section + "\n"
}

func (p *Phone) lockReported() bool { return p.lock.up || p.clock < p.lock.goneAt }

func (p *Phone) policyReport() string {
	return fmt.Sprintf(`WINDOW MANAGER POLICY STATE (dumpsys window policy)
    KeyguardServiceDelegate
      showing=%[1]t
      showingAndNotOccluded=true
      occluded=%[4]t
      secure=%[2]t
      screenState=SCREEN_STATE_%[3]s
      KeyguardStateMonitor
        mIsShowing=%[1]t
        mSimSecure=%[5]t
        mInputRestricted=%[1]t
`, p.lockReported(), p.lock.secret != "", either(p.screenOn, "ON", "OFF"), p.lock.occluded, p.lock.simAsks)
}

func (p *Phone) windowsReport() string {
	return "WINDOW MANAGER WINDOWS (dumpsys window windows)\n" + either(p.profile.SDK < 29, p.focusLines(), "")
}

func (p *Phone) displaysReport() string {
	var b strings.Builder
	b.WriteString("WINDOW MANAGER DISPLAY CONTENTS (dumpsys window displays)\n")
	if p.profile.TwoPanels {
		b.WriteString(`  Display: mDisplayId=1 rootTasks=1
    init=748x720 340dpi cur=748x720 app=748x720 rng=720x720-748x748
  mCurrentFocus=Window{c07e4 u0 com.android.systemui/com.android.systemui.subscreen.SubHomeActivity}
  mFocusedApp=ActivityRecord{14d88c3 u0 com.android.systemui/.subscreen.SubHomeActivity t9}
`)
	}
	size := p.screenSize()
	fmt.Fprintf(&b, "  Display: mDisplayId=0 rootTasks=4\n    init=%[1]dx%[2]d 420dpi cur=%[1]dx%[2]d app=%[1]dx%[2]d\n",
		size.X, size.Y)
	if p.profile.SDK >= 29 {
		fmt.Fprintf(&b, "%s    mShowingDream=false mDreamingLockscreen=%t\n", p.focusLines(), p.lockReported())
	}
	if p.profile.SDK >= 30 {
		area := p.keyboardArea()
		fmt.Fprintf(&b, "        InsetsSource %s frame=[%d,%d][%d,%d] visibleFrame=[0,0][0,0] visible=%t\n",
			either(p.profile.SDK < 34, "type=ITYPE_IME", "id=3 type=ime"),
			area.Min.X, area.Min.Y, area.Max.X, area.Max.Y, !area.Empty())
	}
	return b.String()
}

func (p *Phone) focusLines() string {
	stack := p.stack()
	app := stack[len(stack)-1]
	pkg, user := splitUser(app.pkg)
	class := app.activity()
	window := either(p.profile.SDK < 30, "57a7ba u0 StatusBar", "57a7ba u0 NotificationShade")
	if p.usable() {
		pkg, class = p.render().pkg, either(p.popup != nil && p.popup.pkg != app.pkg, ".PopupActivity", class)
		window = fmt.Sprintf("5d1c0de u%s %s/%s", user, pkg, either(strings.HasPrefix(class, "."), pkg+class, class))
	}
	return fmt.Sprintf("  mCurrentFocus=Window{%s}\n  mFocusedApp=ActivityRecord{a11ce00 u%s %s/%s t7}\n",
		window, user, pkg, class)
}

func (p *Phone) resumedReport() string {
	_, app, _ := strings.Cut(p.focusLines(), "mFocusedApp=")
	return "ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)\n  ResumedActivity: " + app
}

func (p *Phone) litPanel() string { return either(p.folded, outerPanel, innerPanel) }

// firstPanel is the one that screencap takes when it is given none.
func (p *Phone) firstPanel() string { return either(p.profile.TwoPanels, outerPanel, innerPanel) }

func (p *Phone) panelsReport() string {
	const line = `Display id %d: DisplayInfo{"Built-in Screen", displayId %[1]d, real %d x %d, rotation 0, ` +
		`state %s, committedState %[4]s, type INTERNAL, uniqueId "local:%s", layerStack %[1]d}, isValid=true` + "\n"
	report := "Displays:\n"
	if p.profile.TwoPanels {
		report += fmt.Sprintf(line, 1, 748, 720, "OFF", either(p.folded, innerPanel, outerPanel))
	}
	return report + fmt.Sprintf(line, 0, p.size.X, p.size.Y, either(p.screenOn, "ON", "OFF"), p.litPanel())
}
