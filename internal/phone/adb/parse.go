package adb

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

// field returns the rest of the first line that starts with prefix.
func field(out, prefix string) (string, bool) {
	for line := range strings.Lines(out) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), prefix); ok {
			return strings.TrimSpace(value), true
		}
	}
	return "", false
}

// scan reads what follows the first marker, and reports whether it all fitted.
func scan(out, marker, format string, into ...any) bool {
	_, rest, found := strings.Cut(out, marker)
	if !found {
		return false
	}
	_, err := fmt.Sscanf(rest, format, into...)
	return err == nil
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func parseBattery(out string) *phone.Battery {
	number := func(name string) (int, bool) {
		text, _ := field(out, name+":")
		n, err := strconv.Atoi(text)
		return n, err == nil
	}
	level, ok := number("level")
	if !ok {
		return nil
	}
	const charging, full = 2, 5
	scale, _ := number("scale")
	status, _ := number("status")
	tenths, _ := number("temperature")
	return &phone.Battery{
		Percent:  level * 100 / cmp.Or(scale, 100),
		Charging: status == charging || status == full && strings.Contains(out, "powered: true"),
		Celsius:  float64(tenths) / 10,
	}
}

// parseSize reads `wm size`, in which an override wins.
func parseSize(out string) (size image.Point) {
	if scan(out, "Override size:", " %dx%d", &size.X, &size.Y) || scan(out, "Physical size:", " %dx%d", &size.X, &size.Y) {
		return size
	}
	return image.Point{}
}

type lockState struct{ on, locked, secure bool }

func parseLock(out string) lockState {
	words := strings.Fields(out)
	has := func(word string) bool { return slices.Contains(words, word) }
	wakefulness, known := field(out, "mWakefulness=")
	return lockState{
		on:     (!known || wakefulness == "Awake") && !has("screenState=SCREEN_STATE_OFF"),
		locked: has("mDreamingLockscreen=true") || has("mShowingLockscreen=true") || has("mIsShowing=true") && has("mInputRestricted=true"),
		secure: has("secure=true"),
	}
}

// parseIdle reads "mLastUserActivityTime=123 (456 ms ago)" and its later forms.
func parseIdle(out string) (time.Duration, bool) {
	for line := range strings.Lines(out) {
		var at, ago int64
		if strings.Contains(line, "astUserActivityTime") && !strings.Contains(line, "NoChangeLights") &&
			scan(line, "=", "%d (%d ms ago)", &at, &ago) {
			return time.Duration(ago) * time.Millisecond, true
		}
	}
	return 0, false
}

// parsePackages reads lines of "package:NAME" or of components.
func parsePackages(out string) (packages []string) {
	for word := range strings.FieldsSeq(out) {
		pkg, listed := strings.CutPrefix(word, "package:")
		if activity, ok := parseComponent(word); ok {
			pkg, listed = activity.Package, true
		}
		if listed && phone.ValidPackage(pkg) && !slices.Contains(packages, pkg) {
			packages = append(packages, pkg)
		}
	}
	return packages
}

// parseLocation returns the newest of lines such as
// "Location[fused 1.5,2.5 hAcc=20 et=+1h2m]", in which et counts from boot.
func parseLocation(out, uptime string) (newest phone.Location, ok bool) {
	seconds, _, _ := strings.Cut(uptime, " ")
	up, _ := time.ParseDuration(seconds + "s") // without it, ages are zero
	var newestAt time.Duration
	for _, entry := range strings.Split(out, "Location[")[1:] {
		entry, _, _ = strings.Cut(entry, "]")
		if fix, at, isFix := parseFix(entry); isFix && (!ok || at > newestAt) {
			newest, newestAt, ok = fix, at, true
		}
	}
	newest.Age = max(up-newestAt, 0)
	return newest, ok
}

func parseFix(entry string) (fix phone.Location, at time.Duration, ok bool) {
	var position, accuracy, elapsed string
	if !scan(entry, "", "%s %s", &fix.Provider, &position) {
		return fix, 0, false
	}
	if parts := strings.Split(position, ","); len(parts) == 4 { // a locale with decimal commas
		position = parts[0] + "." + parts[1] + "," + parts[2] + "." + parts[3]
	}
	if scan(entry, " hAcc=", "%s", &accuracy) || scan(entry, " acc=", "%s", &accuracy) {
		fix.Accuracy, _ = strconv.ParseFloat(strings.ReplaceAll(accuracy, ",", "."), 64) // zero means unknown
	}
	if days := 0; scan(entry, " et=+", "%s", &elapsed) {
		if scan(elapsed, "", "%dd", &days) {
			_, elapsed, _ = strings.Cut(elapsed, "d")
			at = time.Duration(days) * 24 * time.Hour
		}
		rest, _ := time.ParseDuration(elapsed) // unreadable counts as oldest
		at += rest
	}
	// Some phones mask digits with stars, which must not pass for a position.
	return fix, at, !strings.Contains(position, "*") && scan(position, "", "%f,%f", &fix.Latitude, &fix.Longitude)
}
