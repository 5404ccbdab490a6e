package libc

import (
	"bytes"
	"errors"
	"io"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
)

// streamFunctions open, position and close streams.
func streamFunctions() functions {
	return functions{
		"fopen":      (*call).fopen,
		"fdopen":     (*call).fdopen,
		"freopen":    (*call).freopen,
		"tmpfile":    (*call).tmpfile,
		"fclose":     (*call).fclose,
		"fflush":     (*call).fflush,
		"fseek":      (*call).fseek,
		"fseeko":     (*call).fseek,
		"ftell":      (*call).ftell,
		"ftello":     (*call).ftell,
		"rewind":     (*call).rewind,
		"fgetpos":    (*call).fgetpos,
		"fsetpos":    func(c *call) uint64 { return c.seek(int64(c.load(c.arg(1), wordSize)), io.SeekStart) },
		"feof":       func(c *call) uint64 { return arith.Bool(c.streamArg(0).indicators&atEnd != 0) },
		"ferror":     func(c *call) uint64 { return arith.Bool(c.streamArg(0).indicators&hasError != 0) },
		"clearerr":   (*call).clearerr,
		"fileno":     (*call).fileno,
		"setvbuf":    func(c *call) uint64 { return c.setBuffering(buffering(c.intArg(2))) },
		"setlinebuf": func(c *call) uint64 { return c.setBuffering(lineBuffered) },
		"setbuf":     (*call).setbuf,
	}
}

func parseMode(mode []byte) (openFlags, error) {
	var flags openFlags
	switch {
	case bytes.HasPrefix(mode, []byte("r")):
		flags = readOnly
	case bytes.HasPrefix(mode, []byte("w")):
		flags = writeOnly | create | truncate
	case bytes.HasPrefix(mode, []byte("a")):
		flags = writeOnly | create | appending
	default:
		return 0, eInvalid
	}
	if bytes.ContainsRune(mode, '+') {
		flags = flags&^accessMask | readWrite
	}
	if bytes.ContainsRune(mode, 'x') {
		flags |= exclusive
	}
	return flags, nil
}

// openStream opens the path and mode that are the first two arguments.
func (c *call) openStream() (stream, error) {
	flags, err := parseMode(c.stringArg(1))
	if err != nil {
		return stream{}, err
	}
	number, err := c.openFile(flags, 0o666)
	if err != nil {
		return stream{}, err
	}
	return c.streamOn(number, flags), nil
}

// streamOn makes a stream, as yet without an address, for an open descriptor.
func (l *Library) streamOn(number int, flags openFlags) stream {
	if flags&appending != 0 && !flags.reads() {
		_, _ = l.seekDescriptor(number, 0, io.SeekEnd) // only for ftell, and a pipe has no end
	}
	return stream{number: number, flags: flags}
}

// newFILE gives s to the program.
func (c *call) newFILE(s stream) memory.Address {
	c.check(c.register(&s, c.thread.Allocate))
	return s.address
}

func (c *call) fopen() uint64 {
	s, err := c.openStream()
	if err != nil {
		return c.orNull(null, err)
	}
	return c.newFILE(s)
}

func (c *call) tmpfile() uint64 {
	number, err := c.openTemporary()
	if err != nil {
		return c.orNull(null, err)
	}
	return c.newFILE(c.streamOn(number, readWrite))
}

func (c *call) fileno() uint64 {
	if number := c.streamArg(0).number; number >= 0 {
		return uint64(number)
	}
	return c.orMinusOne(0, eBadFile)
}

func (c *call) fdopen() uint64 {
	flags, err := parseMode(c.stringArg(1))
	if err != nil {
		return c.orNull(null, err)
	}
	d, err := c.descriptor(c.intArg(0))
	if err != nil {
		return c.orNull(null, err)
	}
	if (flags.reads() && d.reader == nil) || (flags.writes() && d.writer == nil) {
		return c.orNull(null, eInvalid)
	}
	d.forcesAppend = d.forcesAppend || flags&appending != 0
	return c.newFILE(c.streamOn(c.intArg(0), flags))
}

func (c *call) freopen() uint64 {
	s := c.streamArg(2)
	if c.arg(0) == null {
		c.refuse("changing only the mode of a stream is not supported", "pass the file's name")
		return null
	}
	number := s.number
	_ = c.detach(s) // C says to ignore this
	c.indicate(s, 0)
	reopened, err := c.openStream()
	if err != nil {
		return c.orNull(null, err)
	}
	s.number, s.flags = reopened.number, reopened.flags
	if number > s.number { // a lower one was free, but the stream keeps its own
		c.descriptors[number], c.descriptors[s.number] = c.descriptors[s.number], nil
		s.number = number
	}
	return s.address
}

// detach flushes s and closes its descriptor.
func (l *Library) detach(s *stream) error {
	err := errors.Join(l.flush(s), l.closeDescriptor(s.number))
	s.number, s.flags, s.unread = -1, readOnly, nil
	return err
}

// fclose keeps the standard streams in being, as glibc does.
func (c *call) fclose() uint64 {
	s := c.streamArg(0)
	err := c.detach(s)
	if s != c.stdin && s != c.stdout && s != c.stderr {
		delete(c.streams, s.address)
		c.check(c.thread.Free(s.address, memory.Global, c.name))
	}
	return c.orMinusOne(0, err)
}

func (c *call) fflush() uint64 {
	if c.arg(0) == null {
		return c.orMinusOne(0, c.flushAll())
	}
	s := c.streamArg(0)
	c.giveBack(s)
	if !c.succeeded(s, c.flush(s)) {
		return minusOne
	}
	return 0
}

func (c *call) fseek() uint64 { return c.seek(int64(c.arg(1)), c.intArg(2)) }

func (c *call) seek(offset int64, whence int) uint64 {
	s := c.streamArg(0)
	if !c.succeeded(s, c.flush(s)) {
		return minusOne
	}
	if whence == io.SeekCurrent {
		offset -= int64(len(s.unread))
	}
	_, err := c.seekDescriptor(s.number, offset, whence)
	if err == nil {
		s.unread = nil
		c.indicate(s, s.indicators&^atEnd)
	}
	return c.orMinusOne(0, err)
}

func (c *call) ftell() uint64 {
	s := c.streamArg(0)
	whence := io.SeekCurrent
	if s.flags&appending != 0 && len(s.unwritten) > 0 {
		whence = io.SeekEnd
	}
	offset, err := c.seekDescriptor(s.number, 0, whence)
	return c.orMinusOne(uint64(offset+int64(len(s.unwritten)-len(s.unread))), err)
}

func (c *call) fgetpos() uint64 {
	offset := c.ftell()
	if offset == minusOne {
		return minusOne
	}
	c.store(c.arg(1), wordSize, offset)
	return 0
}

func (c *call) rewind() uint64 {
	c.seek(0, io.SeekStart)
	return c.clearerr()
}

func (c *call) clearerr() uint64 {
	c.indicate(c.streamArg(0), 0)
	return 0
}

func (c *call) setBuffering(mode buffering) uint64 {
	if mode < fullyBuffered || mode > unbuffered {
		return minusOne
	}
	s := c.streamArg(0)
	s.buffering = mode
	return c.orMinusOne(0, c.flush(s))
}

func (c *call) setbuf() uint64 {
	if c.arg(1) == null {
		return c.setBuffering(unbuffered)
	}
	return c.setBuffering(fullyBuffered)
}
