package libc

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// openFunctions make descriptors.
func openFunctions() functions {
	withoutPermissions := func(c *call) uint64 { return c.openNumbered(openFlags(c.arg(1)), 0) }
	return functions{
		"open":       (*call).open,
		"__open_2":   withoutPermissions,
		"__open64_2": withoutPermissions,
		"creat":      func(c *call) uint64 { return c.openNumbered(writeOnly|create|truncate, c.arg(1)) },
		"mkstemp":    (*call).mkstemp,
	}
}

// openFlags are the flags of open on Linux.
type openFlags uint32

const (
	readOnly      openFlags = 0
	writeOnly     openFlags = 1
	readWrite     openFlags = 2
	accessMask    openFlags = 3
	create        openFlags = 0o100
	exclusive     openFlags = 0o200
	truncate      openFlags = 0o1000
	appending     openFlags = 0o2000
	onlyDirectory openFlags = 0o200000
	noFollow      openFlags = 0o400000
	pathOnly      openFlags = 0o10000000
	unnamed       openFlags = 0o20000000
)

func (f openFlags) reads() bool  { return f&accessMask != writeOnly }
func (f openFlags) writes() bool { return f&accessMask != readOnly }

func (f openFlags) forHost() int {
	host := 0
	for flag, hostFlag := range map[openFlags]int{
		writeOnly: os.O_WRONLY, readWrite: os.O_RDWR, create: os.O_CREATE,
		exclusive: os.O_EXCL, truncate: os.O_TRUNC, appending: os.O_APPEND,
	} {
		if f&flag != 0 {
			host |= hostFlag
		}
	}
	return host
}

// freeNumber returns the lowest number that no descriptor has.
func (l *Library) freeNumber() (int, error) {
	if !slices.Contains(l.descriptors, nil) {
		if len(l.descriptors) == maxDescriptors {
			return 0, eTooManyFiles
		}
		l.descriptors = append(l.descriptors, nil)
	}
	return slices.Index(l.descriptors, nil), nil
}

// limitedTo returns a copy of d that does only what flags allow.
func (d descriptor) limitedTo(flags openFlags) *descriptor {
	if !flags.reads() {
		d.reader = nil
	}
	if !flags.writes() {
		d.writer = nil
	}
	return &d
}

func descriptorOf(file *os.File) descriptor {
	return descriptor{name: file.Name(), file: file, reader: file, writer: file}
}

// device returns nil unless path names one of the few that the library itself provides.
func (l *Library) device(path string) *descriptor {
	if path == "/dev/null" {
		return &descriptor{name: path, reader: strings.NewReader(""), writer: io.Discard}
	}
	for _, standard := range l.standardDescriptors() {
		if path == "/dev/"+standard.name {
			return standard
		}
	}
	return nil
}

// openFile opens the file that the first argument names.
func (c *call) openFile(flags openFlags, permissions fs.FileMode) (int, error) {
	number, err := c.freeNumber()
	if err != nil {
		return 0, err
	}
	path := string(c.stringArg(0))
	if device := c.device(path); device != nil {
		c.descriptors[number] = device.limitedTo(flags)
		return number, nil
	}
	if flags&create != 0 && strings.HasSuffix(path, "/") {
		return 0, eIsDirectory
	}
	resolve := followLinks
	if flags&noFollow != 0 || flags&create != 0 && flags&exclusive != 0 {
		resolve = followParentLinks
	}
	return number, c.reach(path, resolve, func(root *os.Root, name string) error {
		if err := flags.checkType(root, name); err != nil {
			return err
		}
		file, err := root.OpenFile(name, flags.forHost(), permissions)
		if err == nil {
			c.descriptors[number] = descriptorOf(file).limitedTo(flags)
		}
		return err
	})
}

// checkType enforces the flags that not every host has.
func (f openFlags) checkType(root *os.Root, name string) error {
	if f&(noFollow|onlyDirectory) == 0 {
		return nil
	}
	switch info, err := root.Lstat(name); {
	case err != nil:
		return nil // opening the file will tell
	case f&onlyDirectory != 0 && !info.IsDir():
		return eNotDirectory
	case f&noFollow != 0 && info.Mode().Type() == fs.ModeSymlink:
		return eLinkLoop
	default:
		return nil
	}
}

func (c *call) open() uint64 {
	flags := openFlags(c.arg(1))
	var permissions uint64
	if flags&create != 0 {
		rest := c.variadic(2)
		permissions = rest.next()
	}
	return c.openNumbered(flags, permissions)
}

func (c *call) openNumbered(flags openFlags, permissions uint64) uint64 {
	if flags&unnamed != 0 {
		c.refuse("O_TMPFILE is not supported", "use tmpfile")
	}
	if flags&pathOnly != 0 {
		c.refuse("O_PATH is not supported", "use stat")
	}
	number, err := c.openFile(flags, fs.FileMode(permissions).Perm())
	return c.orMinusOne(uint64(number), err)
}

// openTemporary opens a file that the program cannot name, and so need not be in an allowed directory.
func (l *Library) openTemporary() (int, error) {
	number, err := l.freeNumber()
	if err != nil {
		return 0, err
	}
	file, err := os.CreateTemp("", "weft-tmpfile-")
	if err != nil {
		return 0, err
	}
	d := descriptorOf(file)
	d.temporary = os.Remove(file.Name()) != nil
	l.descriptors[number] = &d
	return number, nil
}

// mkstemp numbers its names, so that runs repeat. It does not come back to one that the
// program has removed, and may mean to use again.
func (c *call) mkstemp() uint64 {
	const placeholder, names = "XXXXXX", 1_000_000
	stem, ok := bytes.CutSuffix(c.stringArg(0), []byte(placeholder))
	if !ok {
		return c.orMinusOne(0, eInvalid)
	}
	for range names {
		serial := c.namesTried % names
		c.namesTried++
		c.write(c.arg(0)+uint64(len(stem)), fmt.Appendf(nil, "%0*d", len(placeholder), serial))
		if number, err := c.openFile(readWrite|create|exclusive, 0o600); errnoOf(err) != eExists {
			return c.orMinusOne(uint64(number), err)
		}
	}
	return c.orMinusOne(0, eExists)
}
