package adb

import (
	"cmp"
	_ "embed"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// maxReportLines bounds what one output adds to a report.
const maxReportLines = 300

// A Report is the outcome of a drill.
type Report struct {
	Checks []Check

	brand, model, android string
}

// String is the report as it may be published. Of what the phone printed, it
// keeps only what is known to be Android's own; a "*" stands for anything else.
// It leaves out each check's Problem, which may quote the phone.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s %s, Android %s\n", r.brand, r.model, r.android)
	for _, c := range r.Checks {
		verdict := "ok"
		if c.Problem != "" {
			verdict = "FAILED"
		}
		fmt.Fprintf(&b, "\n== %s: %s in %v\n%s", c.Command, verdict, c.Took.Round(time.Millisecond),
			strings.Join(c.answers, ""))
	}
	return b.String()
}

// An outputKind says how much of an output a report may keep.
type outputKind int

const (
	// plain is Android's own state. Known words stay, with the small numbers that follow them.
	plain outputKind = iota
	// personal holds people's text, which may use any word or number. Only names that no person types stay.
	personal
	// hierarchy is a dump. Its structure stays, and no label.
	hierarchy
)

func (r result) scrubbed(kind outputKind) string {
	text, picture, isPicture := strings.Cut(r.stdout, "\x89PNG")
	var out string
	switch {
	case isPicture:
		out = scrub(text, plain) + fmt.Sprintf("(a picture of %d kB)\n", len(picture)/1000)
	case kind == hierarchy:
		out = scrubHierarchy(text)
	default:
		out = scrub(text, kind)
	}
	if r.stderr != "" {
		out += "-- stderr\n" + scrub(r.stderr, plain)
	}
	return out + fmt.Sprintf("-- status %d\n", r.status)
}

//go:embed harmless.txt
var harmlessText string

var harmlessWords = sync.OnceValue(func() (words []string) {
	for line := range strings.Lines(harmlessText) {
		if !strings.HasPrefix(line, "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	slices.Sort(words)
	return words
})

var (
	// A token is a run of anything but spaces and the marks that give an output its shape.
	token = regexp.MustCompile(`[^\s=:,;{}\[\]()<>/"'|#]+`)
	// A systemName is a class, package, permission or constant of Android's.
	systemName = regexp.MustCompile(`^(com\.android\.(settings|systemui|adbkeyboard)|androidx|java\.lang|` +
		`android\.(widget|view|webkit|permission|intent))[\w.$]*$|^(ABS|BTN|KEY|INPUT_PROP|MODE|FLAG)_[A-Z_0-9]+$`)
	userID      = regexp.MustCompile(`^u\d{1,3}$`)
	smallNumber = regexp.MustCompile(`^-?\d{1,5}([x.]\d{1,5})?$`)
	// An identifier has a dot, an underscore or a capital inside it.
	identifier = regexp.MustCompile(`\w[._]\w|[a-z][A-Z]`)
)

// scrub masks every token that is not known to be harmless, and counts the lines of which nothing is left.
func scrub(text string, kind outputKind) string {
	var kept []string
	dropped := 0
	for line := range strings.Lines(text) {
		line, anyKept := scrubLine(strings.TrimRight(line, "\r\n"), kind)
		if anyKept && len(kept) < maxReportLines {
			kept = append(kept, line+"\n")
		} else {
			dropped++
		}
	}
	if dropped > 0 {
		kept = append(kept, fmt.Sprintf("(lines left out: %d)\n", dropped))
	}
	return strings.Join(kept, "")
}

func scrubLine(line string, kind outputKind) (_ string, anyKept bool) {
	numberMayFollow := false
	line = token.ReplaceAllStringFunc(line, func(word string) string {
		_, keep := slices.BinarySearch(harmlessWords(), word)
		if kind == personal {
			keep = keep && identifier.MatchString(word)
		} else {
			keep = keep || systemName.MatchString(word) || numberMayFollow && smallNumber.MatchString(word)
		}
		// A window's title follows its user, and an app may put anything there.
		numberMayFollow = keep
		if !keep && (kind == personal || !userID.MatchString(word)) {
			return "*"
		}
		anyKept = true
		return word
	})
	return line, anyKept
}

// harmlessValues gives the form that an attribute of a dump must have to be kept.
var harmlessValues = map[string]*regexp.Regexp{
	"class": systemName, "package": systemName, "index": smallNumber, "rotation": smallNumber,
	"resource-id": regexp.MustCompile(`^(android|com\.android\.settings):id/\w+$`),
	"bounds":      regexp.MustCompile(`^(\[-?\d+,-?\d+\]){2}$`),
}

var flagValue = regexp.MustCompile(`^(true|false)$`)

// scrubHierarchy writes a dump anew, as far as it can be read.
func scrubHierarchy(dump string) string {
	start := strings.Index(dump, "<hierarchy")
	if start < 0 {
		return scrub(dump, personal)
	}
	d := xml.NewDecoder(strings.NewReader(dump[start:]))
	d.Strict = false
	var b strings.Builder
	for {
		tok, err := d.RawToken()
		if err != nil {
			return b.String()
		}
		switch tok := tok.(type) {
		case xml.StartElement:
			b.WriteString("<" + harmlessName(tok.Name))
			for _, a := range tok.Attr {
				if a.Value != "" && !cmp.Or(harmlessValues[a.Name.Local], flagValue).MatchString(a.Value) {
					a.Value = "*"
				}
				fmt.Fprintf(&b, ` %s="%s"`, harmlessName(a.Name), a.Value)
			}
			b.WriteString(">\n")
		case xml.EndElement:
			b.WriteString("</" + harmlessName(tok.Name) + ">\n")
		}
	}
}

func harmlessName(name xml.Name) string {
	if _, known := slices.BinarySearch(harmlessWords(), name.Local); known {
		return name.Local
	}
	return "_"
}
