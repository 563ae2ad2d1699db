//go:build unix

package store

import (
	"time"

	"golang.org/x/sys/unix"
)

// placedAt returns when a file was last written, or put where it is. Unlike
// the modification time, no tool that copies files can carry it over.
func placedAt(path string) (time.Time, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	return time.Unix(stat.Ctim.Unix()), err
}
