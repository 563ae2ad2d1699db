//go:build !linux

package idle

func unmapCode() {}
