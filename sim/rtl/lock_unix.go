//go:build unix

package rtl

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// lock waits until no other process or goroutine holds the lock of this path.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	const retry = 100 * time.Millisecond
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { _ = file.Close() }, nil // nothing was written
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errors.Join(err, file.Close())
		}
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), file.Close())
		case <-time.After(retry):
		}
	}
}
