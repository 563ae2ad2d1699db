package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hermesgateway/hermes-gateway/internal/dev/must"
)

// newRelease has a compiler that writes the target's name in place of a program.
func newRelease(t *testing.T) *release {
	r := &release{version: "v1.2.3", source: t.TempDir(), out: t.TempDir()}
	r.compile = func(_ context.Context, goos, goarch, path string) error {
		return os.WriteFile(path, []byte(goos+"/"+goarch), 0o600)
	}
	source := fstest.MapFS{
		"LICENSE": {Data: []byte("terms")}, "README.md": {Data: []byte("hello")}, "docs/a/b.md": {Data: []byte("page")}, ".env": {},
	}
	if err := os.CopyFS(r.source, source); err != nil {
		t.Fatal(err)
	}
	return r
}

func build(t *testing.T, r *release) (sums string) {
	t.Helper()
	if err := r.build(t.Context(), io.Discard); err != nil {
		t.Fatal(err)
	}
	return string(must.Get(os.ReadFile(filepath.Join(r.out, "SHA256SUMS"))))
}

// unpack gives each member's mode and content by its name.
func unpack(name string, data []byte) map[string]string {
	members := map[string]string{}
	add := func(name string, mode fs.FileMode, content io.Reader) {
		members[name] = fmt.Sprintf("%o %s", mode, must.Get(io.ReadAll(content)))
	}
	if strings.HasSuffix(name, ".zip") {
		for _, f := range must.Get(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
			add(f.Name, f.Mode(), must.Get(f.Open()))
		}
		return members
	}
	archive := tar.NewReader(must.Get(gzip.NewReader(bytes.NewReader(data))))
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		add(header.Name, header.FileInfo().Mode(), archive)
	}
	return members
}

func TestEachTargetGetsAnArchiveAndAChecksum(t *testing.T) {
	r := newRelease(t)
	sums := build(t, r)
	for _, target := range targets {
		folder, suffix, program := "hermesd-1.2.3-"+strings.ReplaceAll(target, "/", "-"), ".tar.gz", "/hermesd"
		if strings.HasPrefix(target, "windows") {
			suffix, program = ".zip", "/hermesd.exe"
		}
		data := must.Get(os.ReadFile(filepath.Join(r.out, folder+suffix)))
		want := map[string]string{
			folder + program: "755 " + target, folder + "/LICENSE": "644 terms",
			folder + "/README.md": "644 hello", folder + "/docs/a/b.md": "644 page",
		}
		if got := unpack(suffix, data); !maps.Equal(got, want) {
			t.Errorf("%s holds %v, want %v", target, got, want)
		}
		if line := fmt.Sprintf("%x  %s\n", sha256.Sum256(data), folder+suffix); !strings.Contains(sums, line) {
			t.Errorf("SHA256SUMS lacks %q:\n%s", line, sums)
		}
	}
}

func TestSingleTargetsAddUpToTheSameRelease(t *testing.T) {
	want, r := build(t, newRelease(t)), newRelease(t)
	var sums string
	for i, target := range targets {
		r.only = target
		sums = build(t, r)
		if strings.Count(sums, "\n") != i+1 {
			t.Fatalf("after %d targets:\n%s", i+1, sums)
		}
	}
	if sums != want {
		t.Errorf("got\n%swant\n%s", sums, want)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*release){
		"choose one of linux/amd64": func(r *release) { r.only = "plan9/386" },
		"such as 1.2.3":             func(r *release) { r.version = "1 -X a=b" },
		"top of the repository":     func(r *release) { r.source = t.TempDir() },
		"build linux/amd64":         func(r *release) { r.compile = r.goBuild; t.Setenv("PATH", t.TempDir()) },
	} {
		r := newRelease(t)
		spoil(r)
		if err := r.build(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
