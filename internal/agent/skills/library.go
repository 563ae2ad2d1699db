// Package skills finds, reads and installs skills: folders with a SKILL.md,
// whose instructions the model loads when it needs them, and apex-skill-v1
// manifests, which become tools.
package skills

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hermesgateway/hermes-gateway/config"
)

//go:embed builtin
var builtin embed.FS

const (
	maxDescription = 400     // characters of one description in the prompt
	maxDescribed   = 6 << 10 // bytes of the prompt, after which skills are only named
)

// Options say where skills are.
type Options struct {
	Workspace string   // holds skills/ and .agents/skills/, which win over the rest
	Managed   string   // where skills are installed
	Extra     []string // further folders, which lose to the built-in skills
	Disabled  []string // names
}

// Configured returns the Options that a configuration asks for.
func Configured(cfg *config.Config) Options {
	return Options{Workspace: cfg.Home.Workspace(), Managed: cfg.Home.Skills(), Extra: cfg.Skills.ExtraDirs, Disabled: cfg.Skills.Disabled}
}

// A Library is the skills found at the last refresh. It is safe for concurrent use.
type Library struct {
	opts    Options
	current atomic.Pointer[catalog]

	mu    sync.Mutex // one scan or install at a time
	known func(tool string) bool
}

// A catalog is the result of one scan. It never changes once published.
type catalog struct {
	skills    []Skill
	manifests []*Manifest
	faults    []error
	prompt    string
}

// Open scans for skills. A faulty one is left out and reported by Faults.
func Open(opts Options) *Library {
	l := &Library{opts: opts}
	l.CheckTools(func(string) bool { return true })
	return l
}

// CheckTools scans again, and from now on refuses any manifest that calls a tool for which known is false.
// The package that offers the tools calls it.
func (l *Library) CheckTools(known func(tool string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.known = known
	l.scan()
}

// Refresh scans again, and returns the faults of the skills that it left out.
func (l *Library) Refresh() []error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.scan()
	return l.Faults()
}

// Faults returns what the last scan could not load.
func (l *Library) Faults() []error { return slices.Clone(l.current.Load().faults) }

// List returns every skill by name, those that are unavailable included.
func (l *Library) List() []Skill { return slices.Clone(l.current.Load().skills) }

// Manifests returns the manifests that can be used, in a stable order.
func (l *Library) Manifests() []*Manifest { return slices.Clone(l.current.Load().manifests) }

// Prompt returns the part of the system prompt that names the skills.
func (l *Library) Prompt() string { return l.current.Load().prompt }

// Find returns a skill whose instructions can be used.
func (l *Library) Find(name string) (Skill, error) {
	for _, s := range l.current.Load().skills {
		switch {
		case !strings.EqualFold(s.Name, strings.TrimSpace(name)):
		case s.Unavailable != "":
			return s, fmt.Errorf("skill %s cannot be used: %s", s.Name, s.Unavailable)
		case s.Tool != "":
			return s, fmt.Errorf("skill %s is a tool: call %s", s.Name, s.Tool)
		default:
			return s, nil
		}
	}
	return Skill{}, fmt.Errorf("there is no skill %q", name)
}

func (l *Library) scan() {
	s := scanner{disabled: l.opts.Disabled, known: l.known}
	if l.opts.Workspace != "" {
		s.folder("workspace", filepath.Join(l.opts.Workspace, "skills"))
		s.folder("workspace", filepath.Join(l.opts.Workspace, ".agents", "skills"))
	}
	s.folder("managed", l.opts.Managed)
	s.builtins()
	for _, dir := range l.opts.Extra {
		s.folder("extra", dir)
	}
	slices.SortFunc(s.skills, func(a, b Skill) int { return strings.Compare(a.Name, b.Name) })
	s.prompt = describe(s.skills)
	l.current.Store(&s.catalog)
}

// A scanner fills a catalog. The first skill with a name wins.
type scanner struct {
	catalog
	disabled []string
	known    func(string) bool
}

func (s *scanner) builtins() {
	entries, _ := builtin.ReadDir("builtin") // it is embedded
	for _, e := range entries {
		files, _ := fs.Sub(builtin, "builtin/"+e.Name())
		s.skill(Skill{Source: "built-in", builtin: files}, files, e.Name())
	}
}

func (s *scanner) folder(source, dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.faults = append(s.faults, err)
	}
	for _, e := range entries {
		path := filepath.Join(dir, e.Name())
		info, err := os.Stat(path) // people link skills in from elsewhere
		switch {
		case strings.HasPrefix(e.Name(), "."):
		case err != nil:
			s.faults = append(s.faults, err)
		case info.IsDir():
			s.skill(Skill{Source: source, Dir: path}, os.DirFS(path), e.Name())
		case strings.EqualFold(filepath.Ext(path), ".json"):
			s.manifest(source, path)
		}
	}
}

func (s *scanner) skill(skill Skill, files fs.FS, folder string) {
	skill, err := skill.load(files, folder)
	if errors.Is(err, errNoSkill) {
		for _, name := range []string{"skill.json", "manifest.json"} {
			if _, err := fs.Stat(files, name); err == nil {
				s.manifest(skill.Source, filepath.Join(skill.Dir, name))
				return
			}
		}
	}
	if err != nil {
		s.faults = append(s.faults, fmt.Errorf("%s: %w", skill.Dir, err))
		return
	}
	s.add(skill, folder)
}

func (s *scanner) manifest(source, path string) {
	m, err := loadManifest(path, s.known)
	if err != nil {
		s.faults = append(s.faults, err)
		return
	}
	id := m.file.Header.ID
	if s.add(Skill{Name: id, Description: m.Description, Source: source, Dir: filepath.Dir(path), Tool: m.Tool}, id) {
		s.manifests = append(s.manifests, m)
	}
}

// add lists a skill unless an earlier one hides it, and reports whether it can be used.
func (s *scanner) add(skill Skill, folder string) bool {
	if slices.ContainsFunc(s.skills, func(other Skill) bool {
		return strings.EqualFold(other.Name, skill.Name) || other.Tool != "" && other.Tool == skill.Tool
	}) {
		return false
	}
	if slices.Contains(s.disabled, skill.Name) || slices.Contains(s.disabled, folder) {
		skill.Unavailable = "it is disabled in the configuration"
	}
	s.skills = append(s.skills, skill)
	return skill.Unavailable == ""
}

func describe(skills []Skill) string {
	var b strings.Builder
	for _, s := range skills {
		switch {
		case s.Unavailable != "" || s.unlisted || s.Tool != "":
		case b.Len() < maxDescribed:
			fmt.Fprintf(&b, "\n- %.64s: %.*s", s.Name, maxDescription, s.Description)
		default:
			fmt.Fprintf(&b, "\n- %.64s", s.Name)
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return "Skills (load one with skills_use when it fits the task):" + b.String()
}
