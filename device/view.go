package device

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A snapshot is the screen at one moment.
type snapshot struct {
	*screen.Listing
	front    phone.Activity
	unread   bool   // the dump failed, so the listing is empty
	previews string // a chat app whose notification is showing
}

// app is the package that drew the window.
func (s *snapshot) app() string { return cmp.Or(s.Tree.Package(), s.front.Package) }

func (s *snapshot) equal(other *snapshot) bool {
	return other != nil && s.front == other.front && s.Equal(other.Listing)
}

// A view is what a caller has been shown, and so what its references and
// coordinates mean. All but the atomics belong to the task that holds the phone.
type view struct {
	seen     *snapshot
	firstRef int      // of seen's first element
	picture  *picture // of seen, if one was shown
	scale    float64  // of the latest screenshot; 0 before the first
	space    image.Point

	lastCall atomic.Pointer[string]
	// stoppedAt is when an emergency stop last ended or refused an outside client's work.
	stoppedAt atomic.Pointer[time.Time]
}

// see makes now the screen that references belong to. They go on counting from
// screen to screen, so that an old one can never name something new.
func (v *view) see(now *snapshot) {
	switch {
	case v.seen == nil:
		v.firstRef = 1
	case !now.equal(v.seen):
		v.firstRef += len(v.seen.Elements)
	}
	v.seen, v.picture = now, nil
}

// seePicture makes pic's pixels the coordinate space.
func (v *view) seePicture(pic *picture) { v.picture, v.scale, v.space = pic, pic.scale, pic.size }

func (v *view) format(f screen.Format) screen.Format {
	f.FirstRef, f.Scale = v.firstRef, v.scale
	return f
}

// point converts the caller's coordinates to the phone's pixels.
func (v *view) point(x, y int) image.Point {
	scale := cmp.Or(v.scale, 1)
	return image.Pt(int(math.Round(float64(x)/scale)), int(math.Round(float64(y)/scale)))
}

func (v *view) spaceName() string {
	if v.scale == 0 {
		return "x,y are the phone's pixels"
	}
	return fmt.Sprintf("x,y are pixels of the %dx%d screenshot", v.space.X, v.space.Y)
}

var errChanged = errors.New("not done: the screen has changed since you saw it. Choose again from this one")

// resolve returns the element of the live screen that a reference stands for.
func (v *view) resolve(now *snapshot, ref int) (*screen.Element, error) {
	if v.seen == nil || ref < v.firstRef || ref >= v.firstRef+len(v.seen.Elements) {
		return nil, refuseOn(now, "not done: ref %d is not on the latest screen. Choose again from this one", ref)
	}
	e := now.Match(v.seen.Listing, v.seen.Elements[ref-v.firstRef])
	if e == nil || now.front != v.seen.front {
		return nil, &screenError{errChanged, now}
	}
	return e, nil
}

// sameAt reports whether a touch at p would do on s what it would have done on old.
func (s *snapshot) sameAt(old *snapshot, p image.Point) bool {
	if e := old.At(p); e != nil && s.Match(old.Listing, e) == nil {
		return false
	}
	return s.front == old.front && old.Similar(s.Listing) && s.SameAt(old.Listing, p)
}

// read takes a snapshot, at the price of one dump. Nothing of it may reach the
// caller before the gate has admitted it.
func (c *call) read(ctx context.Context) (*snapshot, error) {
	tree, dumpErr := c.phone.Dump(ctx)
	if dumpErr != nil && (!c.byEye || !errors.Is(dumpErr, phone.ErrDump)) {
		return nil, dumpErr
	}
	front, err := c.phone.Foreground(ctx)
	if dumpErr != nil {
		if front.Package == "" || front.Package == systemUI {
			return nil, dumpErr
		}
		tree = screen.NewTree(&screen.Node{Package: front.Package})
	}
	if err != nil && tree.Package() == "" {
		return nil, err
	}
	blankChatWidgets(tree)
	now := &snapshot{Listing: screen.NewListing(tree), front: front, unread: dumpErr != nil}
	if now.app() == systemUI {
		now.previews = c.chatInShade(ctx, now.Listing)
	}
	return now, nil
}

// show adds out.after to the outcome, if the gate lets it be seen.
func (c *call) show(ctx context.Context, out *outcome) {
	now, err := c.admit(ctx, out.after, tierPerceive)
	if err != nil {
		out.text += "\nThe screen is not shown: " + c.failure(ctx, err).text
		out.stuck = out.compare && !out.after.Empty() && out.after.equal(c.before)
		out.after, out.failed = nil, out.failed || c.task.Halted() != nil
		return
	}
	v := c.view
	if now.app() != out.after.app() && c.task.Unattended() {
		out.text += "\nAn app outside the job's grant came up, and was left with Back."
	}
	out.stuck = out.compare && now.equal(cmp.Or(c.before, v.seen))
	earlier := v.picture
	v.see(now)
	out.after = now

	note := ""
	if now.Empty() || c.blind {
		// Only a picture can tell what is there, and whether it changed.
		note = "This app describes little or nothing here: use x,y from the screenshot.\n"
		if out.picture, err = c.shoot(ctx, cmp.Or(v.space.X, defaultWidth)); err != nil {
			note = "This app describes little or nothing here, and there is no screenshot: " + err.Error() + "\n"
		}
		out.stuck = out.stuck && earlier != nil && out.picture != nil && bytes.Equal(earlier.jpeg, out.picture.jpeg)
	}
	if out.stuck {
		out.text += " Nothing changed on the screen."
	}
	out.listing = fmt.Sprintf("Screen of %s (%s)\n%s%s", screen.Clean(now.app()), v.spaceName(), note, now.Format(v.format(out.format)))
	c.task.Saw(strings.Join(now.Texts(), "\n"))
}

// shoot takes a screenshot of the screen that the caller has just been admitted to.
func (c *call) shoot(ctx context.Context, width int) (*picture, error) {
	seen := c.view.seen
	if pkg := c.chatInPicture(seen); pkg != "" {
		return nil, fmt.Errorf("refused: a screenshot would show %s, which is never read. Use the screen's elements", pkg)
	}
	img, err := c.phone.Screenshot(ctx)
	if err != nil {
		return nil, err
	}
	// The owner may have switched to their chat since the gate looked.
	if front, err := c.phone.Foreground(ctx); err == nil && front.Package != seen.front.Package {
		return nil, errors.New("another app came to the front: try again")
	}
	pic, err := newPicture(img, width)
	if err == nil {
		c.view.seePicture(pic)
	}
	return pic, err
}
