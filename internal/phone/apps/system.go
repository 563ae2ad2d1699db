package apps

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

const (
	launchers = `com.android.launcher3 com.android.launcher com.google.android.apps.nexuslauncher com.miui.home
		com.mi.android.globallauncher com.huawei.android.launcher com.hihonor.android.launcher com.oppo.launcher
		com.bbk.launcher2 com.sec.android.app.launcher net.oneplus.launcher com.meizu.flyme.launcher
		com.motorola.launcher3 com.nothing.launcher com.teslacoilsw.launcher app.lawnchair`
	keyboards = `com.android.inputmethod.latin com.google.android.inputmethod.latin com.samsung.android.honeyboard
		com.sohu.inputmethod.sogou com.baidu.input com.iflytek.inputmethod com.tencent.wetype com.touchtype.swiftkey`
)

// IsLauncher reports whether pkg is a well-known launcher.
func IsLauncher(pkg string) bool { return slices.Contains(strings.Fields(launchers), pkg) }

// System names the phone's launcher and keyboards, or the well-known ones if its driver cannot say.
// After any other failure it names none: the launcher is then asked for like any app, which is safe.
func System(ctx context.Context, d phone.Driver) phone.System {
	system, err := phone.Get(d, func(l phone.AppLister) (phone.System, error) { return l.System(ctx) })
	if errors.Is(err, phone.ErrUnsupported) {
		return phone.System{Launchers: strings.Fields(launchers), Keyboards: strings.Fields(keyboards)}
	}
	return system
}

// Installed lists the apps that a launcher can open.
func Installed(ctx context.Context, d phone.Driver) ([]string, error) {
	return phone.Get(d, func(l phone.AppLister) ([]string, error) { return l.Packages(ctx) })
}

// Version is an app's version name.
func Version(ctx context.Context, d phone.Driver, app string) (string, error) {
	return phone.Get(d, func(l phone.AppLister) (string, error) { return l.Version(ctx, app) })
}
