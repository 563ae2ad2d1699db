package adb

import (
	"context"
	"encoding/base64"
	"fmt"
	"image"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
)

const (
	adbKeyboard = "com.android.adbkeyboard/.AdbIME"
	longPress   = 800 * time.Millisecond
	maxText     = 10_000 // characters
	// Longer runs of injected keys can arrive out of order.
	keysAtOnce = 48
)

// Tap implements phone.Input.
func (d *Driver) Tap(ctx context.Context, at image.Point) error {
	return d.inject(ctx, "tap", command{script: fmt.Sprintf("input tap %d %d", at.X, at.Y)})
}

// LongPress implements phone.Input.
func (d *Driver) LongPress(ctx context.Context, at image.Point) error {
	return d.inject(ctx, "long press", swipe(at, at, longPress))
}

// Swipe implements phone.Input.
func (d *Driver) Swipe(ctx context.Context, from, to image.Point, duration time.Duration) error {
	return d.inject(ctx, "swipe", swipe(from, to, duration))
}

func swipe(from, to image.Point, d time.Duration) command {
	if d <= 0 {
		d = 300 * time.Millisecond
	}
	return command{script: fmt.Sprintf("input swipe %d %d %d %d %d", from.X, from.Y, to.X, to.Y, d.Milliseconds()), timeout: d}
}

// Press implements phone.Input.
func (d *Driver) Press(ctx context.Context, key phone.Key) error {
	code, ok := map[phone.Key]int{
		phone.KeyHome: 3, phone.KeyBack: 4, phone.KeyVolumeUp: 24, phone.KeyVolumeDown: 25,
		phone.KeyTab: 61, phone.KeyEnter: 66, phone.KeyDelete: 67, phone.KeyRecents: 187,
	}[key]
	if !ok {
		return phone.NotDone(fmt.Errorf("press %q: want one of %v", key, phone.Keys()))
	}
	return d.inject(ctx, "press "+string(key), command{script: fmt.Sprint("input keyevent ", code)})
}

// Clear deletes on both sides of the cursor, wherever that is.
func (d *Driver) Clear(ctx context.Context, n int) error {
	n = min(max(n, 1), maxText)
	c := private("input keyevent" + strings.Repeat(" 67", n) + strings.Repeat(" 112", n))
	c.timeout = time.Duration(n) * 20 * time.Millisecond
	return d.inject(ctx, "clear the field", c)
}

// Type injects keys for plain ASCII, and sends other text through ADBKeyBoard.
func (d *Driver) Type(ctx context.Context, text string) error {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	switch {
	case text == "":
		return nil
	case !utf8.ValidString(text) || utf8.RuneCountInString(text) > maxText:
		return phone.NotDone(fmt.Errorf("type: want valid UTF-8 of at most %d characters", maxText))
	case !isPlain(text):
		return d.inject(ctx, "type", private(unicodeScript(text)))
	}
	steps := keySteps(text)
	c := private(strings.Join(steps, " &&\n"))
	c.timeout = time.Duration(len(steps)) * 2 * time.Second
	return d.inject(ctx, "type", c)
}

// isPlain leaves out Tab, whose key would move the rest to another field.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' })
}

func keySteps(text string) (steps []string) {
	for text != "" {
		if text[0] == '\n' {
			steps, text = append(steps, "input keyevent 66"), text[1:]
			continue
		}
		run, _, _ := strings.Cut(text[:min(len(text), keysAtOnce)], "\n")
		// To `input text`, %s is a space and has no escape: split a real one.
		if i := strings.Index(run, "%s"); i >= 0 {
			run = run[:i+1]
		}
		steps, text = append(steps, "input text "+quote(strings.ReplaceAll(run, " ", "%s"))), text[len(run):]
	}
	return steps
}

// Statuses by which our own scripts say that they stopped before any input.
const (
	exitNoKeyboard = 90 + iota
	exitNoSwitch
	exitNoPINField
	exitStillLocked
	exitNoApp
)

// unicodeScript ignores a hang-up, so that the owner's keyboard always returns.
func unicodeScript(text string) string {
	return fmt.Sprintf(`k=%s
ime list -a -s | grep -q $k || exit %d
old=$(settings get secure default_input_method)
trap '' HUP
{ ime enable $k && ime set $k; } >/dev/null 2>&1 || exit %d
[ "$old" = $k ] || sleep 0.7
am broadcast -a ADB_INPUT_B64 -p com.android.adbkeyboard --es msg %s >/dev/null 2>&1; sent=$?
[ "$old" = $k ] || { sleep 0.2; ime set "$old" >/dev/null 2>&1; }
exit $sent`, adbKeyboard, exitNoKeyboard, exitNoSwitch, quote(base64.StdEncoding.EncodeToString([]byte(text))))
}

func (d *Driver) inject(ctx context.Context, op string, c command) error {
	r, err := d.run(ctx, c)
	if err == nil {
		err = inputError(r, c.stdin != nil)
	}
	if !phone.IsNotDone(err) {
		d.mu.Lock()
		d.lastInput = time.Now()
		d.mu.Unlock()
	}
	return wrap(op, err)
}

// inputError does not quote a private script's output, which may echo its text.
func inputError(r result, private bool) error {
	switch {
	case r.says("INJECT_EVENTS"):
		return phone.NotDone(phone.ErrInputBlocked)
	case r.status == exitNoKeyboard:
		return phone.NotDone(phone.ErrNoUnicode)
	case r.status == exitNoSwitch:
		return phone.NotDone(fmt.Errorf("%w (it is installed, but could not be selected: enable it in the keyboard settings)", phone.ErrNoUnicode))
	case r.status == exitNoPINField:
		return phone.NotDone(phone.ErrNoPINField)
	case r.status == exitStillLocked:
		return phone.ErrWrongPIN
	case r.status == 0 && !r.says("Exception"):
		return nil
	case private:
		return fmt.Errorf("the phone's input command failed with status %d", r.status)
	}
	return r.failure()
}
