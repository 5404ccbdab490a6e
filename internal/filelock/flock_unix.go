//go:build unix

package filelock

import (
	"errors"
	"os"
	"syscall"
)

func flock(file *os.File, mode Mode) error {
	how := syscall.LOCK_EX
	if mode == Shared {
		how = syscall.LOCK_SH
	}
	switch err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB); {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return ErrHeld
	case errors.Is(err, syscall.ENOLCK):
		return errors.ErrUnsupported
	default:
		return err
	}
}
