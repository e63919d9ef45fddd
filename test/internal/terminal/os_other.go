//go:build !unix

package terminal

import "os/exec"

// controlFromStdout is never reached: pty.Open has failed by then.
func controlFromStdout(*exec.Cmd) {}
