//go:build !linux

package main

import "errors"

func watchFiles([]string, func() error) (bool, error) {
	return false, errors.New("watch files: this needs Linux")
}
