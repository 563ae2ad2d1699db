package adb

import (
	"cmp"
	"context"
	"errors"
	"image"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

const systemUI = "com.android.systemui"

// No script runs a bare `dumpsys window`. For two hours after any app has hung,
// that starts with a frozen copy of the focus, the lock and the size.
const (
	policyScript = `dumpsys window policy | grep -E 'screenState=|Lockscreen=|mIsShowing=|mInputRestricted=| secure='`

	// Android 9 and older list the focus with the windows, not under its display.
	windowScript = `w=$(dumpsys window displays |
grep -E 'Display: mDisplayId=| cur=|mCurrentFocus=|mFocusedApp=|InsetsSource .*type=(ime|ITYPE_IME) ')
case $w in *mCurrentFocus=*) ;; *) dumpsys window windows | grep -E 'mCurrentFocus=|mFocusedApp=';; esac
echo "$w"`

	resumedScript = "dumpsys activity activities | grep ResumedActivity"
)

// Foreground implements phone.Foregrounder.
func (d *Driver) Foreground(ctx context.Context) (phone.Window, error) {
	const op = "read the app in front"
	out, err := d.read(ctx, op, windowScript)
	window := parseWindow(out)
	if err == nil && window.Package == "" {
		out, err = d.read(ctx, op, resumedScript)
		window.Activity = parseForeground(out)
	}
	if err == nil && window.Package == "" {
		err = phone.NotDone(wrap(op, errors.New("no window has the focus: check that the screen is on")))
	}
	return window, err
}

func parseWindow(out string) phone.Window {
	out = mainDisplay(out)
	return phone.Window{Activity: parseForeground(out), Display: parseRotatedSize(out), Keyboard: parseKeyboard(out)}
}

// parseKeyboard reads the keyboard's insets, which Android 11 and later report.
func parseKeyboard(out string) (area image.Rectangle) {
	for line := range strings.Lines(out) {
		if strings.Contains(line, "InsetsSource ") && strings.Contains(line, " visible=true") &&
			scan(line, " frame=", "[%d,%d][%d,%d]", &area.Min.X, &area.Min.Y, &area.Max.X, &area.Max.Y) && !area.Empty() {
			return area
		}
	}
	return image.Rectangle{}
}

// mainDisplay drops the lines about any display but 0, which is the one that
// input goes to. A cover or rear display may be listed before it.
func mainDisplay(out string) string {
	var kept strings.Builder
	id := 0
	for line := range strings.Lines(out) {
		scan(line, "Display: mDisplayId=", "%d", &id)
		if id == 0 {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

func parseRotatedSize(out string) (size image.Point) {
	if scan(out, " cur=", "%dx%d", &size.X, &size.Y) {
		return size
	}
	return image.Point{}
}

// parseComponent reads "package/.Class".
func parseComponent(word string) (phone.Activity, bool) {
	pkg, class, ok := strings.Cut(strings.TrimRight(word, "}"), "/")
	if strings.HasPrefix(class, ".") {
		class = pkg + class
	}
	return phone.Activity{Package: pkg, Name: class}, ok && class != "" && (phone.ValidPackage(pkg) || pkg == "android")
}

// parseForeground prefers the focused window to the app beneath it. A window
// that names neither an activity nor a package, such as a menu, is that app's.
func parseForeground(out string) phone.Activity {
	var window, app phone.Activity
	for line := range strings.Lines(out) {
		focus := strings.Contains(line, "mCurrentFocus=")
		if !focus && !strings.Contains(line, "mFocusedApp=") && !strings.Contains(line, "ResumedActivity") {
			continue
		}
		user := 0
		scan(line, " u", "%d", &user)
		for word := range strings.FieldsSeq(line) {
			word = strings.TrimRight(word, "}")
			activity, isActivity := parseComponent(word)
			activity.Package = phone.AppID(activity.Package, user)
			switch {
			case isActivity && focus:
				return activity
			case isActivity:
				app = activity // on a phone with several displays, the main one comes last
			case focus && phone.ValidPackage(word):
				window.Package = phone.AppID(word, user)
			case focus && slices.Contains([]string{"NotificationShade", "StatusBar", "Keyguard", "Bouncer"}, word):
				window.Package = systemUI
			}
		}
	}
	if window.Package == app.Package {
		return app
	}
	return cmp.Or(window, app)
}
