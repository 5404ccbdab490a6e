// Package cache keeps files by the digest of what they were made from. Any number
// of processes may share a folder: an entry appears whole or not at all.
package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/internal/draft"
	"github.com/weft/weft/internal/filelock"
)

// Cache is a folder of entries.
type Cache struct {
	Dir string
	// Past either limit, the entries that were used longest ago go. 0 sets no limit.
	MaxBytes   int64
	MaxEntries int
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
	return Digest(append(inputs, fmt.Appendf(nil, "%d %d", build.Size(), build.ModTime().UnixNano()))...), nil
}

// Digest returns the key of what any build makes from inputs.
func Digest(inputs ...[]byte) Key {
	var content []byte
	for _, input := range inputs {
		content = fmt.Appendf(content, " %x", sha256.Sum256(input))
	}
	return Key(fmt.Sprintf("%x", sha256.Sum256(content)))
}

// Path returns the file that holds an entry.
func (c Cache) Path(key Key) string { return filepath.Join(c.Dir, string(key)+Extension) }

// Put stores an entry, in place of any earlier one.
func (c Cache) Put(key Key, data []byte) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	if err := draft.WriteOneOfMany(c.Path(key), data); err != nil {
		return err
	}
	return c.trim()
}

// Build returns the path of an entry that an outside tool makes. If the entry is missing, it calls
// build, which must write the file at the path that it gets. Others who need it wait meanwhile.
func (c Cache) Build(ctx context.Context, key Key, build func(path string) error) (string, error) {
	path := c.Path(key)
	if markUsed(path) {
		return path, nil
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot use the cache: %w; run with --no-cache", err)
	}
	// What a killed build leaves has the extension, and so goes in its turn.
	lockPath, unfinished := c.Path(key+".lock"), c.Path(key+".unfinished")
	lock, err := filelock.Wait(ctx, lockPath, filelock.Exclusive)
	if err != nil {
		return "", err
	}
	if !markUsed(path) {
		if err = build(unfinished); err == nil {
			err = os.Rename(unfinished, path)
		}
	}
	err = cmp.Or(err, remove(unfinished), remove(lockPath))
	lock.Release()
	return path, cmp.Or(err, c.trim())
}

// markUsed reports whether an entry exists, and saves it from the next trim.
func markUsed(path string) bool {
	_ = os.Chtimes(path, time.Time{}, time.Now()) // a cache that cannot be written still serves
	_, err := os.Stat(path)
	return err == nil
}

// remove allows for another process that does the same.
func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (c Cache) trim() error {
	if c.MaxBytes == 0 && c.MaxEntries == 0 {
		return nil
	}
	draft.RemoveAbandoned(c.Dir)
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
	for rank, entry := range entries {
		total += entry.Size()
		if total <= cmp.Or(c.MaxBytes, total) && rank < cmp.Or(c.MaxEntries, len(entries)) {
			continue
		}
		if err := remove(filepath.Join(c.Dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
