package phonesim

import (
	"image"
	"slices"
	"strconv"
	"strings"
)

const (
	screenTimeout = "system screen_off_timeout"
	androidID     = "secure android_id"
)

func (c *call) input() int {
	if read(c.p, func() bool { return c.p.blockInput }) {
		return c.fail(255, "\nException occurred while executing '"+c.arg(0)+"':\njava.lang.SecurityException: "+
			"Injecting input events requires the caller (or the source of the instrumentation, if any) to have the INJECT_EVENTS permission.")
	}
	var n []int
	for _, arg := range c.args[min(1, len(c.args)):] {
		if v, err := strconv.Atoi(arg); err == nil {
			n = append(n, v)
		}
	}
	switch verb := c.arg(0); {
	case verb == "text" && len(c.args) > 1:
		return c.inputText(c.args[1]) // like the real one, it drops further words
	case verb == "tap" && len(n) == 2:
		c.p.tap(c.ctx, image.Pt(n[0], n[1]))
	case verb == "swipe" && len(n) >= 4:
		c.p.swipe(c.ctx, image.Pt(n[0], n[1]), image.Pt(n[2], n[3]), append(n, 300)[4])
	case verb == "keyevent" && len(n) > 0:
		c.inputKeys(n)
	default:
		return c.fail(255, "java.lang.IllegalArgumentException: Invalid arguments for command: "+verb)
	}
	return 0
}

func (c *call) inputText(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' }) {
		return c.fail(255, "\nException occurred while executing 'text':\njava.lang.NullPointerException: Attempt to get length of null array")
	}
	c.p.typeText(c.ctx, read(c.p, func() string { return c.p.compose(strings.ReplaceAll(text, "%s", " ")) }))
	return 0
}

func (c *call) inputKeys(codes []int) {
	names := map[int]string{
		0: "unknown", 3: "home", 4: "back", 23: "dpad_center", 24: "volume_up", 25: "volume_down", 26: "power",
		61: "tab", 66: "enter", 67: "delete", 82: "menu", 112: "forward_delete",
		187: "recents", 223: "sleep", 224: "wakeup",
	}
	if len(codes) > 1 && !slices.ContainsFunc(codes, func(code int) bool { return code != 67 && code != 112 }) {
		c.p.act(c.ctx, Clear, func(*Action) {
			for _, code := range codes {
				c.p.appKey(names[code])
			}
		})
		return
	}
	for _, code := range codes {
		if names[code] == "" {
			names[code] = strconv.Itoa(code)
		}
		c.p.press(c.ctx, names[code])
	}
}

func (p *Phone) settingsRefused() bool { return p.blockInput || p.profile.GuardsSettings }

func (c *call) refuseSettings() int {
	return c.fail(255, "\nException occurred while executing '"+c.arg(0)+"':\njava.lang.SecurityException: "+
		"uid 2000 does not have android.permission.WRITE_SECURE_SETTINGS.")
}

func (c *call) settings() int {
	key := c.arg(1) + " " + c.arg(2)
	switch {
	case c.arg(0) == "get":
		if value := read(c.p, func() string { return c.p.settings[key] }); value != "" {
			c.print(value, "\n")
		} else {
			c.print("null\n")
		}
	case read(c.p, c.p.settingsRefused):
		return c.refuseSettings()
	case c.arg(0) == "put" && len(c.args) == 4:
		c.p.update(func() { c.p.settings[key] = c.args[3] })
	default:
		return c.fail(255, "Invalid command: "+c.arg(0))
	}
	return 0
}
