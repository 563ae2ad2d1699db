package phonesim

import (
	"fmt"
	"image"
	"strings"
	"time"
)

// The touch screen's axes are not pixels, as on many real phones.
const (
	touchDevice = "/dev/input/event2"
	axisMax     = 32767
)

// Touch is a person tapping a label. It reports whether the label was there.
func (p *Phone) Touch(label string) bool {
	at, found := p.Find(label)
	if found {
		p.TouchAt(at)
	}
	return found
}

// TouchAt is a person tapping a point.
func (p *Phone) TouchAt(at image.Point) {
	p.update(func() { p.emit(60*time.Millisecond, at); p.tapAt(at) })
}

// TouchLong is a person holding a finger on a point.
func (p *Phone) TouchLong(at image.Point) {
	p.update(func() { p.emit(900*time.Millisecond, at); p.touched = time.Now() })
}

// TouchSwipe is a person swiping.
func (p *Phone) TouchSwipe(from, to image.Point) {
	p.update(func() { p.emit(300*time.Millisecond, from, from.Add(to).Div(2), to); p.swipeFrom(from, to) })
}

// TouchType is a person typing in the focused field: a touch for each letter
// on the keyboard, which no dump shows.
func (p *Phone) TouchType(text string) {
	p.update(func() {
		for _, r := range text {
			p.emit(40*time.Millisecond, image.Pt(p.size.X*(2*int(r%10)+1)/20, p.size.Y*(75+5*int(r%3))/100))
		}
		p.edit(func(old string) string { return old + text })
	})
}

// TouchBack is a person swiping in from the left edge, the gesture for Back.
func (p *Phone) TouchBack() {
	p.update(func() {
		p.emit(150*time.Millisecond, image.Pt(2, p.size.Y/2), image.Pt(p.size.X/3, p.size.Y/2))
		p.appKey("back")
	})
}

// emit sends watchers the events of one finger passing through points.
func (p *Phone) emit(d time.Duration, points ...image.Point) {
	var b strings.Builder
	start := time.Since(p.booted)
	p.booted = p.booted.Add(-d) // the gesture takes the phone's time, and none of ours
	event := func(after time.Duration, kind, code, value string) {
		fmt.Fprintf(&b, "[%15.6f] %s: %-12s %-20s %-20s\n", (start + after).Seconds(), touchDevice, kind, code, value)
	}
	raw := func(pixel, pixels int) string { return fmt.Sprintf("%08x", (2*pixel+1)*(axisMax+1)/(2*pixels)) }
	event(0, "EV_ABS", "ABS_MT_TRACKING_ID", fmt.Sprintf("%08x", start.Milliseconds()&0xffff))
	event(0, "EV_KEY", "BTN_TOUCH", "DOWN")
	for i, at := range points {
		after := d * time.Duration(i) / time.Duration(len(points))
		event(after, "EV_ABS", "ABS_MT_POSITION_X", raw(at.X, p.size.X))
		event(after, "EV_ABS", "ABS_MT_POSITION_Y", raw(at.Y, p.size.Y))
		event(after, "EV_SYN", "SYN_REPORT", "00000000")
	}
	event(d, "EV_ABS", "ABS_MT_TRACKING_ID", "ffffffff")
	event(d, "EV_KEY", "BTN_TOUCH", "UP")
	event(d, "EV_SYN", "SYN_REPORT", "00000000")
	for watcher := range p.watchers {
		select {
		case watcher <- b.String():
		default: // the kernel drops events for a slow reader too
		}
	}
}

func (c *call) getevent() int {
	const keys = "add device 1: /dev/input/event0\n  name:     \"gpio-keys\"\n"
	const touch = "add device 2: " + touchDevice + "\n  name:     \"sim_touchscreen\"\n"
	silent := either(c.p.profile.SilentTouchDevice, "add device 3: /dev/input/event7\n  name:     \"sub_touch\"\n", "")
	panel := func(heading string, limit int) {
		c.print(heading, "  events:\n    KEY (0001): BTN_TOUCH\n")
		c.print("    ABS (0003): ABS_MT_SLOT           : value 0, min 0, max 9, fuzz 0, flat 0, resolution 0\n")
		for _, axis := range []string{"X", "Y"} {
			c.printf("                ABS_MT_POSITION_%s     : value 0, min 0, max %d, fuzz 0, flat 0, resolution 0\n", axis, limit)
		}
		c.print("  input props:\n    INPUT_PROP_DIRECT\n")
	}
	switch c.line() {
	case "-lp", "-pl":
		c.print(keys, "  events:\n    KEY (0001): KEY_VOLUMEDOWN        KEY_POWER\n  input props:\n    <none>\n")
		if silent != "" {
			panel(silent, 719)
		}
		panel(touch, axisMax)
		return 0
	case "-lt", "-tl":
	default:
		return c.fail(1, "Usage: getevent [-t] [-l] [-p]")
	}
	events := make(chan string, 1024)
	c.p.update(func() { c.p.watchers[events] = struct{}{} })
	defer c.p.update(func() { delete(c.p.watchers, events) })
	c.print(keys, silent, touch)
	for {
		select {
		case lines := <-events:
			c.print(lines)
		case <-c.ctx.Done():
			return 129
		}
	}
}
