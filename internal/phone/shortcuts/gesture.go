package shortcuts

import (
	"image"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

const longPress = 500 * time.Millisecond

// A gesture is one finger, from coming down to lifting.
type gesture struct {
	from, to image.Point
	held     time.Duration
	moved    bool // further than a tap may slip
}

// A tracker makes gestures of the touch screen's raw events.
type tracker struct {
	touches *phone.Touches
	// The kernel reports an axis only when it changes, so these outlast a gesture.
	x, y, slot     int
	down, tracking bool
	crowded        bool // a second finger joined in
	began          time.Duration
	now            gesture
}

// feed returns the gesture that an event completes, if it does.
func (t *tracker) feed(e phone.InputEvent) (g gesture, complete bool) {
	switch e.Code {
	case "ABS_MT_SLOT":
		t.slot = e.Value
		t.crowded = t.crowded || t.tracking && t.slot != 0
	case "ABS_MT_POSITION_X":
		if t.slot == 0 {
			t.x = e.Value
		}
	case "ABS_MT_POSITION_Y":
		if t.slot == 0 {
			t.y = e.Value
		}
	case "ABS_MT_TRACKING_ID":
		if t.slot == 0 {
			t.down = e.Value >= 0
		}
	case "BTN_TOUCH":
		t.down = e.Value != 0
	case "SYN_REPORT":
		return t.report(e.Time)
	}
	return g, false
}

func (t *tracker) report(at time.Duration) (g gesture, complete bool) {
	p := image.Pt(t.x, t.y)
	switch {
	case t.down && !t.tracking:
		t.tracking, t.crowded, t.began, t.now = true, false, at, gesture{from: p, to: p}
	case t.down:
		slip, d := min(t.touches.Size.X, t.touches.Size.Y)/30, p.Sub(t.now.from)
		t.now.to, t.now.moved = p, t.now.moved || d.X*d.X+d.Y*d.Y > slip*slip
	case t.tracking:
		t.tracking, t.now.held = false, at-t.began
		return t.now, !t.crowded
	}
	return g, false
}

// systemKey returns the key that a gesture stands for, if it is one of the system's.
func (g gesture) systemKey(size image.Point) phone.Key {
	edge := size.X / 25
	direction := scrollOf(g.to.X-g.from.X, g.to.Y-g.from.Y)
	switch {
	case !g.moved:
	case g.from.X < edge && direction == "left", g.from.X > size.X-edge && direction == "right":
		return phone.KeyBack
	case g.from.Y > size.Y-edge && direction == "down":
		return phone.KeyHome
	}
	return ""
}
