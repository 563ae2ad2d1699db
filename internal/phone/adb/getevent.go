package adb

import (
	"strconv"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

// parseEvent reads one line of getevent, with or without its time stamp, device
// and labels. The device is "" when the line names none.
func parseEvent(line string) (device string, e phone.InputEvent, ok bool) {
	if stamp, rest, found := strings.Cut(line, "]"); found {
		at, err := time.ParseDuration(strings.Trim(stamp, "[ ") + "s")
		if err != nil {
			return "", phone.InputEvent{}, false
		}
		e.Time, line = at, rest
	}
	fields := strings.Fields(line)
	if len(fields) == 4 && strings.HasPrefix(fields[0], "/dev/") {
		device, fields = strings.TrimSuffix(fields[0], ":"), fields[1:]
	}
	if len(fields) != 3 {
		return "", phone.InputEvent{}, false
	}
	e.Type, e.Code = nameEvent(fields[0], fields[1])
	switch fields[2] {
	case "UP":
	case "DOWN":
		e.Value = 1
	default:
		v, err := strconv.ParseUint(fields[2], 16, 32)
		if err != nil {
			return "", phone.InputEvent{}, false
		}
		e.Value = int(int32(v))
	}
	return device, e, strings.HasPrefix(e.Type, "EV_")
}

// nameEvent names the numeric events that make up a touch.
func nameEvent(kind, code string) (string, string) {
	name, known := map[string]string{"0000": "EV_SYN", "0001": "EV_KEY", "0003": "EV_ABS"}[kind]
	if !known {
		return kind, code
	}
	if named, known := map[string]string{
		"0000 0000": "SYN_REPORT", "0001 014a": "BTN_TOUCH", "0003 002f": "ABS_MT_SLOT",
		"0003 0035": "ABS_MT_POSITION_X", "0003 0036": "ABS_MT_POSITION_Y", "0003 0039": "ABS_MT_TRACKING_ID",
	}[kind+" "+code]; known {
		code = named
	}
	return name, code
}
