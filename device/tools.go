package device

import (
	"context"

	"github.com/hermesgateway/hermes-gateway/internal/phone"
)

// A tier says how far a tool reaches, and so whose leave it needs.
type tier string

const (
	tierStatus   tier = "status"
	tierPerceive tier = "perceive"
	tierAct      tier = "act"
)

// A tool is one entry of tools/list.
type tool struct {
	name   string
	about  string
	tier   tier
	needs  phone.Capability // "" if every phone can serve it
	params []param
	run    handler
}

// A handler carries out one call. Its error is shown to the model.
type handler func(context.Context, *call) (*outcome, error)

// ToolNames names every built-in tool, whether or not this phone can serve it.
func (s *Server) ToolNames() []string {
	var names []string
	for _, t := range s.builtin {
		names = append(names, t.name)
	}
	return names
}

// builtinTools is worded by hand and tightly: every request to a model carries it.
func builtinTools() []tool {
	return []tool{
		{
			name: "android.get_status", tier: tierStatus, run: getStatus,
			about: "Phone status: battery, screen, lock, permissions, tools, task.",
		},
		{
			name: "app.get_current_activity", tier: tierStatus, run: currentActivity,
			about: "The app in front.",
		},
		{
			name: "app.list", tier: tierStatus, needs: phone.CanListApps, run: listApps,
			about: "List apps.",
		},
		{
			name: "task.get_last_result", tier: tierStatus, run: lastResult,
			about: "Your last action's result.",
		},
		{
			name: "file.check_exists", tier: tierStatus, needs: phone.CanFiles, run: with(checkFile),
			about:  "Whether a path exists on the phone.",
			params: []param{text("path").needed()},
		},
		{
			name: "emergency_stop", tier: tierStatus, run: emergencyStop,
			about: "Stop all phone tasks.",
		},
		{
			name: "ui.get_accessibility_tree", tier: tierPerceive, run: with(readScreen),
			about:  "Read the screen: ref, role, labels, state. Actions also return it.",
			params: []param{flag("include_bounds"), flag("include_text"), flag("include_clickable")},
		},
		{
			name: "screen.capture", tier: tierPerceive, needs: phone.CanScreenshot, run: with(capture),
			about:  "Screenshot. Later x,y are in its pixels.",
			params: []param{whole("max_width"), choice("return_type", "base64", "path")},
		},
		{
			name: "camera.take_photo", tier: tierPerceive, needs: phone.CanCamera, run: with(takePhoto),
			about:  "Take a photo.",
			params: []param{choice("camera", "back", "front"), flag("flash"), choice("return_type", "base64", "path")},
		},
		{
			name: "sensor.read", tier: tierPerceive, needs: phone.CanSensors, run: with(readSensors),
			about:  "Read sensors.",
			params: []param{text("name").unlisted()},
		},
		{
			name: "location.get", tier: tierPerceive, needs: phone.CanLocation, run: locate,
			about: "The phone's location.",
		},
		{
			name: "notification.list", tier: tierPerceive, needs: phone.CanNotifications, run: with(listNotifications),
			about:  "List notifications.",
			params: []param{text("package")},
		},
		{
			name: "android.read_log", tier: tierPerceive, needs: phone.CanLog, run: with(readLog),
			about:  "The end of logcat.",
			params: []param{whole("lines").unlisted()},
		},
		{
			name: "app.open", tier: tierAct, run: with(openApp),
			about:  "Open an app by package or name (WeChat, 设置).",
			params: []param{text("package_name").needed()},
		},
		{
			name: "app.stop", tier: tierAct, needs: phone.CanStop, run: with(stopApp),
			about:  "Force-stop an app.",
			params: []param{text("package_name").needed()},
		},
		{
			name: "app.install", tier: tierAct, needs: phone.CanInstall, run: with(installApp),
			about:  "Install a workspace APK file.",
			params: []param{text("path").needed()},
		},
		{
			name: "app.start_activity", tier: tierAct, needs: phone.CanStart, run: with(startActivity),
			about:  "Start an Android intent.",
			params: []param{text("action"), text("data"), text("component")},
		},
		{
			name: "ui.tap", tier: tierAct, run: with(tap),
			about:  "Tap a ref of the latest screen, or x,y.",
			params: []param{whole("ref"), whole("x"), whole("y"), flag("long_press")},
		},
		{
			name: "ui.click_text", tier: tierAct, run: with(clickText),
			about:  "Tap the element with this text.",
			params: []param{text("text").needed(), choice("match_mode", "exact", "contains")},
		},
		{
			name: "ui.input_text", tier: tierAct, run: with(inputText),
			about:  "Type into the focused field. clear empties it first.",
			params: []param{text("text").needed(), flag("clear")},
		},
		{
			name: "ui.swipe", tier: tierAct, run: with(swipe),
			about: "Drag from x1,y1 to x2,y2.",
			params: []param{
				whole("x1").needed(), whole("y1").needed(), whole("x2").needed(), whole("y2").needed(), whole("duration_ms"),
			},
		},
		{
			name: "ui.scroll", tier: tierAct, run: with(scroll),
			about:  "Scroll the screen, or a list by ref.",
			params: []param{choice("direction", "down", "up", "left", "right"), whole("ref")},
		},
		{
			name: "ui.press", tier: tierAct, run: with(press),
			about:  "Press a key.",
			params: []param{choice("key", phone.Keys()...).needed()},
		},
		{
			name: "ui.wait_for", tier: tierAct, run: with(waitFor),
			about:  "Wait for text to appear or go.",
			params: []param{text("text").needed(), flag("gone"), whole("timeout_ms")},
		},
	}
}
