package adb

import (
	"context"
	"errors"
	"image"
	"strings"
	"time"

	"github.com/hermesgateway/hermes-gateway/device/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A Check is one step of a drill.
type Check struct {
	Command string
	Took    time.Duration
	// Problem is empty if the command worked. Otherwise it says what went wrong
	// and, if the phone's maker has one for it, which switch to flip.
	Problem string
	// Essential marks a command without which tasks fail.
	Essential bool

	answers []string // what the phone printed, with nothing personal left
}

// A drill tries the driver's own commands on a phone.
type drill struct {
	*Driver
	Report
	each    func(Check)
	results []result // of the check in progress
}

// Drill tries every command that the driver relies on and that does no harm,
// and passes each outcome to each. It restarts Settings, types into its search
// box, and touches no other app. The report holds what was tried before any error.
func Drill(ctx context.Context, opts Options, each func(Check)) (Report, error) {
	d := &drill{Driver: New(opts), each: each}
	defer d.Close()
	d.observe = func(r result) { d.results = append(d.results, r) }
	err := d.begin(ctx)
	if err == nil {
		d.check(ctx, step{"am force-stop", optional, plain}, func() error { return d.Stop(ctx, settingsApp) })
		d.check(ctx, step{"am start", essential, plain}, func() error { return d.Open(ctx, settingsApp) })
		d.probeAll(ctx)
		d.useSettings(ctx)
	}
	restoring, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	return d.Report, errors.Join(err, context.Cause(ctx), d.Restore(restoring, true))
}

// begin finds out which phone it is, and wakes it.
func (d *drill) begin(ctx context.Context) error {
	status, err := d.Status(ctx)
	if err != nil {
		return err
	}
	if status.InCall {
		return errors.New("the phone is in a call: try again after it")
	}
	brand, err := d.read(ctx, "read the brand", "getprop ro.product.brand")
	if err != nil {
		return err
	}
	d.brand, d.model, d.android = strings.TrimSpace(brand), status.Model, status.Android

	d.check(ctx, step{"wake", essential, plain}, func() error {
		err = d.Wake(ctx)
		return err
	})
	if err != nil {
		return errors.New("the drill needs the phone awake and unlocked: unlock it, and try again")
	}
	d.check(ctx, step{"settings put", optional, plain}, func() error {
		if err := d.keepAwake(ctx); err != nil || !d.nudges.Load() {
			return err
		}
		return errTimeoutRefused
	})
	return nil
}

// A step describes a check before it is made.
type step struct {
	command   string
	essential bool
	output    outputKind
}

const essential, optional = true, false

// check times try, and reports whether it worked.
func (d *drill) check(ctx context.Context, s step, try func() error) bool {
	if ctx.Err() != nil {
		return false
	}
	d.results = nil
	began := time.Now()
	err := try()
	c := Check{Command: s.command, Took: time.Since(began), Essential: s.essential}
	if withheld, ok := errors.AsType[withheldError](err); ok {
		c.Problem = withheld.advise(d.brand)
	} else if err != nil {
		c.Problem = err.Error()
	}
	for _, r := range d.results {
		c.answers = append(c.answers, r.scrubbed(s.output))
	}
	d.Checks = append(d.Checks, c)
	d.each(c)
	return err == nil
}

// inSettings is check for input, which it sends only while Settings is in front.
// Its search is another package on some phones.
func (d *drill) inSettings(ctx context.Context, s step, try func() error) bool {
	front, _ := d.Foreground(ctx) // an error leaves no package
	if front.Package != settingsApp && !strings.HasSuffix(front.Package, ".android.settings.intelligence") {
		try = func() error { return errors.New("not tried, since Settings is not in front") }
	}
	return d.check(ctx, s, try)
}

func (d *drill) useSettings(ctx context.Context) {
	var size image.Point
	d.check(ctx, step{"screencap", optional, plain}, func() error {
		img, err := d.Screenshot(ctx)
		if err == nil {
			size = img.Bounds().Size()
		}
		return err
	})
	var home *screen.Listing
	d.check(ctx, step{"uiautomator dump", essential, hierarchy}, func() error {
		tree, err := d.Dump(ctx)
		if err == nil {
			home, size = screen.NewListing(tree), tree.Bounds().Max
		}
		return err
	})
	if home != nil {
		d.search(ctx, home)
	}
	if size != (image.Point{}) {
		// Downwards, along the middle: at the top of a list, that moves nothing.
		from, to := image.Pt(size.X/2, size.Y*3/10), image.Pt(size.X/2, size.Y/2)
		d.inSettings(ctx, step{"input swipe", essential, plain}, func() error { return d.Swipe(ctx, from, to, 0) })
	}
	d.inSettings(ctx, step{"input keyevent", essential, plain}, func() error { return d.Press(ctx, phone.KeyHome) })
	d.check(ctx, step{"cmd notification post", optional, plain}, func() error {
		return d.Notify(ctx, "hermesd has checked this phone.")
	})
}

// search taps the search box and types into it, but searches for nothing.
func (d *drill) search(ctx context.Context, home *screen.Listing) {
	box := searchBox(home)
	if box == nil || home.Tree.Package() != settingsApp {
		d.check(ctx, step{"input tap", optional, plain}, func() error {
			return errors.New("tapping and typing were not tried, since Settings shows no search box")
		})
		return
	}
	if !d.inSettings(ctx, step{"input tap", essential, plain}, func() error { return d.Tap(ctx, home.Aim(box)) }) {
		return
	}
	focused := d.inSettings(ctx, step{"focus in a field", optional, hierarchy}, func() error {
		_, err := d.focusedField(ctx)
		return err
	})
	if !focused {
		return
	}
	d.typeAndClear(ctx, step{"type ASCII", essential, hierarchy}, "nine, here")
	d.typeAndClear(ctx, step{"type Chinese", optional, hierarchy}, "你好")
}

// searchBox finds it by id or label, near the top, and is never a switch.
func searchBox(home *screen.Listing) *screen.Element {
	for _, e := range home.Elements {
		about := screen.Fold(e.Node.ShortID() + " " + e.Label())
		if !e.Panel && e.Toggle == nil && e.Box.Max.Y < home.Tree.Bounds().Dy()*2/5 &&
			containsAny(about, "search", "搜索", "搜尋") {
			return e
		}
	}
	return nil
}

func (d *drill) typeAndClear(ctx context.Context, s step, text string) {
	var sent bool
	d.inSettings(ctx, s, func() error {
		if err := d.Type(ctx, text); err != nil {
			return err
		}
		sent = true
		field, err := d.focusedField(ctx)
		if err == nil && !strings.Contains(field.Text, text) {
			return errors.New("the text did not arrive as it was sent: select ADBKeyBoard or an English keyboard")
		}
		return err
	})
	if sent {
		d.inSettings(ctx, step{"clear the field", essential, plain}, func() error { return d.Clear(ctx, len(text)) })
	}
}

func (d *drill) focusedField(ctx context.Context) (*phone.Node, error) {
	tree, err := d.Dump(ctx)
	if err != nil {
		return nil, err
	}
	field := tree.Focused()
	if field == nil || field.Password {
		return nil, errors.New("the search box does not have the cursor")
	}
	return field, nil
}
