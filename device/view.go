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
	display  image.Point     // zero when unknown
	keyboard image.Rectangle // what the soft keyboard covers, of which the listing knows nothing
	unread   error           // why the dump failed, in which case the listing is empty
	previews string          // a chat app whose notification is showing
}

// app is the copy of the app that drew the window.
func (s *snapshot) app() string { return cmp.Or(s.Tree.App(), s.front.Package) }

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
	if dumpErr != nil && !errors.Is(dumpErr, c.goesOnAfter) {
		return nil, dumpErr
	}
	front, err := c.phone.Foreground(ctx)
	pkg, user := phone.SplitApp(front.Package)
	if dumpErr != nil {
		if pkg == "" || pkg == systemUI {
			return nil, dumpErr
		}
		tree = screen.NewTree(&screen.Node{Package: pkg})
	}
	// Without an answer, a dual app would pass for the main copy.
	if err != nil && (tree.Package() == "" || phone.IsAway(err) || errors.Is(err, phone.ErrTimeout)) {
		return nil, err
	}
	if drawer := tree.Package(); drawer != "" && drawer != systemUI {
		tree.AppID = phone.AppID(drawer, user)
	}
	blankChatWidgets(tree)
	c.placeholders.Mark(tree)
	now := &snapshot{
		Listing: screen.NewListing(tree), front: front.Activity,
		display: front.Display, keyboard: front.Keyboard, unread: dumpErr,
	}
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

	note := c.whyPicture(now)
	if note != "" {
		out.picture, err = c.shoot(ctx, cmp.Or(v.space.X, defaultWidth))
		if err != nil {
			note += ", and there is no screenshot: " + err.Error() + "\n"
		} else {
			note += ": use x,y from the screenshot.\n"
		}
	}
	if now.Empty() || c.blind {
		// Only a picture can tell whether anything changed.
		out.stuck = out.stuck && earlier != nil && out.picture != nil && bytes.Equal(earlier.jpeg, out.picture.jpeg)
	}
	if out.stuck {
		out.text += " Nothing changed on the screen."
	}
	out.listing = fmt.Sprintf("Screen of %s (%s)\n%s%s", screen.Clean(now.app()), v.spaceName(), note, now.Format(v.format(out.format)))
	c.task.Saw(strings.Join(now.Texts(), "\n"))
}

// whyPicture says why the listing of a screen is not enough, or is empty if it is.
func (c *call) whyPicture(now *snapshot) string {
	switch {
	case errors.Is(now.unread, phone.ErrRestless):
		return "This screen never comes to rest, so it has no elements"
	case now.Empty() || c.blind:
		return "This app describes little or nothing here"
	case now.CutAtBottom():
		return "Controls at the bottom edge may be missing from the list"
	}
	return ""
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
