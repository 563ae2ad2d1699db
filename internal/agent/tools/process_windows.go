package tools

import (
	"os/exec"
	"syscall"
)

// isolate keeps the console's Ctrl+C from cmd.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killTree(cmd *exec.Cmd) error { return cmd.Process.Kill() }

func stopTree(cmd *exec.Cmd) error { return killTree(cmd) }
