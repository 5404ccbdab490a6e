package fabric

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// MaxResults is the number of result registers.
const MaxResults = 1 << 16

// modes is a set of [Mode].
type modes uint8

const (
	absent   modes = 1 << Unused
	queued   modes = 1 << Queue
	optional       = absent | queued
	unheld         = optional | 1<<Immediate | 1<<Parameter
	anyMode        = unheld | 1<<Held
	anyEdge        = optional | 1<<Held
)

// form is what the instructions of one kind may contain.
type form struct {
	name     string
	operands [OperandCount]modes
	actor    ir.Kind // whose contracts a memory instruction takes
}

var (
	noOperands      = [OperandCount]modes{absent, absent, absent, absent, absent}
	loopOperands    = [OperandCount]modes{anyMode, anyMode, anyMode, anyEdge, optional}
	gatedOperands   = [OperandCount]modes{unheld, unheld, unheld, optional, optional}
	ungatedOperands = [OperandCount]modes{unheld, unheld, unheld, optional, absent}
)

var forms = []form{
	Empty:     {name: "empty", operands: noOperands},
	Start:     {name: "start", operands: noOperands},
	Compute:   {name: "compute", operands: loopOperands},
	Stream:    {name: "stream", operands: ungatedOperands},
	Carry:     {name: "carry", operands: [OperandCount]modes{queued, unheld, absent, absent, queued}},
	Invariant: {name: "invariant", operands: [OperandCount]modes{queued, absent, absent, absent, queued}},
	Mux:       {name: "mux", operands: [OperandCount]modes{queued, unheld, unheld, absent, absent}},
	Load:      {name: "load", operands: loopOperands, actor: ir.Load},
	Store:     {name: "store", operands: loopOperands, actor: ir.Store},
	AtomicRMW: {name: "atomic_rmw", operands: loopOperands, actor: ir.AtomicRMW},
	CmpXchg:   {name: "cmpxchg", operands: ungatedOperands, actor: ir.CmpXchg},
	Fence:     {name: "fence", operands: gatedOperands, actor: ir.Fence},
	Trap:      {name: "trap", operands: gatedOperands},
	Result:    {name: "result", operands: gatedOperands},
	Lead:      {name: "lead", operands: [OperandCount]modes{queued, queued, absent, absent, absent}},
	Put:       {name: "put", operands: [OperandCount]modes{absent, absent, unheld, optional, absent}, actor: ir.Put},
	Get:       {name: "get", operands: [OperandCount]modes{absent, absent, absent, queued, absent}, actor: ir.Get},
}

func (k Kind) hasOperation() bool { return k == Compute || k == Stream }
func (k Kind) hasType() bool      { return k.AccessesMemory() && k != Fence }

// Check reports the first way in which in is not an instruction. A field that
// does not apply to in must be zero.
func (in *Instruction) Check() error {
	if int(in.Kind) >= len(forms) {
		return fmt.Errorf("%d is not a kind of instruction", in.Kind)
	}
	for _, check := range []func() error{in.checkOperation, in.checkOperands, in.checkLoop, in.checkAccess, in.checkQueues, in.checkOthers} {
		if err := check(); err != nil {
			return fmt.Errorf("%s: %w", in.Kind, err)
		}
	}
	return nil
}

func (in *Instruction) checkOperation() error {
	if !in.Kind.hasOperation() {
		return refuseIf(in.Operation != arith.Operation{}, "it cannot have an operation")
	}
	if in.Kind == Stream && !in.Operation.Op.ComparesIntegers() {
		return fmt.Errorf("%q is not an integer comparison", in.Operation)
	}
	return in.Operation.Check()
}

func (in *Instruction) checkOperands() error {
	waits := in.Kind == Empty || in.Kind == Start
	for i := range in.Operands {
		operand := &in.Operands[i]
		if forms[in.Kind].operands[i]&(1<<operand.Mode) == 0 {
			return fmt.Errorf("operand %s cannot be in mode %s", OperandName(i), operand.Mode)
		}
		if err := operand.check(i <= C); err != nil {
			return fmt.Errorf("operand %s: %w", OperandName(i), err)
		}
		waits = waits || operand.Mode == Queue
	}
	return refuseIf(!waits, "no operand is in mode queue, so it would fire for ever")
}

func (o *Operand) check(isData bool) error {
	isWidth := func(bits uint8) bool { return arith.Type(bits).IsInt() }
	switch {
	case o.Value != 0 && o.Mode != Immediate && o.Mode != Parameter:
		return fmt.Errorf("mode %s has no value", o.Mode)
	case o.Filter > IfTrue:
		return fmt.Errorf("%d is not a filter", o.Filter)
	case !o.HasEdge() && (o.Filter != Always || o.ReadsFlag):
		return fmt.Errorf("mode %s has no flag to read or filter by", o.Mode)
	case !isData && (o.Feedback || o.Cast != Cast{}):
		return errors.New("only a, b and c can have feedback or a cast")
	case o.Feedback && o.Mode == Queue:
		return errors.New("mode queue cannot have feedback")
	case o.Cast != Cast{} && (!isWidth(o.Cast.From) || !isWidth(o.Cast.To)):
		return fmt.Errorf("a cast is between widths of 1 to 64, not from %d to %d", o.Cast.From, o.Cast.To)
	}
	return nil
}

// checkLoop covers the fields that absorb a loop's control.
func (in *Instruction) checkLoop() error {
	feedbacks := 0
	for _, operand := range in.Operands {
		if operand.Feedback {
			feedbacks++
		}
	}
	holds := slices.ContainsFunc(in.Operands[:], func(o Operand) bool { return o.Mode == Held })
	switch {
	case feedbacks > 0 && in.Kind != Compute:
		return errors.New("only compute can have feedback")
	case feedbacks > 1:
		return errors.New("only one operand can have feedback")
	case (holds || feedbacks > 0 || in.Strided) && in.Operands[Gate].Mode != Queue:
		return errors.New("held operands, feedback and strides need a gate")
	}
	return nil
}

func (in *Instruction) checkAccess() error {
	isIndexed := in.Kind.HasAddress() && in.Kind != CmpXchg
	switch {
	case !isIndexed && (in.Scale != 0 || in.Strided):
		return errors.New("it cannot have a scale or a stride")
	case !in.Kind.HasAddress() && in.Offset != 0, !in.Kind.hasType() && in.Access != arith.None:
		return errors.New("it cannot have an offset or an access type")
	case in.Kind.hasType() && (in.Access == arith.None || !in.Access.Valid()):
		return fmt.Errorf("%s is not the type of a value in memory", in.Access)
	}
	if !in.Kind.AccessesMemory() {
		return refuseIf(in.Contract != nil || in.MMIO || in.Speculation != ir.Certain, "it cannot have a contract or a binding")
	}
	return in.checkContract()
}

// checkContract asks the graph verifier, which owns LLVM's rules.
func (in *Instruction) checkContract() error {
	access := ir.Actor{Kind: forms[in.Kind].actor, Type: in.Access, Contract: in.Contract, MMIO: in.MMIO, Speculation: in.Speculation}
	access.Vector, access.Queue = in.Vector, in.Queue
	if atomic, _ := ir.AccessOf(in.Contract); atomic.Granularity == ir.PerLane {
		access.Lane = &ir.Lane{} // a slot runs one lane
	}
	if err := access.VerifyContract(); err != nil {
		return fmt.Errorf("the contract is illegal: %w", err)
	}
	return nil
}

func (in *Instruction) checkOthers() error {
	switch {
	case in.DropsLast && in.Kind != Carry:
		return errors.New("only carry can drop its last token")
	case in.Result != 0 && in.Kind != Result:
		return errors.New("it cannot have a result register")
	case in.Result < 0 || in.Result >= MaxResults:
		return fmt.Errorf("result register %d is not from 0 to %d", in.Result, MaxResults-1)
	}
	return nil
}

func refuseIf(wrong bool, reason string) error {
	if wrong {
		return errors.New(reason)
	}
	return nil
}
