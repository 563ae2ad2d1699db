package apps

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

type installed struct {
	phone.Driver
	phone.AppLister
	packages []string
}

func (i installed) Packages(context.Context) ([]string, error) { return i.packages, nil }

func TestEverydayNamesFindTheInstalledApp(t *testing.T) {
	apps := installed{packages: []string{
		"com.android.settings", "com.tencent.mm", "com.sec.android.app.camera", "com.example.checkin",
		"com.autonavi.minimap", "com.baidu.BaiduMap", "org.other.wechat",
	}}
	for name, want := range map[string]string{
		"设置": "com.android.settings", " settings app ": "com.android.settings", "ＷｅＣｈａｔ": "com.tencent.mm", "微信": "com.tencent.mm",
		"相机": "com.sec.android.app.camera", "Check-in": "com.example.checkin", "com.baidu.baidumap": "com.baidu.BaiduMap",
	} {
		if got, err := Resolve(t.Context(), apps, name); got != want {
			t.Errorf("%q = %q, %v; want %q", name, got, err, want)
		}
	}
	for _, name := range []string{"", "淘宝", "mm", "com", "set", "com.tencent"} {
		if got, err := Resolve(t.Context(), apps, name); !errors.Is(err, phone.ErrNoApp) || !phone.IsNotDone(err) {
			t.Errorf("%q = %q, %v; want no app", name, got, err)
		}
	}
	_, err := Resolve(t.Context(), apps, "地图")
	if e, ok := errors.AsType[*AmbiguousError](err); !ok ||
		!slices.Equal(e.Candidates, []string{"com.autonavi.minimap", "com.baidu.BaiduMap"}) {
		t.Errorf("err = %v, want both maps", err)
	}
}

func TestEveryKnownAppIsFoundByTheNamesShownForIt(t *testing.T) {
	for app := range knownApps {
		for _, pkg := range app.packages {
			en, zh := Name(pkg)
			if !phone.ValidPackage(pkg) || en != app.names[0] || !IsLabelOf(en, pkg) || !IsLabelOf(zh, pkg) {
				t.Errorf("%s is named %q and %q", pkg, en, zh)
			}
		}
	}
}
