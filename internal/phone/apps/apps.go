// Package apps knows Android's apps by their everyday names.
package apps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/hermesgateway/hermes-gateway/device/phone"
)

// An AmbiguousError lists the installed apps that a name could mean.
type AmbiguousError struct {
	Name       string
	Candidates []string // packages
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%q could mean several apps: give one of %s", e.Name, strings.Join(e.Candidates, ", "))
}

// Resolve turns a package or an everyday name ("设置", "WeChat") into an
// installed app. It gives phone.ErrNoApp or an *AmbiguousError rather than guess. A
// name means the main copy unless it ends as a copy's does: "WeChat@999".
func Resolve(ctx context.Context, d phone.Driver, name string) (string, error) {
	name = strings.TrimSpace(name)
	installed, err := Installed(ctx, d)
	if errors.Is(err, phone.ErrUnsupported) {
		return resolveUnseen(name)
	}
	if err != nil {
		return "", phone.NotDone(err)
	}
	bare, user := phone.SplitApp(name)
	copies := match(bare, installed)
	found := slices.DeleteFunc(slices.Clone(copies), func(id string) bool { return id != phone.AppID(phone.PackageOf(id), user) })
	switch {
	case len(found) == 0 && len(copies) > 0:
		return "", phone.NotDone(fmt.Errorf("%q: %w, but it has %s", name, phone.ErrNoApp, strings.Join(copies, ", ")))
	case len(found) == 0:
		return "", phone.NotDone(fmt.Errorf("%q: %w: list the apps and give a package name", name, phone.ErrNoApp))
	case len(found) == 1:
		return found[0], nil
	default:
		return "", phone.NotDone(&AmbiguousError{Name: name, Candidates: found})
	}
}

// resolveUnseen serves a way in that cannot list apps.
func resolveUnseen(name string) (string, error) {
	if known := packagesNamed(name); len(known) > 0 {
		return known[0], nil
	}
	if phone.ValidPackage(name) {
		return name, nil
	}
	return "", phone.NotDone(fmt.Errorf("%q: %w: give its package name, or tap its icon", name, phone.ErrNoApp))
}

// match tries the package itself, then the table, then a word of the package. It returns every copy.
func match(name string, installed []string) []string {
	known, key := packagesNamed(name), fold(name)
	for _, fits := range []func(pkg string) bool{
		func(pkg string) bool { return pkg == name },
		func(pkg string) bool { return strings.EqualFold(pkg, name) },
		func(pkg string) bool { return slices.Contains(known, pkg) },
		func(pkg string) bool {
			// A well-known app has names of its own: "mm" does not mean WeChat.
			_, wellKnown := appOf(pkg)
			words := strings.Split(pkg, ".")[1:]
			return !wellKnown && key != "" && slices.ContainsFunc(words, func(w string) bool { return fold(w) == key })
		},
	} {
		found := slices.DeleteFunc(slices.Clone(installed), func(id string) bool { return !fits(phone.PackageOf(id)) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

// Name gives an app's everyday name in English and Chinese, for questions
// to the owner. Both are the id itself when it is not a well-known one.
func Name(id string) (en, zh string) {
	app, ok := appOf(phone.PackageOf(id))
	if !ok {
		return id, id
	}
	return app.names[0], app.names[1]
}

// IsLabelOf reports whether a name, such as an icon's label, would resolve to an app.
func IsLabelOf(label, id string) bool {
	name, user := phone.SplitApp(label)
	return id == phone.AppID(phone.PackageOf(id), user) && len(match(name, []string{id})) == 1
}

// fold drops the case, width, spaces and punctuation in which people differ.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, width.Fold.String(name))
}

func packagesNamed(name string) []string {
	key := fold(name)
	bare := strings.TrimSuffix(strings.TrimSuffix(key, "app"), "应用")
	var found []string
	for app := range knownApps {
		if slices.ContainsFunc(app.names, func(n string) bool { return fold(n) == key || fold(n) == bare }) {
			found = append(found, app.packages...)
		}
	}
	return found
}

func appOf(pkg string) (knownApp, bool) {
	for app := range knownApps {
		if slices.Contains(app.packages, pkg) {
			return app, true
		}
	}
	return knownApp{}, false
}
