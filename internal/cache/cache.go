// Package cache keeps files by the digest of what they were made from. Any number
// of processes may share a folder: an entry appears whole or not at all.
package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Cache is a folder of entries.
type Cache struct {
	Dir      string
	MaxBytes int64 // past it, the oldest entries go; 0 keeps all
}

// Key names an entry.
type Key string

// Extension ends the name of every file in a cache.
const Extension = ".entry"

// KeyOf returns the key of what this build of the program makes from inputs.
func KeyOf(inputs ...[]byte) (Key, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	build, err := os.Stat(executable)
	if err != nil {
		return "", err
	}
	content := fmt.Appendf(nil, "%d %d", build.Size(), build.ModTime().UnixNano())
	for _, input := range inputs {
		content = fmt.Appendf(content, " %x", sha256.Sum256(input))
	}
	return Key(fmt.Sprintf("%x", sha256.Sum256(content))), nil
}

// Path returns the file that holds an entry.
func (c Cache) Path(key Key) string { return filepath.Join(c.Dir, string(key)+Extension) }

// Put stores an entry, in place of any earlier one.
func (c Cache) Put(key Key, data []byte) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(c.Dir, "draft-*"+Extension)
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), c.Path(key))
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	if c.MaxBytes == 0 {
		return nil
	}
	return c.trim()
}

func (c Cache) trim() error {
	listing, err := os.ReadDir(c.Dir)
	if err != nil {
		return err
	}
	var entries []fs.FileInfo
	for _, listed := range listing {
		// Another process may have removed it since.
		if entry, err := listed.Info(); err == nil && filepath.Ext(entry.Name()) == Extension {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, entry := range entries {
		if total += entry.Size(); total <= c.MaxBytes {
			continue
		}
		if err := os.Remove(filepath.Join(c.Dir, entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
