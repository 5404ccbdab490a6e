package core

import (
	"errors"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/memory"
)

// The limits of one thread. docs/host-core.md states them.
const (
	maxDepth      = 250_000
	maxStackBytes = 256 << 20
	// maxReentries bounds builtins that call the program, as they use Go's stack.
	maxReentries = 1000
	// localOverhead is counted for each local, as its bookkeeping outweighs a small one.
	localOverhead = 128
	// maxIdleBytes bounds the registers that are kept for later calls.
	maxIdleBytes = 16 << 20
)

// frame is one call of a function. Its constants stay loaded while it is idle, so
// a later call of the same function need only write the arguments.
type frame struct {
	function   *function
	registers  []uint64
	bytes      uint64
	at         *instruction // running, or waiting for its call to return
	below      *frame       // the caller, or the next idle frame
	firstLocal int          // an index into stack.locals
}

func (f *frame) get(r register) uint64       { return f.registers[r] }
func (f *frame) set(r register, word uint64) { f.registers[r] = word }

// arg returns the i-th of the current instruction's site.args.
func (f *frame) arg(i int) uint64 { return f.get(f.at.site.args[i]) }

func (f *frame) typeOf(value ssa.ValueID) arith.Type { return f.function.Values[value].Type }

type local struct {
	address memory.Address
	bytes   uint64
}

type stack struct {
	top        *frame
	depth      int
	reentries  int
	stackBytes uint64
	locals     []local
	words      []uint64 // the arguments and results of the calls being made
	idle       []*frame // by FuncID
	idleBytes  uint64
}

func stackOverflow(format string, limit int) error {
	return ir.Errorf(ir.Position{}, "stack overflow: "+format, limit).
		WithRemedy("look for endless recursion, or keep large or deep data on the heap")
}

func (s *stack) reserve(bytes uint64) error {
	if bytes > maxStackBytes-s.stackBytes {
		return stackOverflow("frames and locals take more than %d MiB", maxStackBytes>>20)
	}
	s.stackBytes += bytes
	return nil
}

// push starts a call of callee's body.
func (t *Thread) push(callee *function, args []uint64) error {
	if t.depth == maxDepth {
		return stackOverflow("calls nest more than %d deep", maxDepth)
	}
	f := t.takeFrame(callee)
	if err := t.reserve(f.bytes); err != nil {
		return err
	}
	for i, param := range callee.code.params {
		// A call through a pointer of another type may pass wider words.
		f.set(param, args[i]&f.typeOf(callee.Params[i].Value).Mask())
	}
	f.at, f.below, f.firstLocal = &callee.code.instructions[0], t.top, len(t.locals)
	t.top = f
	t.depth++
	return nil
}

func (t *Thread) takeFrame(callee *function) *frame {
	if f := t.idle[callee.id]; f != nil {
		t.idle[callee.id] = f.below
		t.idleBytes -= f.bytes
		return f
	}
	if callee.code == nil {
		callee.code = compile(callee.Func, t.machine.costs)
	}
	words := make([]uint64, registerCount(callee.Func))
	for id, value := range callee.Values {
		if value.Kind != ssa.Local {
			words[registerOf(ssa.ValueID(id))] = t.machine.resolve(value, t.globals)
		}
	}
	return &frame{function: callee, registers: words, bytes: 8 * uint64(len(words))}
}

// pop ends the top frame's call and frees its locals.
func (t *Thread) pop() error {
	f := t.top
	err := t.freeLocals(f.firstLocal)
	t.top = f.below
	t.depth--
	t.stackBytes -= f.bytes
	if t.idleBytes < maxIdleBytes {
		f.below, t.idle[f.function.id] = t.idle[f.function.id], f
		t.idleBytes += f.bytes
	}
	return err
}

func (t *Thread) allocateLocal(at *site, size uint64) (memory.Address, error) {
	bytes := min(size, maxStackBytes) + localOverhead
	if err := t.reserve(bytes); err != nil {
		return 0, err
	}
	address, err := t.Allocate(memory.Allocation{
		Kind: memory.Stack, Name: at.instr.Name, Pos: at.pos, Size: size, Align: at.instr.Align,
	})
	if err != nil {
		t.stackBytes -= bytes
		return 0, err
	}
	t.locals = append(t.locals, local{address, bytes})
	t.checkIfLarge(size)
	return address, nil
}

func (t *Thread) restoreStack(f *frame, mark uint64) error {
	if mark < uint64(f.firstLocal) || mark > uint64(len(t.locals)) {
		return errors.New("the stack is restored to a state that this call does not have")
	}
	return t.freeLocals(int(mark))
}

// freeLocals frees all but the oldest keep locals.
func (t *Thread) freeLocals(keep int) error {
	var failure error
	for _, freed := range t.locals[keep:] {
		if err := t.Free(freed.address, memory.Stack, ""); err != nil {
			failure = err
		}
	}
	t.forgetLocals(keep)
	return failure
}

// forgetLocals takes all but the oldest keep locals off the stack.
func (s *stack) forgetLocals(keep int) {
	for _, forgotten := range s.locals[keep:] {
		s.stackBytes -= forgotten.bytes
	}
	s.locals = s.locals[:keep]
}
