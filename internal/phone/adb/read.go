package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"path"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

const (
	needsTermux = "needs hermesd to run on the phone, in Termux with Termux:API"

	dumpTries = 3
	dumpPause = 150 * time.Millisecond // a dump itself takes over a second
	// A failed dump exits 0 and leaves the old file, so that goes first.
	dumpScript = `f=/data/local/tmp/hermesd-dump.xml; rm -f $f; uiautomator dump $f >&2; cat $f 2>/dev/null; rm -f $f`
)

// Status implements phone.Reader.
func (d *Driver) Status(ctx context.Context) (phone.Status, error) {
	status := phone.Status{Way: phone.WayADB, Missing: map[phone.Capability]string{
		phone.CanCamera: needsTermux, phone.CanSensors: needsTermux,
	}}
	d.route.reconsider()
	out, err := d.readAll(ctx, "read status",
		"getprop ro.product.model", "getprop ro.serialno", "getprop ro.build.version.release", "dumpsys battery",
		lockScript, "dumpsys telephony.registry | grep mCallState=", "wm size", "ime list -a -s", windowScript)
	if err != nil {
		return status, err
	}
	lock := parseLock(out[4])
	status.Model, status.Serial, status.Android, status.Battery = out[0], cmp.Or(out[1], d.route.serial), out[2], parseBattery(out[3])
	status.ScreenOn, status.Locked, status.Secure = lock.on, lock.locked, lock.secure
	status.InCall = strings.Contains(out[5], "mCallState=1") || strings.Contains(out[5], "mCallState=2")
	status.Size = cmp.Or(parseRotatedSize(mainDisplay(out[8])), parseSize(out[6]))
	if idle, ok := parseIdle(out[4]); ok && !d.madeInput(idle) {
		status.Idle, status.IdleKnown = idle, true
	}
	if !strings.Contains(out[7], adbKeyboard) {
		status.Missing[phone.CanUnicode] = phone.ErrNoUnicode.Error()
	}
	return status, nil
}

// madeInput reports whether input that long ago could be our own, which Android
// does not tell from a person's.
func (d *Driver) madeInput(ago time.Duration) bool {
	const slack = 2 * time.Second
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.lastInput.IsZero() && (time.Since(d.lastInput)-ago).Abs() < slack
}

// Dump implements phone.Reader.
func (d *Driver) Dump(ctx context.Context) (*screen.Tree, error) {
	tree, err := d.dump(ctx)
	return tree, phone.NotDone(wrap("read the screen", err))
}

func (d *Driver) dump(ctx context.Context) (*screen.Tree, error) {
	select {
	case d.dumping <- struct{}{}:
		defer func() { <-d.dumping }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	for try := 1; ; try++ {
		r, err := d.run(ctx, command{script: dumpScript, timeout: 10 * time.Second})
		if err != nil {
			return nil, err
		}
		tree, err := screen.Parse([]byte(r.stdout))
		if err == nil {
			return tree, nil
		}
		if try == dumpTries {
			return nil, d.unlessDark(ctx, fmt.Errorf("%w (%s)", phone.ErrDump, cmp.Or(summary(r.stderr), err.Error())))
		}
		if err := pause(ctx, dumpPause); err != nil {
			return nil, err
		}
	}
}

// unlessDark gives the likelier cause of a failure to see, if it applies.
func (d *Driver) unlessDark(ctx context.Context, err error) error {
	if lock, lockErr := d.lockState(ctx); lockErr == nil && !lock.on {
		return phone.ErrScreenOff
	}
	return err
}

// Screenshot implements phone.Reader.
func (d *Driver) Screenshot(ctx context.Context) (image.Image, error) {
	img, err := d.screenshot(ctx)
	return img, phone.NotDone(wrap("take a screenshot", err))
}

func (d *Driver) screenshot(ctx context.Context) (image.Image, error) {
	r, err := d.run(ctx, command{script: "screencap -p"})
	if err != nil {
		return nil, err
	}
	// A warning may come first on a phone with several displays.
	start := strings.Index(r.stdout, "\x89PNG")
	if start < 0 {
		if r.stdout+r.stderr != "" {
			return nil, r.failure()
		}
		return nil, d.unlessDark(ctx, phone.ErrSecureWindow) // older versions give nothing for one
	}
	img, err := png.Decode(strings.NewReader(r.stdout[start:]))
	if err != nil {
		return nil, err
	}
	if phone.IsBlank(img) {
		return nil, d.unlessDark(ctx, phone.ErrSecureWindow)
	}
	return img, nil
}

// FileExists implements phone.Reader.
func (d *Driver) FileExists(ctx context.Context, name string) (bool, error) {
	const op = "check a file"
	if !path.IsAbs(name) || strings.ContainsRune(name, 0) {
		return false, phone.NotDone(fmt.Errorf("%s: %q is not an absolute path, such as /sdcard/Download/a.pdf", op, name))
	}
	out, err := d.read(ctx, op, "[ -e "+quote(name)+" ] && echo yes")
	return strings.TrimSpace(out) == "yes", err
}

// Notifications implements phone.Reader.
func (d *Driver) Notifications(ctx context.Context) ([]phone.Notification, error) {
	out, err := d.read(ctx, "list notifications", "dumpsys notification --noredact")
	return parseNotifications(out), err
}

// Log implements phone.Reader.
func (d *Driver) Log(ctx context.Context, lines int) (string, error) {
	return d.read(ctx, "read the log", fmt.Sprintf("logcat -d -t %d", max(lines, 1)))
}

// Location returns the newest fix that the phone has cached.
func (d *Driver) Location(ctx context.Context) (phone.Location, error) {
	const op = "read the location"
	out, err := d.readAll(ctx, op, "dumpsys location | grep -E 'Location\\['", "cat /proc/uptime")
	if err != nil {
		return phone.Location{}, err
	}
	fix, ok := parseLocation(out[0], out[1])
	if !ok {
		return fix, phone.NotDone(wrap(op, errors.New("the phone has no recent fix: turn location on and open a map")))
	}
	return fix, nil
}

// Photo is not possible over adb.
func (d *Driver) Photo(context.Context, phone.Camera) (image.Image, error) {
	return nil, phone.Unsupported("the camera " + needsTermux)
}

// Sensors is not possible over adb.
func (d *Driver) Sensors(context.Context, string) ([]phone.Reading, error) {
	return nil, phone.Unsupported("reading sensors " + needsTermux)
}
