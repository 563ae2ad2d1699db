//go:build !unix

package termux

import "os/exec"

func killWithChildren(*exec.Cmd) {}
