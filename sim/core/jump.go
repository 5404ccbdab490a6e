package core

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim/internal/code"
)

// Mark names a call to which a thread can return once more, as to one of setjmp.
type Mark struct{ Index, Serial uint64 }

// markedCall is a frame as it was during a call.
type markedCall struct {
	serial        uint64
	holder        memory.Address
	at            *site
	depth, locals int
	registers     []uint64
}

// marks lists a thread's marked calls, outermost first.
type marks struct {
	marked     []markedCall
	lastSerial uint64
}

// jump is the error that carries a thread out of the builtins between it and a frame further down.
type jump struct {
	depth int
	// arrive makes that frame go on, once it is the top one.
	arrive func(*Thread, frame) error
}

// IsJump reports whether err is no fault, but a longjmp or an exception on its way.
func IsJump(err error) bool { return errors.As(err, new(*jump)) }

func (*jump) Error() string { return "a jump leads out of the thread" }

// MarkCall marks the call that a builtin is serving. The mark lasts until its function returns, until
// the memory at holder is freed, or until the same call is marked again for that holder.
func (t *Thread) MarkCall(holder memory.Address) (Mark, error) {
	const searched, threadShift = 64, 48
	f := t.top()
	if f.Frame == nil {
		return Mark{}, errors.New("no function of the program has called it")
	}
	for len(t.marked) > 0 {
		if last := t.marked[len(t.marked)-1]; t.isOpen(last) && t.Space().Remaining(last.holder) > 0 {
			break
		}
		t.marked = t.marked[:len(t.marked)-1]
	}
	call := markedCall{
		holder: holder, at: t.siteOf(f), depth: f.depth(), locals: len(t.locals),
		registers: slices.Clone(f.Registers()[code.Argument(0):]),
	}
	for i := len(t.marked) - 1; i >= max(0, len(t.marked)-searched); i-- {
		if old := &t.marked[i]; old.holder == holder && old.at == call.at && old.depth == call.depth {
			call.serial = old.serial
			*old = call
			return Mark{uint64(i), call.serial}, nil
		}
	}
	t.lastSerial++
	call.serial = uint64(t.id)<<threadShift | t.lastSerial
	t.marked = append(t.marked, call)
	return Mark{uint64(len(t.marked) - 1), call.serial}, nil
}

// isOpen reports whether the marked function still runs at its depth.
func (t *Thread) isOpen(call markedCall) bool {
	f := t.top()
	if f.Frame == nil || f.depth() < call.depth {
		return false
	}
	for f.depth() > call.depth {
		f = f.below()
	}
	return t.siteOf(f).function == call.at.function
}

// JumpTo returns the error that a builtin must return to make a marked call give result. It is nil if the mark has lapsed.
func (t *Thread) JumpTo(mark Mark, result uint64) error {
	if mark.Index >= uint64(len(t.marked)) || t.marked[mark.Index].serial != mark.Serial || !t.isOpen(t.marked[mark.Index]) {
		return nil
	}
	call := t.marked[mark.Index]
	return &jump{depth: call.depth, arrive: func(t *Thread, f frame) error { return t.returnAgain(f, call, result) }}
}

func (t *Thread) returnAgain(f frame, call markedCall, result uint64) error {
	copy(f.Registers()[code.Argument(0):], call.registers)
	if len(call.at.results) > 0 {
		f.set(call.at.results[0], result&call.at.resultMasks[0])
	}
	f.At = call.at.at + 1
	return t.freeLocals(max(t.firstLocalOf(f), min(call.locals, len(t.locals))))
}

// land completes a jump that leads no further than outermost, and returns any other error.
func (t *Thread) land(err error, outermost frame) error {
	j, jumps := errors.AsType[*jump](err)
	if !jumps || j.depth < outermost.depth() {
		return err
	}
	for t.depth() > j.depth {
		if err := t.freeLocals(t.firstLocalOf(t.top())); err != nil {
			return err
		}
		t.calls.Pop()
	}
	t.finishMoves()
	t.checkSoon()
	return j.arrive(t, t.top())
}
