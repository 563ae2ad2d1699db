package adb

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
)

// Touches implements phone.Reader.
func (d *Driver) Touches(ctx context.Context) (*phone.Touches, error) {
	const op = "watch touches"
	out, err := d.readAll(ctx, op, "getevent -lp", "wm size")
	if err != nil {
		return nil, err
	}
	panel, ok := parseTouchScreen(out[0])
	if !ok {
		return nil, phone.Unsupported("getevent shows no touch screen")
	}
	// A terminal keeps getevent from buffering. It names each device once it is
	// listening, so no touch made after this call returns is missed.
	var lines *bufio.Scanner
	s, err := d.startOpenEnded(ctx, ctx, "pty", "getevent -lt", func(s *session) error {
		for lines = bufio.NewScanner(s); lines.Scan(); {
			if strings.HasSuffix(strings.TrimSpace(lines.Text()), panel.device) {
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
			if device, event, ok := phone.ParseEvent(lines.Text()); ok && device == panel.device && !yield(event, nil) {
				return
			}
		}
		if ctx.Err() == nil {
			yield(phone.InputEvent{}, wrap(op, phone.ErrOffline))
		}
	}
	return &phone.Touches{X: panel.x, Y: panel.y, Size: parseSize(out[1]), Events: events}, nil
}
