package upstream

import (
	"context"
	"image"
	"io"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
)

const (
	needsADB    = "needs adb: the Android app's server has no tool for it"
	needsTermux = "needs hermesd to run on the phone, in Termux with Termux:API"

	launchers = `com.android.launcher3 com.android.launcher com.google.android.apps.nexuslauncher com.miui.home
		com.mi.android.globallauncher com.huawei.android.launcher com.hihonor.android.launcher com.oppo.launcher
		com.bbk.launcher2 com.sec.android.app.launcher net.oneplus.launcher com.meizu.flyme.launcher
		com.motorola.launcher3 com.nothing.launcher com.teslacoilsw.launcher app.lawnchair`
	keyboards = `com.android.inputmethod.latin com.google.android.inputmethod.latin com.samsung.android.honeyboard
		com.sohu.inputmethod.sogou com.baidu.input com.iflytek.inputmethod com.tencent.wetype com.touchtype.swiftkey`
)

func isLauncher(pkg string) bool { return slices.Contains(strings.Fields(launchers), pkg) }

// lacking answers the calls for which the app has no tool.
type lacking struct{}

func errADB() error { return phone.Unsupported("this " + needsADB) }

// System gives the well-known ones, since the app cannot say which are in use.
func (lacking) System(context.Context) (phone.System, error) {
	return phone.System{Launchers: strings.Fields(launchers), Keyboards: strings.Fields(keyboards)}, nil
}

func (lacking) Wake(context.Context) error          { return nil }
func (lacking) Restore(context.Context, bool) error { return nil }

func (lacking) EnterPIN(context.Context, string) error                      { return errADB() }
func (lacking) Lock(context.Context) error                                  { return errADB() }
func (lacking) Notify(context.Context, string) error                        { return errADB() }
func (lacking) Stop(context.Context, string) error                          { return errADB() }
func (lacking) Install(context.Context, io.Reader, int64) error             { return errADB() }
func (lacking) Start(context.Context, phone.Intent) error                   { return errADB() }
func (lacking) Packages(context.Context) ([]string, error)                  { return nil, errADB() }
func (lacking) Version(context.Context, string) (string, error)             { return "", errADB() }
func (lacking) FileExists(context.Context, string) (bool, error)            { return false, errADB() }
func (lacking) Notifications(context.Context) ([]phone.Notification, error) { return nil, errADB() }
func (lacking) Log(context.Context, int) (string, error)                    { return "", errADB() }
func (lacking) Touches(context.Context) (*phone.Touches, error)             { return nil, errADB() }
func (lacking) Location(context.Context) (phone.Location, error)            { return phone.Location{}, errADB() }

func (lacking) Photo(context.Context, phone.Camera) (image.Image, error) {
	return nil, phone.Unsupported("the camera " + needsTermux)
}

func (lacking) Sensors(context.Context, string) ([]phone.Reading, error) {
	return nil, phone.Unsupported("reading sensors " + needsTermux)
}

func (lacking) AppendLogbook(context.Context, string) ([]phone.LogbookEntry, error) {
	return nil, errADB()
}

func (lacking) AppendLogbookAfter(_, _ context.Context, _ string) error { return errADB() }
