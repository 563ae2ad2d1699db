package e2e

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
	"github.com/hermesgateway/hermes-gateway/internal/sim/modelsim"
	"github.com/hermesgateway/hermes-gateway/internal/sim/world"
	"github.com/hermesgateway/hermes-gateway/platforms/builtin"
)

var repository = os.DirFS("../../..")

func readRepository(t *testing.T, name string) string {
	t.Helper()
	data, err := fs.ReadFile(repository, name)
	must.Do(t, err)
	return string(data)
}

func TestTheFirstTaskEndsInAJobThatNeedsNoModel(t *testing.T) {
	page := readRepository(t, "docs/first-task.md")
	u := newUser(t, world.Plan{
		When: "battery level", Steps: []modelsim.Reply{modelsim.Use("android_get_status", "{}")},
		Read: regexp.MustCompile(`battery_percent\D+(\d+)`), Say: "The battery is at %s%.",
	}, world.Plan{When: "Android version", Steps: []modelsim.Reply{world.Open("Settings")}, Say: "It is 14."})
	u.run()
	u.say(regexp.MustCompile(`you  (.*)`).FindStringSubmatch(page)[1])
	u.approve(regexp.MustCompile(`bot  (.*)`).FindStringSubmatch(page)[1])
	equal(t, "the answer", u.next(), "It is 14.")

	u.say(regexp.MustCompile(`/cron add .*`).FindString(page))
	contains(t, u.next(), "Next runs", "08:00")
	for run := 1; run <= 3; run++ {
		u.say(regexp.MustCompile(`/cron run \d`).FindString(page))
		result := u.next()
		for !strings.Contains(result, "%") {
			result = u.next()
		}
		equal(t, "replayed: "+result, strings.Contains(result, "no model call"), run == 3)
	}
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages, _ := fs.Glob(repository, "docs/*.md")
	atRoot, _ := fs.Glob(repository, "*.md")
	if len(pages) == 0 || len(atRoot) == 0 {
		t.Fatal("found no manual")
	}
	for _, page := range append(pages, atRoot...) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(readRepository(t, page), -1) {
			target := page
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			text, err := fs.ReadFile(repository, target)
			if err != nil || link[2] != "" && !slices.Contains(anchors(string(text)), link[2]) {
				t.Errorf("%s: the link %s is broken", page, link[0][1:])
			}
		}
	}
}

func anchors(page string) (all []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		all = append(all, strings.ReplaceAll(words, " ", "-"))
	}
	return all
}

// Help texts may mention a platform, so only names, imports and whole strings count.
func TestOnlyItsOwnFolderKnowsAPlatform(t *testing.T) {
	var names []string
	for _, kind := range builtin.Kinds() {
		names = append(names, kind.Name)
		names = append(names, kind.Apps...)
	}
	anyName := strings.Join(names, "|")
	naming := regexp.MustCompile(`(?i)^\w*(` + anyName + `)\w*$|^"(\S*/)?(` + anyName + `)\W*"$`)
	must.Do(t, fs.WalkDir(repository, ".", func(name string, _ fs.DirEntry, err error) error {
		mayKnow := within(name, "platforms", "internal/sim", "internal/demo", "internal/dev", "config/spellings.go")
		if err != nil || mayKnow || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source := []byte(readRepository(t, name))
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(name, -1, len(source)), source, nil, 0)
		for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
			if naming.MatchString(text) {
				t.Errorf("%s has %s", name, text)
			}
		}
		return nil
	}))
}
