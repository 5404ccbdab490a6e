package machine

import (
	"os"

	"golang.org/x/sys/unix"
)

// enlarge lets the two ends of a pipe wake each other less often. A refusal costs only time.
func enlarge(pipe *os.File) {
	const bytes = 1 << 20
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, bytes) })
	}
}
