package adb

import (
	"bufio"
	"cmp"
	"context"
	"image"
	"io"
	"maps"
	"strings"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

const touchDevicesScript = "getevent -lp"

// Touches implements phone.TouchWatcher.
func (d *Driver) Touches(ctx context.Context) (*phone.Touches, error) {
	const op = "watch touches"
	out, err := d.readAll(ctx, op, touchDevicesScript, sizeScript)
	if err != nil {
		return nil, err
	}
	panels, size := parseTouchPanels(out[touchDevicesScript]), parseSize(out[sizeScript])
	if len(panels) == 0 {
		return nil, phone.Unsupported("getevent shows no touch screen")
	}
	// A terminal keeps getevent from buffering. It names each device once it is
	// listening, so no touch made after this call returns is missed.
	var lines *bufio.Scanner
	s, err := d.startOpenEnded(ctx, ctx, "pty", "getevent -lt", func(s *shellRun) error {
		awaited := maps.Clone(panels)
		lines = bufio.NewScanner(s)
		for lines.Scan() {
			_, device, _ := strings.Cut(lines.Text(), ": ")
			delete(awaited, strings.TrimSpace(device))
			if len(awaited) == 0 {
				return nil
			}
		}
		return cmp.Or(lines.Err(), io.ErrUnexpectedEOF)
	})
	if err != nil {
		return nil, phone.NotDone(wrap(op, err))
	}
	events := func(yield func(phone.InputEvent, error) bool) {
		defer s.close()
		for lines.Scan() {
			device, event, ok := parseEvent(lines.Text())
			panel, known := panels[device]
			if ok && known && !yield(panel.inPixels(event, size), nil) {
				return
			}
		}
		if ctx.Err() == nil {
			yield(phone.InputEvent{}, wrap(op, phone.ErrOffline))
		}
	}
	return &phone.Touches{Size: size, Events: events}, nil
}

// A touchPanel has the ranges of its raw positions, which are seldom pixels.
type touchPanel struct{ x, y axis }

// An axis is an inclusive range.
type axis struct{ min, max int }

func (a axis) scale(v, pixels int) int { return (v - a.min) * pixels / (a.max - a.min + 1) }

func (p touchPanel) inPixels(e phone.InputEvent, size image.Point) phone.InputEvent {
	switch e.Code {
	case "ABS_MT_POSITION_X":
		e.Value = p.x.scale(e.Value, size.X)
	case "ABS_MT_POSITION_Y":
		e.Value = p.y.scale(e.Value, size.Y)
	}
	return e
}

// parseTouchPanels finds the panels in `getevent -lp`, by device. Some phones
// list one that never reports, so all are kept. A touchpad or fingerprint
// reader can have the same axes, so "direct" devices win.
func parseTouchPanels(out string) map[string]touchPanel {
	all, direct := map[string]touchPanel{}, map[string]touchPanel{}
	for _, block := range strings.Split(out, "add device ")[1:] {
		var device string
		var p touchPanel
		var value int
		has := func(name string, a *axis) bool {
			return scan(block, name, " : value %d, min %d, max %d", &value, &a.min, &a.max) && a.max > a.min
		}
		if !scan(block, ": ", "%s", &device) || !has("ABS_MT_POSITION_X", &p.x) || !has("ABS_MT_POSITION_Y", &p.y) {
			continue
		}
		all[device] = p
		if strings.Contains(block, "INPUT_PROP_DIRECT") {
			direct[device] = p
		}
	}
	if len(direct) > 0 {
		return direct
	}
	return all
}
