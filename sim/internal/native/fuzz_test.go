package native

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/memtime"
)

const (
	dataBytes  = 200
	arrayCells = 4 * code.BlockBytes / 8
)

// generator writes a random program, which always ends.
type generator struct {
	*code.Program
	random     *rand.Rand
	operations [][]arith.Operation // by Op
	registers  []code.Register     // that may be written
	array      code.Register
	base       code.Register
	fuel       code.Register
	labels     []code.Label
}

func generate(random *rand.Rand, operations [][]arith.Operation, base memory.Address, length int) *generator {
	p := code.NewProgram()
	p.Banks = memtime.NewBanks(1<<random.IntN(7), 8<<random.IntN(3))
	p.Spread = code.Spread{Factor: random.Uint32(), Mask: random.Uint32()}
	g := &generator{Program: p, random: random, operations: operations, base: p.Constant(base), fuel: p.Global()}
	g.array = p.NewRegisters(code.Cell, arrayCells)
	for range 2 + random.IntN(40) {
		g.registers = append(g.registers, p.NewRegisters(oneOf(random, code.Cell, code.Global, code.Variable, code.Variable, code.Variable), 1))
	}
	for range 1 + length/8 {
		g.labels = append(g.labels, p.NewLabel())
	}
	p.Move(g.fuel, p.Constant(50))
	end := p.NewLabel()
	for _, label := range g.labels {
		p.Place(label)
		p.Increase(g.fuel, -1)
		p.BranchIf(code.Word(arith.SLt), g.fuel, code.Zero, end)
		for range random.IntN(16) {
			g.instruction()
		}
	}
	p.Place(end)
	p.Return(g.some()...)
	return g
}

func (g *generator) dst() code.Register { return oneOf(g.random, g.registers...) }

func (g *generator) operand(t arith.Type) code.Register {
	if g.random.IntN(4) == 0 {
		return g.Constant(wordOf(g.random, t))
	}
	return g.dst()
}

func (g *generator) some() (registers []code.Register) {
	for range g.random.IntN(len(g.registers)) {
		registers = append(registers, g.dst())
	}
	return registers
}

// operation picks one between two, most often at a usual type.
func (g *generator) operation(first, last arith.Op) arith.Operation {
	all := g.operations[int(first)+g.random.IntN(int(last-first)+1)]
	operation := oneOf(g.random, all...)
	for tries := g.random.IntN(100); tries > 0 && operation.Type.Bits()%32 != 0; tries-- {
		operation = oneOf(g.random, all...)
	}
	return operation
}

// bounded returns a register that has only the bits of a mask.
func (g *generator) bounded(mask uint64) code.Register {
	if g.random.IntN(4) == 0 {
		return g.Constant(g.random.Uint64() & mask)
	}
	r := g.dst()
	g.Compute(r, code.Word(arith.And), g.dst(), g.Constant(mask))
	return r
}

func (g *generator) address() code.Address {
	base := oneOf(g.random, g.base, g.base, g.base, g.dst())
	return code.Address{Base: base, Index: g.bounded(15), Scale: oneOf[int32](g.random, 0, 1, 4, 8, 12, -1), Offset: g.random.Int32N(40)}
}

func (g *generator) element() code.Element {
	t := oneOf(g.random, arith.I8, arith.I16, arith.I32, arith.I64)
	return code.Element{Type: t, Array: g.array, Index: g.bounded(24), Scale: 1 << g.random.IntN(4), Offset: int32(t.Bytes()) * g.random.Int32N(16)}
}

func (g *generator) accessType() arith.Type {
	return oneOf(g.random, arith.I8, arith.I32, arith.I64, arith.F32, arith.F64, arith.Int(1+g.random.IntN(64)))
}

func (g *generator) compute(operation arith.Operation, dst, a code.Register) {
	g.Compute(dst, operation, []code.Register{a, g.operand(operation.Operand(1)), g.operand(operation.Type)}[:operation.Op.Arity()]...)
}

func (g *generator) instruction() {
	word := arith.I64
	switch g.random.IntN(24) {
	case 0:
		g.Load(g.dst(), g.accessType(), g.address())
	case 1:
		g.Store(g.accessType(), g.address(), g.operand(word))
	case 2:
		g.Get(g.dst(), g.element())
	case 3:
		g.Put(g.element(), g.operand(word))
	case 4:
		g.Update(oneOf(g.random, arith.Add, arith.Or), g.element(), g.operand(word))
	case 5:
		other := code.Block{Array: g.array + 3*arrayCells/4, Index: g.bounded(code.Lanes)}
		g.Lanes(oneOf(g.random, code.Drain, code.Probe), g.dst(), code.Block{Array: g.array}, other)
	case 6:
		g.Append(code.Instr{Kind: code.Later, Dst: g.dst(), A: g.operand(word), B: g.operand(word), C: g.operand(word), Offset: g.random.Int32N(2)})
	case 7, 8:
		g.Move(g.dst(), g.operand(word))
	case 9:
		selector, comparison := g.dst(), g.operation(arith.Eq, arith.FUno)
		g.compute(comparison, selector, g.operand(comparison.Type))
		g.compute(g.operation(arith.Select, arith.Select), g.dst(), selector)
	case 10, 11:
		g.control()
	default:
		operation := g.operation(arith.Copy, oneOf(g.random, arith.Sqrt, arith.Sqrt, arith.Op(len(g.operations)-1), arith.Xor))
		g.compute(operation, g.dst(), g.operand(operation.Operand(0)))
	}
}

func (g *generator) control() {
	to, negated := oneOf(g.random, g.labels...), g.random.IntN(2) == 0
	switch g.random.IntN(10) {
	case 0:
		if negated {
			g.Jump(to)
		} else {
			aim := g.Variable()
			g.Aim(aim, to)
			g.Dispatch(aim, g.NewTable([]code.Label{to, oneOf(g.random, g.labels...)}))
		}
	case 1:
		g.Switch(g.bounded(7), g.NewTable([]code.Label{to, oneOf(g.random, g.labels...), oneOf(g.random, g.labels...)}))
	case 2, 3:
		g.Exit(g.some(), g.some())
	case 4, 5:
		claim := g.address().Access(code.Claim, g.accessType())
		claim.Dst, claim.C, claim.Negated = g.dst(), g.operand(arith.I8), negated
		g.AppendTo(to, claim)
	default:
		operation := oneOf(g.random, g.operation(arith.Eq, arith.FUno), g.operation(arith.Eq, arith.SGe), code.Word(arith.And))
		to = oneOf(g.random, to, to, g.NewLabel()) // a label without a place makes a guard
		g.AppendTo(to, code.Instr{Kind: code.Branch, Operation: operation, A: g.operand(operation.Type), B: g.operand(operation.Type), Negated: negated})
	}
}

// visible lists the registers that the caller may read where a run has ended, and those that it writes.
func (g *generator) visible(in *code.Instr) (reads, writes []code.Register) {
	for r := range code.Register(g.Registers()) {
		if g.Class(r) != code.Variable || r == in.A || r == in.B || r == in.C {
			reads = append(reads, r)
		}
	}
	switch {
	case in.Kind == code.Exit || in.Kind == code.Return:
		uses, results := g.Exchanged(in)
		return append(reads, uses...), results
	case in.Writes():
		return reads, []code.Register{in.Dst}
	default:
		return reads, nil
	}
}

// FuzzBackEndAgainstInterpreter compares all that the caller may see, at every end of a run.
func FuzzBackEndAgainstInterpreter(f *testing.F) {
	needBackEnd(f)
	var operations [][]arith.Operation
	for _, op := range arith.Ops() {
		operations = append(operations, operationsOf(op))
	}
	for seed := range uint64(20) {
		f.Add(seed, uint8(seed*13))
	}
	f.Fuzz(func(t *testing.T, seed uint64, length uint8) {
		for stream := range uint64(50) {
			compareModes(t, rand.New(rand.NewPCG(seed, stream)), operations, int(length))
		}
	})
}

func compareModes(t *testing.T, random *rand.Rand, operations [][]arith.Operation, length int) {
	data := make([]byte, dataBytes)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	wantSpace, gotSpace := memory.NewSpace(1<<20), memory.NewSpace(1<<20)
	base, _ := allocateBytes(t, wantSpace, data), allocateBytes(t, gotSpace, data)
	g := generate(random, operations, base, length)
	want := g.NewFrame()
	for r := range want {
		want[r] = wordOf(random, oneOf(random, arith.I1, arith.I32, arith.I64, arith.F32, arith.F64, arith.None))
	}
	g.SetConstants(want)
	got := slices.Clone(want)
	interpreted, compiled := NewRoutine(g.Program, Never), NewRoutine(g.Program, AtOnce)
	defer compiled.Release()
	for from := code.PC(0); from < g.Next(); from++ {
		gotEnd := compiled.Run(got, gotSpace, from)
		if from = interpreted.Run(want, wantSpace, from); gotEnd != from {
			t.Fatalf("the run ended at %d, want %d", gotEnd, from)
		}
		reads, writes := g.visible(&g.Instrs()[from])
		for _, r := range reads {
			if got[r] != want[r] {
				t.Fatalf("at %d, register %d is %#x, want %#x", from, r, got[r], want[r])
			}
		}
		for _, r := range writes {
			want[r] = random.Uint64()
			got[r] = want[r]
		}
	}
	if !bytes.Equal(gotSpace.Bytes(base), wantSpace.Bytes(base)) {
		t.Fatal("memory differs")
	}
}
