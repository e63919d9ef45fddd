//go:build !linux

package controller_test

import "testing"

func runsInAPod(t *testing.T, _ *installation) {
	t.Skip("in-cluster credentials are tested only on Linux")
}
