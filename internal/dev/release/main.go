// Command release builds the release archives and their checksums. Run it at the top of the repository:
//
//	go run ./internal/dev/release [-version 1.2.3] [-only linux/amd64] [-out dist]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hermesgateway/hermes-gateway/internal/version"
)

const versionVariable = "github.com/hermesgateway/hermes-gateway/internal/version.Number"

// Termux needs the android build: Android kills a Linux one when it starts another program.
var targets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "android/arm64"}

// A release is one run's settings.
type release struct {
	version, only, source, out string
	// compile writes the program for a target to path.
	compile func(ctx context.Context, goos, goarch, path string) error
}

func main() {
	r := &release{source: "."}
	r.compile = r.goBuild
	flag.StringVar(&r.version, "version", version.Number, "the version to stamp")
	flag.StringVar(&r.only, "only", "", "build one of "+strings.Join(targets, ", "))
	flag.StringVar(&r.out, "out", "dist", "the folder for the archives")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "release: unexpected argument %q\n", flag.Arg(0))
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := r.build(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func (r *release) build(ctx context.Context, progress io.Writer) (err error) {
	r.version = strings.TrimPrefix(r.version, "v")
	if !regexp.MustCompile(`^\d[\w.+-]*$`).MatchString(r.version) {
		return fmt.Errorf("-version %q: write one such as 1.2.3", r.version)
	}
	if r.only != "" && !slices.Contains(targets, r.only) {
		return fmt.Errorf("-only %q: choose one of %s", r.only, strings.Join(targets, ", "))
	}
	papers, err := readPapers(os.DirFS(r.source))
	if err != nil {
		return fmt.Errorf("%w. Run this at the top of the repository", err)
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "hermesd-release-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	for _, target := range targets {
		if r.only != "" && r.only != target {
			continue
		}
		archive, err := r.buildOne(ctx, target, scratch, papers)
		if err != nil {
			return fmt.Errorf("build %s: %w", target, err)
		}
		fmt.Fprintln(progress, archive)
	}
	return writeChecksums(r.out, "hermesd-"+r.version+"-")
}

func (r *release) buildOne(ctx context.Context, target, scratch string, papers []member) (archive string, err error) {
	goos, goarch, _ := strings.Cut(target, "/")
	program, suffix, pack := member{name: "hermesd", mode: 0o755}, ".tar.gz", writeTarGz
	if goos == "windows" {
		program.name, suffix, pack = "hermesd.exe", ".zip", writeZip
	}
	path := filepath.Join(scratch, program.name)
	if err := r.compile(ctx, goos, goarch, path); err != nil {
		return "", err
	}
	program.data, err = os.ReadFile(path)
	if err != nil {
		return "", err
	}
	folder := fmt.Sprintf("hermesd-%s-%s-%s", r.version, goos, goarch)
	archive = filepath.Join(r.out, folder+suffix)
	file, err := os.Create(archive)
	if err != nil {
		return "", err
	}
	if err := errors.Join(pack(file, folder, append([]member{program}, papers...)), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(archive))
	}
	return archive, nil
}

func (r *release) goBuild(ctx context.Context, goos, goarch, path string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath",
		"-ldflags", "-s -w -X "+versionVariable+"="+r.version, "-o", path, "./cmd/hermesd")
	cmd.Dir, cmd.Stderr = r.source, os.Stderr
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	return cmd.Run()
}
