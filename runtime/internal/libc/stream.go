package libc

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
)

const (
	bufferSize = 4096
	// fileStructSize is the size of a FILE. It is all zeros but for its indicators,
	// which sends the inline functions of stdio.h to __uflow and __overflow.
	fileStructSize = 216
)

// indicators are the flags of a FILE that stdio.h reads directly.
type indicators uint8

const (
	atEnd    indicators = 0x10
	hasError indicators = 0x20
)

// buffering is a mode of setvbuf.
type buffering int

const (
	fullyBuffered buffering = iota
	lineBuffered
	unbuffered
)

// stream is a FILE. At most one of unread and unwritten holds anything.
type stream struct {
	address    memory.Address
	number     int // of its descriptor
	flags      openFlags
	buffering  buffering
	indicators indicators
	unread     []byte
	unwritten  []byte
}

func (l *Library) standardDescriptors() []*descriptor {
	return []*descriptor{
		{name: "stdin", reader: cmp.Or[io.Reader](l.config.Stdin, strings.NewReader(""))},
		{name: "stdout", writer: cmp.Or(l.config.Stdout, io.Discard)},
		{name: "stderr", writer: cmp.Or(l.config.Stderr, io.Discard)},
	}
}

func (l *Library) openStandardStreams() error {
	l.descriptors = l.standardDescriptors()
	l.stdin = &stream{number: 0, flags: readOnly}
	l.stdout = &stream{number: 1, flags: writeOnly}
	l.stderr = &stream{number: 2, flags: writeOnly, buffering: unbuffered}
	allocate := l.space.Allocate
	return cmp.Or(l.register(l.stdin, allocate), l.register(l.stdout, allocate), l.register(l.stderr, allocate))
}

// register gives s its address.
func (l *Library) register(s *stream, allocate func(memory.Allocation) (memory.Address, error)) error {
	var err error
	if s.address, err = allocate(memory.Allocation{Kind: memory.Global, Name: "FILE", Size: fileStructSize, Align: wordSize}); err == nil {
		l.streams[s.address] = s
	}
	return err
}

// streamArg fails the call if argument i is not a stream, and then returns one
// on which nothing works.
func (c *call) streamArg(i int) *stream {
	address := c.arg(i)
	if s, ok := c.streams[address]; ok {
		return s
	}
	c.read(address, 1) // a null or closed stream is best told as a fault
	c.failf("%#x is not an open FILE", address)
	return &stream{number: -1}
}

func (c *call) indicate(s *stream, now indicators) {
	if s.indicators != now {
		s.indicators = now
		// Not a store: a stream's own lock keeps this from racing.
		c.check(c.space.Store(s.address, 1, uint64(now)))
	}
}

// succeeded records err, if there is one, in s and in errno.
func (c *call) succeeded(s *stream, err error) bool {
	if err != nil {
		c.indicate(s, s.indicators|hasError)
		c.setErrno(err)
	}
	return err == nil
}

func (l *Library) flush(s *stream) error {
	data := s.unwritten
	if len(data) == 0 {
		return nil
	}
	s.unwritten = data[:0]
	return l.writeDescriptor(s.number, data)
}

func (l *Library) flushAll() error {
	var failures []error
	for _, address := range slices.Sorted(maps.Keys(l.streams)) {
		failures = append(failures, l.flush(l.streams[address]))
	}
	return errors.Join(failures...)
}

// giveBack returns to the file what s has read ahead. A pipe takes nothing back.
func (l *Library) giveBack(s *stream) {
	if len(s.unread) == 0 {
		return
	}
	if _, err := l.seekDescriptor(s.number, -int64(len(s.unread)), io.SeekCurrent); err == nil {
		s.unread = nil
	}
}

// put writes data to s and reports success.
func (c *call) put(s *stream, data []byte) bool {
	if c.failed() {
		return false
	}
	if len(data) == 0 {
		return true
	}
	if !s.flags.writes() {
		return c.succeeded(s, eBadFile)
	}
	c.giveBack(s)
	c.bytesMoved += uint64(len(data))
	s.unwritten = append(s.unwritten, data...)
	endsLine := s.buffering == lineBuffered && bytes.IndexByte(data, '\n') >= 0
	if endsLine || s.buffering == unbuffered || len(s.unwritten) >= bufferSize {
		return c.succeeded(s, c.flush(s))
	}
	return true
}

// readAhead adds to s.unread and reports whether there was anything to add. An unbuffered
// stream takes no more from its file than is needed.
func (c *call) readAhead(s *stream, needed uint64) bool {
	if c.failed() || s.indicators&atEnd != 0 {
		return false
	}
	if !s.flags.reads() {
		return c.succeeded(s, eBadFile)
	}
	if !c.succeeded(s, c.flush(s)) {
		return false
	}
	c.stop(c.thread.Context().Err()) // the input may be endless
	held, size := len(s.unread), bufferSize
	if s.buffering == unbuffered {
		size = int(min(needed, bufferSize))
	}
	buffer := slices.Grow(s.unread, size)
	count, err := c.readDescriptor(s.number, buffer[held:held+size])
	s.unread = buffer[:held+count]
	if c.succeeded(s, err) && count == 0 {
		c.indicate(s, s.indicators|atEnd)
	}
	return count > 0
}

// peek returns the character that is i ahead, or eof.
func (c *call) peek(s *stream, i int) int {
	for len(s.unread) <= i {
		if !c.readAhead(s, 1) {
			return eof
		}
	}
	return int(s.unread[i])
}

// take consumes count bytes that have been read ahead.
func (c *call) take(s *stream, count int) []byte {
	taken := s.unread[:count]
	s.unread = s.unread[count:]
	c.bytesMoved += uint64(count)
	return taken
}

// takeLine consumes up to limit bytes, and stops after the delimiter.
func (c *call) takeLine(s *stream, delimiter byte, limit int) []byte {
	var line []byte
	for len(line) < limit && c.peek(s, 0) != eof {
		chunk := s.unread[:min(len(s.unread), limit-len(line))]
		if end := bytes.IndexByte(chunk, delimiter); end >= 0 {
			return append(line, c.take(s, end+1)...)
		}
		line = append(line, c.take(s, len(chunk))...)
	}
	return line
}
