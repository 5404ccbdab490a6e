package core

import (
	"errors"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
)

// step runs the instruction at which [Thread.execute] left f, the top frame.
func (t *Thread) step(f *frame) error {
	in := f.at
	t.pay(in.charge)
	switch in.op {
	case opLoad8, opLoad16, opLoad32, opLoad64, opStore8, opStore16, opStore32, opStore64:
		// Once there are threads, every one of these comes here.
		if err := t.plainAccess(f, in); err != nil {
			return err
		}
		f.at = in.next
		return nil
	case opCall:
		return t.call(f)
	case opReturn:
		return t.returnToCaller(f)
	case opTrap:
		if in.site.exit.Unsupported {
			return ir.Unsupported(errors.New(in.site.exit.Reason))
		}
		return errors.New(in.site.exit.Reason)
	case opSparseSwitch:
		f.at = in.next
		if place, found := slices.BinarySearch(in.site.cases, f.get(in.a)); found {
			f.at = in.site.targets[place]
		}
		return nil
	}
	if err := t.perform(f, in); err != nil {
		return err
	}
	f.at = in.next
	return nil
}

// perform runs any SSA instruction but a call.
func (t *Thread) perform(f *frame, in *instruction) error {
	instr := in.site.instr
	switch instr.Kind {
	case ssa.Compute:
		result, err := instr.Operation.Eval(f.get(in.a), f.get(in.b), f.get(in.c))
		f.set(in.dst, result)
		return err
	case ssa.Alloca:
		address, err := t.allocateLocal(in.site, f.arg(0))
		f.set(in.site.results[0], address)
		return err
	case ssa.StackSave:
		f.set(in.site.results[0], uint64(len(t.locals)))
		return nil
	case ssa.StackRestore:
		return t.restoreStack(f, f.arg(0))
	case ssa.MemCopy, ssa.MemMove, ssa.MemSet:
		return t.bulk(instr.Kind, f.arg(0), f.arg(1), f.arg(2))
	}
	if isAtomic(instr) {
		return t.atomic(f, in.site)
	}
	return t.plainAccess(f, in)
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
