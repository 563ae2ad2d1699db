// Package memory keeps what the agent is told and what it remembers, as
// Markdown files that the user may edit at any time: the system prompt, and for
// each chat its short-term notes, long-term memory and to-do list.
//
// Nothing is held in RAM for a chat, so a chat that has gone costs nothing.
package memory

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hermesgateway/hermes-gateway/internal/system/wholefile"
	"github.com/hermesgateway/hermes-gateway/internal/text/textfile"
)

// A Layer is one kind of memory. Its value is the name of its file.
type Layer string

// These layers are files. The recent turns are in the database.
const (
	Notes    Layer = "NOTES.md"   // dated lines; those that the model took last seven days
	Archive  Layer = "ARCHIVE.md" // the model's notes once they have expired
	LongTerm Layer = "MEMORY.md"  // kept until the user removes it
	Todo     Layer = "TODO.md"    // a Markdown task list
)

const (
	maxEntry = 2 << 10
	maxFile  = 256 << 10

	// takenMark ends each note that the model wrote. Only such notes expire.
	takenMark = " (auto)"

	openTask = "- [ ] "
	doneTask = "- [x] "

	undecoded = "\uFFFD\x00" // what text in another encoding turns into
)

// A Store is the prompt and memory of one workspace. It is safe for concurrent use.
type Store struct {
	dir    string
	prompt prompt
	edits  sync.Mutex // one read-modify-write at a time
}

// Open returns the store of a workspace, and writes any prompt file that is missing.
func Open(workspace string) (*Store, error) {
	s := &Store{dir: filepath.Join(workspace, "memory")}
	s.prompt.dir = filepath.Join(workspace, "prompt")
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, fmt.Errorf("open memory: %w", err)
	}
	if err := s.prompt.writeDefaults(); err != nil {
		return nil, fmt.Errorf("write the default prompt: %w", err)
	}
	return s, nil
}

// Read returns a layer of a session's memory, or "" if it has none.
func (s *Store) Read(session string, layer Layer) (string, error) {
	lines, err := readLines(s.path(session, layer))
	return strings.Join(lines, "\n"), err
}

// Add appends text to a layer as one line, unless that line is there already.
func (s *Store) Add(session string, layer Layer, text string) error {
	return s.edit(s.path(session, layer), func(lines []string) ([]string, error) { return added(lines, layer, text) })
}

// Take adds a line as [Store.Add] does, for text that the model wrote. In the notes, such a line will expire.
func (s *Store) Take(session string, layer Layer, text string) error {
	return s.Add(session, layer, taken(layer, text))
}

func taken(layer Layer, text string) string {
	if layer != Notes || oneLine(text) == "" {
		return text
	}
	return text + takenMark
}

// Replace removes the one line of a layer that contains old, and takes text
// in its place unless it is empty.
func (s *Store) Replace(session string, layer Layer, old, text string) error {
	return s.edit(s.path(session, layer), func(lines []string) ([]string, error) {
		i, err := findOne(lines, old, func(string) bool { return true })
		if err != nil {
			return nil, err
		}
		lines = slices.Delete(lines, i, i+1)
		if text == "" {
			return lines, nil
		}
		return added(lines, layer, taken(layer, text))
	})
}

func added(lines []string, layer Layer, text string) ([]string, error) {
	text = oneLine(text)
	switch {
	case text == "":
		return nil, errors.New("there is nothing to remember: give some text")
	case len(text) > maxEntry:
		return nil, fmt.Errorf("an entry may have %d bytes, and this has %d: shorten or split it", maxEntry, len(text))
	}
	line := "- " + text
	switch layer {
	case Notes:
		line = "- " + time.Now().Format(time.DateOnly) + " " + text
	case Todo:
		line = openTask + text
	case LongTerm, Archive:
	}
	if slices.Contains(lines, line) {
		return lines, nil
	}
	return append(lines, line), nil
}

// FinishTodo ticks the one open item that contains text.
func (s *Store) FinishTodo(session, text string) error {
	return s.edit(s.path(session, Todo), func(lines []string) ([]string, error) {
		i, err := findOne(lines, text, isOpen)
		if err != nil {
			return nil, err
		}
		lines[i] = doneTask + entryText(lines[i])
		return lines, nil
	})
}

// isOpen reports whether a line of a to-do list is an item that is not ticked.
func isOpen(line string) bool {
	item := strings.ToLower(strings.TrimLeft(line, " \t-*+"))
	return item != "" && !strings.HasPrefix(item, "[x]") && !strings.HasPrefix(item, "#")
}

// entryText returns a line without its bullet and empty box.
func entryText(line string) string {
	line = strings.TrimSpace(line)
	for _, mark := range []string{"- ", "* ", "+ ", "[ ] "} {
		line = strings.TrimSpace(strings.TrimPrefix(line, mark))
	}
	return line
}

// findOne finds the eligible line that is text, or else the only one that contains it.
func findOne(lines []string, text string, eligible func(string) bool) (int, error) {
	want := fold(oneLine(entryText(text)))
	var found []int
	for i, line := range lines {
		if want == "" || !eligible(line) {
			continue
		}
		got := fold(oneLine(entryText(line)))
		if got == want {
			return i, nil
		}
		if strings.Contains(got, want) {
			found = append(found, i)
		}
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("no entry contains %q", text)
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("%d entries contain %q: give more of its words", len(found), text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(storable(text)), " ") }

// storable removes what would make readText refuse the file.
func storable(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(undecoded, r) {
			return -1
		}
		return r
	}, text)
}

func (s *Store) path(session string, layer Layer) string {
	return filepath.Join(s.dir, folder(session), string(layer))
}

// folder names a session's folder. The readable part is safe on every file
// system, and the hash keeps apart keys that differ only in what that part drops.
func folder(session string) string {
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(session))
	sum := sha256.Sum256([]byte(session))
	return fmt.Sprintf("%.64s-%x", name, sum[:8])
}

// readText refuses a file in an old encoding, which a rewrite would destroy.
func readText(path string) (string, error) {
	text, err := textfile.Read(path)
	if strings.ContainsAny(text, undecoded) {
		return "", fmt.Errorf("%s is not UTF-8 text: save it as UTF-8", path)
	}
	return text, err
}

// readLines returns the lines of a file. A missing file has none.
func readLines(path string) ([]string, error) {
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, strings.TrimRight(line, " \t\r\n"))
	}
	return lines, nil
}

// edit rewrites a file through change. One that cannot be read is left alone.
func (s *Store) edit(path string, change func([]string) ([]string, error)) error {
	s.edits.Lock()
	defer s.edits.Unlock()
	lines, err := readLines(path)
	if err != nil {
		return err
	}
	before := len(lines)
	lines, err = change(lines)
	if err != nil {
		return err
	}
	text := strings.Join(lines, "\n") + "\n"
	if len(lines) > before && len(text) > maxFile && filepath.Base(path) != string(Archive) {
		return fmt.Errorf("%s is full (%d KiB): remove some entries", filepath.Base(path), maxFile>>10)
	}
	return wholefile.Write(path, []byte(text))
}
