package store

import (
	"os"
	"syscall"
	"time"
)

// placedAt returns when a file was put where it is.
func placedAt(path string) (time.Time, error) {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}, err
	}
	return time.Unix(0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds()), nil
}
