package adb

import (
	"context"
	"errors"
	"image"
	"slices"
	"strings"
)

// A probe is a script of the driver's that changes nothing.
type probe struct {
	step
	script string
	// understood reports whether the output holds what the driver takes from it.
	understood func(out string) bool
	// otherwise says what is lost if it does not.
	otherwise string
}

func holds(parts ...string) func(string) bool {
	return func(out string) bool { return containsAny(out, parts...) }
}

func isWord(out string) bool { return len(strings.Fields(out)) == 1 }

var probes = []probe{
	{step{"getprop ro.serialno", optional, personal}, serialScript, isWord, "it is known by its Android id alone"},
	{step{"settings get", optional, personal}, androidIDScript, validID.MatchString, "it is known by its serial alone"},
	{step{"getprop gsm.sim.state", optional, plain}, simScript, isWord, "a SIM's prompt is known only by its field"},
	{step{"dumpsys battery", optional, plain}, batteryScript,
		func(out string) bool { return parseBattery(out) != nil }, "the battery's level is unknown"},
	{step{"dumpsys power", optional, plain}, powerScript,
		func(out string) bool { _, ok := parseIdle(out); return ok }, "a schedule cannot tell that the phone is in use"},
	{step{"dumpsys window policy", essential, plain}, policyScript,
		holds("mIsShowing=", "Lockscreen="), "the lock screen cannot be detected"},
	{step{"dumpsys window displays", essential, plain}, windowScript,
		func(out string) bool { return parseWindow(out).Package != "" }, "the app in front is unknown"},
	{step{"dumpsys activity activities", optional, plain}, resumedScript,
		func(out string) bool { return parseForeground(out).Package != "" }, "there is no second way to the app in front"},
	{step{"wm size", optional, plain}, sizeScript,
		func(out string) bool { return parseSize(out) != image.Point{} }, "the recorder cannot place touches"},
	{step{"cmd display get-displays", optional, plain}, panelsScript,
		holds("local:"), "on a foldable, screenshots may be black"},
	{step{"dumpsys telephony.registry", optional, plain}, callScript,
		holds("mCallState="), "a schedule may run during a call"},
	{step{"dumpsys audio", optional, plain}, audioScript, holds("MODE_"), "a schedule may run during a call in an app"},
	{step{"dumpsys input_method", optional, plain}, bindingScript, holds("mBoundToMethod="), "typing is slower"},
	{step{"dumpsys activity broadcasts", optional, plain}, receiversScript,
		holds("SCREEN_OFF"), "an ADBKeyBoard that does not listen goes unnoticed"},
	{step{"cmd package resolve-activity", optional, plain}, homeScript,
		func(out string) bool { return len(parsePackages(out)) > 0 }, "the home screen is asked for like any app"},
	{step{"cmd package query-activities", essential, personal}, packagesScript,
		func(out string) bool { return slices.Contains(parseApps(out), settingsApp) }, "apps cannot be opened by name"},
	{step{"getevent -lp", optional, plain}, touchDevicesScript,
		func(out string) bool { return len(parseTouchPanels(out)) > 0 }, "the recorder sees no touches"},
}

// probeAll makes the checks that only read.
func (d *drill) probeAll(ctx context.Context) {
	for _, p := range probes {
		d.check(ctx, p.step, func() error {
			out, err := d.read(ctx, p.command, p.script)
			if err == nil && !p.understood(strings.TrimSpace(out)) {
				return errors.New("its answer was not understood, so " + p.otherwise)
			}
			return err
		})
	}
	d.check(ctx, step{"pm path, ime list", optional, plain}, func() error {
		out, err := d.readAll(ctx, "find ADBKeyBoard", keyboardPathScript, keyboardInUseScript, keyboardsScript)
		if err != nil {
			return err
		}
		return keyboardProblem(out[keyboardPathScript], out[keyboardInUseScript], out[keyboardsScript])
	})
	d.check(ctx, step{"dumpsys package", optional, plain}, func() error {
		_, err := d.Version(ctx, settingsApp)
		return err
	})
	d.check(ctx, step{"getevent -lt", optional, plain}, func() error {
		watching, stop := context.WithCancel(ctx)
		defer stop()
		_, err := d.Touches(watching)
		return err
	})
	d.check(ctx, step{"cmd notification list, get", optional, personal}, func() error {
		_, err := d.Notifications(ctx)
		return err
	})
	d.check(ctx, step{"dumpsys location", optional, personal}, func() error {
		_, err := d.Location(ctx)
		return err
	})
	d.check(ctx, step{"logcat", optional, personal}, func() error {
		log, err := d.Log(ctx, 5)
		if err == nil && log == "" {
			return errors.New("the log is empty")
		}
		return err
	})
}
