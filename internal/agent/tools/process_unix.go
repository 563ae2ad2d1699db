//go:build unix

package tools

import (
	"os/exec"
	"syscall"
)

// isolate gives cmd a session of its own: it cannot read our terminal, and
// killTree reaches all that it starts.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func killTree(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// stopTree asks them to end, so that a plugin can close its browser.
func stopTree(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
