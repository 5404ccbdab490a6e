// Package group runs an outside program so that nothing it starts outlives it or weft.
package group

import "os/exec"

// Start starts cmd, which must have a context, in a process group of its own. The caller must
// call wait in place of cmd.Wait. The whole group is killed when that returns, when the context
// ends, or when weft does, however it ends.
func Start(cmd *exec.Cmd) (wait func() error, err error) {
	end, err := enclose(cmd)
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		end()
		return nil, err
	}
	return func() error {
		defer end()
		return cmd.Wait()
	}, nil
}
