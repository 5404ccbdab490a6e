package sweep

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/weft/weft/internal/cache"
	"github.com/weft/weft/internal/draft"
	"github.com/weft/weft/internal/filelock"
)

const (
	// usersLock is shared by the sweeps that are at work in a folder.
	usersLock = ".users.lock"
	// submitLock belongs to the one that may submit a job array.
	submitLock = ".submit.lock"
)

// ownFile matches the points, the array and the logs of its tasks. Any other file is the user's.
var ownFile = regexp.MustCompile(`^(([0-9a-f]{64}|` + string(arrayKey) + `)` + regexp.QuoteMeta(cache.Extension) + `|` + logPrefix + `\d+\.log)$`)

// enterFolder makes the folder, and keeps other sweeps from cleaning it until the lock is released.
func (s Sweep) enterFolder(ctx context.Context) (filelock.Lock, error) {
	for ctx.Err() == nil {
		if err := os.MkdirAll(s.Folder, 0o700); err != nil {
			return filelock.Lock{}, err
		}
		// Another sweep may remove the folder just now.
		if lock, err := filelock.Wait(ctx, filepath.Join(s.Folder, usersLock), filelock.Shared); !errors.Is(err, fs.ErrNotExist) {
			return lock, err
		}
	}
	return filelock.Lock{}, ctx.Err()
}

// Clean removes the finished points and the logs, and then the folder unless it holds anything
// else. If another sweep is at work there, it leaves all that to that one.
func (s Sweep) Clean() error {
	lock, err := filelock.Try(filepath.Join(s.Folder, usersLock))
	defer lock.Release()
	switch {
	case errors.Is(err, filelock.ErrHeld), errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil && !errors.Is(err, errors.ErrUnsupported):
		return err
	}
	draft.RemoveAbandoned(s.Folder)
	entries, err := os.ReadDir(s.Folder)
	for _, entry := range entries {
		if name := entry.Name(); entry.Type().IsRegular() && (ownFile.MatchString(name) || name == submitLock) {
			err = cmp.Or(err, os.Remove(filepath.Join(s.Folder, name)))
		}
	}
	err = cmp.Or(err, os.Remove(filepath.Join(s.Folder, usersLock)))
	// It stays for a file of the user's, or for a sweep that has just begun.
	_ = os.Remove(s.Folder)
	return err
}
