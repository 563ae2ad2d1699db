package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hermesgateway/hermes-gateway/internal/access"
	"github.com/hermesgateway/hermes-gateway/internal/audience"
	"github.com/hermesgateway/hermes-gateway/internal/notice"
	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// The values of device.approvals.
const (
	allow = "allow"
	ask   = "ask"
	deny  = "deny"
)

// maxBackOuts is how often a scheduled run tries to leave what it may not touch.
const maxBackOuts = 3

func (s *Server) policy(t tier) string {
	switch t {
	case tierPerceive:
		return cmp.Or(s.opts.Config.Perceive, ask)
	case tierAct:
		return cmp.Or(s.opts.Config.Act, ask)
	default:
		return allow
	}
}

func (s *Server) checkPolicy(t tier) error {
	if s.policy(t) == deny {
		return fmt.Errorf("refused: the owner has set device.approvals.%s to deny", t)
	}
	return nil
}

// allowed reports whether the config spares the task the question for an app.
// It never widens a job's grant.
func (c *call) allowed(t tier) bool {
	return c.server.policy(t) == allow && c.task.Turn.JobID == 0 && !c.task.Unattended()
}

func appPermit(pkg string) access.Permit { return access.Permit{Kind: access.App, Value: pkg} }

func named(pkg string) notice.App {
	en, zh := phone.AppName(pkg)
	name := notice.Text{EN: screen.Clean(en), ZH: screen.Clean(zh)}
	return notice.App{Name: name, Package: screen.Clean(pkg), Copy: pkg != phone.PackageOf(pkg)}
}

func (c *call) launcher() string {
	if len(c.system.Launchers) == 0 {
		return "android.launcher" // stands for a launcher that the phone would not name
	}
	return c.system.Launchers[0]
}

func (c *call) isLauncher(pkg string) bool {
	return pkg == c.launcher() || slices.Contains(c.system.Launchers, pkg)
}

func (c *call) holdsAnApp(ctx context.Context) bool {
	apps, _ := c.task.Apps(ctx) // what cannot be read is not held
	return slices.ContainsFunc(apps, phone.ValidApp)
}

// holdsApp reports whether the task may use pkg without a question. The
// launcher and the keyboard come with any app.
func (c *call) holdsApp(ctx context.Context, pkg string, t tier) bool {
	comesAlong := c.isLauncher(pkg) || slices.Contains(c.system.Keyboards, pkg)
	return c.allowed(t) || c.task.Holds(ctx, appPermit(pkg)) || comesAlong && c.holdsAnApp(ctx)
}

// permitApp asks for pkg unless the task holds it, and reports whether it asked.
func (c *call) permitApp(ctx context.Context, pkg string, t tier) (asked bool, err error) {
	if err := c.server.checkPolicy(t); err != nil || c.holdsApp(ctx, pkg, t) {
		return false, err
	}
	text := notice.AskApp(named(pkg))
	if c.isLauncher(pkg) {
		text = notice.AskHomeScreen()
	} else if offLimits(pkg) != nil {
		text = notice.AskOpenOnly(named(pkg))
	}
	return true, c.task.Ask(ctx, access.Question{Permit: appPermit(pkg), Text: text})
}

// offLimits refuses the apps that no approval can open to a model.
func offLimits(packages ...string) error {
	for _, pkg := range packages {
		switch {
		case isChatApp(pkg):
			return fmt.Errorf("refused: %s carries the owner's approvals, and is never read or touched. Open another app or press home", pkg)
		case isTerminal(pkg):
			return fmt.Errorf("refused: %s is a shell on the phone, and is never read or touched. Open another app or press home", pkg)
		}
	}
	return nil
}

func (s *snapshot) offLimits() error {
	for _, root := range s.Tree.Roots {
		if err := offLimits(root.Package); err != nil {
			return err
		}
	}
	return offLimits(s.app(), s.front.Package, s.previews)
}

// look returns the live screen, once the task may use its app at this tier.
func (c *call) look(ctx context.Context, t tier) (*snapshot, error) {
	if err := c.wake(ctx); err != nil {
		return nil, err
	}
	now, err := c.read(ctx)
	if err != nil {
		return nil, err
	}
	return c.admit(ctx, now, t)
}

// admit gets leave for the app on the screen. If that took a question or a
// retreat, it returns a new snapshot; otherwise now itself.
func (c *call) admit(ctx context.Context, now *snapshot, t tier) (*snapshot, error) {
	now, err := c.getLeave(ctx, now, t)
	if err == nil && audience.Confidential(now.app(), now.front.Name, now.Listing) {
		c.task.Expose(access.Confidential)
	}
	return now, err
}

func (c *call) getLeave(ctx context.Context, now *snapshot, t tier) (*snapshot, error) {
	if err := cmp.Or(c.server.checkPolicy(t), now.offLimits()); err != nil {
		return nil, err
	}
	pkg := now.app()
	if pkg == "" {
		return nil, errors.New("the phone does not say which app is in front: open an app or press home")
	}
	if c.task.Unattended() && !c.holdsApp(ctx, pkg, t) && c.holdsAnApp(ctx) {
		return c.leaveStranger(ctx, now)
	}
	asked, err := c.permitApp(ctx, pkg, t)
	if err != nil {
		return nil, err
	}
	if !c.isLauncher(pkg) {
		c.app = pkg
	}
	if asked {
		return c.comeBack(ctx, now)
	}
	return now, nil
}

// comeBack reads the screen again after a question, which the owner may have
// answered on this same phone. The result is of the same app as old.
func (c *call) comeBack(ctx context.Context, old *snapshot) (*snapshot, error) {
	if err := c.wake(ctx); err != nil {
		return nil, err
	}
	pkg := old.front.Package
	if front, err := c.phone.Foreground(ctx); err == nil && pkg != "" && front.Package != pkg {
		err := c.do(ctx, access.Op{Tool: "app.open", Summary: "bring back " + pkg}, func(ctx context.Context) error {
			if c.isLauncher(pkg) {
				return c.phone.Press(ctx, phone.KeyHome)
			}
			return c.phone.Open(ctx, pkg)
		})
		if err != nil {
			return nil, fmt.Errorf("bring %s back after the approval: %w", pkg, err)
		}
	}
	now, err := c.read(ctx)
	if err != nil {
		return nil, err
	}
	if now.app() != old.app() || now.offLimits() != nil {
		return nil, fmt.Errorf("not done: %s is no longer in front. Read the screen again", old.app())
	}
	return now, nil
}

// leaveStranger deals with an app outside a scheduled run's grant, such as an advert's.
func (c *call) leaveStranger(ctx context.Context, now *snapshot) (*snapshot, error) {
	stranger, working := now.app(), c.app
	if working == "" {
		return nil, fmt.Errorf("%s is in front, and is outside this job's grant: open one of the job's apps", stranger)
	}
	granted := func(s *snapshot) bool { return s.offLimits() == nil && c.holdsApp(ctx, s.app(), tierAct) }
	now, err := c.backOut(ctx, now, granted)
	if err != nil || granted(now) {
		return now, err
	}
	c.app = ""
	failed := notice.AppBlocked(named(working), named(stranger))
	c.task.LeaveUndone(failed.In(c.task.Lang()))
	return nil, fmt.Errorf("%s Report that app as failed, and go on with the rest", failed.EN)
}

// backOut presses Back, or a close or skip control in a granted app, until the
// way is clear or the tries are used up. It returns the last screen.
func (c *call) backOut(ctx context.Context, now *snapshot, cleared func(*snapshot) bool) (*snapshot, error) {
	for range maxBackOuts {
		if cleared(now) || now.offLimits() != nil {
			break
		}
		if r := pageRisk(now.Listing); r != harmless {
			return nil, c.handOver(ctx, now, r)
		}
		if field := now.Tree.Focused(); field != nil && field.Password {
			return nil, c.handOver(ctx, now, password)
		}
		if err := c.server.checkPolicy(tierAct); err != nil {
			return nil, err
		}
		step := c.pressing(phone.KeyBack)
		if e := dismisser(now.Listing); e != nil && !now.Aim(e).In(now.keyboard) && c.holdsApp(ctx, now.app(), tierAct) {
			step = c.tapping(now, now.Aim(e), false)
		}
		step.op.Summary += " to back out"
		err := c.do(ctx, step.op, step.do)
		if err == nil {
			now, err = c.read(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return now, nil
}

// handOver ends the task and leaves the screen to the owner.
func (c *call) handOver(ctx context.Context, now *snapshot, r risk) error {
	what := map[risk]notice.Text{pays: notice.HandOverPayment, password: notice.HandOverPassword, captcha: notice.HandOverCaptcha}[r]
	text := notice.HandOver(named(now.app()), what)
	if !c.task.Outside() {
		return c.halt(access.HandedOver, notice.Join(" ", text, notice.HandOverContinue))
	}
	// An outside client's halt is read by its model, so the owner is told apart.
	err := c.task.Tell(ctx, text)
	forModel := fmt.Sprintf("refused: %s in %s is for the phone's owner to deal with. "+
		"Tell the user, and leave the phone alone until they say that it is done", what.EN, screen.Clean(now.app()))
	return errors.Join(c.halt(access.HandedOver, notice.Verbatim(forModel)), err)
}
