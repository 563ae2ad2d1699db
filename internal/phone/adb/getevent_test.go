package adb

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
)

func TestRealTouchEventsParse(t *testing.T) {
	events := func(name string) (list []phone.InputEvent) {
		data, err := os.ReadFile(testenv.Shared(t, "cases/android-outputs/"+name))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(strings.TrimSpace(string(data))) {
			_, e, ok := parseEvent(line)
			if !ok {
				t.Errorf("%q does not parse", line)
			}
			list = append(list, e)
		}
		return list
	}
	at := 2311461360 * time.Microsecond
	for name, wants := range map[string][]phone.InputEvent{
		"getevent-lt-touch-down.txt": {
			{Time: at, Type: "EV_ABS", Code: "ABS_MT_POSITION_X", Value: 0x13f}, {Time: at, Type: "EV_KEY", Code: "BTN_TOUCH", Value: 1},
		},
		"getevent-raw-multitouch.txt": {
			{Time: 0, Type: "EV_ABS", Code: "ABS_MT_SLOT", Value: 1}, {Time: 0, Type: "EV_ABS", Code: "ABS_MT_POSITION_Y", Value: 0x118},
		},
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
		if _, e, ok := parseEvent(line); ok && (e.Code == "" || !strings.HasPrefix(e.Type, "EV_")) {
			t.Errorf("%q = %+v", line, e)
		}
	})
}
