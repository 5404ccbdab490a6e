package code

import "github.com/weft/weft/ir/arith"

// The registers that every function begins with. Its own follow them.
const (
	// Clock is a function's only global. A call hands it on, and a return hands it back.
	Clock Register = 1
	// firstArgument follows the cells in which a stack keeps its links.
	firstArgument Register = 8
)

// HeaderBytes is the size of the part of a function's frame that comes before its arguments.
const HeaderBytes = 8 * int(firstArgument)

// Signature stands for the types of a call's arguments and results. It is not 0.
type Signature int32

// NewFunction returns a program that others can call, with cells for so many arguments or results.
func NewFunction(words int) *Program {
	p := NewProgram()
	p.Global()
	p.NewRegisters(Cell, int(firstArgument-Clock)-1+words)
	return p
}

// Argument returns the cell in which a function finds its i-th argument.
func Argument(i int) Register { return firstArgument + Register(i) }

// Call adds an [Exit] that asks for a call of the function whose simulated address is in callee.
// Compiled code makes the call itself if it can, and the callee's [Return] then comes straight back.
func (p *Program) Call(callee Register, signature Signature, args, results []Register) PC {
	at := p.Exit(args, results)
	p.instrs[at].A, p.instrs[at].Scale = callee, int32(signature)
	return at
}

// Signature returns 0 unless the instruction, which is one of a function, came from [Program.Call].
func (in *Instr) Signature() Signature {
	if in.Kind != Exit {
		return 0
	}
	return Signature(in.Scale)
}

// GuardClock adds a guard that ends the run unless the [Clock] is negative.
func (p *Program) GuardClock() PC {
	return p.Append(Instr{Kind: Branch, Operation: Word(arith.SGe), A: Clock, Target: Open})
}

func (in *Instr) guardsClock() bool {
	return in.Kind == Branch && in.Target == Open && in.A == Clock && in.B == Zero && in.Operation.Op == arith.SGe && !in.Negated
}

// CanCharge reports whether an instruction is a [Jump], or a [Branch] that compares integers.
func (in *Instr) CanCharge() bool {
	return in.Kind == Jump || in.Kind == Branch && in.Operation.Op.ComparesIntegers()
}

// Charge makes an instruction that can, and whose target will not stay [Open], first add to its
// function's [Clock]. That spares the interpreter an instruction in each block.
func (in *Instr) Charge(amount int64) { in.Scale, in.Offset = int32(amount>>32), int32(amount) }

// Charged returns the amount that a jump or a branch adds to the [Clock].
func (in *Instr) Charged() uint64 { return uint64(in.Scale)<<32 | uint64(uint32(in.Offset)) }

// decodeCharge follows decode. A branch back to a guard of the clock also does the guard's work.
func (p *Program) decodeCharge(in *Instr) {
	if !in.CanCharge() || in.Charged() == 0 {
		return
	}
	in.opcode += opChargeJump - opJump
	if in.Target != Open && in.Target < p.Next() && p.instrs[in.Target].guardsClock() {
		in.list = 1
	}
}
