package batch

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
	// usersLock is shared by the runners that are at work in a folder.
	usersLock = ".users.lock"
	// submitLock belongs to the one that may submit a job array.
	submitLock = ".submit.lock"
)

// ownFile matches the runs, the array and the logs of its tasks. Any other file is the user's.
var ownFile = regexp.MustCompile(`^(([0-9a-f]{64}|` + string(arrayKey) + `)` + regexp.QuoteMeta(cache.Extension) + `|` + logPrefix + `\d+\.log)$`)

// enterFolder makes the folder, and keeps others from cleaning it until [Runner.Close].
func (r *Runner) enterFolder(ctx context.Context) error {
	for r.users == nil && ctx.Err() == nil {
		if err := os.MkdirAll(r.Folder, 0o700); err != nil {
			return err
		}
		lock, err := filelock.Wait(ctx, filepath.Join(r.Folder, usersLock), filelock.Shared)
		switch {
		case err == nil:
			r.users = &lock
		case !errors.Is(err, fs.ErrNotExist): // another runner may remove the folder just now
			return err
		}
	}
	return ctx.Err()
}

// Close leaves the folder with all that is in it.
func (r *Runner) Close() {
	if r.users != nil {
		r.users.Release()
		r.users = nil
	}
}

// Clean removes the finished runs and the logs, and then the folder unless it holds
// anything else. It removes nothing while another runner uses the folder.
func (r *Runner) Clean() error {
	r.Close()
	lock, err := filelock.Try(filepath.Join(r.Folder, usersLock))
	defer lock.Release()
	switch {
	case errors.Is(err, filelock.ErrHeld), errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil && !errors.Is(err, errors.ErrUnsupported):
		return err
	}
	draft.RemoveAbandoned(r.Folder)
	entries, err := os.ReadDir(r.Folder)
	for _, entry := range entries {
		if name := entry.Name(); entry.Type().IsRegular() && (ownFile.MatchString(name) || name == submitLock) {
			err = cmp.Or(err, os.Remove(filepath.Join(r.Folder, name)))
		}
	}
	err = cmp.Or(err, os.Remove(filepath.Join(r.Folder, usersLock)))
	// This fails harmlessly if the folder holds a user's file, or if another runner has just begun.
	_ = os.Remove(r.Folder)
	return err
}
