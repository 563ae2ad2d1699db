package shell

import (
	"os/exec"
	"syscall"
)

// Isolate keeps the console's Ctrl+C from cmd.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// KillGroup reaches only the command itself on Windows.
func KillGroup(cmd *exec.Cmd) error { return cmd.Process.Kill() }

// StopGroup is [KillGroup], since Windows has no signal that asks.
func StopGroup(cmd *exec.Cmd) error { return KillGroup(cmd) }
