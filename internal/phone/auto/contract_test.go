package auto

import (
	"bytes"
	"context"
	"errors"
	"image"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
	"github.com/hermesgateway/hermes-gateway/internal/phone/phonetest"
	"github.com/hermesgateway/hermes-gateway/internal/screen"
	"github.com/hermesgateway/hermes-gateway/internal/sim/phonesim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func serve(t *testing.T) func(*phonesim.Server, error) string {
	return func(s *phonesim.Server, err error) string {
		must(t, err)
		t.Cleanup(s.Close)
		return s.Addr()
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A rig is one way in to a fresh phone.
type rig struct {
	*testing.T
	ctx     context.Context
	way     phone.Way
	profile phonesim.Profile
	p       *phonesim.Phone
	d       phone.Driver
}

// A wayIn gives the options that lead to a phone.
type wayIn func(*testing.T, *phonesim.Phone) Options

var promises = map[string]func(rig){
	"status names the way in":                  statusNamesTheWayIn,
	"taps land on what the tree shows":         tapsLandOnWhatTheTreeShows,
	"a swipe scrolls and keys navigate":        swipeScrollsAndKeysNavigate,
	"text arrives intact":                      textArrivesIntact,
	"password fields are marked":               passwordFieldsAreMarked,
	"a hidden app gives an empty tree":         hiddenAppGivesAnEmptyTree,
	"a screenshot is real or an error":         screenshotIsRealOrAnError,
	"a dump survives two failures":             dumpSurvivesTwoFailures,
	"an absent app is not opened":              absentAppIsNotOpened,
	"each copy of an app is its own":           eachCopyOfAnAppIsItsOwn,
	"a capability works unless it is missing":  capabilityWorksUnlessMissing,
	"a cancelled action is provably not done":  cancelledActionIsNotDone,
	"a blocked action ends at once as unknown": blockedActionEndsAsUnknown,
	"an action cut off is unknown":             actionCutOffIsUnknown,
}

// keepsContract holds one way in, on one make of phone, to every promise.
func keepsContract(t *testing.T, way phone.Way, profile phonesim.Profile, options wayIn) {
	for _, name := range slices.Sorted(maps.Keys(promises)) {
		t.Run(name, func(t *testing.T) {
			p := phonesim.NewAs(profile)
			d := New(options(t, p))
			defer d.Close()
			if p.Commands() != 0 {
				t.Error("New touched the phone")
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			promises[name](rig{t, ctx, way, profile, p, d})
		})
	}
}

func simulatedADB(t *testing.T, p *phonesim.Phone) Options {
	return Options{ADBServer: "tcp:" + serve(t)(phonesim.ServeADB(p))}
}

func TestADBKeepsTheContractOnEachMakeOfPhone(t *testing.T) {
	t.Setenv("TERMUX_VERSION", "")
	for _, profile := range phonesim.Profiles() {
		t.Run(profile.Name, func(t *testing.T) {
			t.Parallel()
			keepsContract(t, phone.WayADB, profile, simulatedADB)
		})
		t.Run(profile.Name+" through the real adb server", func(t *testing.T) {
			t.Parallel()
			server := phonetest.StartADB(t)
			keepsContract(t, phone.WayADB, profile, func(t *testing.T, p *phonesim.Phone) Options {
				serial := server.Connect(t, p)
				if profile.ListedTwice {
					server.Connect(t, p)
					serial = p.Serial()
				}
				return Options{ADBServer: server.Server, Serial: serial}
			})
		})
	}
}

func TestTermuxKeepsTheContract(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in commands need /bin/sh")
	}
	t.Setenv("TERMUX_VERSION", "0.118.0")
	keepsContract(t, phone.WayTermux, phonesim.Stock(), func(t *testing.T, p *phonesim.Phone) Options {
		dir := t.TempDir()
		_, err := phonesim.InstallTermux(p, dir)
		must(t, err)
		t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
		return simulatedADB(t, p)
	})
}

func TestTheAndroidAppKeepsTheContract(t *testing.T) {
	t.Setenv("TERMUX_VERSION", "")
	keepsContract(t, phone.WayUpstream, phonesim.Stock(), func(t *testing.T, p *phonesim.Phone) Options {
		return Options{Upstream: "http://" + serve(t)(phonesim.ServeApp(p, t.TempDir()))}
	})
}

func (r rig) ok(err error) { r.Helper(); must(r.T, err) }

func (r rig) dump() *screen.Tree {
	r.Helper()
	tree, err := r.d.Dump(r.ctx)
	r.ok(err)
	return tree
}

func (r rig) find(fits func(*screen.Node) bool) *screen.Node {
	r.Helper()
	for n := range r.dump().All() {
		if fits(n) {
			return n
		}
	}
	r.Fatalf("no such node among %q", r.p.Labels())
	return nil
}

func (r rig) centre(label string) image.Point {
	r.Helper()
	b := r.find(func(n *screen.Node) bool { return n.Text == label }).Bounds
	return b.Min.Add(b.Max).Div(2)
}

func (r rig) wantLog(want ...string) {
	r.Helper()
	if got := r.p.Log(); !slices.Equal(got, want) {
		r.Errorf("the phone did %q, want %q", got, want)
	}
}

func statusNamesTheWayIn(r rig) {
	r.p.SetBattery(42)
	s, err := r.d.Status(r.ctx)
	r.ok(err)
	if s.Way != r.way || !s.ScreenOn || s.Locked {
		r.Errorf("status = %+v", s)
	}
	if r.way != phone.WayUpstream && (s.Battery.Percent != 42 || s.Model != "Sim Phone" || s.Size != image.Pt(1080, 2400)) {
		r.Errorf("status = %+v, battery = %+v", s, s.Battery)
	}
	keyboard, _, _ := strings.Cut(r.p.Keyboard(), "/")
	system, err := r.d.System(r.ctx)
	r.ok(err)
	if !slices.Contains(system.Launchers, phonesim.Launcher) || !slices.Contains(system.Keyboards, keyboard) {
		r.Errorf("system = %+v", system)
	}
}

func tapsLandOnWhatTheTreeShows(r rig) {
	pkg, err := phone.Resolve(r.ctx, r.d, "设置")
	r.ok(err)
	r.ok(r.d.Open(r.ctx, pkg))
	front, err := r.d.Foreground(r.ctx)
	r.ok(err)
	if front.Package != phonesim.Settings || r.dump().Package() != phonesim.Settings {
		r.Fatalf("%+v is in front", front)
	}
	r.p.ResetLog()
	r.ok(r.d.Tap(r.ctx, r.centre("Network & internet")))
	r.ok(r.d.Tap(r.ctx, r.centre("Wi-Fi")))
	r.ok(r.d.LongPress(r.ctx, r.centre("Airplane mode")))
	r.wantLog("tap Network & internet", "tap Wi-Fi", "long_press Airplane mode")
	if !r.find(func(n *screen.Node) bool { return n.Checkable }).Checked || r.p.Value(phonesim.WiFi) != "on" {
		r.Error("Wi-Fi is not on")
	}
}

func swipeScrollsAndKeysNavigate(r rig) {
	r.p.Show(phonesim.Settings)
	r.find(func(n *screen.Node) bool { return n.Scrollable })
	r.ok(r.d.Swipe(r.ctx, image.Pt(500, 2000), image.Pt(500, 600), 0))
	r.ok(r.d.Tap(r.ctx, r.centre("About phone")))
	r.ok(r.d.Press(r.ctx, phone.KeyBack))
	r.centre("About phone")
	r.ok(r.d.Press(r.ctx, phone.KeyHome))
	r.wantLog("swipe", "tap About phone", "key back", "key home")
}

func textArrivesIntact(r rig) {
	r.p.Show(phonesim.Messages, "alice")
	r.ok(r.d.Tap(r.ctx, r.centre("Message")))
	keyboard := r.p.Keyboard()
	parts := []string{`it's "100%s" $(id) \ failed; `, "明早八点见 🙂", " ok"}
	for _, part := range parts {
		r.ok(r.d.Type(r.ctx, part))
	}
	if want := strings.Join(parts, ""); r.p.Value(phonesim.Draft) != want || r.dump().Focused().Text != want {
		r.Errorf("the field holds %q, want %q", r.p.Value(phonesim.Draft), want)
	}
	r.ok(r.d.Clear(r.ctx, 50))
	if got := r.p.Value(phonesim.Draft); got != "" || r.p.Keyboard() != keyboard {
		r.Errorf("left %q in the field, and the keyboard %s", got, r.p.Keyboard())
	}
}

func passwordFieldsAreMarked(r rig) {
	r.p.Show(phonesim.Shop, "login")
	for _, secret := range []string{"", "hunter2"} {
		r.p.Set(phonesim.Secret, secret)
		at, _ := r.p.Find("Email")
		if field := r.find(func(n *screen.Node) bool { return n.Password }); !field.Editable || at.In(field.Bounds) {
			r.Errorf("the password field is %+v", field)
		}
	}
}

func hiddenAppGivesAnEmptyTree(r rig) {
	r.p.Show(phonesim.Game)
	if tree := r.dump(); tree.Package() != phonesim.Game || len(slices.Collect(tree.All())) != 1 {
		r.Errorf("tree = %+v", tree.Roots[0])
	}
}

func screenshotIsRealOrAnError(r rig) {
	r.p.SetResolution(720, 1280)
	img, err := r.d.Screenshot(r.ctx)
	r.ok(err)
	if img.Bounds().Size() != image.Pt(720, 1280) {
		r.Errorf("size = %v", img.Bounds())
	}
	r.p.Show(phonesim.Shop, "login")
	if img, err := r.d.Screenshot(r.ctx); img != nil || !errors.Is(err, phone.ErrSecureWindow) {
		r.Errorf("a protected window gave %v", err)
	}
}

func dumpSurvivesTwoFailures(r rig) {
	r.dump() // an old dump must not be served again
	r.p.Show(phonesim.CheckIn)
	r.p.FailDumps(phonesim.NullRoot, phonesim.NotIdle, phonesim.Noisy)
	r.centre("Check in")
}

func absentAppIsNotOpened(r rig) {
	if err := r.d.Open(r.ctx, "com.tencent.mm"); !errors.Is(err, phone.ErrNoApp) || !phone.IsNotDone(err) || len(r.p.Taps()) > 0 {
		r.Errorf("err = %v, after %q", err, r.p.Log())
	}
}

func eachCopyOfAnAppIsItsOwn(r rig) {
	apps := []string{phonesim.Messages}
	if r.profile.SecondUser != 0 {
		apps = append(apps, phone.AppID(phonesim.Messages, r.profile.SecondUser))
	}
	for _, app := range apps {
		resolved, err := phone.Resolve(r.ctx, r.d, app)
		r.ok(err)
		r.ok(r.d.Open(r.ctx, resolved))
		front, err := r.d.Foreground(r.ctx)
		if err != nil || front.Package != app || r.p.Foreground() != app {
			r.Errorf("opened %s, and %s is in front, read as %+v (%v)", app, r.p.Foreground(), front, err)
		}
	}
	if len(apps) > 1 {
		r.ok(r.d.Stop(r.ctx, apps[0]))
		if got := r.p.Foreground(); got != apps[1] {
			r.Errorf("stopping the main copy left %s in front", got)
		}
	}
}

func capabilityWorksUnlessMissing(r rig) {
	r.p.AddFile("/sdcard/it's.txt", nil)
	r.p.AddNotification(phonesim.Notification{Package: phonesim.Shop, Title: "快递 (1)", Text: "two\nlines"})
	last := func() string { return append([]string{""}, r.p.Log()...)[len(r.p.Log())] }
	did := func(err error, action string) (bool, error) { return strings.HasPrefix(last(), action), err }
	checks := map[phone.Capability]func() (bool, error){
		phone.CanKeys: func() (bool, error) { return did(r.d.Press(r.ctx, phone.KeyVolumeUp), "key volume_up") },
		phone.CanStop: func() (bool, error) { return did(r.d.Stop(r.ctx, phonesim.Shop), "stop "+phonesim.Shop) },
		phone.CanStart: func() (bool, error) {
			return did(r.d.Start(r.ctx, phone.Intent{Action: "android.settings.SETTINGS"}), "start -a android.settings.SETTINGS")
		},
		phone.CanInstall: func() (bool, error) {
			r.p.AllowInstalls()
			apk := append([]byte("PK\x03\x04"), make([]byte, 1<<20)...)
			return did(r.d.Install(r.ctx, bytes.NewReader(apk), int64(len(apk))), "install 1048580 bytes")
		},
		phone.CanListApps: func() (bool, error) {
			version, err := r.d.Version(r.ctx, phonesim.Settings)
			packages, _ := r.d.Packages(r.ctx)
			return version == "14" && slices.Contains(packages, phonesim.Shop), err
		},
		phone.CanFiles: func() (bool, error) {
			there, err := r.d.FileExists(r.ctx, "/sdcard/it's.txt")
			hosts, _ := r.d.FileExists(r.ctx, "/bin/sh")
			return there && !hosts, err
		},
		phone.CanNotifications: func() (bool, error) {
			list, err := r.d.Notifications(r.ctx)
			return len(list) > 0 && list[0].Package == phonesim.Shop && list[0].Title == "快递 (1)" && list[0].Text == "two\nlines", err
		},
		phone.CanLog: func() (bool, error) {
			log, err := r.d.Log(r.ctx, 100)
			return strings.Contains(log, "System now ready"), err
		},
		phone.CanNotify: func() (bool, error) {
			err := r.d.Notify(r.ctx, "正在操作 'it'")
			return slices.Equal(r.p.Notices(), []string{"正在操作 'it'"}), err
		},
		phone.CanCamera: func() (bool, error) {
			img, err := r.d.Photo(r.ctx, phone.FrontCamera)
			return err == nil && img.Bounds().Dx() == 32, err
		},
		phone.CanSensors: func() (bool, error) {
			readings, err := r.d.Sensors(r.ctx, "light")
			return len(readings) == 1 && slices.Equal(readings[0].Values, []float64{120}), err
		},
		phone.CanLocation: func() (bool, error) {
			fix, err := r.d.Location(r.ctx)
			return math.Abs(fix.Latitude-phonesim.Latitude) < 1e-6 && fix.Accuracy > 0, err
		},
		phone.CanTouches: r.seesATouch,
		phone.CanLock:    r.unlocksAndLocksAgain,
	}
	status, err := r.d.Status(r.ctx)
	r.ok(err)
	for _, capability := range slices.Sorted(maps.Keys(checks)) {
		right, err := checks[capability]()
		if why, missing := status.Missing[capability]; missing {
			if why == "" || !errors.Is(err, phone.ErrUnsupported) || !phone.IsNotDone(err) {
				r.Errorf("%s is missing (%q), but gave %v", capability, why, err)
			}
		} else if err != nil || !right {
			r.Errorf("%s: right = %t, err = %v", capability, right, err)
		}
	}
}

func (r rig) seesATouch() (bool, error) {
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	touches, err := r.d.Touches(ctx)
	if err != nil {
		return false, err
	}
	r.p.TouchAt(image.Pt(333, 2222))
	raw := map[string]int{}
	for e, err := range touches.Events {
		r.ok(err)
		if raw[e.Code] = e.Value; e.Code == "ABS_MT_TRACKING_ID" && e.Value == -1 {
			stop()
		}
	}
	return image.Pt(raw["ABS_MT_POSITION_X"], raw["ABS_MT_POSITION_Y"]) == image.Pt(333, 2222), nil
}

func (r rig) unlocksAndLocksAgain() (bool, error) {
	if err := r.d.Lock(r.ctx); err != nil {
		return false, err
	}
	defer r.p.Unlock()
	r.p.Lock("2580")
	wantsPIN := errors.Is(r.d.Wake(r.ctx), phone.ErrLocked)
	r.ok(r.d.EnterPIN(r.ctx, "2580"))
	open := !r.p.Locked() && r.p.KeptAwake() != r.profile.GuardsSettings
	err := r.d.Restore(r.ctx, true)
	return wantsPIN && open && r.p.Locked() && !r.p.KeptAwake(), err
}

func cancelledActionIsNotDone(r rig) {
	ctx, cancel := context.WithCancel(r.ctx)
	cancel()
	if err := r.d.Tap(ctx, image.Pt(5, 5)); !errors.Is(err, context.Canceled) || !phone.IsNotDone(err) {
		r.Errorf("err = %v", err)
	}
	r.wantLog()
}

func blockedActionEndsAsUnknown(r rig) {
	stopped := errors.New("emergency stop")
	ctx, stop := context.WithCancelCause(r.ctx)
	defer stop(nil)
	r.p.OnAction(func(hangUp context.Context, _ phonesim.Kind) {
		if _, err := r.d.Status(r.ctx); err != nil {
			r.Errorf("status beside a blocked tap: %v", err)
		}
		stop(stopped)
		<-hangUp.Done()
	})
	if err := r.d.Tap(ctx, image.Pt(5, 5)); !errors.Is(err, stopped) || phone.IsNotDone(err) {
		r.Errorf("err = %v, not done = %t", err, phone.IsNotDone(err))
	}
}

func actionCutOffIsUnknown(r rig) {
	r.dump() // a phone with several links is first asked who it is
	r.p.ResetLog()
	r.p.OnAction(func(context.Context, phonesim.Kind) { r.p.SetLink(phonesim.Unplugged) })
	if err := r.d.Tap(r.ctx, image.Pt(5, 5)); !errors.Is(err, phone.ErrOffline) || phone.IsNotDone(err) {
		r.Errorf("err = %v, not done = %t", err, phone.IsNotDone(err))
	}
	if got := r.p.Commands(); got != 1 {
		r.Errorf("the tap was sent %d times", got)
	}
}
