//go:build unix

package shell

import (
	"os/exec"
	"syscall"
)

// Isolate gives cmd a session of its own: it cannot read our terminal, and [KillGroup] reaches all that it starts.
func Isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// KillGroup kills an isolated command and its children.
func KillGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// StopGroup asks them to end, so that they can clean up.
func StopGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
