package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/apps"
	"github.com/hermesgateway/hermes-gateway/internal/wakeup"
)

var errRefused = errors.New("the app reports that it failed")

// act makes one attempt. The app reports a failure in words alone, and a
// gesture that failed may have been cut off midway, so its outcome is unknown.
func (d *Driver) act(ctx context.Context, tool, arguments string) error {
	c, err := d.call(ctx, tool, arguments)
	if err == nil && strings.Contains(c.Text, "failed") && !strings.HasPrefix(c.Text, "Typed:") {
		err = errRefused
	}
	if err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	return nil
}

// Tap implements phone.Driver.
func (d *Driver) Tap(ctx context.Context, at image.Point) error {
	return d.act(ctx, "tap", fmt.Sprintf(`{"x":%d,"y":%d}`, at.X, at.Y))
}

// LongPress implements phone.LongPresser.
func (d *Driver) LongPress(ctx context.Context, at image.Point) error {
	return d.act(ctx, "long_press", fmt.Sprintf(`{"x":%d,"y":%d}`, at.X, at.Y))
}

// Swipe implements phone.Driver.
func (d *Driver) Swipe(ctx context.Context, from, to image.Point, duration time.Duration) error {
	if duration <= 0 {
		duration = 300 * time.Millisecond
	}
	return d.act(ctx, "swipe", fmt.Sprintf(`{"start_x":%d,"start_y":%d,"end_x":%d,"end_y":%d,"duration_ms":%d}`,
		from.X, from.Y, to.X, to.Y, duration.Milliseconds()))
}

// Press implements phone.Driver.
func (d *Driver) Press(ctx context.Context, key phone.Key) error {
	if key != phone.KeyBack && key != phone.KeyHome {
		return phone.Unsupported(fmt.Sprintf("the key %q %s", key, needsADB))
	}
	return d.act(ctx, "press_"+string(key), "{}")
}

// Clear implements phone.Clearer.
func (d *Driver) Clear(ctx context.Context, _ int) error { return d.setText(ctx, "") }

func (d *Driver) setText(ctx context.Context, text string) error {
	quoted, _ := json.Marshal(text) // a string always encodes
	err := d.act(ctx, "input_text", `{"text":`+string(quoted)+`}`)
	if errors.Is(err, errRefused) {
		return phone.NotDone(errors.New("type: no field has the focus: tap one first"))
	}
	return err
}

// Type keeps what the field holds, although the app can only replace it. The
// app shows a hint just as it shows text; a hint is what survives clearing.
func (d *Driver) Type(ctx context.Context, text string) error {
	old, err := d.focusedText(ctx)
	if err != nil {
		return err
	}
	if old == "" {
		return d.setText(ctx, text)
	}
	if err := d.setText(ctx, ""); err != nil {
		return err
	}
	// If the second look fails, putting the text back is still the best course.
	if hint, _ := d.focusedText(ctx); hint == old {
		old = ""
	}
	return phone.Unknown(d.setText(ctx, old+text))
}

func (d *Driver) focusedText(ctx context.Context) (string, error) {
	tree, err := d.Dump(ctx)
	if err != nil || tree.Focused() == nil {
		return "", err
	}
	return tree.Focused().Text, nil
}

// Open taps the app's icon on the home screen, as the app has no launch tool.
func (d *Driver) Open(ctx context.Context, pkg string) error {
	if front, err := d.Foreground(ctx); err != nil || front.Package == pkg {
		return err
	}
	if err := d.Press(ctx, phone.KeyHome); err != nil {
		return err
	}
	// From here a failure leaves the home screen showing, but opens nothing.
	for range dumpTries {
		tree, err := d.Dump(ctx)
		if err != nil {
			return err
		}
		if icon := findIcon(tree, pkg); icon != nil {
			return d.Tap(ctx, icon.Bounds.Min.Add(icon.Bounds.Max).Div(2))
		}
		if err := wakeup.Sleep(ctx, dumpPause); err != nil {
			return phone.NotDone(err)
		}
	}
	return phone.NotDone(fmt.Errorf(
		"open %q: %w, or its icon is not on the home screen, which is now showing: find the icon and tap it", pkg, phone.ErrNoApp))
}

// findIcon looks only at a launcher: the old app may still be on its way out.
func findIcon(tree *phone.Tree, pkg string) *phone.Node {
	if !apps.IsLauncher(tree.Package()) {
		return nil
	}
	for n := range tree.All() {
		if n.Text != "" && !n.Bounds.Empty() && apps.IsLabelOf(n.Text, pkg) {
			return n
		}
	}
	return nil
}
