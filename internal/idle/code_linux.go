package idle

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// unmapCode lets go of the binary's own pages, most of which were touched only
// at the start. They stay in the system's file cache for as long as it has room,
// and come back one by one as they are used.
func unmapCode() {
	smaps, _ := os.ReadFile("/proc/self/smaps") // without it, the pages just stay
	for _, r := range unchangedFiles(string(smaps)) {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, r.start, r.end-r.start, syscall.MADV_DONTNEED)
	}
}

type region struct{ start, end uintptr }

// unchangedFiles returns the read-only mappings that their files can restore.
// One that a loader has relocated, as on Android, holds anonymous or swapped pages.
func unchangedFiles(smaps string) (regions []region) {
	var r region
	var candidate bool
	for line := range strings.Lines(smaps) {
		name, rest, _ := strings.Cut(line, " ")
		switch rest = strings.TrimSpace(rest); {
		case !strings.HasSuffix(name, ":"):
			_, err := fmt.Sscanf(name, "%x-%x", &r.start, &r.end)
			readOnly := strings.HasPrefix(rest, "r--p") || strings.HasPrefix(rest, "r-xp")
			candidate = err == nil && readOnly && strings.Contains(rest, " /")
		case name == "Anonymous:":
			candidate = candidate && rest == "0 kB"
		case name == "Swap:" && candidate && rest == "0 kB":
			regions = append(regions, r)
		}
	}
	return regions
}
