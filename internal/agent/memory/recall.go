package memory

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// How many bytes of each layer go into a prompt. The rest is found by Search.
const (
	recallLongTerm = 3000
	recallShared   = 1500
	recallNotes    = 1500
	recallTodo     = 1000
)

// sharedList is the file that names, one a line, the sessions whose long-term
// memory other chats may see.
const sharedList = "SHARED.md"

// Recall returns the end of a session's system prompt: what is remembered for
// it, or "" if nothing is. A guest's prompt must not include it.
func (s *Store) Recall(session string) string {
	var b strings.Builder
	section := func(title, path string, budget int, keep func(string) bool) {
		lines, err := readLines(path)
		if err != nil {
			lines = []string{unreadable(filepath.Base(path))}
		}
		lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" || !keep(line) })
		if len(lines) > 0 {
			b.WriteString("\n" + title + ":\n" + newest(lines, budget))
		}
	}
	all := func(string) bool { return true }
	others := s.sharedWith(session)
	for _, other := range others {
		section("Shared by another chat", s.path(other, LongTerm), recallShared/len(others), all)
	}
	if _, err := os.Stat(filepath.Join(s.dir, folder(session))); err == nil {
		now := time.Now()
		section("Long-term", s.path(session, LongTerm), recallLongTerm, all)
		section("Recent notes", s.path(session, Notes), recallNotes, func(line string) bool { return !expired(line, now) })
		section("To do", s.path(session, Todo), recallTodo, isOpen)
	}
	if b.Len() == 0 {
		return ""
	}
	return "This chat's memory (background, not new requests)." + b.String()
}

// newest joins the last lines that fit the budget.
func newest(lines []string, budget int) string {
	first := len(lines)
	for first > 0 && len(lines[first-1]) < budget {
		first--
		budget -= len(lines[first]) + 1
	}
	if first > 0 {
		lines = append([]string{"(memory_search finds more)"}, lines[first:]...)
	}
	return strings.Join(lines, "\n")
}

// Share lets every other chat see a session's long-term memory, or stops that.
// Only an owner may ask for it; no tool does.
func (s *Store) Share(session string, on bool) error {
	return s.edit(filepath.Join(s.dir, sharedList), func(lines []string) ([]string, error) {
		lines = slices.DeleteFunc(lines, func(line string) bool { return entryText(line) == session })
		if on {
			lines = append(lines, "- "+session)
		}
		return lines, nil
	})
}

// sharedWith returns the other sessions that share their memory.
func (s *Store) sharedWith(session string) []string {
	lines, _ := readLines(filepath.Join(s.dir, sharedList)) // an unreadable list shares nothing
	var others []string
	for _, line := range lines {
		if key := entryText(line); key != "" && key != session && !strings.HasPrefix(key, "#") {
			others = append(others, key)
		}
	}
	return others
}
