package libc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

func descriptorFunctions() functions {
	return functions{
		"close":     func(c *call) uint64 { return c.orMinusOne(0, c.closeDescriptor(c.intArg(0))) },
		"read":      (*call).readNumbered,
		"write":     (*call).writeBuffer,
		"pread":     atOffset((*call).readNumbered),
		"pwrite":    atOffset((*call).writeBuffer),
		"ftruncate": (*call).ftruncate,
		"fsync":     (*call).fsync,
		"fdatasync": (*call).fsync,
		"lseek":     (*call).lseek,
		"fstat":     (*call).fstat,
		"isatty":    (*call).isatty,
	}
}

const maxDescriptors = 1024

// descriptor is an open file. The three standard ones and the devices behave as pipes.
type descriptor struct {
	name   string
	reader io.Reader // nil if not open for reading
	writer io.Writer // nil if not open for writing
	file   *os.File  // nil for a pipe

	forcesAppend bool // fdopen has asked for it
	temporary    bool // the host could not remove it while it was open
}

func (l *Library) descriptor(number int) (*descriptor, error) {
	if number < 0 || number >= len(l.descriptors) || l.descriptors[number] == nil {
		return nil, eBadFile
	}
	return l.descriptors[number], nil
}

func (l *Library) closeDescriptor(number int) error {
	d, err := l.descriptor(number)
	if err != nil {
		return err
	}
	l.descriptors[number] = nil
	if d.file == nil {
		return nil
	}
	err = l.noteWrite(d, d.file.Close())
	if d.temporary {
		_ = os.Remove(d.file.Name()) // nothing depends on it
	}
	return err
}

func (l *Library) noteWrite(d *descriptor, err error) error {
	if err != nil && l.failedWrite == nil {
		l.failedWrite = fmt.Errorf("the program's output to %s was lost: %w", d.name, err)
	}
	return err
}

// readDescriptor returns 0 at the end of the file.
func (l *Library) readDescriptor(number int, into []byte) (int, error) {
	d, err := l.descriptor(number)
	if err != nil || d.reader == nil {
		return 0, eBadFile
	}
	if d.file == nil {
		_ = l.flush(l.stdout) // a prompt must show; a failure is kept in failedWrite
	}
	count, err := io.ReadAtLeast(d.reader, into, min(1, len(into)))
	if errors.Is(err, io.EOF) {
		return 0, nil
	}
	return count, err
}

func (l *Library) writeDescriptor(number int, data []byte) error {
	d, err := l.descriptor(number)
	if err != nil || d.writer == nil {
		return eBadFile
	}
	if d.file == nil {
		_ = l.flush(l.stdout) // output keeps its order; a failure is kept in failedWrite
	}
	if d.forcesAppend {
		_, _ = l.seekDescriptor(number, 0, io.SeekEnd) // a pipe has no end
	}
	_, err = d.writer.Write(data)
	return l.noteWrite(d, err)
}

func (l *Library) seekDescriptor(number int, offset int64, whence int) (int64, error) {
	d, err := l.descriptor(number)
	switch {
	case err != nil:
		return 0, err
	case whence < io.SeekStart || whence > io.SeekEnd:
		return 0, eInvalid
	case d.file == nil:
		return 0, eIllegalSeek
	default:
		return d.file.Seek(offset, whence)
	}
}

// readNumbered faults only if the data, and not just the count, overruns the buffer.
func (c *call) readNumbered() uint64 {
	room := c.space.Remaining(c.arg(1))
	size := int(min(c.arg(2), room+1))
	c.readBuffer = slices.Grow(c.readBuffer, size)
	buffer := c.readBuffer[:size]
	count, err := c.readDescriptor(c.intArg(0), buffer)
	c.write(c.arg(1), buffer[:count])
	return c.orMinusOne(uint64(count), err)
}

func (c *call) writeNumbered(number int, data []byte) uint64 {
	if c.failed() {
		return minusOne
	}
	return c.orMinusOne(uint64(len(data)), c.writeDescriptor(number, data))
}

func (c *call) writeBuffer() uint64 { return c.writeNumbered(c.intArg(0), c.read(c.arg(1), c.arg(2))) }

// atOffset makes a transfer start at its fourth argument and leave the file's position alone.
func atOffset(transfer function) function {
	return func(c *call) uint64 {
		number := c.intArg(0)
		position, err := c.seekDescriptor(number, 0, io.SeekCurrent)
		if err == nil {
			_, err = c.seekDescriptor(number, int64(c.arg(3)), io.SeekStart)
		}
		if err != nil {
			return c.orMinusOne(0, err)
		}
		count := transfer(c)
		_, err = c.seekDescriptor(number, position, io.SeekStart)
		return c.orMinusOne(count, err)
	}
}

// onFile acts on the descriptor that is the first argument, unless it is a pipe.
func (c *call) onFile(act func(*os.File) error) uint64 {
	d, err := c.descriptor(c.intArg(0))
	switch {
	case err != nil || c.failed():
		return c.orMinusOne(0, err)
	case d.file == nil:
		return c.orMinusOne(0, eInvalid)
	default:
		return c.orMinusOne(0, act(d.file))
	}
}

func (c *call) ftruncate() uint64 {
	size := int64(c.arg(1))
	return c.onFile(func(file *os.File) error { return file.Truncate(size) })
}

func (c *call) fsync() uint64 { return c.onFile((*os.File).Sync) }

func (c *call) isatty() uint64 {
	_, err := c.descriptor(c.intArg(0))
	c.setErrno(cmp.Or[error](err, eNotTerminal))
	return 0
}

func (c *call) lseek() uint64 {
	offset, err := c.seekDescriptor(c.intArg(0), int64(c.arg(1)), c.intArg(2))
	return c.orMinusOne(uint64(offset), err)
}

func (c *call) fstat() uint64 {
	d, err := c.descriptor(c.intArg(0))
	if err != nil {
		return c.orMinusOne(0, err)
	}
	if d.file == nil {
		c.writeStat(pipeStatus)
		return 0
	}
	info, err := d.file.Stat()
	if err == nil {
		c.writeStat(statusOf(info))
	}
	return c.orMinusOne(0, err)
}
