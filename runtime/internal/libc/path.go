package libc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// pathFunctions name a file without opening it.
func pathFunctions() functions {
	return functions{
		"stat":   func(c *call) uint64 { return c.statPath(followLinks, (*os.Root).Stat) },
		"lstat":  func(c *call) uint64 { return c.statPath(followParentLinks, (*os.Root).Lstat) },
		"access": (*call).access,
		"remove": func(c *call) uint64 { return c.onEntry(remove) },
		"unlink": func(c *call) uint64 { return c.onEntry(removeOnly(false, eIsDirectory)) },
		"rmdir":  func(c *call) uint64 { return c.onEntry(removeOnly(true, eNotDirectory)) },
		"mkdir":  (*call).mkdir,
		"rename": (*call).rename,
	}
}

// onPath runs act on the file that argument i names.
func (c *call) onPath(i int, resolve func(string) string, act action) error {
	return c.reach(string(c.stringArg(i)), resolve, act)
}

// reach tells the user of a refusal, since the program may well not.
func (c *call) reach(path string, resolve func(string) string, act action) error {
	if c.failed() {
		return eInvalid
	}
	err := c.sandbox.reach(path, resolve, act)
	if errors.Is(err, ErrNoShadow) {
		c.stop(err)
	}
	if errors.Is(err, errOutside) {
		c.warn(fmt.Sprintf("%s: %q is outside the directories that the program may use; add its directory with --allow-dir", c.name, path))
		return eAccess
	}
	return err
}

func (c *call) warn(message string) {
	if pos := c.thread.Pos().String(); pos != "" {
		message = pos + ": " + message
	}
	_ = c.flush(c.stdout) // kept in failedWrite
	if c.config.Stderr != nil {
		_, _ = fmt.Fprintln(c.config.Stderr, "weft:", message) // there is nowhere left to report to
	}
}

// onEntry acts on the first argument, and on a link itself if it is one.
func (c *call) onEntry(act action) uint64 {
	return c.orMinusOne(0, c.onPath(0, followParentLinks, act))
}

// entryInfo describes what removing or renaming acts on. A slash after the name demands
// a directory, whereas Go would follow a link to one.
func entryInfo(root *os.Root, name string) (fs.FileInfo, error) {
	bare := strings.TrimRight(name, separator)
	info, err := root.Lstat(bare)
	if err == nil && bare != name && !info.IsDir() {
		return nil, eNotDirectory
	}
	return info, err
}

func remove(root *os.Root, name string) error {
	if _, err := entryInfo(root, name); err != nil {
		return err
	}
	if filepath.Base(name) == ".." {
		return eNotEmpty
	}
	return root.Remove(name)
}

func removeOnly(directory bool, otherwise errno) action {
	return func(root *os.Root, name string) error {
		if info, err := entryInfo(root, name); err == nil && info.IsDir() != directory {
			return otherwise
		}
		return remove(root, name)
	}
}

func (c *call) mkdir() uint64 {
	permissions := fs.FileMode(c.arg(1)).Perm()
	return c.onEntry(func(root *os.Root, name string) error { return root.Mkdir(name, permissions) })
}

func (c *call) rename() uint64 {
	return c.onEntry(func(fromRoot *os.Root, from string) error {
		return c.onPath(1, followParentLinks, func(toRoot *os.Root, to string) error {
			if toRoot != fromRoot {
				return eCrossDevice
			}
			return replace(fromRoot, from, to)
		})
	})
}

// replace renames as POSIX does, whereas Go never replaces a directory.
func replace(root *os.Root, from, to string) error {
	if endsInDots(from) || endsInDots(to) {
		return eBusy
	}
	source, err := entryInfo(root, from)
	if err != nil {
		return err
	}
	switch target, err := entryInfo(root, to); {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err != nil || !target.IsDir():
		return root.Rename(from, to)
	case os.SameFile(source, target):
		return nil
	case !source.IsDir() && strings.HasSuffix(to, separator):
		return eNotDirectory
	case !source.IsDir():
		return eIsDirectory
	case strings.HasPrefix(to, asDirectory(from)):
		return eInvalid
	default:
		return replaceDirectory(root, from, to, target.Mode())
	}
}

// replaceDirectory makes the empty directory again if the renaming fails.
func replaceDirectory(root *os.Root, from, to string, mode fs.FileMode) error {
	if err := root.Remove(to); err != nil {
		return err
	}
	err := root.Rename(from, to)
	if err != nil && root.Mkdir(to, mode.Perm()) == nil {
		_ = root.Chmod(to, mode) // the program is told of the first failure
	}
	return err
}

func endsInDots(name string) bool {
	last := filepath.Base(name)
	return last == "." || last == ".."
}

// status is what a program may know of a file.
type status struct {
	mode fs.FileMode
	size uint64
}

var pipeStatus = status{mode: fs.ModeNamedPipe | 0o600}

// statusOf hides the size of a directory, which depends on the host's file system.
func statusOf(info fs.FileInfo) status {
	if info.IsDir() {
		return status{info.Mode(), bufferSize}
	}
	return status{info.Mode(), uint64(info.Size())}
}

type statFunction func(root *os.Root, name string) (fs.FileInfo, error)

// pathStatus describes the file that the first argument names.
func (c *call) pathStatus(resolve func(string) string, stat statFunction) (found status, err error) {
	path := string(c.stringArg(0))
	if c.device(path) != nil {
		return pipeStatus, nil
	}
	err = c.reach(path, resolve, func(root *os.Root, name string) error {
		info, err := stat(root, name)
		if err == nil {
			found = statusOf(info)
		}
		return err
	})
	return found, err
}

// access answers for the file's owner.
func (c *call) access() uint64 {
	const everyMode, ownerShift = 7, 6
	if c.arg(1) > everyMode {
		return c.orMinusOne(0, eInvalid)
	}
	wanted := fs.FileMode(c.arg(1)) << ownerShift
	found, err := c.pathStatus(followLinks, (*os.Root).Stat)
	if err == nil && found.mode&wanted != wanted {
		err = eAccess
	}
	return c.orMinusOne(0, err)
}

func (c *call) statPath(resolve func(string) string, stat statFunction) uint64 {
	found, err := c.pathStatus(resolve, stat)
	if err == nil {
		c.writeStat(found)
	}
	return c.orMinusOne(0, err)
}

// writeStat fills the struct stat that is the second argument. Times, owners and
// inode numbers stay zero, so that runs repeat.
func (c *call) writeStat(s status) {
	const (
		structSize                                  = 144
		linksAt, modeAt, sizeAt, blockAt, sectorsAt = 16, 24, 48, 56, 64
		sectorSize                                  = 512
	)
	to := c.arg(1)
	c.fill(to, 0, structSize)
	c.store(to+linksAt, wordSize, 1)
	c.store(to+modeAt, intSize, fileTypeBits(s.mode)|uint64(s.mode.Perm()))
	c.store(to+sizeAt, wordSize, s.size)
	c.store(to+blockAt, wordSize, bufferSize)
	c.store(to+sectorsAt, wordSize, (s.size+sectorSize-1)/sectorSize)
}

func fileTypeBits(mode fs.FileMode) uint64 {
	switch mode.Type() {
	case 0:
		return 0o100000
	case fs.ModeDir:
		return 0o040000
	case fs.ModeSymlink:
		return 0o120000
	case fs.ModeNamedPipe:
		return 0o010000
	default: // a character device
		return 0o020000
	}
}
