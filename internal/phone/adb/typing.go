package adb

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

const (
	maxText = 10_000 // characters
	// Longer runs of injected keys can arrive out of order.
	keysAtOnce = 48

	keyboardPackage = "com.android.adbkeyboard"
	adbKeyboard     = keyboardPackage + "/.AdbIME"
	keyboardRelease = "keyboardservice-debug.apk from release v2.5-dev or later of github.com/senzhk/ADBKeyBoard"

	keyboardPathScript  = "pm path " + keyboardPackage
	keyboardInUseScript = "settings get secure default_input_method"
	keyboardsScript     = "ime list -a -s 2>&1"
	bindingScript       = "dumpsys input_method | grep mCurId="
	// Every phone has a receiver for SCREEN_OFF, so its line shows that the list is in a form that we know.
	receiversScript = `dumpsys activity broadcasts | grep -E 'Action: "(ADB_INPUT_B64|android.intent.action.SCREEN_OFF)"'`
)

var (
	errNoKeyboard = fmt.Errorf("%w: install ADBKeyBoard (%s)", phone.ErrNoUnicode, keyboardRelease)
	errNoSwitch   = fmt.Errorf("%w: ADBKeyBoard could not be selected, so enable it in the keyboard settings",
		phone.ErrNoUnicode)
	errSwitchRefused = withheldError{fmt.Errorf(
		"%w, since it does not let adb change keyboards. Select ADBKeyBoard by hand, or lift the ban", phone.ErrNoUnicode,
	), toWriteSettings}
	errDeafKeyboard = fmt.Errorf("%w: this ADBKeyBoard does not listen, so install %s",
		phone.ErrNoUnicode, keyboardRelease)
)

// keyboardProblem says why ADBKeyBoard cannot be used, given what the three scripts about it printed.
func keyboardProblem(path, inUse, keyboards string) error {
	switch {
	case inUse == adbKeyboard:
		return nil
	case !strings.Contains(path, "package:"):
		return errNoKeyboard
	case strings.Contains(keyboards, "SecurityException"):
		return errSwitchRefused
	}
	return nil
}

// keyboardFunctions select ADBKeyBoard and put the owner's keyboard back, after
// a hang-up too. A broadcast succeeds with nobody listening, and all releases
// of ADBKeyBoard have one version number, so take waits to see its receiver.
var keyboardFunctions = fmt.Sprintf(`k=%s; old=$(%s); switched=
give_back() { [ -z "$switched" ] || { sleep 0.2; ime set "$old" >/dev/null 2>&1; }; switched=; }
trap 'give_back; exit 129' HUP
listens() { case $(%s) in *ADB_INPUT*) ;; *SCREEN_OFF*) return 1;; esac; }
take() {
if [ "$old" != $k ]; then
%s | grep -q package: || return %d
switched=1
case $(ime enable $k 2>&1 && ime set $k 2>&1) in *SecurityException*) switched=; return %d;; esac
[ "$(%[2]s)" = $k ] || return %[7]d
fi
for i in 1 2 3 4 5 6 7 8 9 10; do
%s | grep -q -E "$k.*mBoundToMethod=true" && listens && return 0
sleep 0.25
done
listens || return %d
}
send() { am broadcast -a ADB_INPUT_B64 -p %s --es msg "$1" >/dev/null 2>&1; }
`, adbKeyboard, keyboardInUseScript, receiversScript, keyboardPathScript, exitNoKeyboard, exitSwitchRefused,
	exitNoSwitch, bindingScript, exitDeafKeyboard, keyboardPackage)

// Type sends text through ADBKeyBoard where that works, since key presses pass
// through the owner's keyboard, and a pinyin one rewrites them. Elsewhere it
// presses keys, which serves only for ASCII.
func (d *Driver) Type(ctx context.Context, text string) error {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	switch {
	case text == "":
		return nil
	case !utf8.ValidString(text) || utf8.RuneCountInString(text) > maxText:
		return phone.NotDone(fmt.Errorf("type: want valid UTF-8 of at most %d characters", maxText))
	}
	sends, keys := []string{sendStep(text)}, []string{"exit $why"}
	if isPlain(text) {
		sends, keys = lineSteps(text), keySteps(text)
	}
	c := private(keyboardFunctions + "take; why=$?\n" +
		"if [ $why = 0 ]; then\n" + strings.Join(sends, " &&\n") + "\nsent=$?; give_back; exit $sent; fi\n" +
		"give_back\n" + strings.Join(keys, " &&\n"))
	c.timeout = time.Duration(max(len(sends), len(keys))) * 2 * time.Second
	return d.inject(ctx, "type", c)
}

func sendStep(text string) string { return "send " + base64.StdEncoding.EncodeToString([]byte(text)) }

// lineSteps presses Enter for each newline, as keySteps does. A refusal of that
// key is silenced, or it would pass for one of the whole text.
func lineSteps(text string) (steps []string) {
	for line := range strings.Lines(text) {
		line, enter := strings.CutSuffix(line, "\n")
		if line != "" {
			steps = append(steps, sendStep(line))
		}
		if enter {
			steps = append(steps, "input keyevent 66 >/dev/null 2>&1")
		}
	}
	return steps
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
