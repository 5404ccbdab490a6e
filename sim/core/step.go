package core

import (
	"errors"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
)

// execute runs register code until an instruction needs [Thread.step], and returns the top frame.
//
// Meanwhile the frames' clock counts up to zero, when a check is due.
func (t *Thread) execute() frame {
	began := uint64(-charge{cycles: t.nextCheck - min(t.cycles, t.nextCheck)}.packed())
	t.calls.Top.Clock = began
	logged := len(t.calls.Log)
	if t.calls.Run(t.private); len(t.calls.Log) > logged {
		t.dateLog(t.calls.Log[logged:], began)
	}
	spent := unpack(t.calls.Top.Clock - began)
	t.cycles += spent.cycles
	t.instructions += spent.instructions
	return t.top()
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
		t.returnToCaller(f)
		return false, nil
	case trap:
		if at.exit.Unsupported {
			return false, ir.Unsupported(errors.New(at.exit.Reason))
		}
		return false, errors.New(at.exit.Reason)
	case freeLocals:
		pauses, err = true, t.freeLocals(t.firstLocalOf(f))
	case runInstr:
		pauses, err = true, t.perform(f, at)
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
		_, err := f.Instr().Eval(f.Registers())
		return err
	case ssa.Alloca:
		address, err := t.allocateLocal(f, at, f.arg(0))
		f.setResult(0, address)
		return err
	case ssa.StackSave:
		f.setResult(0, uint64(len(t.locals)))
		return nil
	case ssa.StackRestore:
		return t.restoreStack(f, f.arg(0))
	default:
		return t.bulk(kind, f.arg(0), f.arg(1), f.arg(2))
	}
}

// bulk copies or fills memory; source is an address or the byte to fill with.
func (t *Thread) bulk(kind ssa.InstrKind, to, source, size uint64) error {
	if err := t.moveBytes(kind, to, source, size); err != nil {
		return err
	}
	t.Spend(t.machine.costs.bulk(kind, size))
	t.finishMoves()
	t.checkIfLarge(size)
	return nil
}

func (t *Thread) moveBytes(kind ssa.InstrKind, to, source, size uint64) error {
	if kind != ssa.MemSet {
		if err := t.Touch(source, size, false, ""); err != nil {
			return err
		}
	}
	if err := t.Touch(to, size, true, ""); err != nil {
		return err
	}
	if kind == ssa.MemSet {
		return t.Space().Fill(to, byte(source), size)
	}
	return t.Space().Move(to, source, size)
}
