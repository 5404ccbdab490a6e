package core

import (
	"errors"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native"
)

// The limits of one thread. docs/reference/host-core.md states them.
const (
	maxDepth      = 250_000
	maxStackBytes = 256 << 20
	// maxReentries bounds builtins that call the program, as they use Go's stack.
	maxReentries = 1000
	// localOverhead is counted for each local, as its bookkeeping outweighs a small one.
	localOverhead = 128
)

// frame is one call of a function.
type frame struct {
	*native.Frame
}

func (f frame) below() frame { return frame{f.Below} }

// depth counts from 1.
func (f frame) depth() int { return maxDepth - int(f.Room.Calls) }

func (f frame) get(r code.Register) uint64 { return f.Registers()[r] }

func (f frame) set(r code.Register, word uint64) { f.Registers()[r] = word }

type local struct {
	address memory.Address
	bytes   int32
	depth   int32 // of its frame
}

type stack struct {
	calls     native.Stack
	reentries int
	locals    []local
	words     []uint64 // the arguments and results of the calls being made
}

// top has a nil Frame if no function is running.
func (s *stack) top() frame { return frame{s.calls.Top} }

func (s *stack) depth() int {
	if s.calls.Top == nil {
		return 0
	}
	return s.top().depth()
}

func (t *Thread) siteOf(f frame) *site { return t.machine.sites[f.Function.ID][f.At] }

func stackOverflow(format string, limit int) error {
	return ir.Errorf(ir.Position{}, "stack overflow: "+format, limit).
		WithRemedy("look for endless recursion, or keep large or deep data on the heap")
}

func take(room *native.Room, cost native.Room) error {
	switch {
	case cost.Calls > room.Calls:
		return stackOverflow("calls nest more than %d deep", maxDepth)
	case cost.Bytes > room.Bytes:
		return stackOverflow("frames and locals take more than %d MiB", maxStackBytes>>20)
	}
	room.Calls, room.Bytes = room.Calls-cost.Calls, room.Bytes-cost.Bytes
	return nil
}

// push starts a call of callee's body.
func (t *Thread) push(callee *function, args []uint64) error {
	if callee.body == nil {
		callee.body = t.machine.compile(callee)
	}
	room := native.Room{Calls: maxDepth, Bytes: maxStackBytes}
	if caller := t.calls.Top; caller != nil {
		room = caller.Room
	}
	if err := take(&room, callee.body.Cost); err != nil {
		return err
	}
	f, isNew := t.calls.Push(&callee.body.Function)
	f.Room = room
	registers := f.Registers()
	if isNew {
		for _, variable := range callee.body.threadLocals {
			registers[variable.cell] = t.globals[variable.global]
		}
	}
	for i, mask := range callee.body.paramMasks {
		// A call through a pointer of another type may pass wider words.
		registers[code.Argument(i)] = args[i] & mask
	}
	return nil
}

func (t *Thread) allocateLocal(f frame, at *site, size uint64) (memory.Address, error) {
	bytes := int32(min(size, maxStackBytes)) + localOverhead
	if err := take(&f.Room, native.Room{Bytes: bytes}); err != nil {
		return 0, err
	}
	address, err := t.Allocate(memory.Allocation{
		Kind: memory.Stack, Name: at.instr.Name, Pos: at.pos, Size: size, Align: at.instr.Align,
	})
	if err != nil {
		return 0, err
	}
	t.locals = append(t.locals, local{address, bytes, int32(f.depth())})
	t.checkIfLarge(size)
	return address, nil
}

// firstLocalOf returns an index into locals, given the top frame.
func (s *stack) firstLocalOf(f frame) int {
	first, depth := len(s.locals), int32(f.depth())
	for first > 0 && s.locals[first-1].depth >= depth {
		first--
	}
	return first
}

func (t *Thread) restoreStack(f frame, mark uint64) error {
	count := uint64(len(t.locals))
	if mark > count || mark < count && int(t.locals[mark].depth) != f.depth() {
		return errors.New("the stack is restored to a state that this call does not have")
	}
	return t.freeLocals(int(mark))
}

// freeLocals frees all but the oldest keep locals, which must leave only the top frame with fewer.
func (t *Thread) freeLocals(keep int) error {
	var failure error
	for _, freed := range t.locals[keep:] {
		if err := t.Free(freed.address, memory.Stack, ""); err != nil {
			failure = err
		}
		t.calls.Top.Room.Bytes += freed.bytes
	}
	t.locals = t.locals[:keep]
	return failure
}
