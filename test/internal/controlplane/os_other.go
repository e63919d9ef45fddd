//go:build !unix

package controlplane

import (
	"context"
	"errors"
	"os"
	"os/exec"
)

// These only let the package compile: Binaries refuses such a platform.

func detach(*exec.Cmd) {}

func setFrozen(*os.Process, bool) error { return errors.ErrUnsupported }

func lock(context.Context, *os.File) error { return errors.ErrUnsupported }
