//go:build !unix

package group

import "os/exec"

// enclose does nothing where there are no process groups, so only cmd itself is killed.
func enclose(*exec.Cmd) (end func(), err error) { return func() {}, nil }
