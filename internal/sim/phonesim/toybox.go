package phonesim

import (
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// lockedBuffer takes output from all the programs of a pipeline at once.
type lockedBuffer struct {
	mu sync.Mutex
	b  strings.Builder
}

func (l *lockedBuffer) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.Write(data)
}

func (l *lockedBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.b.String()
}

func (c *call) readInput() string {
	data, _ := io.ReadAll(c.stdin) // a broken pipe is the end of the input
	return string(data)
}

func (c *call) cat() int {
	if len(c.args) == 0 {
		c.print(c.readInput())
	}
	for _, name := range c.args {
		data, found := c.p.readFile(name)
		if !found {
			return c.fail(1, "cat: "+name+": No such file or directory")
		}
		c.print(string(data))
	}
	return 0
}

func (c *call) rm() int {
	c.p.update(func() {
		for _, name := range c.args {
			delete(c.p.files, path.Clean(name))
		}
	})
	return 0
}

// grep filters its input, and knows -E, -F, -i and -q.
func (c *call) grep() int {
	flags, pattern := strings.TrimSuffix(c.line(), c.last()), c.last()
	if !strings.Contains(flags, "E") {
		pattern = regexp.QuoteMeta(pattern)
	}
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return c.fail(2, "grep: bad regex")
	}
	status := 1
	for line := range strings.Lines(c.readInput()) {
		if re.MatchString(line) {
			if status = 0; !strings.Contains(flags, "q") {
				c.print(line)
			}
		}
	}
	return status
}

func (c *call) tail() int {
	n, err := strconv.Atoi(c.option("-n"))
	if err != nil || n < 0 {
		return c.fail(1, "tail: bad -n")
	}
	lines := slices.Collect(strings.Lines(c.readInput()))
	c.print(lines[max(len(lines)-n, 0):]...)
	return 0
}

// sleep moves the phone's clock, and takes none of our time.
func (c *call) sleep() int {
	d, err := time.ParseDuration(c.arg(0) + "s")
	if err != nil {
		return c.fail(1, "sleep: not a number: "+c.arg(0))
	}
	c.p.update(func() { c.p.clock += d })
	return 0
}
