package adb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
)

const (
	launchIntent = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER"
	homeIntent   = "-a android.intent.action.MAIN -c android.intent.category.HOME"
	// A launcher's flags, NEW_TASK and RESET_TASK_IF_NEEDED: resume the app where it was left.
	launchFlags = "-f 0x10200000"
)

// Packages implements phone.Apps.
func (d *Driver) Packages(ctx context.Context) ([]string, error) {
	out, err := d.read(ctx, "list apps", "cmd package query-activities --brief "+launchIntent+" || pm list packages")
	return slices.Sorted(slices.Values(parsePackages(out))), err
}

// System names only the launcher and keyboard in use, since these come free
// with every task: Settings is the fallback launcher during boot, and password
// managers bring keyboards of their own.
func (d *Driver) System(ctx context.Context) (phone.System, error) {
	out, err := d.readAll(ctx, "find the launcher", "cmd package resolve-activity --brief "+homeIntent, "settings get secure default_input_method")
	if err != nil {
		return phone.System{}, err
	}
	launchers := slices.DeleteFunc(parsePackages(out[0]), func(pkg string) bool { return pkg == "com.android.settings" })
	return phone.System{Launchers: launchers, Keyboards: parsePackages(out[1] + " " + adbKeyboard)}, nil
}

func noApp(op, pkg string) error {
	return phone.NotDone(fmt.Errorf("%s %q: %w", op, pkg, phone.ErrNoApp))
}

// Version implements phone.Apps.
func (d *Driver) Version(ctx context.Context, pkg string) (string, error) {
	const op = "read the version of"
	if !phone.ValidPackage(pkg) {
		return "", noApp(op, pkg)
	}
	out, err := d.read(ctx, op+" "+pkg, "dumpsys package "+quote(pkg)+" | grep versionName=")
	version, found := field(out, "versionName=")
	if err == nil && !found {
		return "", noApp(op, pkg)
	}
	return version, err
}

// Open implements phone.Apps. An app with several icons resolves to the
// system's chooser, and is opened by the first of them.
func (d *Driver) Open(ctx context.Context, pkg string) error {
	return d.manage(ctx, "open", pkg, fmt.Sprintf(`for how in resolve-activity query-activities; do
for c in $(cmd package $how --brief %[1]s "$p"); do
case $c in "$p"/*) am start -W %[1]s %[2]s -n "$c"; exit;; esac
done; done; exit %[3]d`, launchIntent, launchFlags, exitNoApp))
}

// Stop implements phone.Apps.
func (d *Driver) Stop(ctx context.Context, pkg string) error {
	return d.manage(ctx, "stop", pkg, fmt.Sprintf(`pm path "$p" | grep -q package: || exit %d; am force-stop "$p"`, exitNoApp))
}

// manage runs a script about the package $p.
func (d *Driver) manage(ctx context.Context, op, pkg, script string) error {
	if !phone.ValidPackage(pkg) {
		return noApp(op, pkg)
	}
	r, err := d.run(ctx, command{script: "p=" + quote(pkg) + "\n" + script, timeout: 10 * time.Second})
	if err == nil && r.status == exitNoApp {
		return noApp(op, pkg)
	}
	if err == nil {
		err = activityError(r)
	}
	return wrap(op+" "+pkg, err)
}

// activityError reads am's verdict. Its first line echoes the intent, which
// may hold any words, and is left out.
func activityError(r result) error {
	if strings.HasPrefix(r.stdout, "Starting:") {
		_, r.stdout, _ = strings.Cut(r.stdout, "\n")
	}
	switch status, _ := field(r.stdout, "Status:"); {
	case status == "ok":
		return nil
	case r.says("unable to resolve Intent"), r.says("does not exist"), r.says("Permission Denial"):
		return phone.NotDone(r.failure())
	case r.status != 0, r.says("Error:"):
		return r.failure()
	}
	return nil
}

// Start implements phone.Apps.
func (d *Driver) Start(ctx context.Context, intent phone.Intent) error {
	const op = "start an activity"
	if intent.Action+intent.Data+intent.Component == "" {
		return phone.NotDone(wrap(op, errors.New("give an action, a URI or a component")))
	}
	script := "am start -W"
	for _, option := range [][2]string{{"-a", intent.Action}, {"-d", intent.Data}, {"-p", intent.Package}, {"-n", intent.Component}} {
		if option[1] != "" {
			script += " " + option[0] + " " + quote(option[1])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(intent.Extras)) {
		script += " --es " + quote(key) + " " + quote(intent.Extras[key])
	}
	r, err := d.run(ctx, private(script))
	if err == nil {
		err = activityError(r)
	}
	return wrap(op, err)
}

// Install implements phone.Apps.
func (d *Driver) Install(ctx context.Context, apk io.Reader, size int64) error {
	r, err := d.run(ctx, command{
		script: fmt.Sprintf("cmd package install -r -S %d", size), stdin: io.LimitReader(apk, size), timeout: 10 * time.Minute,
	})
	switch {
	case err != nil, strings.HasPrefix(r.stdout, "Success"):
	case r.says("Failure ["):
		err = phone.NotDone(r.failure())
	default:
		err = r.failure()
	}
	return wrap("install", err)
}
