package libc

import (
	"bytes"
	"errors"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/x87"
)

// argumentKind says where a variadic argument travels.
type argumentKind uint8

const (
	integerArgument argumentKind = iota // or a pointer
	doubleArgument
	longDoubleArgument
)

// savedRegisters are those of one kind that a va_list has not reached.
type savedRegisters struct{ next, end, size uint64 }

// arguments walks a va_list, which is also what a variadic function gets as its last argument.
type arguments struct {
	call      *call
	registers [longDoubleArgument + 1]savedRegisters // none holds a long double
	stack     memory.Address
	kinds     map[int]argumentKind // of those that a format names by position, unless integers
	found     [][2]uint64
	taken     int
}

func (c *call) variadic(i int) arguments {
	list := c.arg(i)
	a := arguments{call: c, stack: list}
	switch c.config.VaList {
	case ssa.VaListSysV:
		const integerBytes, vectorSize, allBytes = 6 * wordSize, 16, 176
		saved := c.load(list+2*wordSize, wordSize)
		a.registers[integerArgument] = savedRegisters{saved + c.load(list, intSize), saved + integerBytes, wordSize}
		a.registers[doubleArgument] = savedRegisters{saved + c.load(list+intSize, intSize), saved + allBytes, vectorSize}
		a.stack = c.load(list+wordSize, wordSize)
	case ssa.VaListAAPCS:
		a.stack = c.load(list, wordSize)
	}
	return a
}

func (a *arguments) next() uint64 { return a.take(0) }

// take returns the integer at a position, which counts from 1, or the next one for position 0.
func (a *arguments) take(position int) uint64 { return a.takeWords(position, integerArgument)[0] }

func (a *arguments) takeDouble(position int) uint64 { return a.takeWords(position, doubleArgument)[0] }

func (a *arguments) takeLongDouble(position int) x87.Float {
	a.call.requireLongDouble()
	pair := a.takeWords(position, longDoubleArgument)
	return longDoubleOf(pair[0], pair[1])
}

func (a *arguments) takeWords(position int, kind argumentKind) [2]uint64 {
	if position == 0 {
		a.taken++
		position = a.taken
	}
	for len(a.found) < position-1 && !a.call.failed() {
		a.fetch(a.kinds[len(a.found)+1])
	}
	if len(a.found) < position {
		a.fetch(kind)
	}
	if a.call.failed() {
		return [2]uint64{}
	}
	return a.found[position-1]
}

// fetch does what va_arg does.
func (a *arguments) fetch(kind argumentKind) {
	var pair [2]uint64
	switch registers := &a.registers[kind]; {
	case registers.next < registers.end:
		pair[0] = a.load(registers.next)
		registers.next += registers.size
	case kind == longDoubleArgument:
		a.stack += -a.stack % longDoubleSize
		pair = [2]uint64{a.load(a.stack), a.load(a.stack + wordSize)}
		a.stack += longDoubleSize
	default:
		pair[0] = a.load(a.stack)
		a.stack += wordSize
	}
	a.found = append(a.found, pair)
}

func (a *arguments) load(address memory.Address) uint64 {
	word, err := a.call.space.Load(address, wordSize)
	if fault, ok := errors.AsType[*memory.Fault](err); ok {
		a.call.failf("the call lacks variadic argument %d: %w", len(a.found)+1, fault)
	}
	a.call.check(err)
	a.call.bytesMoved += wordSize
	return word
}

// positionalKinds finds the floating-point arguments that a format of printf names by
// position. Where an argument is depends on the kinds of all before it.
func positionalKinds(format formatReader) map[int]argumentKind {
	if !bytes.Contains(format.rest, []byte("$")) {
		return nil
	}
	kinds := map[int]argumentKind{}
	for len(format.rest) > 0 {
		if format.next() != '%' {
			continue
		}
		position := format.position()
		for format.nextIsOneOf("-+ #'.*$0123456789") {
			format.next()
		}
		kind := doubleArgument
		if format.modifier() == longDoubleSized {
			kind = longDoubleArgument
		}
		if position > 0 && format.nextIsOneOf("eEfFgGaA") {
			kinds[position] = kind
		}
		format.next()
	}
	return kinds
}
