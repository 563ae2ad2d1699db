// Package termux is the way in when hermesd runs on the phone itself: another
// driver works the screen, and Termux:API adds the camera, sensors, a fresh
// location, toasts and a wake lock.
package termux

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

// A Driver is a phone.Driver with Termux:API's senses.
type Driver struct {
	phone.Driver
	api      api
	wakeLock atomic.Bool
}

// New adds Termux:API, found on PATH, to the driver that works the screen.
func New(screen phone.Driver) *Driver {
	return &Driver{Driver: screen, api: api{patience: 3 * time.Second}}
}

// Unwrap implements phone.Wrapper.
func (d *Driver) Unwrap() phone.Driver { return d.Driver }

// Status implements phone.Driver.
func (d *Driver) Status(ctx context.Context) (phone.Status, error) {
	status, err := d.Driver.Status(ctx)
	if status.Way == phone.WayADB {
		status.Way = phone.WayTermux
	}
	battery, apiErr := d.api.probe(ctx, status.Battery == nil)
	if status.Battery == nil {
		status.Battery = battery
	}
	if apiErr != nil {
		status.Missing[phone.CanCamera], status.Missing[phone.CanSensors] = apiErr.Error(), apiErr.Error()
		return status, err
	}
	for _, gained := range []phone.Capability{phone.CanCamera, phone.CanSensors, phone.CanLocation, phone.CanNotify} {
		delete(status.Missing, gained)
	}
	return status, err
}

// Wake also takes Termux's wake lock. It is never given back: Termux has only
// one, and schedules need it between tasks.
func (d *Driver) Wake(ctx context.Context) error {
	if !d.wakeLock.Load() {
		_, err := d.api.run(ctx, 1, "", "termux-wake-lock")
		d.wakeLock.Store(err == nil) // a task can do without it
	}
	return phone.Do(d.Driver, func(w phone.Waker) error { return w.Wake(ctx) })
}

// Restore implements phone.Waker.
func (d *Driver) Restore(ctx context.Context, relock bool) error {
	return phone.Do(d.Driver, func(w phone.Waker) error { return w.Restore(ctx, relock) })
}

// Notify shows a toast as well, since an entry in the shade has no banner.
func (d *Driver) Notify(ctx context.Context, text string) error {
	err := phone.Do(d.Driver, func(n phone.Notifier) error { return n.Notify(ctx, text) })
	// As input, the text cannot be taken for an option.
	if _, toastErr := d.api.call(ctx, 1, text+"\n", "termux-toast", "-s"); toastErr == nil {
		return nil
	}
	return err
}

var errNoPicture = errors.New("no picture came: Android keeps the camera from an app in the background, " +
	"so bring Termux to the front. If it was there, allow Termux:API to use the camera")

// Photo implements phone.Photographer.
func (d *Driver) Photo(ctx context.Context, camera phone.Camera) (image.Image, error) {
	img, err := d.photo(ctx, camera)
	if err != nil {
		return nil, fmt.Errorf("take a photo: %w", err)
	}
	return img, nil
}

func (d *Driver) photo(ctx context.Context, camera phone.Camera) (image.Image, error) {
	type lens struct{ ID, Facing string }
	lenses, err := ask[[]lens](ctx, &d.api, 2, "termux-camera-info")
	if err != nil {
		return nil, phone.NotDone(err)
	}
	i := slices.IndexFunc(lenses, func(l lens) bool { return l.Facing == string(camera) })
	if i < 0 {
		return nil, phone.Unsupported(fmt.Sprintf("it has no %q camera", camera))
	}
	dir, err := os.MkdirTemp("", "hermesd-photo")
	if err != nil {
		return nil, phone.NotDone(err)
	}
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "photo.jpg")
	if _, err := d.api.call(ctx, 8, "", "termux-camera-photo", "-c", lenses[i].ID, file); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file)
	if err != nil || len(data) == 0 {
		return nil, errNoPicture
	}
	return decodeUpright(data)
}

// Sensors implements phone.SensorReader.
func (d *Driver) Sensors(ctx context.Context, name string) ([]phone.Reading, error) {
	readings, err := d.sensors(ctx, name)
	if err != nil {
		return nil, phone.NotDone(fmt.Errorf("read sensors: %w", err))
	}
	return readings, nil
}

func (d *Driver) sensors(ctx context.Context, name string) ([]phone.Reading, error) {
	have, err := ask[struct{ Sensors []string }](ctx, &d.api, 2, "termux-sensor", "-l")
	if err != nil {
		return nil, err
	}
	// Only the phone's own names go on the command line; an unknown one would hang.
	wanted := slices.DeleteFunc(slices.Clone(have.Sensors), func(s string) bool {
		return !strings.Contains(strings.ToLower(s), strings.ToLower(name))
	})
	if len(wanted) == 0 {
		return nil, fmt.Errorf("no sensor is named %q: the phone has %s", name, strings.Join(have.Sensors, ", "))
	}
	samples, err := ask[map[string]struct{ Values []float64 }](ctx, &d.api, 4, "termux-sensor", "-s", strings.Join(wanted, ","), "-n", "1")
	if err != nil {
		_, _ = d.api.run(context.WithoutCancel(ctx), 1, "", "termux-sensor", "-c") // or they go on draining the battery
		return nil, err
	}
	var readings []phone.Reading
	for _, sensor := range slices.Sorted(maps.Keys(samples)) {
		readings = append(readings, phone.Reading{Sensor: sensor, Values: samples[sensor].Values})
	}
	return readings, nil
}

// Location tries the network, which works indoors, then GPS, then the cache.
func (d *Driver) Location(ctx context.Context) (phone.Location, error) {
	type fix struct {
		Latitude, Longitude, Accuracy float64
		ElapsedMs                     int64
		Provider                      string
	}
	var failure error
	for _, provider := range []string{"network", "gps"} {
		f, err := ask[fix](ctx, &d.api, 7, "termux-location", "-p", provider, "-r", "once")
		if err == nil && f.Provider != "" {
			age := time.Duration(f.ElapsedMs) * time.Millisecond
			return phone.Location{Latitude: f.Latitude, Longitude: f.Longitude, Accuracy: f.Accuracy, Provider: f.Provider, Age: age}, nil
		}
		failure = err
	}
	cached, err := phone.Get(d.Driver, func(l phone.Locator) (phone.Location, error) { return l.Location(ctx) })
	if err != nil && failure != nil {
		return cached, phone.NotDone(fmt.Errorf("read the location: %w (with Termux in the background, "+
			`Termux:API needs location set to "Allow all the time")`, failure))
	}
	return cached, err
}

// ask runs a command that answers in JSON.
func ask[T any](ctx context.Context, a *api, waits int, name string, args ...string) (answer T, err error) {
	out, err := a.call(ctx, waits, "", name, args...)
	if err != nil {
		return answer, err
	}
	if err := json.NewDecoder(bytes.NewReader(out)).Decode(&answer); err != nil {
		return answer, fmt.Errorf("%s answered %.200q: %w", name, out, err)
	}
	return answer, nil
}
