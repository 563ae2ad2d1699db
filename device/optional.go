package device

import (
	"cmp"
	"context"
	"errors"
	"image"
	"time"
	"unicode/utf8"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/phonetools"
)

// These are the optional abilities that are used in several places, or that can be made of the basic ones.

const longPressTime = 800 * time.Millisecond

func (s *station) screenshot(ctx context.Context) (image.Image, error) {
	return phone.Get(s.phone, func(d phone.Screenshotter) (image.Image, error) { return d.Screenshot(ctx) })
}

func (s *station) notifications(ctx context.Context) ([]phone.Notification, error) {
	return phone.Get(s.phone, func(d phone.NotificationLister) ([]phone.Notification, error) { return d.Notifications(ctx) })
}

// lightScreen takes a phone that cannot be woken to be awake.
func (s *station) lightScreen(ctx context.Context) error {
	err := phone.Do(s.phone, func(d phone.Waker) error { return d.Wake(ctx) })
	if errors.Is(err, phone.ErrUnsupported) {
		return nil
	}
	return err
}

func (s *station) foreground(ctx context.Context) (phone.Window, error) {
	window, err := phone.Get(s.phone, func(d phone.Foregrounder) (phone.Window, error) { return d.Foreground(ctx) })
	if !errors.Is(err, phone.ErrUnsupported) {
		return window, err
	}
	now, err := s.phone.Read(ctx)
	if now.Package != "" {
		return now.Window, nil // It is known even where the tree is not.
	}
	return now.Window, cmp.Or(err, errNoAppInFront)
}

func (s *station) longPress(ctx context.Context, at image.Point) error {
	err := phone.Do(s.phone, func(d phone.LongPresser) error { return d.LongPress(ctx, at) })
	if errors.Is(err, phone.ErrUnsupported) {
		return s.phone.Swipe(ctx, at, at, longPressTime)
	}
	return err
}

// clear empties the focused field, which is nil if the app does not describe it.
func (s *station) clear(ctx context.Context, field *phone.Node) error {
	held := phonetools.MaxTyped
	if field != nil {
		held = utf8.RuneCountInString(field.Text)
	}
	err := phone.Do(s.phone, func(d phone.Clearer) error { return d.Clear(ctx, held) })
	if !errors.Is(err, phone.ErrUnsupported) || field == nil {
		return err
	}
	for i := range held {
		if err := s.phone.Press(ctx, phone.KeyDelete); err != nil && i == 0 {
			return err
		} else if err != nil {
			return phone.Unknown(err)
		}
	}
	return nil
}
