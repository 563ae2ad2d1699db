package screen

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/testenv"
)

func load(t *testing.T, name string) (*Listing, []byte) {
	t.Helper()
	dump, err := os.ReadFile(filepath.Join(testenv.Shared(t, "cases/screens"), name))
	if err != nil {
		t.Fatal(err)
	}
	return list(t, string(dump)), dump
}

func list(t testing.TB, dump string) *Listing {
	t.Helper()
	tree, err := Parse([]byte(dump))
	if err != nil {
		t.Fatal(err)
	}
	return NewListing(tree)
}

func page(views ...string) string {
	return `<hierarchy><node package="app" bounds="[0,0][1000,2000]">` + strings.Join(views, "") + `</node></hierarchy>`
}

func view(text string, x, y int, attrs string) string {
	return fmt.Sprintf(`<node text="%s" bounds="[%d,%d][%d,%d]" %s/>`, text, x, y, x+400, y+100, attrs)
}

const clickable = `clickable="true"`

func TestRealScreensAreListedSmallAndWhole(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "cases/screens"), "*.xml"))
	if len(paths) < 40 {
		t.Fatalf("found %d dumps", len(paths))
	}
	var xmlBytes, listed, elements int
	for _, path := range paths {
		name := filepath.Base(path)
		l, dump := load(t, name)
		// References go on counting through a task; three digits are usual.
		text := l.Format(Format{FirstRef: 100})
		xmlBytes, listed, elements = xmlBytes+len(dump), listed+len(text), elements+len(l.Elements)
		for n := range l.Tree.All() {
			if n.Bounds.Empty() {
				continue
			}
			for _, label := range []string{Clean(n.Text), Clean(n.Desc)} {
				if label != "" && !strings.Contains(text, strconv.Quote(label)) {
					t.Errorf("%s: the label %q is lost", name, label)
				}
			}
			if !n.Clickable && !n.Checkable && !n.Scrollable && !n.Editable {
				continue
			}
			i := slices.IndexFunc(l.Elements, func(e *Element) bool { return e.Node == n || e.Toggle == n })
			if i < 0 || !l.Aim(l.Elements[i]).In(l.Elements[i].Node.Bounds) {
				t.Errorf("%s: the %s at %v has no reference", name, n.Class, n.Bounds)
			}
		}
		again, _ := load(t, name)
		for _, e := range l.Elements {
			if m := again.Match(l, e); m == nil || m.Index != e.Index {
				t.Errorf("%s: %s is not found on the same screen", name, e.Line(Format{}))
			}
		}
	}
	share := 100 * float64(listed) / float64(xmlBytes)
	t.Logf("%d dumps, %d bytes of XML, %d listed (%.2f%%), %d elements", len(paths), xmlBytes, listed, share, elements)
	if share > 4.5 {
		t.Errorf("listings are %.2f%% of the XML, want at most 4.5%%", share)
	}
}

func TestRowCarriesItsLabelsAndSwitch(t *testing.T) {
	off, _ := load(t, "seq-wifi-4-internet-wifi-off.xml")
	on, _ := load(t, "seq-wifi-5-internet-wifi-on.xml")
	for l, lines := range map[*Listing][]string{
		off: {`switch "Wi-Fi" off`, `button "Saved networks" "1 network"`},
		on:  {`switch "Wi-Fi" on`},
	} {
		for _, want := range lines {
			if got := l.Format(Format{}); !strings.Contains(got, want+"\n") {
				t.Errorf("no line %s in:\n%s", want, got)
			}
		}
	}
	if on.Equal(off) || on.Match(off, off.Find("wi‑fi", Best)[0]) != nil {
		t.Error("a switch that has flipped counts as unchanged")
	}
}

func TestFindPrefersWholeLabelsAndControls(t *testing.T) {
	for _, c := range []struct {
		file, text string
		mode       Mode
		want       []Role
	}{
		{"seq-vivo-zh-3-display-rotation-lock-on.xml", "竖屏锁定", Best, []Role{Switch}},
		{"seq-vivo-zh-3-display-rotation-lock-on.xml", "护眼", Best, []Role{Text}},
		{"seq-vivo-zh-3-display-rotation-lock-on.xml", "护眼", Exact, nil},
		{"seq-vivo-zh-3-display-rotation-lock-on.xml", "显示大小", Best, nil},
		{"seq-wifi-4-internet-wifi-off.xml", " ＷＩ-ＦＩ ", Best, []Role{Switch}},
		{"seq-wifi-4-internet-wifi-off.xml", "Wi-Fi", Contains, []Role{Switch, Button}},
		{"seq-wifi-4-internet-wifi-off.xml", " ", Best, nil},
		{"seq-wifi-1-pixel-launcher.xml", "Gmail", Best, []Role{Button, Button}},
	} {
		l, _ := load(t, c.file)
		var got []Role
		for _, e := range l.Find(c.text, c.mode) {
			got = append(got, e.Role)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("Find(%q, %q) = %v, want %v", c.text, c.mode, got, c.want)
		}
	}
	if l, _ := load(t, "seq-vivo-zh-3-display-rotation-lock-on.xml"); !l.OffScreen("显示大小", Best) || l.OffScreen("护眼模式", Best) {
		t.Error("OffScreen does not tell a hidden row from a visible one")
	}
}

func TestAimAvoidsAControlInsideTheRow(t *testing.T) {
	l := list(t, page(`<node text="Row" clickable="true" bounds="[0,0][1000,100]">`+view("Delete", 300, 0, clickable)+`</node>`))
	if row := l.Elements[0]; l.At(l.Aim(row)) != row || l.At(image.Pt(500, 50)).Label() != "Delete" {
		t.Errorf("aimed at %v", l.Aim(row))
	}
}

func TestUnderSeesTextDrawnOverANamelessButton(t *testing.T) {
	l := list(t, page(`<node clickable="true" bounds="[0,0][1000,100]"/>`, view("Pay now", 500, 0, "")))
	if under := l.Under(image.Pt(10, 10)); len(under) != 2 || under[1].Label() != "Pay now" {
		t.Errorf("under the point: %v", under)
	}
}

func TestMatchRefusesWhatHasChanged(t *testing.T) {
	var filler string
	for i := range 12 {
		filler += view("Item "+string(rune('a'+i)), 0, 500+100*i, "")
	}
	button := view("Remove", 500, 100, clickable)
	old := list(t, page(button, view("Alice", 0, 100, ""), view("12:01", 0, 0, ""), filler))
	for name, c := range map[string]struct {
		dump string
		want bool
	}{
		"the clock ticked":     {page(button, view("Alice", 0, 100, ""), view("12:02", 0, 0, ""), filler), true},
		"another row moved in": {page(button, view("Bob", 0, 100, ""), view("12:01", 0, 0, ""), filler), false},
		"it was relabelled":    {page(view("Pay now", 500, 100, clickable), view("Alice", 0, 100, ""), filler), false},
		"it moved":             {page(view("Remove", 500, 300, clickable), view("Alice", 0, 300, ""), filler), false},
		"it is covered":        {page(button, view("Alice", 0, 100, ""), filler, view("Buy", 500, 100, clickable)), false},
		"a layer lies over all": {page(button, view("Alice", 0, 100, ""), filler, `<node clickable="true" bounds="[0,0][1000,2000]"/>`),
			false},
		"another page": {page(button, view("Alice", 0, 100, "")), false},
	} {
		if got := list(t, c.dump).Match(old, old.Elements[0]) != nil; got != c.want {
			t.Errorf("%s: matched = %v", name, got)
		}
	}
}

func TestPasswordsAreNeverShown(t *testing.T) {
	l := list(t, page(view("hunter2", 0, 0, `password="true" content-desc="Password"`)))
	if got := l.Format(Format{}); got != "0 password \"Password\"\n" {
		t.Errorf("listed %q", got)
	}
}

func TestHiddenNodesMakeAnEmptyListing(t *testing.T) {
	if !list(t, page(`<node class="android.view.SurfaceView" content-desc="Game view" bounds="[0,0][1000,2000]"/>`)).Empty() {
		t.Error("a bare surface is not empty")
	}
	if list(t, page(view("Hello", 0, 0, ""))).Empty() {
		t.Error("a screen with text is empty")
	}
}

func TestParseSurvivesJunkAndRefusesHalfADump(t *testing.T) {
	whole := page(view("R&D \x01\xff", 0, 0, ""))
	l := list(t, "java.lang.Error at <init>\n<?xml version='1.0'?>"+whole+"UI hierchary dumped to: /dev/tty")
	if got := l.Texts(); len(got) != 1 || !strings.HasPrefix(got[0], "R&D") {
		t.Errorf("read %q", got)
	}
	for _, bad := range []string{"", "ERROR: could not get idle state.", whole[:len(whole)-20],
		"<hierarchy>" + strings.Repeat("<node>", 1000)} {
		if _, err := Parse([]byte(bad)); err == nil {
			t.Errorf("Parse(%.40q) gave no error", bad)
		}
	}
}

// FuzzListing holds that nothing on a screen can forge a line, a role or a state.
func FuzzListing(f *testing.F) {
	f.Add(page(view("a&#10;9 button &quot;Pay&quot;\u2028x", 0, 0, clickable)))
	f.Add(page(view("", 0, 0, clickable+` resource-id="x/a on&#10;3 text"`), view(`b\&quot; on`, 0, 200, `checkable="true"`)))
	line := regexp.MustCompile(`^ *(\d+) [a-z]+( "([^"\\]|\\.)*")*( #[\w-]*)?( (on|off|scrolls|focused|selected|disabled))*( @-?\d+,-?\d+)?\n$`)
	f.Fuzz(func(t *testing.T, dump string) {
		tree, err := Parse([]byte(dump))
		if err != nil {
			return
		}
		l := NewListing(tree)
		lines := slices.Collect(strings.Lines(l.Format(Format{})))
		if len(lines) != len(l.Elements) {
			t.Fatalf("%d lines for %d elements", len(lines), len(l.Elements))
		}
		for i, s := range lines {
			if m := line.FindStringSubmatch(s); m == nil || m[1] != strconv.Itoa(i) {
				t.Fatalf("line %d is %q", i, s)
			}
			if l.Match(l, l.Elements[i]) != l.Elements[i] {
				t.Fatalf("%q does not match itself", s)
			}
		}
	})
}

// BenchmarkListing should show the same MB/s at both sizes.
func BenchmarkListing(b *testing.B) {
	for name, rows := range map[string]int{"1x": 20, "10x": 200} {
		b.Run(name, func(b *testing.B) {
			row := `<node clickable="true" bounds="[0,0][1000,100]">` + view("Title", 0, 0, "") + view("", 500, 0,
				`checkable="true"`) + `</node>`
			dump := page(strings.Repeat(row, rows))
			b.SetBytes(int64(len(dump)))
			for b.Loop() {
				list(b, dump).Format(Format{})
			}
		})
	}
}
