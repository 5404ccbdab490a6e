package libc

import (
	"slices"

	"github.com/weft/weft/internal/sim/memory"
)

// transferFunctions read and write streams without a format.
func transferFunctions() functions {
	fputc := func(c *call) uint64 { return c.putCharacter(c.streamArg(1), c.arg(0)) }
	fgetc := func(c *call) uint64 { return c.getCharacter(c.streamArg(0)) }
	getdelim := func(c *call) uint64 { return c.getDelimited(byte(c.arg(2)), c.streamArg(3)) }
	return functions{
		"fputc": fputc, "putc": fputc,
		"fgetc": fgetc, "getc": fgetc, "__uflow": fgetc,
		"getdelim": getdelim, "__getdelim": getdelim,

		"__overflow": func(c *call) uint64 { return c.putCharacter(c.streamArg(0), c.arg(1)) },
		"putchar":    func(c *call) uint64 { return c.putCharacter(c.stdout, c.arg(0)) },
		"getchar":    func(c *call) uint64 { return c.getCharacter(c.stdin) },
		"getline":    func(c *call) uint64 { return c.getDelimited('\n', c.streamArg(2)) },
		"puts":       (*call).puts,
		"fputs":      (*call).fputs,
		"fwrite":     (*call).fwrite,
		"ungetc":     (*call).ungetc,
		"fgets":      (*call).fgets,
		"fread":      (*call).fread,
	}
}

func (c *call) putCharacter(s *stream, char uint64) uint64 {
	if !c.put(s, []byte{byte(char)}) {
		return minusOne
	}
	return char & 0xff
}

func (c *call) puts() uint64 {
	text := c.stringArg(0)
	if !c.put(c.stdout, text) || !c.put(c.stdout, []byte("\n")) {
		return minusOne
	}
	return uint64(len(text)) + 1
}

func (c *call) fputs() uint64 {
	if !c.put(c.streamArg(1), c.stringArg(0)) {
		return minusOne
	}
	return 1
}

func (c *call) fwrite() uint64 {
	data := c.read(c.arg(0), product(c.arg(1), c.arg(2)))
	if len(data) == 0 || !c.put(c.streamArg(3), data) {
		return 0
	}
	return c.arg(2)
}

func (c *call) getCharacter(s *stream) uint64 {
	if c.peek(s, 0) == eof {
		return minusOne
	}
	return uint64(c.take(s, 1)[0])
}

func (c *call) ungetc() uint64 {
	s := c.streamArg(1)
	if c.intArg(0) == eof || !c.succeeded(s, c.flush(s)) {
		return minusOne
	}
	s.unread = slices.Insert(s.unread, 0, byte(c.arg(0)))
	c.indicate(s, s.indicators&^atEnd)
	return c.arg(0) & 0xff
}

func (c *call) fgets() uint64 {
	size := c.intArg(1)
	line := c.takeLine(c.streamArg(2), '\n', size-1)
	if len(line) == 0 && size != 1 {
		return null
	}
	c.writeString(c.arg(0), line)
	return c.arg(0)
}

func (c *call) getDelimited(delimiter byte, s *stream) uint64 {
	const firstCapacity = 120 // as in glibc
	if s.indicators&hasError != 0 {
		return minusOne
	}
	buffer, capacity := c.load(c.arg(0), wordSize), c.load(c.arg(1), wordSize)
	if buffer == null || capacity == 0 { // either alone means no buffer to glibc
		buffer, capacity = null, 0
	}
	line := c.takeLine(s, delimiter, memory.MaxAllocation)
	if needed := uint64(len(line)) + 1; needed > capacity {
		capacity = max(needed, 2*capacity, firstCapacity)
		if buffer = c.reallocate(buffer, capacity); buffer == null {
			return minusOne
		}
		c.store(c.arg(0), wordSize, buffer)
		c.store(c.arg(1), wordSize, capacity)
	}
	if len(line) == 0 {
		return minusOne
	}
	c.writeString(buffer, line)
	return uint64(len(line))
}

func (c *call) fread() uint64 {
	s, wanted := c.streamArg(3), product(c.arg(1), c.arg(2))
	if wanted == 0 {
		return 0
	}
	var done uint64
	for done < wanted && (len(s.unread) > 0 || c.readAhead(s, wanted-done)) {
		count := min(uint64(len(s.unread)), wanted-done)
		c.write(c.arg(0)+done, c.take(s, int(count)))
		done += count
	}
	return done / c.arg(1)
}
