package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/crash"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/platforms"
)

// An action is one thing to do on a screen, with what the gate must know of it.
type action struct {
	op     access.Op
	done   string          // tells the model what was done
	target *screen.Element // nil for a key, or where the app describes nothing
	points []image.Point   // where a finger comes down, then where it lifts
	apps   []string        // the apps that it touches or opens, besides the screen's own
	// judge gives the gate's verdict for the screen that it would be done on.
	judge func(*snapshot) verdict
	do    func(context.Context) error
}

// A verdict is what the gate makes of an action. The zero value lets it through.
type verdict struct {
	refusal  error
	handOver risk
	question notice.Text
	permit   access.Permit
	blind    bool // the question needs a picture
	sends    bool // the typed text is gone afterwards
}

// perform takes an action through the gate and the journal, and returns the
// screen that it led to. Every touch of a screen goes through here.
//
// before must be fresh and admitted. Unless someone has to be asked, perform
// costs one dump. Its result has not been admitted yet.
func (c *call) perform(ctx context.Context, before *snapshot, a action) (*snapshot, error) {
	c.before, c.target = before, a.target
	if err := c.permitAction(ctx, before, a); err != nil {
		return nil, err
	}
	if err := c.do(ctx, a.op, a.do); err != nil {
		return nil, err
	}
	return c.readResult(ctx, a.done)
}

// readResult reads the screen after an action, whose success a failure here must not hide.
func (c *call) readResult(ctx context.Context, done string) (*snapshot, error) {
	c.goesOnAfter = cmp.Or(c.goesOnAfter, phone.ErrRestless)
	after, err := c.read(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s That is done, so do not repeat it, but: %w", done, err)
	}
	return after, nil
}

// act performs a, and words the outcome.
func (c *call) act(ctx context.Context, before *snapshot, a action) (*outcome, error) {
	after, err := c.perform(ctx, before, a)
	return &outcome{text: a.done, after: after, compare: true}, err
}

func (c *call) permitAction(ctx context.Context, now *snapshot, a action) error {
	if err := now.offLimits(); err != nil {
		return err
	}
	for _, pkg := range append([]string{now.app()}, a.apps...) {
		asked, err := c.permitApp(ctx, pkg, tierAct)
		if asked && err == nil {
			now, err = c.recheck(ctx, now, a)
		}
		if err != nil {
			return err
		}
	}

	v := a.judge(now)
	c.blind = v.blind
	switch {
	case v.refusal != nil:
		return v.refusal
	case v.handOver != harmless:
		return c.handOver(ctx, now, v.handOver)
	case v.question.IsZero() || c.task.Holds(ctx, v.permit):
	default:
		if err := c.askEachTime(ctx, now, a, v); err != nil {
			return err
		}
	}
	if v.sends {
		c.typed = ""
	}
	return nil
}

func (c *call) askEachTime(ctx context.Context, now *snapshot, a action, v verdict) error {
	question := access.Question{Permit: v.permit, Text: v.question, QuotesScreen: true}
	var shown image.Image
	if v.blind && !c.task.Unattended() {
		// A protected window has no picture; the question then stands alone.
		if shown, _ = c.phone.Screenshot(ctx); shown != nil {
			pic, err := newPicture(shown, defaultWidth, a.points...)
			if err != nil {
				return err
			}
			question.Image = &platforms.File{Name: "screen.jpg", MIME: "image/jpeg", Data: pic.jpeg}
		}
	}
	err := c.task.Ask(ctx, question)
	if errors.Is(err, access.ErrNotGranted) && a.target != nil && !v.blind {
		gone := func(s *snapshot) bool { return s.Match(now.Listing, a.target) == nil }
		left, backErr := c.backOut(ctx, now, gone)
		if backErr != nil {
			return backErr
		}
		return &screenError{err, left}
	}
	if err != nil {
		return err
	}
	if now, err = c.recheck(ctx, now, a); err != nil || shown == nil {
		return err
	}
	live, err := c.phone.Screenshot(ctx)
	if err != nil {
		return fmt.Errorf("not done: the screen could not be checked again: %w", err)
	}
	for _, p := range a.points {
		if !alikeAround(shown, live, p) {
			return &screenError{errChanged, now}
		}
	}
	return nil
}

// recheck makes sure, after a question, that the action is still the one that was asked about.
func (c *call) recheck(ctx context.Context, old *snapshot, a action) (*snapshot, error) {
	now, err := c.comeBack(ctx, old)
	if err != nil {
		return nil, err
	}
	same := now.front == old.front && old.Similar(now.Listing) && a.judge(now).question == a.judge(old).question
	if a.target != nil {
		same = same && now.Match(old.Listing, a.target) != nil
	}
	if len(a.points) > 0 {
		same = same && now.sameAt(old, a.points[0])
	} else if a.target != nil {
		same = same && now.Of(now.Tree.Focused()) == now.Match(old.Listing, a.target)
	}
	if !same {
		return nil, &screenError{errChanged, now}
	}
	return now, nil
}

// do changes the phone, inside the journal.
func (c *call) do(ctx context.Context, op access.Op, act func(context.Context) error) error {
	if err := c.task.Err(); err != nil {
		return err
	}
	if !c.notified {
		c.notified = true
		c.notify(ctx, notice.OnPhoneWorking)
	}
	op.Summary = c.mask(op.Summary)
	op = c.takePlanned(op)
	return c.task.Do(ctx, op, func(ctx context.Context) error {
		crash.Point("phone.before")
		err := act(ctx)
		crash.Point("phone.after")
		switch {
		case err == nil:
			return nil
		case phone.IsNotDone(err):
			return access.NotDone(fmt.Errorf("not done: %w", err))
		}
		return fmt.Errorf("it is unknown whether this was done (%s), so it must not be repeated: %w", op.Summary, err)
	})
}
