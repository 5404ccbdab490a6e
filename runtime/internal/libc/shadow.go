package libc

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// maxShadowBytes bounds the files that a shadow copies.
const maxShadowBytes = 1 << 30

// ErrNoShadow ends a program with [Config.Shadowed] that reaches for a file which cannot be copied.
var ErrNoShadow = errors.New("a file that cannot be copied")

// shadow is a temporary folder that stands in for the allowed directories. A file is copied
// there when the program first names it, so the program never works on a real directory.
type shadow struct {
	root   *os.Root // nil until needed
	copied map[string]bool
	bytes  int64
}

// redirect returns an action that works on the copy.
func (s *shadow) redirect(act action) action {
	return func(original *os.Root, name string) error {
		path := filepath.Join(".", original.Name(), name)
		if err := s.copyIn(original, filepath.Clean(name), path); err != nil {
			return err
		}
		return act(s.root, path)
	}
}

// copyIn brings a file and the directories above it, but nothing that a directory holds.
func (s *shadow) copyIn(original *os.Root, name, path string) error {
	if s.copied[path] {
		return nil
	}
	if name != "." {
		if err := s.copyIn(original, filepath.Dir(name), filepath.Dir(path)); err != nil {
			return err
		}
	}
	info, err := original.Stat(name)
	if escapes(err) {
		return err
	}
	if err == nil {
		err = s.copyEntry(original, name, path, info)
		if err != nil {
			return fmt.Errorf("%w: %s: %w", ErrNoShadow, name, err)
		}
	}
	s.copied[path] = true
	return nil
}

func (s *shadow) copyEntry(original *os.Root, name, path string, info fs.FileInfo) error {
	if err := s.open(); err != nil {
		return err
	}
	if info.IsDir() {
		return s.root.MkdirAll(path, 0o700)
	}
	if s.bytes += info.Size(); !info.Mode().IsRegular() || s.bytes > maxShadowBytes {
		return fmt.Errorf("it is no regular file, or the copies would pass %d GiB", maxShadowBytes>>30)
	}
	from, err := original.Open(name)
	if err != nil {
		return err
	}
	to, err := s.root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err == nil {
		_, err = io.Copy(to, from)
		err = errors.Join(err, to.Close())
	}
	return errors.Join(err, from.Close())
}

func (s *shadow) open() error {
	if s.root != nil {
		return nil
	}
	folder, err := os.MkdirTemp("", "weft-trial-")
	if err == nil {
		s.root, err = os.OpenRoot(folder)
	}
	return err
}

func (s *shadow) close() error {
	if s == nil || s.root == nil {
		return nil
	}
	root := s.root
	s.root = nil
	return errors.Join(root.Close(), os.RemoveAll(root.Name()))
}
