package code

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
