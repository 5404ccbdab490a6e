// Package filelock lets processes and goroutines take turns. A lock ends with its process,
// however that ends.
package filelock

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"
)

// Mode says whether others may hold a lock too.
type Mode uint8

// The modes.
const (
	Exclusive Mode = iota
	Shared
)

// ErrHeld says that somebody else has the lock.
var ErrHeld = errors.New("the file is locked")

// Lock is held until Release. The zero Lock holds nothing.
type Lock struct{ file *os.File }

// Wait makes a file if it is missing, and waits for its lock. The holder of an exclusive
// lock may remove the file. Where there are no locks, Wait returns at once.
func Wait(ctx context.Context, path string, mode Mode) (Lock, error) {
	const retry = 50 * time.Millisecond
	for {
		lock, err := try(path, os.O_RDWR|os.O_CREATE, mode)
		if errors.Is(err, errors.ErrUnsupported) {
			return Lock{}, nil
		}
		if !errors.Is(err, ErrHeld) {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return Lock{}, ctx.Err()
		case <-time.After(retry):
		}
	}
}

// Try takes the exclusive lock of a file that exists. Its error matches
// [errors.ErrUnsupported] on a system or file system without locks.
func Try(path string) (Lock, error) {
	// NFS locks only files that are open for writing.
	lock, err := try(path, os.O_RDWR, Exclusive)
	if errors.Is(err, fs.ErrPermission) {
		return try(path, os.O_RDONLY, Exclusive)
	}
	return lock, err
}

func try(path string, flags int, mode Mode) (Lock, error) {
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return Lock{}, err
	}
	lock := Lock{file}
	if err = flock(file, mode); err == nil && !isAt(file, path) {
		err = ErrHeld // until a moment ago, by somebody who removed it
	}
	if err != nil {
		lock.Release()
		return Lock{}, err
	}
	return lock, nil
}

func isAt(file *os.File, path string) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Stat(path)
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}

// Release may be called more than once.
func (l Lock) Release() {
	if l.file != nil {
		_ = l.file.Close() // nothing was written
	}
}
