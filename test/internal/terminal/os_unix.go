//go:build unix

package terminal

import (
	"os/exec"
	"syscall"
)

// controlFromStdout makes the command's stdout its controlling terminal.
func controlFromStdout(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1}
}
