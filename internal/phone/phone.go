// Package phone is the contract between the device server and the three ways
// to a phone (adb, Termux and the Android app's own server), with what they
// share: errors, everyday app names and touch events. Package auto chooses a
// way.
package phone

import (
	"context"
	"image"
	"io"
	"iter"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/screen"
)

// A Driver works one phone. It is mechanism only: it asks nobody and refuses
// nothing on policy. It is safe for concurrent use, connects on demand and
// recovers by itself when the phone comes back.
//
// Every call has its own time limit and ends at once when ctx does. A call
// that changes the phone is attempted once; when it fails, [IsNotDone] tells
// "provably not done" from "unknown". A call that this way in cannot serve
// fails with [ErrUnsupported]. Points are in the pixels of Dump's bounds.
type Driver interface {
	Reader
	Input
	Apps
	Power
	Senses

	// Close drops connections. It leaves the phone's screen as it is.
	Close() error
}

// A Reader looks at the phone without changing what its owner sees.
type Reader interface {
	// Status never waits for another call. Way is set even with an error.
	Status(ctx context.Context) (Status, error)
	// Foreground names the app in front.
	Foreground(ctx context.Context) (Window, error)
	// Dump reads the active window. Dumps are serialised, and retried where that
	// can help; one that fails gives ErrDump. An app that hides its nodes gives a
	// tree with nothing in it, not an error.
	Dump(ctx context.Context) (*screen.Tree, error)
	// Screenshot is at full size. A protected window gives ErrSecureWindow and
	// a dark screen ErrScreenOff, never a black picture.
	Screenshot(ctx context.Context) (image.Image, error)
	// FileExists takes an absolute path on the phone.
	FileExists(ctx context.Context, path string) (bool, error)
	// Notifications lists those now in the shade.
	Notifications(ctx context.Context) ([]Notification, error)
	// Log returns the last lines of the system log.
	Log(ctx context.Context, lines int) (string, error)
	// Touches watches a person's touches until ctx ends, which the caller must
	// see to. Injected input does not show in it.
	Touches(ctx context.Context) (*Touches, error)
	// AppendLogbook adds one line to a file that all gateways on this phone
	// share, and returns its latest entries, in the same order for all of them.
	AppendLogbook(ctx context.Context, text string) ([]LogbookEntry, error)
	// AppendLogbookAfter has the phone add the line once life ends, which the
	// caller must see to, or this process dies, or the link breaks.
	AppendLogbookAfter(ctx, life context.Context, text string) error
}

// A LogbookEntry is one line of the logbook. At is the time since the phone booted.
type LogbookEntry struct {
	At   time.Duration
	Text string
}

// Input injects gestures, keys and text.
type Input interface {
	Tap(ctx context.Context, at image.Point) error
	LongPress(ctx context.Context, at image.Point) error
	Swipe(ctx context.Context, from, to image.Point, d time.Duration) error
	Press(ctx context.Context, key Key) error
	// Type adds text to the focused field; a newline may act as Enter. Text
	// with no safe route gives ErrNoUnicode, and none of it is typed. Errors
	// never quote the text. Phones can drop text silently: read the field back.
	Type(ctx context.Context, text string) error
	// Clear empties the focused field, which holds at most n characters.
	Clear(ctx context.Context, n int) error
}

// Apps manages the phone's apps, which it names as [AppID] does. See [Resolve] for everyday names.
type Apps interface {
	// Packages lists the apps that a launcher can open, sorted.
	Packages(ctx context.Context) ([]string, error)
	// System names the launcher and the keyboards.
	System(ctx context.Context) (System, error)
	// Version is the app's version name, or ErrNoApp.
	Version(ctx context.Context, pkg string) (string, error)
	// Open brings an app to the front, as its icon would, or gives ErrNoApp or ErrChooser.
	Open(ctx context.Context, pkg string) error
	Stop(ctx context.Context, pkg string) error
	// Install streams an APK of the given size to the phone.
	Install(ctx context.Context, apk io.Reader, size int64) error
	Start(ctx context.Context, intent Intent) error
}

// Power wakes the phone for a task and puts it back.
type Power interface {
	// Wake turns the screen on, dismisses a swipe lock and keeps the screen on
	// until Restore. It gives ErrLocked when a PIN is needed; call Restore even
	// then. Calling it again is cheap and harmless. A way in that cannot see
	// the screen's state does nothing.
	Wake(ctx context.Context) error
	// EnterPIN makes one attempt after Wake gave ErrLocked, and only while the
	// lock screen's PIN field provably has the focus: otherwise it gives
	// ErrNoPINField or ErrSIMLocked. If the phone stays locked it gives
	// ErrWrongPIN, and if someone else unlocks it, nil. The PIN is in no error.
	// An error that IsNotDone means that none of it was entered.
	EnterPIN(ctx context.Context, pin string) error
	// Restore stops keeping the screen on. With relock, a phone that the first
	// Wake found dark or locked is made so again; a hand-over passes false.
	// Without a Wake it does nothing.
	Restore(ctx context.Context, relock bool) error
	// Lock turns the screen off, which locks the phone.
	Lock(ctx context.Context) error
	// Notify shows a notice on the phone, replacing the previous one.
	Notify(ctx context.Context, text string) error
}

// Senses reads the phone's surroundings.
type Senses interface {
	Photo(ctx context.Context, camera Camera) (image.Image, error)
	// Sensors reads once each sensor whose name contains name; "" reads all.
	Sensors(ctx context.Context, name string) ([]Reading, error)
	Location(ctx context.Context) (Location, error)
}

// A Way is one of the three ways to a phone.
type Way string

// The ways in.
const (
	WayADB      Way = "adb"
	WayTermux   Way = "termux"
	WayUpstream Way = "upstream"
)

// A Capability is something that not every phone or way in can do. Dump,
// Foreground, gestures, Back, Home and typing ASCII always work.
type Capability string

// The capabilities, with the calls that need them.
const (
	CanScreenshot    Capability = "screenshot"     // Screenshot
	CanKeys          Capability = "keys"           // Press, beyond Back and Home
	CanUnicode       Capability = "unicode"        // Type, beyond ASCII
	CanListApps      Capability = "list_apps"      // Packages, Version
	CanStop          Capability = "stop_app"       // Stop
	CanInstall       Capability = "install"        // Install
	CanStart         Capability = "start_activity" // Start
	CanFiles         Capability = "files"          // FileExists
	CanNotifications Capability = "notifications"  // Notifications
	CanLog           Capability = "log"            // Log
	CanTouches       Capability = "touches"        // Touches
	CanLock          Capability = "lock"           // EnterPIN, Lock, and Status's screen and lock state
	CanStayAwake     Capability = "stay_awake"     // Wake, without having to nudge the phone
	CanNotify        Capability = "notify"         // Notify
	CanCamera        Capability = "camera"         // Photo
	CanSensors       Capability = "sensors"        // Sensors
	CanLocation      Capability = "location"       // Location
)

// Status is the phone's state at one moment.
type Status struct {
	Way     Way
	Model   string
	Serial  string
	Android string   // release, such as "14"
	Battery *Battery // nil when unknown

	ScreenOn bool
	Locked   bool // the lock screen is up
	Secure   bool // the lock screen wants a PIN, pattern or password, now or when next locked
	InCall   bool // ringing or connected, in an app too

	// Idle is the time since a person last touched the phone, if IdleKnown.
	// It is unknown when the last input was this driver's own.
	Idle      time.Duration
	IdleKnown bool

	Size image.Point // of the screen as now rotated; zero when unknown

	// Suspends lists the apps whose accessibility service is off during each dump.
	Suspends []string

	// Missing says, for each capability that is absent, why and how to get it.
	Missing map[Capability]string
}

// Battery is the state of charge.
type Battery struct {
	Percent  int
	Charging bool
	Celsius  float64
}

// An Activity is a screen of an app. Name is the full class name, and is empty
// when the window in front has none or this way in cannot tell.
type Activity struct {
	Package string // as AppID gives it
	Name    string
}

// A Window is what is in front, with what a dump does not show of its surroundings.
type Window struct {
	Activity
	Display  image.Point     // the size as now rotated and folded; zero when unknown
	Keyboard image.Rectangle // what the soft keyboard covers; empty when it is closed or unknown
}

// System names the packages that come with any task.
type System struct {
	Launchers []string // the default one first
	Keyboards []string
}

// An Intent starts an activity. At least one of Action, Data and Component is set.
type Intent struct {
	Action    string
	Data      string // a URI
	Package   string
	Component string // "package/class"
	Extras    map[string]string
}

// A Notification is one entry in the shade.
type Notification struct {
	Package string // as AppID gives it
	Title   string
	Text    string
	Lines   []string  // an inbox's lines, or a chat's messages as "sender: text"
	When    time.Time // zero when unknown
}

// A Camera is one side of the phone.
type Camera string

// The cameras.
const (
	BackCamera  Camera = "back"
	FrontCamera Camera = "front"
)

// A Reading is one sample of a sensor.
type Reading struct {
	Sensor string
	Values []float64
}

// A Location is a position fix.
type Location struct {
	Latitude, Longitude float64
	Accuracy            float64 // metres; 0 when unknown
	Provider            string
	Age                 time.Duration // over adb the fix is a cached one, and may be old
}

// Touches is a live stream of the touch screen's events.
type Touches struct {
	// Size is the screen in pixels, unrotated, as the positions in Events are.
	Size image.Point
	// Events can be ranged over once. It ends with an error when the phone goes
	// away, and without one when the context ends.
	Events iter.Seq2[InputEvent, error]
}

// An InputEvent is one line of `getevent -lt`.
type InputEvent struct {
	Time  time.Duration // since the phone started
	Type  string        // "EV_ABS", "EV_KEY", "EV_SYN"
	Code  string        // "ABS_MT_POSITION_X", "ABS_MT_TRACKING_ID", "BTN_TOUCH", "SYN_REPORT"...
	Value int           // DOWN is 1, UP is 0, and ffffffff is -1
}

// A Key is a button that Press can press.
type Key string

// The keys.
const (
	KeyBack       Key = "back"
	KeyHome       Key = "home"
	KeyRecents    Key = "recents"
	KeyEnter      Key = "enter"
	KeyDelete     Key = "delete"
	KeyTab        Key = "tab"
	KeyVolumeUp   Key = "volume_up"
	KeyVolumeDown Key = "volume_down"
)

// Keys lists every Key.
func Keys() []Key {
	return []Key{KeyBack, KeyHome, KeyRecents, KeyEnter, KeyDelete, KeyTab, KeyVolumeUp, KeyVolumeDown}
}
