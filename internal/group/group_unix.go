//go:build unix

package group

import (
	"os/exec"
	"syscall"
)

// enclose starts a group, which cmd joins when it starts. The leader waits for the end of a
// pipe that only weft holds open, and then kills them all.
func enclose(cmd *exec.Cmd) (end func(), err error) {
	leader := exec.Command("/bin/sh", "-c", "read -r nothing; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	cmd.Cancel = func() error {
		_ = lifeline.Close()
		return cmd.Process.Kill() // it may have left the group
	}
	return func() {
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL) // the leader may have done it
		_ = leader.Wait()                                      // it only reports that kill
	}, nil
}
