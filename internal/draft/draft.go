// Package draft writes files that appear whole or not at all, so that a failed
// write leaves an earlier file as it was.
package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/internal/filelock"
)

// Grace is how long a draft outlives its context. Work that stops in good order can
// still commit, and work that is stuck leaves nothing behind if the process then exits.
const Grace = 300 * time.Millisecond

// File is a hidden file beside the one that it will replace. A device, a pipe and this
// process's own output cannot be replaced, and are written directly.
type File struct {
	file     *os.File
	path     string        // as the user gave it
	target   string        // empty if it is written directly
	borrowed bool          // file is standard output or error, and stays open
	lock     filelock.Lock // tells other processes that it is not abandoned
	unwatch  func() bool
	begun    bool
	closed   bool
	err      error // of the first write that failed
}

// Create begins a draft of path, which must be ended with Commit or Discard. It follows
// a symbolic link, and keeps the permissions of an earlier file. It also removes the
// abandoned drafts in that folder.
func Create(ctx context.Context, path string) (*File, error) {
	f, err := create(ctx, path)
	if err == nil && f.target != "" {
		folder, _ := filepath.Split(f.target)
		RemoveAbandoned(folder + ".")
	}
	return f, err
}

func create(ctx context.Context, path string) (*File, error) {
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, f.explain(err)
	}
	f.unwatch = context.AfterFunc(ctx, func() {
		time.Sleep(Grace)
		f.remove()
	})
	return f, nil
}

func (f *File) open() error {
	earlier, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f.openBeside(endOfLinks(f.path), 0o666)
	case err != nil:
		return err
	case !earlier.Mode().IsRegular():
		f.file, err = os.OpenFile(f.path, os.O_WRONLY, 0)
		return err
	case standardStream(earlier) != nil:
		f.file, f.borrowed = standardStream(earlier), true
		return nil
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	if err := f.openBeside(target, earlier.Mode().Perm()); err != nil {
		return err
	}
	// The umask may have cleared some bits. A file system that refuses has none to keep.
	_ = f.file.Chmod(earlier.Mode().Perm())
	return nil
}

// openBeside does not clean the path, as "link/.." is not ".".
func (f *File) openBeside(target string, mode fs.FileMode) (err error) {
	folder, _ := filepath.Split(target)
	f.target = target
	for {
		if f.file, err = os.OpenFile(folder+newName(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return err
		}
		// Until it is locked, another process may take it for abandoned. One that cannot be locked is safe.
		f.lock, err = filelock.Try(f.file.Name())
		if !errors.Is(err, filelock.ErrHeld) && !errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		f.remove()
	}
}

// endOfLinks returns where a missing file would be made. Links that end at nothing form no loop.
func endOfLinks(path string) string {
	target, notLink := os.Readlink(path)
	if notLink != nil {
		return path
	}
	if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
		target = folder + target
	}
	return endOfLinks(target)
}

// standardStream returns the stream that is redirected to a file, as /dev/stdout may be, or nil.
func standardStream(file fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, file) {
			return stream
		}
	}
	return nil
}

// Write adds to the draft. Commit repeats the first error.
func (f *File) Write(data []byte) (int, error) {
	written, err := f.file.Write(data)
	err = f.explain(err)
	f.begun, f.err = true, cmp.Or(f.err, err)
	return written, err
}

// Begun reports whether Write has been called.
func (f *File) Begun() bool { return f.begun }

// Close ends the writing, and returns the first error. It is for several drafts, of which
// none may be committed unless all are whole.
func (f *File) Close() error {
	if !f.closed && !f.borrowed {
		f.closed, f.err = true, cmp.Or(f.err, f.explain(f.file.Close()))
	}
	return f.err
}

// Commit puts the draft in its place, or discards it if any write has failed.
func (f *File) Commit() error {
	defer f.Discard()
	if err := f.Close(); err != nil || f.target == "" {
		return err
	}
	return f.explain(os.Rename(f.file.Name(), f.target))
}

// Discard drops the draft. After Commit it does nothing, so it can be deferred.
func (f *File) Discard() {
	f.unwatch()
	f.remove()
}

// remove follows a commit, or a failure that matters more than any of its own.
func (f *File) remove() {
	if !f.borrowed {
		_ = f.file.Close()
	}
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
	f.lock.Release()
}

// explain names the user's file in place of the hidden one.
func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", f.path, cmp.Or(errors.Unwrap(err), err))
}

// CommitAll commits drafts that have all been closed without error, or none if ctx has ended.
func CommitAll(ctx context.Context, drafts []*File) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, staged := range drafts {
		if err := staged.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// WriteFile replaces the file at path with data.
func WriteFile(ctx context.Context, path string, data []byte) error {
	file, err := Create(ctx, path)
	if err != nil {
		return err
	}
	return file.commitWith(data)
}

// WriteOneOfMany is [WriteFile] without the search for abandoned drafts, which takes
// time for each file in the folder. Its caller uses [RemoveAbandoned] now and then.
func WriteOneOfMany(path string, data []byte) error {
	file, err := create(context.Background(), path)
	if err != nil {
		return err
	}
	return file.commitWith(data)
}

func (f *File) commitWith(data []byte) error {
	_, _ = f.Write(data) // Commit reports a failure
	return f.Commit()
}
