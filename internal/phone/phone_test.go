package phone

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
)

type installed struct {
	Apps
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
		if got, err := Resolve(t.Context(), apps, name); !errors.Is(err, ErrNoApp) || !IsNotDone(err) {
			t.Errorf("%q = %q, %v; want no app", name, got, err)
		}
	}
	_, err := Resolve(t.Context(), apps, "地图")
	if e, ok := errors.AsType[*AmbiguousError](err); !ok || !slices.Equal(e.Candidates, []string{"com.autonavi.minimap", "com.baidu.BaiduMap"}) {
		t.Errorf("err = %v, want both maps", err)
	}
}

func TestEveryKnownAppIsFoundByTheNamesShownForIt(t *testing.T) {
	for app := range knownApps {
		for _, pkg := range app.packages {
			en, zh := AppName(pkg)
			if !ValidPackage(pkg) || en != app.names[0] || !IsLabelOf(en, pkg) || !IsLabelOf(zh, pkg) {
				t.Errorf("%s is named %q and %q", pkg, en, zh)
			}
		}
	}
}

func TestNotDoneSurvivesWrappingButNotAnEarlierEffect(t *testing.T) {
	err := fmt.Errorf("tap: %w", NotDone(ErrOffline))
	if !IsNotDone(err) || IsNotDone(ErrOffline) || IsNotDone(Unknown(err)) || !IsAway(Unknown(err)) {
		t.Error("the marks are mixed up")
	}
}

func TestRealTouchEventsParse(t *testing.T) {
	events := func(name string) (list []InputEvent) {
		data, err := os.ReadFile(testenv.Shared(t, "cases/android-outputs/"+name))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(strings.TrimSpace(string(data))) {
			_, e, ok := ParseEvent(line)
			if !ok {
				t.Errorf("%q does not parse", line)
			}
			list = append(list, e)
		}
		return list
	}
	at := 2311461360 * time.Microsecond
	for name, wants := range map[string][]InputEvent{
		"getevent-lt-touch-down.txt":  {{at, "EV_ABS", "ABS_MT_POSITION_X", 0x13f}, {at, "EV_KEY", "BTN_TOUCH", 1}},
		"getevent-raw-multitouch.txt": {{0, "EV_ABS", "ABS_MT_SLOT", 1}, {0, "EV_ABS", "ABS_MT_POSITION_Y", 0x118}},
	} {
		for _, want := range wants {
			if !slices.Contains(events(name), want) {
				t.Errorf("%s: no %+v", name, want)
			}
		}
	}
}

func FuzzParseEvent(f *testing.F) {
	f.Add("[  12.5] /dev/input/event2: EV_ABS ABS_MT_TRACKING_ID ffffffff\r")
	f.Add("0003 0035 00000268")
	f.Fuzz(func(t *testing.T, line string) {
		if _, e, ok := ParseEvent(line); ok && (e.Code == "" || !strings.HasPrefix(e.Type, "EV_")) {
			t.Errorf("%q = %+v", line, e)
		}
	})
}
