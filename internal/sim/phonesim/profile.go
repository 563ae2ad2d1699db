package phonesim

import "time"

// A Profile is the ways in which one make of phone differs from the next. Each
// is taken from AOSP's source or from a public report of a real phone.
type Profile struct {
	Name    string
	Brand   string
	Release string
	// SDK is the API level. Before 29 there are no `cmd notification` and the
	// focus is listed with the windows; before 30, no `cmd display` and no insets.
	SDK int

	// Hints gives fields a hint attribute in dumps, as only the newest releases do.
	Hints bool
	// NoisyDumps prints a stack trace before each dump.
	NoisyDumps bool
	// SoftKeyboard covers the lower part of the screen once a field is tapped.
	// No dump shows it, it takes the touches there, and Back closes it.
	SoftKeyboard bool
	// Pinyin makes the owner's keyboard compose the letters that arrive as keys.
	Pinyin bool
	// KeyboardDelay is how long a keyboard takes to start after it is selected.
	KeyboardDelay time.Duration

	// GuardsSettings withholds from the shell the right to write settings, and
	// with it every `ime` command.
	GuardsSettings bool
	// GuardsInstalls refuses apps that come over adb.
	GuardsInstalls bool
	// RefusesSecureShots answers screencap with words, not a black picture, on a Secure page.
	RefusesSecureShots bool

	// SecondUser, if not zero, has a copy of Messages: a dual app or a work profile's.
	SecondUser int
	// AsksWhichCopy shows a chooser when an app with a copy is started for no particular user.
	AsksWhichCopy bool

	// TwoPanels has a second, dark panel, which every report lists first.
	TwoPanels bool
	// SilentTouchDevice lists a touch device that never reports before the real one.
	SilentTouchDevice bool
	// ListedTwice attaches the phone over Wi-Fi as well as USB, beside a dead entry.
	ListedTwice bool

	// OpensAtLastDigit takes the PIN without Enter.
	OpensAtLastDigit bool
	// OnlyEnterSubmits ignores the D-pad's centre on the PIN pad. AOSP does not; a vendor might.
	OnlyEnterSubmits bool
	// FingerprintFirst shows a fingerprint prompt before the PIN pad.
	FingerprintFirst bool

	// setUp is what happened to the phone before a test gets it.
	setUp func(*Phone)
}

// Stock is a plain Android 14.
func Stock() Profile {
	return Profile{Name: "stock", Brand: "google", Release: release, SDK: 34, KeyboardDelay: 200 * time.Millisecond}
}

// Xiaomi has "USB debugging (Security settings)" on; [Phone.BlockInput] turns it off.
func Xiaomi() Profile {
	return Profile{
		Name: "Xiaomi", Brand: "Redmi", Release: "13", SDK: 33,
		NoisyDumps: true, SoftKeyboard: true, Pinyin: true, KeyboardDelay: time.Second,
		GuardsInstalls: true, RefusesSecureShots: true, SecondUser: 999, AsksWhichCopy: true,
		ListedTwice: true, OpensAtLastDigit: true,
	}
}

// ColorOS still monitors permissions, so its owner has selected ADBKeyBoard by hand.
func ColorOS() Profile {
	return Profile{
		Name: "ColorOS", Brand: "OPPO", Release: "13", SDK: 33,
		SoftKeyboard: true, Pinyin: true, GuardsSettings: true, SecondUser: 999,
		SilentTouchDevice: true, OpensAtLastDigit: true,
		setUp: func(p *Phone) { p.SelectADBKeyboard(true) },
	}
}

// Foldable has two panels and a work profile.
func Foldable() Profile {
	return Profile{
		Name: "foldable", Brand: "google", Release: "15", SDK: 35,
		Hints: true, SoftKeyboard: true, KeyboardDelay: time.Second, SecondUser: 10,
		TwoPanels: true, SilentTouchDevice: true, FingerprintFirst: true,
	}
}

// AfterAHang is a stock phone on which an app hung behind the lock screen, at another size.
func AfterAHang() Profile {
	profile := Stock()
	profile.Name = "after a hung app"
	profile.setUp = func(p *Phone) {
		size := p.size
		p.SetResolution(size.Y, size.X)
		p.Show(Game)
		p.Lock("0000")
		p.SetScreen(true)
		p.Hang()
		p.update(func() { p.lock, p.size = lockScreen{}, size })
		p.CloseApps()
	}
	return profile
}

// Android9 lacks the commands that came later.
func Android9() Profile {
	profile := Stock()
	profile.Name, profile.Release, profile.SDK = "Android 9", "9", 28
	return profile
}

// Profiles lists them all.
func Profiles() []Profile {
	return []Profile{Stock(), Xiaomi(), ColorOS(), Foldable(), AfterAHang(), Android9()}
}
