package libc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	separator = string(filepath.Separator)
	maxPath   = 4096
)

// errOutside means that a path leads out of every allowed directory.
var errOutside = fmt.Errorf("outside the allowed directories: %w", eAccess)

// sandbox holds the directories in which a program may reach files. Paths are
// resolved here only to choose a directory: [os.Root] is what confines them.
type sandbox struct {
	workingDir string
	roots      []*os.Root
	shadow     *shadow // nil unless files must stay as they are
}

func (s *sandbox) open(workingDir string, allowed []string) error {
	var err error
	if s.workingDir, err = filepath.Abs(workingDir); err != nil {
		return fmt.Errorf("cannot find the working directory: %w", err)
	}
	for _, dir := range append([]string{"."}, allowed...) {
		root, err := os.OpenRoot(followLinks(s.absolute(dir)))
		if err != nil {
			return fmt.Errorf("cannot let the program use a directory: %w", err)
		}
		s.roots = append(s.roots, root)
	}
	// A directory comes before those within it, so that rename finds both its paths in one.
	slices.SortStableFunc(s.roots, func(a, b *os.Root) int { return len(a.Name()) - len(b.Name()) })
	return nil
}

func (s *sandbox) close() error {
	failures := []error{s.shadow.close()}
	for _, root := range s.roots {
		failures = append(failures, root.Close())
	}
	s.roots = nil
	return errors.Join(failures...)
}

// absolute does not clean the path, as "link/.." is not ".".
func (s *sandbox) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return s.workingDir + separator + path
}

// followLinks resolves as much of an absolute path as exists.
func followLinks(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	path = followParentLinks(path)
	target, notLink := os.Readlink(path)
	if notLink != nil || !errors.Is(err, fs.ErrNotExist) { // links that end at nothing form no loop
		return path
	}
	if !filepath.IsAbs(target) {
		target = asDirectory(filepath.Dir(path)) + target
	}
	return followLinks(target)
}

// followParentLinks leaves the last element as it is.
func followParentLinks(path string) string {
	parent, _ := filepath.Split(strings.TrimRight(path, separator))
	if parent == "" {
		return path
	}
	return asDirectory(followLinks(parent)) + path[len(parent):]
}

func asDirectory(path string) string { return strings.TrimRight(path, separator) + separator }

// action works on the file that is called name within root.
type action func(root *os.Root, name string) error

// reach runs act in the allowed directory that holds path.
func (s *sandbox) reach(path string, resolve func(string) string, act action) error {
	switch {
	case path == "":
		return eNoEntry
	case len(path) >= maxPath:
		return eNameTooLong
	}
	if s.shadow != nil {
		act = s.shadow.redirect(act)
	}
	resolved := resolve(s.absolute(path))
	for _, root := range s.roots {
		if !strings.HasPrefix(resolved+separator, asDirectory(root.Name())) {
			continue
		}
		name := cmp.Or(strings.TrimLeft(resolved[len(root.Name()):], separator), ".")
		if err := act(root, name); !escapes(err) {
			return err
		}
	}
	return errOutside
}

// escapes recognises the refusal of an [os.Root], which has no exported name: it
// is the one error about a path that does not come from the system.
func escapes(err error) bool {
	_, aboutPath := errors.AsType[*fs.PathError](err)
	_, fromSystem := errors.AsType[syscall.Errno](err)
	return aboutPath && !fromSystem
}
