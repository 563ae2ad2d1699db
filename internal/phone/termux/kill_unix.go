//go:build unix

package termux

import (
	"os/exec"
	"syscall"
)

// killWithChildren matters because the commands are scripts, and it is their
// child that hangs. Android kills an app that gathers too many processes.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
