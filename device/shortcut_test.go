package device

import (
	"slices"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/phone/shortcuts"
)

// The library checks files with no server at hand, so it has its own list of tools.
func TestShortcutFilesKnowEveryTool(t *testing.T) {
	own := []string{shortcuts.ToolTap, shortcuts.ToolClick, shortcuts.ToolScroll, shortcuts.ToolStatus, shortcuts.ToolLook}
	left := shortcuts.StepTools()
	for _, tool := range builtinTools() {
		args, known := left[tool.name]
		delete(left, tool.name)
		if known == slices.Contains([]string{"ui.swipe", "emergency_stop", "task.get_last_result"}, tool.name) {
			t.Errorf("%s: known to shortcuts: %v", tool.name, known)
		}
		var want []string
		for _, p := range tool.params {
			want = append(want, p.name)
		}
		if known && !slices.Contains(own, tool.name) && !slices.Equal(args, want) {
			t.Errorf("%s takes %q, but a step takes %q", tool.name, want, args)
		}
	}
	if _, read := left[shortcuts.ToolRead]; !read || len(left) != 1 {
		t.Errorf("steps may use %v, which the server lacks", left)
	}
}
