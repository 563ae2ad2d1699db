package skills

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

const (
	maxUnpacked = 50 << 20
	maxEntries  = 1000
	maxNesting  = 8
	// originFile marks a folder that an install made, and so may replace.
	originFile = ".clawhub/origin.json"
)

// Install downloads a release into the managed folder and refreshes the
// library. It installs the whole skill or changes nothing. The caller must have
// the owner's approval.
func (l *Library) Install(ctx context.Context, hub *Hub, r Release) (Skill, error) {
	archive, err := hub.fetch(ctx, r.download, nil, maxArchive)
	if err != nil {
		return Skill{}, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	skill, err := l.place(archive, r)
	if err != nil {
		return Skill{}, fmt.Errorf("install %s: %w", r.Ref(), err)
	}
	l.scan()
	return skill, nil
}

func (l *Library) place(archive []byte, r Release) (Skill, error) {
	target := filepath.Join(l.opts.Managed, r.Slug)
	_, err := os.Lstat(target)
	replacing := err == nil
	if _, err := os.Stat(filepath.Join(target, originFile)); replacing && err != nil {
		return Skill{}, fmt.Errorf("%s was not installed from ClawHub: move it away first", target)
	}
	// The staging folder's name starts with a dot, so that scans skip it. The next install clears what a crash left there.
	staging := filepath.Join(l.opts.Managed, ".installing")
	fresh, old := filepath.Join(staging, "new"), filepath.Join(staging, "old")
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(fresh, 0o700)); err != nil {
		return Skill{}, err
	}
	defer os.RemoveAll(staging)
	if err := unpack(archive, fresh, r); err != nil {
		return Skill{}, err
	}
	skill, err := Skill{Source: "managed", Dir: fresh}.load(os.DirFS(fresh), r.Slug)
	if err != nil {
		return Skill{}, err
	}
	if replacing {
		if err := os.Rename(target, old); err != nil {
			return Skill{}, err
		}
	}
	err = os.Rename(fresh, target)
	if err != nil && replacing {
		err = errors.Join(err, os.Rename(old, target))
	}
	skill.Dir = target
	return skill, err
}

// unpack writes a ZIP archive's plain files into dir, and notes their origin.
func unpack(archive []byte, dir string, r Release) error {
	z, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return fmt.Errorf("open the archive: %w", err)
	}
	if len(z.File) > maxEntries {
		return fmt.Errorf("the archive has %d entries, and the limit is %d", len(z.File), maxEntries)
	}
	room := uint64(maxUnpacked)
	for _, f := range z.File {
		name := strings.TrimSuffix(f.Name, "/")
		switch {
		case !filepath.IsLocal(name) || strings.Contains(name, `\`):
			return fmt.Errorf("the archive's entry %q leads out of its folder", f.Name)
		case strings.Count(name, "/") > maxNesting:
			return fmt.Errorf("the archive's entry %q is more than %d folders deep", f.Name, maxNesting)
		case f.Mode().Type()&^fs.ModeDir != 0:
			return fmt.Errorf("the archive's entry %q is a link or a device", f.Name)
		case f.UncompressedSize64 > room: // archive/zip never yields more than is declared
			return fmt.Errorf("the archive unpacks to more than %d MiB", maxUnpacked>>20)
		}
		room -= f.UncompressedSize64
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range z.File {
		if f.Mode().IsDir() {
			continue
		}
		if err := extract(root, f); err != nil {
			return fmt.Errorf("unpack %q: %w", f.Name, err)
		}
	}
	origin, err := json.Marshal(r)
	return errors.Join(err, root.MkdirAll(path.Dir(originFile), 0o700), root.WriteFile(originFile, origin, 0o600))
}

func extract(root *os.Root, f *zip.File) error {
	if err := root.MkdirAll(path.Dir(f.Name), 0o700); err != nil {
		return err
	}
	in, err := f.Open()
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := root.OpenFile(f.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|f.Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.LimitReader(in, maxUnpacked))
	return errors.Join(err, out.Close())
}
