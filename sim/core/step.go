package core

import (
	"errors"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/sim/internal/code"
)

// execute runs register code until an instruction needs [Thread.step], and returns the top frame and its site.
//
// Meanwhile the frames' clock counts up to zero, when a check is due.
func (t *Thread) execute() (frame, *site) {
	f := t.top()
	if at := t.siteOf(f); at.at == f.At && at.in.Kind == code.Exit && at.task != makeCall {
		return f, at
	}
	began := uint64(-charge{cycles: t.nextCheck - min(t.cycles, t.nextCheck)}.packed())
	f.Clock = began
	logged := len(t.calls.Log)
	if t.calls.Run(t.private); len(t.calls.Log) > logged {
		t.dateLog(t.calls.Log[logged:], began)
	}
	f = t.top()
	spent, at := unpack(f.Clock-began), t.siteOf(f)
	t.cycles += spent.cycles
	t.instructions += spent.instructions
	f.At = at.at
	return f, at
}

// step carries out the instruction at which [Thread.execute] left f, the top frame.
//
// It reports whether that is a place for a check. Those are the places where compiled code stops
// too, so that compiling changes nothing but speed.
func (t *Thread) step(f frame, at *site) (pauses bool, err error) {
	switch at.task {
	case makeCall:
		return t.call(f, at)
	case leaveFunction:
		t.returnToCaller(f, at)
		return false, nil
	case trap:
		if at.exit.Unsupported {
			return false, ir.Unsupported(errors.New(at.exit.Reason))
		}
		return false, errors.New(at.exit.Reason)
	case freeLocals:
		pauses, err = true, t.freeLocals(t.firstLocalOf(f))
	case runInstr:
		mayBeInline := t.strand == nil && isBulk(at.instr.Kind) && f.get(at.args[2]) <= maxInlineBytes
		pauses, err = !mayBeInline, t.perform(f, at)
	case makeAccess:
		pauses, err = t.strand != nil, t.access(f, at)
	default:
		pauses = true
	}
	if err == nil {
		f.At++
	}
	return pauses, err
}

// perform runs any SSA instruction but a call or an access.
func (t *Thread) perform(f frame, at *site) error {
	switch kind := at.instr.Kind; kind {
	case ssa.Compute:
		_, err := at.in.Eval(f.Registers())
		return err
	case ssa.Alloca:
		address, err := t.allocateLocal(f, at, f.get(at.args[0]))
		f.set(at.results[0], address)
		return err
	case ssa.StackSave:
		f.set(at.results[0], uint64(len(t.locals)))
		return nil
	case ssa.StackRestore:
		return t.restoreStack(f, f.get(at.args[0]))
	default:
		return t.bulk(kind, f.get(at.args[0]), f.get(at.args[1]), f.get(at.args[2]))
	}
}
