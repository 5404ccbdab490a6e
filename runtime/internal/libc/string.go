package libc

import (
	"bytes"

	"github.com/weft/weft/internal/sim/memory"
)

func stringFunctions() functions {
	return functions{
		"strlen":      func(c *call) uint64 { return uint64(len(c.stringArg(0))) },
		"strnlen":     func(c *call) uint64 { return uint64(len(c.readString(c.arg(0), c.arg(1)))) },
		"wcslen":      (*call).wcslen,
		"stpcpy":      (*call).stpcpy,
		"strcpy":      returningFirst((*call).stpcpy),
		"stpncpy":     (*call).stpncpy,
		"strncpy":     returningFirst((*call).stpncpy),
		"strcat":      func(c *call) uint64 { return c.concatenate(noLimit) },
		"strncat":     func(c *call) uint64 { return c.concatenate(c.arg(2)) },
		"strdup":      func(c *call) uint64 { return c.allocateString(c.stringArg(0)) },
		"strndup":     func(c *call) uint64 { return c.allocateString(c.readString(c.arg(0), c.arg(1))) },
		"strcmp":      func(c *call) uint64 { return c.compare(noLimit, sameCase) },
		"strcoll":     func(c *call) uint64 { return c.compare(noLimit, sameCase) },
		"strncmp":     func(c *call) uint64 { return c.compare(c.arg(2), sameCase) },
		"strcasecmp":  func(c *call) uint64 { return c.compare(noLimit, toLower) },
		"strncasecmp": func(c *call) uint64 { return c.compare(c.arg(2), toLower) },
		"strchr":      (*call).strchr,
		"index":       (*call).strchr,
		"strchrnul":   (*call).strchrnul,
		"strrchr":     (*call).strrchr,
		"rindex":      (*call).strrchr,
		"strstr":      func(c *call) uint64 { return c.findString(func(text []byte) []byte { return text }) },
		"strcasestr":  func(c *call) uint64 { return c.findString(lowered) },
		"strxfrm":     (*call).strxfrm,
		"strspn":      func(c *call) uint64 { return c.skipIn(c.arg(0), c.stringArg(1)) - c.arg(0) },
		"strcspn":     func(c *call) uint64 { return c.skipUntil(c.arg(0), c.stringArg(1)) - c.arg(0) },
		"strpbrk":     (*call).strpbrk,
		"strtok":      (*call).strtok,
		"strtok_r":    (*call).strtokR,
		"strsep":      (*call).strsep,
	}
}

// wcslen is here because clang turns a search for a zero int into it.
func (c *call) wcslen() uint64 {
	var length uint64
	for c.load(c.arg(0)+length*intSize, intSize) != 0 {
		length++
	}
	return length
}

func (c *call) stpcpy() uint64 {
	text := c.stringArg(1)
	c.writeString(c.arg(0), text)
	return c.arg(0) + uint64(len(text))
}

func (c *call) stpncpy() uint64 {
	text := c.readString(c.arg(1), c.arg(2))
	length := uint64(len(text))
	c.write(c.arg(0), text)
	c.fill(c.arg(0)+length, 0, c.arg(2)-length)
	return c.arg(0) + length
}

func (c *call) concatenate(limit uint64) memory.Address {
	end := c.arg(0) + uint64(len(c.stringArg(0)))
	c.writeString(end, c.readString(c.arg(1), limit))
	return c.arg(0)
}

func sameCase(char int) int { return char }

func (c *call) compare(limit uint64, fold func(int) int) uint64 {
	leftStart, rightStart := c.arg(0), c.arg(1)
	same := commonPrefix(c.space.Bytes(leftStart), c.space.Bytes(rightStart), limit, fold)
	c.read(leftStart, same)
	c.read(rightStart, same)
	for i := same; i < limit; i++ {
		left, right := fold(int(c.byteAt(leftStart+i))), fold(int(c.byteAt(rightStart+i)))
		if left != right || left == 0 {
			return uint64(left - right)
		}
	}
	return 0
}

// commonPrefix counts the characters that two strings share at their start, up to a limit.
func commonPrefix(left, right []byte, limit uint64, fold func(int) int) uint64 {
	left = left[:min(limit, uint64(len(left)), uint64(len(right)))]
	for i, char := range left {
		if char == 0 || char != right[i] && fold(int(char)) != fold(int(right[i])) {
			return uint64(i)
		}
	}
	return uint64(len(left))
}

// skipIn returns the address of the first character that is not in set.
func (c *call) skipIn(address memory.Address, set []byte) memory.Address {
	var stays [256]bool
	for _, char := range set {
		stays[char] = true
	}
	return c.skipWhile(address, func(char byte) bool { return stays[char] })
}

// skipUntil returns the address of the first character in set, or of the terminator.
func (c *call) skipUntil(address memory.Address, set []byte) memory.Address {
	stops := [256]bool{0: true}
	for _, char := range set {
		stops[char] = true
	}
	return c.skipWhile(address, func(char byte) bool { return !stops[char] })
}

// skipWhile returns the address of the first character that fails a test, as the terminator must.
func (c *call) skipWhile(address memory.Address, passes func(char byte) bool) memory.Address {
	// One read covers the characters that the space holds. A system simulator's come one by one.
	var length uint64
	for _, char := range c.space.Bytes(address) {
		if !passes(char) {
			break
		}
		length++
	}
	c.read(address, length)
	for address += length; passes(c.byteAt(address)); {
		address++
	}
	return address
}

func (c *call) strchrnul() uint64 { return c.skipUntil(c.arg(0), []byte{byte(c.arg(1))}) }

func (c *call) strchr() uint64 {
	address := c.strchrnul()
	if c.byteAt(address) != byte(c.arg(1)) {
		return null
	}
	return address
}

func (c *call) strrchr() uint64 {
	text, wanted := c.stringArg(0), byte(c.arg(1))
	if wanted == 0 {
		return found(c.arg(0), len(text))
	}
	return found(c.arg(0), bytes.LastIndexByte(text, wanted))
}

// findString looks at twice as much text each time, so that finding every match in a
// long text takes linear time.
func (c *call) findString(fold func([]byte) []byte) uint64 {
	wanted := fold(c.stringArg(1))
	available := c.space.Remaining(c.arg(0))
	for limit := uint64(len(wanted)) + 1; ; {
		text := c.readString(c.arg(0), limit)
		if index := bytes.Index(fold(text), wanted); index >= 0 || uint64(len(text)) < limit {
			return found(c.arg(0), index)
		}
		limit = max(min(2*limit, available), limit+1)
	}
}

// lowered leaves alone the bytes outside ASCII, unlike bytes.ToLower.
func lowered(text []byte) []byte {
	result := make([]byte, len(text))
	for i, char := range text {
		result[i] = byte(toLower(int(char)))
	}
	return result
}

func (c *call) strxfrm() uint64 {
	text := c.stringArg(1)
	c.writeBounded(c.arg(0), text, c.arg(2))
	return uint64(len(text))
}

func (c *call) strpbrk() uint64 {
	address := c.skipUntil(c.arg(0), c.stringArg(1))
	if c.byteAt(address) == 0 {
		return null
	}
	return address
}

// nextToken cuts a token from the string at start and says where the rest begins.
func (c *call) nextToken(start memory.Address, separators []byte) (token, rest memory.Address) {
	token = c.skipIn(start, separators)
	if c.byteAt(token) == 0 {
		return null, token
	}
	end := c.skipUntil(token, separators)
	if c.byteAt(end) == 0 {
		return token, end
	}
	c.store(end, 1, 0)
	return token, end + 1
}

func (c *call) strtok() uint64 {
	c.useHiddenState("the state of strtok")
	start := c.arg(0)
	if start == null {
		start = c.tokenRest
	}
	token, rest := c.nextToken(start, c.stringArg(1))
	c.tokenRest = rest
	return token
}

func (c *call) strtokR() uint64 {
	start := c.arg(0)
	if start == null {
		start = c.load(c.arg(2), wordSize)
	}
	token, rest := c.nextToken(start, c.stringArg(1))
	c.store(c.arg(2), wordSize, rest)
	return token
}

func (c *call) strsep() uint64 {
	token := c.load(c.arg(0), wordSize)
	if token == null {
		return null
	}
	rest := null
	if end := c.skipUntil(token, c.stringArg(1)); c.byteAt(end) != 0 {
		c.store(end, 1, 0)
		rest = end + 1
	}
	c.store(c.arg(0), wordSize, rest)
	return token
}
