package auto

import (
	"context"
	"errors"
	"image"
	"io"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A fallback is two ways to the same phone.
type fallback struct{ first, second phone.Driver }

// get turns to the second way only when the first provably reached no phone.
// If that finds none either, the first one's advice is the more useful.
func get[T any](f fallback, call func(phone.Driver) (T, error)) (T, error) {
	unreached := func(err error) bool { return phone.IsAway(err) && phone.IsNotDone(err) }
	v, err := call(f.first)
	if !unreached(err) {
		return v, err
	}
	if v, err := call(f.second); !unreached(err) {
		return v, err
	}
	return v, err
}

func (f fallback) do(call func(phone.Driver) error) error {
	_, err := get(f, func(d phone.Driver) (struct{}, error) { return struct{}{}, call(d) })
	return err
}

func (f fallback) Close() error { return errors.Join(f.first.Close(), f.second.Close()) }

func (f fallback) Status(ctx context.Context) (phone.Status, error) {
	return get(f, func(d phone.Driver) (phone.Status, error) { return d.Status(ctx) })
}

func (f fallback) Foreground(ctx context.Context) (phone.Window, error) {
	return get(f, func(d phone.Driver) (phone.Window, error) { return d.Foreground(ctx) })
}

func (f fallback) Dump(ctx context.Context) (*screen.Tree, error) {
	return get(f, func(d phone.Driver) (*screen.Tree, error) { return d.Dump(ctx) })
}

func (f fallback) Screenshot(ctx context.Context) (image.Image, error) {
	return get(f, func(d phone.Driver) (image.Image, error) { return d.Screenshot(ctx) })
}

func (f fallback) FileExists(ctx context.Context, path string) (bool, error) {
	return get(f, func(d phone.Driver) (bool, error) { return d.FileExists(ctx, path) })
}

func (f fallback) AppendLogbook(ctx context.Context, text string) ([]phone.LogbookEntry, error) {
	return get(f, func(d phone.Driver) ([]phone.LogbookEntry, error) { return d.AppendLogbook(ctx, text) })
}

func (f fallback) AppendLogbookAfter(ctx, life context.Context, text string) error {
	return f.do(func(d phone.Driver) error { return d.AppendLogbookAfter(ctx, life, text) })
}

func (f fallback) Notifications(ctx context.Context) ([]phone.Notification, error) {
	return get(f, func(d phone.Driver) ([]phone.Notification, error) { return d.Notifications(ctx) })
}

func (f fallback) Log(ctx context.Context, lines int) (string, error) {
	return get(f, func(d phone.Driver) (string, error) { return d.Log(ctx, lines) })
}

func (f fallback) Touches(ctx context.Context) (*phone.Touches, error) {
	return get(f, func(d phone.Driver) (*phone.Touches, error) { return d.Touches(ctx) })
}

func (f fallback) Tap(ctx context.Context, at image.Point) error {
	return f.do(func(d phone.Driver) error { return d.Tap(ctx, at) })
}

func (f fallback) LongPress(ctx context.Context, at image.Point) error {
	return f.do(func(d phone.Driver) error { return d.LongPress(ctx, at) })
}

func (f fallback) Swipe(ctx context.Context, from, to image.Point, duration time.Duration) error {
	return f.do(func(d phone.Driver) error { return d.Swipe(ctx, from, to, duration) })
}

func (f fallback) Press(ctx context.Context, key phone.Key) error {
	return f.do(func(d phone.Driver) error { return d.Press(ctx, key) })
}

func (f fallback) Type(ctx context.Context, text string) error {
	return f.do(func(d phone.Driver) error { return d.Type(ctx, text) })
}

func (f fallback) Clear(ctx context.Context, n int) error {
	return f.do(func(d phone.Driver) error { return d.Clear(ctx, n) })
}

func (f fallback) Packages(ctx context.Context) ([]string, error) {
	return get(f, func(d phone.Driver) ([]string, error) { return d.Packages(ctx) })
}

func (f fallback) System(ctx context.Context) (phone.System, error) {
	return get(f, func(d phone.Driver) (phone.System, error) { return d.System(ctx) })
}

func (f fallback) Version(ctx context.Context, pkg string) (string, error) {
	return get(f, func(d phone.Driver) (string, error) { return d.Version(ctx, pkg) })
}

func (f fallback) Open(ctx context.Context, pkg string) error {
	return f.do(func(d phone.Driver) error { return d.Open(ctx, pkg) })
}

func (f fallback) Stop(ctx context.Context, pkg string) error {
	return f.do(func(d phone.Driver) error { return d.Stop(ctx, pkg) })
}

func (f fallback) Install(ctx context.Context, apk io.Reader, size int64) error {
	return f.do(func(d phone.Driver) error { return d.Install(ctx, apk, size) })
}

func (f fallback) Start(ctx context.Context, intent phone.Intent) error {
	return f.do(func(d phone.Driver) error { return d.Start(ctx, intent) })
}

func (f fallback) Wake(ctx context.Context) error {
	return f.do(func(d phone.Driver) error { return d.Wake(ctx) })
}

func (f fallback) EnterPIN(ctx context.Context, pin string) error {
	return f.do(func(d phone.Driver) error { return d.EnterPIN(ctx, pin) })
}

func (f fallback) Restore(ctx context.Context, relock bool) error {
	return f.do(func(d phone.Driver) error { return d.Restore(ctx, relock) })
}

func (f fallback) Lock(ctx context.Context) error {
	return f.do(func(d phone.Driver) error { return d.Lock(ctx) })
}

func (f fallback) Notify(ctx context.Context, text string) error {
	return f.do(func(d phone.Driver) error { return d.Notify(ctx, text) })
}

func (f fallback) Photo(ctx context.Context, camera phone.Camera) (image.Image, error) {
	return get(f, func(d phone.Driver) (image.Image, error) { return d.Photo(ctx, camera) })
}

func (f fallback) Sensors(ctx context.Context, name string) ([]phone.Reading, error) {
	return get(f, func(d phone.Driver) ([]phone.Reading, error) { return d.Sensors(ctx, name) })
}

func (f fallback) Location(ctx context.Context) (phone.Location, error) {
	return get(f, func(d phone.Driver) (phone.Location, error) { return d.Location(ctx) })
}
