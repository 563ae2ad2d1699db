package phone

import (
	"context"
	"errors"
	"image"
	"time"
)

// Fallback joins ways to the same phone. Each call takes the first that reaches it.
func Fallback(ways ...Driver) Driver { return &fallback{ways} }

type fallback struct{ ways []Driver }

func (f *fallback) do(call func(Driver) error) error {
	_, err := getFirst(f.ways, noResult(call))
	return err
}

func (f *fallback) Status(ctx context.Context) (Status, error) {
	return getFirst(f.ways, func(d Driver) (Status, error) { return d.Status(ctx) })
}

func (f *fallback) Read(ctx context.Context) (Screen, error) {
	return getFirst(f.ways, func(d Driver) (Screen, error) { return d.Read(ctx) })
}

func (f *fallback) Tap(ctx context.Context, at image.Point) error {
	return f.do(func(d Driver) error { return d.Tap(ctx, at) })
}

func (f *fallback) Swipe(ctx context.Context, from, to image.Point, duration time.Duration) error {
	return f.do(func(d Driver) error { return d.Swipe(ctx, from, to, duration) })
}

func (f *fallback) Press(ctx context.Context, key Key) error {
	return f.do(func(d Driver) error { return d.Press(ctx, key) })
}

func (f *fallback) Type(ctx context.Context, text string) error {
	return f.do(func(d Driver) error { return d.Type(ctx, text) })
}

func (f *fallback) Open(ctx context.Context, app string) error {
	return f.do(func(d Driver) error { return d.Open(ctx, app) })
}

func (f *fallback) Close() (err error) {
	for _, way := range f.ways {
		err = errors.Join(err, way.Close())
	}
	return err
}
