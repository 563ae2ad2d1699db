package agentrunner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// longestArgument is in bytes.
const longestArgument = 80

// shownArgs are the only arguments that a description may show. It goes to the
// chat and into the history, and any other, such as text to type, may be a secret.
type shownArgs struct {
	Text, Query, Path, Name, Key, Action, Direction, URL string

	App       string `json:"package_name"`
	Ref, X, Y *int
	LongPress bool `json:"long_press"`
	Gone      bool
	Names     []string
}

// describe words a tool call for a person. The tool is named as a model spells it.
func describe(tool string, args json.RawMessage, redact func(string) string) string {
	var a shownArgs
	_ = json.Unmarshal(args, &a) // an argument of another type is left out
	show := func(value string) string {
		// Cut after masking, or half a secret would go unrecognised.
		words := strings.FieldsFunc(redact(value), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
		return head(strings.Join(words, " "), longestArgument)
	}
	verb, object, quoted := phrase(tool, a)
	if object = show(object); object != "" && quoted {
		object = `"` + object + `"`
	}
	return strings.TrimSpace(show(verb) + " " + object)
}

func phrase(tool string, a shownArgs) (verb, object string, quoted bool) {
	switch tool {
	case "ui_click_text":
		return "tap", a.Text, true
	case "ui_wait_for":
		if a.Gone {
			return "wait for the end of", a.Text, true
		}
		return "wait for", a.Text, true
	case "web_search", "memory_search", "skills_search":
		return spaced(tool), a.Query, true
	}
	verb, object = plainPhrase(tool, a)
	return verb, object, false
}

func plainPhrase(tool string, a shownArgs) (verb, object string) {
	switch tool {
	case "ui_tap":
		if a.LongPress {
			return "long-press", a.target()
		}
		return "tap", a.target()
	case "ui_scroll":
		return "scroll", cmp.Or(a.Direction, "down")
	case "ui_press":
		return "press", a.Key
	case "app_open", "app_stop":
		return strings.TrimPrefix(tool, "app_"), appName(a.App)
	case "app_install":
		return "install", a.Path
	case "file_check_exists":
		return "look for", a.Path
	case "read_file", "write_file", "edit_file", "list_dir":
		verb, _, _ = strings.Cut(tool, "_")
		return verb, cmp.Or(a.Path, "files")
	case "web_fetch":
		return "fetch", site(a.URL)
	case "config_get", "config_set":
		return spaced(tool), a.Key
	case "cron", "todo":
		return tool, a.Action
	case "skills_use", "skills_install":
		return spaced(tool), a.Name
	case loaderName:
		return "load", spaced(strings.Join(a.Names, ", "))
	}
	if name, ok := strings.CutPrefix(tool, "shortcut_"); ok {
		return "run shortcut", name
	}
	return fixedPhrase(tool), ""
}

func fixedPhrase(tool string) string {
	switch tool {
	case "ui_input_text":
		return "type text"
	case "ui_swipe":
		return "swipe"
	case "ui_get_accessibility_tree":
		return "read the screen"
	case "screen_capture":
		return "take a screenshot"
	case "camera_take_photo":
		return "take a photo"
	case "android_get_status":
		return "check the phone's status"
	case "android_read_log":
		return "read the phone's log"
	case "app_get_current_activity":
		return "check which app is open"
	case "app_list":
		return "list the apps"
	case "app_start_activity":
		return "start an activity"
	case "notification_list":
		return "read the notifications"
	case "sensor_read":
		return "read the sensors"
	case "location_get":
		return "get the location"
	case "task_get_last_result":
		return "check the last result"
	case "memory_save":
		return "save to memory"
	case "memory_get":
		return "read the memory"
	case "exec":
		return "run a command"
	case "javascript":
		return "run a script"
	}
	return spaced(tool)
}

func (a shownArgs) target() string {
	switch {
	case a.Ref != nil:
		return fmt.Sprintf("item %d", *a.Ref)
	case a.X != nil && a.Y != nil:
		return fmt.Sprintf("at %d, %d", *a.X, *a.Y)
	}
	return ""
}

func spaced(name string) string { return strings.NewReplacer("_", " ", ".", " ").Replace(name) }

// appName shortens the packages of Android's own apps, which end in their names.
// Others do not: WeChat is com.tencent.mm.
func appName(app string) string {
	for _, maker := range []string{"com.android.", "com.google.android.apps."} {
		if name, ok := strings.CutPrefix(app, maker); ok && name != "" && !strings.Contains(name, ".") {
			letters := []rune(name)
			letters[0] = unicode.ToUpper(letters[0])
			return string(letters)
		}
	}
	return app
}

// site leaves out the rest of an address, where passwords and tokens travel.
func site(address string) string {
	if u, err := url.Parse(address); err == nil && u.Host != "" {
		return u.Hostname()
	}
	return "a page"
}
