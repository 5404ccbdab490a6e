package libc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/core"
)

// The cost of a call.
const (
	callCycles    = 20
	bytesPerCycle = 8
)

const (
	null     memory.Address = 0
	minusOne                = ^uint64(0) // also EOF, as a result
	noLimit                 = ^uint64(0)

	intSize  = 4
	wordSize = 8

	searchChunk = 256
)

// call is one call of a library function.
//
// Its first error sticks and ends the program. From then on reads give nothing
// and writes do nothing, so a function checks failed only to leave a loop or
// before it touches the world outside.
type call struct {
	*Library
	name         string
	thread       *core.Thread
	args         []uint64
	secondResult uint64
	bytesMoved   uint64
	err          error
}

func (c *call) failed() bool { return c.err != nil }

// stop ends the program with err as it is.
func (c *call) stop(err error) {
	if c.err == nil {
		c.err = err
	}
}

// check ends the program if err is not nil, and says which call was at fault.
func (c *call) check(err error) {
	if err != nil {
		c.stop(ir.Errorf(c.thread.Pos(), "%s: %w", symbol.Readable(c.name), err))
	}
}

func (c *call) failf(format string, args ...any) { c.check(fmt.Errorf(format, args...)) }

func (c *call) refuse(cause, remedy string) {
	c.stop(ir.Unsupported(ir.Errorf(c.thread.Pos(), "%s: %s", symbol.Readable(c.name), cause).WithRemedy("%s", remedy)))
}

func (c *call) arg(i int) uint64 {
	if i >= len(c.args) {
		c.refuse("the call passes too few arguments", "include the header that declares the function")
		return 0
	}
	return c.args[i]
}

func (c *call) intArg(i int) int { return int(int32(c.arg(i))) }

func (c *call) stringArg(i int) []byte { return c.readString(c.arg(i), noLimit) }

// touch lets the race detector know of an access.
func (c *call) touch(address memory.Address, size uint64, write bool) {
	if !c.failed() {
		c.stop(c.thread.Touch(address, size, write, c.name))
	}
}

// read returns size bytes of simulated memory, which the caller must not change.
func (c *call) read(address memory.Address, size uint64) []byte {
	if c.touch(address, size, false); c.failed() {
		return nil
	}
	available := c.space.Bytes(address)
	if uint64(len(available)) < size {
		return c.fetch(address, size)
	}
	c.bytesMoved += size
	return available[:size:size]
}

// fetch is read for bytes that the space does not hold: they are elsewhere, or do not exist.
func (c *call) fetch(address memory.Address, size uint64) []byte {
	if remaining := c.space.Remaining(address); remaining < size {
		c.check(c.space.Check(address+remaining, 1, false))
		return nil
	}
	data := make([]byte, size)
	if c.check(c.space.Read(address, data)); c.failed() {
		return nil
	}
	c.bytesMoved += size
	return data
}

// readUntil returns the bytes before the first stop, or limit bytes if it is not among them.
func (c *call) readUntil(address memory.Address, stop byte, limit uint64) []byte {
	length := c.search(address, stop, limit)
	if length < limit {
		c.use(address+length, 1)
		c.touch(address+length, 1, false)
	}
	return c.read(address, length)
}

// search returns the length for readUntil, and fetches little more than that to find it.
func (c *call) search(address memory.Address, stop byte, limit uint64) uint64 {
	if !c.space.IsDelegated() {
		available := c.space.Bytes(address)
		if index := bytes.IndexByte(available[:min(limit, uint64(len(available)))], stop); index >= 0 {
			return uint64(index)
		}
		return limit
	}
	var buffer [searchChunk]byte
	end := min(limit, c.space.Remaining(address))
	for offset := uint64(0); offset < end && !c.failed(); offset += searchChunk {
		chunk := buffer[:min(end-offset, searchChunk)]
		c.check(c.space.Read(address+offset, chunk))
		if index := bytes.IndexByte(chunk, stop); index >= 0 {
			return offset + uint64(index)
		}
	}
	return limit
}

// readString returns at most limit bytes of a C string, without its terminator.
func (c *call) readString(address memory.Address, limit uint64) []byte {
	return c.readUntil(address, 0, limit)
}

// byteAt lets a function read only as much of a string as it needs.
func (c *call) byteAt(address memory.Address) byte {
	c.use(address, 1)
	if one := c.read(address, 1); one != nil {
		return one[0]
	}
	return 0
}

func (c *call) load(address memory.Address, size int) uint64 {
	var word [wordSize]byte
	copy(word[:], c.read(address, uint64(size)))
	return binary.LittleEndian.Uint64(word[:])
}

func (c *call) write(address memory.Address, data []byte) {
	if c.touch(address, uint64(len(data)), true); !c.failed() {
		c.bytesMoved += uint64(len(data))
		c.check(c.space.Write(address, data))
	}
}

func (c *call) fill(address memory.Address, value byte, size uint64) {
	if c.touch(address, size, true); !c.failed() {
		c.check(c.space.Fill(address, value, size))
	}
	if !c.failed() {
		c.bytesMoved += size
	}
}

func (c *call) writeString(address memory.Address, text []byte) {
	c.write(address, text)
	c.store(address+uint64(len(text)), 1, 0)
}

// writeBounded writes as much of a string as fits in size bytes with its terminator.
func (c *call) writeBounded(address memory.Address, text []byte, size uint64) {
	if size > 0 {
		c.writeString(address, text[:min(size-1, uint64(len(text)))])
	}
}

func (c *call) store(address memory.Address, size int, value uint64) {
	var word [wordSize]byte
	binary.LittleEndian.PutUint64(word[:], value)
	c.write(address, word[:size])
}

// storeIfWanted stores a word through a pointer that may be null.
func (c *call) storeIfWanted(address memory.Address, value uint64) {
	if address != null {
		c.store(address, wordSize, value)
	}
}

// staticData is [Library.static] within a call.
func (c *call) staticData(name string, initial []byte) memory.Address {
	c.noteHiddenState() // the address depends on which statics were allocated before
	address, err := c.static(name, initial)
	c.check(err)
	return address
}

// useHiddenState shows the race detector a change to state that glibc guards with no lock.
func (c *call) useHiddenState(name string) {
	c.touch(c.staticData(name, []byte{0}), 1, true)
}

// variable returns the address of one of the library's variables, which the program may have defined itself.
func (c *call) variable(symbol string) memory.Address {
	if address, ok := c.thread.Symbol(symbol); ok {
		return address
	}
	address, _, err := c.Global(symbol)
	c.check(err)
	return address
}

// constantString returns the address of text, which is the same each time.
func (c *call) constantString(text string) memory.Address {
	return c.staticData("string "+text, terminated([]byte(text)))
}

// callBack runs a function of the program and returns its result.
func (c *call) callBack(function memory.Address, args ...uint64) uint64 {
	var result [1]uint64
	if !c.failed() {
		c.stop(c.thread.CallAddress(function, args, result[:]))
	}
	return result[0]
}

func returning(result uint64) function { return func(*call) uint64 { return result } }

// procedure makes a function without a result.
func procedure(run func(*call)) function {
	return func(c *call) uint64 {
		run(c)
		return 0
	}
}

func returningFirst(run function) function {
	return func(c *call) uint64 {
		run(c)
		return c.arg(0)
	}
}

func words(values ...uint64) []byte {
	var data []byte
	for _, value := range values {
		data = binary.LittleEndian.AppendUint64(data, value)
	}
	return data
}

func terminated(text []byte) []byte { return slices.Concat(text, []byte{0}) }

// product multiplies a count by a size. It saturates, so that an overflow is
// too large for any allocation.
func product(count, size uint64) uint64 {
	if size != 0 && count > math.MaxUint64/size {
		return math.MaxUint64
	}
	return count * size
}
