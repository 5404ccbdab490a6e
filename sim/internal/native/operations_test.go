package native

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
)

// eachMode runs a test with the interpreter, and with the back end.
func eachMode(t *testing.T, test func(*testing.T, Mode)) {
	t.Run("interpreted", func(t *testing.T) { test(t, Never) })
	t.Run("compiled", func(t *testing.T) {
		needBackEnd(t)
		test(t, AtOnce)
	})
}

func needBackEnd(t testing.TB) {
	if !supported() {
		t.Skip("there is no back end for this machine")
	}
}

// operationsOf lists an operation at every type that it has.
func operationsOf(op arith.Op) (all []arith.Operation) {
	for from := range arith.Ptr + 1 {
		for to := range arith.Ptr + 1 {
			if operation := (arith.Operation{Op: op, Type: from, To: to}); (to == arith.None || op.Converts()) && operation.Check() == nil {
				all = append(all, operation)
			}
		}
	}
	return all
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// wordOf favours the edges of a type. A fabric can feed any word to any operation, so some
// have bits beyond the type.
func wordOf(random *rand.Rand, t arith.Type) uint64 {
	power := uint64(1) << random.IntN(64)
	word := oneOf(random, 0, 1, ^uint64(0), t.Mask()>>1, t.Mask()>>1+1, uint64(t.Bits()), random.Uint64N(70), power, -power, random.Uint64())
	if t.IsFloat() && random.IntN(4) != 0 {
		magnitude := oneOf(random, 0, 0.5, 1, 2.5, float64(power), float64(power)-0.5, random.NormFloat64(), 1e-310, 1e-40, math.Inf(1), math.NaN())
		word = t.FromFloat(math.Copysign(magnitude, random.NormFloat64()))
		if !(magnitude < math.Inf(1)) && random.IntN(2) == 0 {
			word |= random.Uint64N(1 << 20) // a NaN with a payload, which may signal
		}
	}
	if random.IntN(8) == 0 {
		return word&t.Mask() | random.Uint64()&^t.Mask()
	}
	return word & t.Mask()
}

// placement is where the back end finds an operand, or puts a result.
type placement uint8

const (
	inCell placement = iota
	inGeneralRegister
	inVectorRegister
	asConstant
	placements
)

// copyAs copies a whole word in a way that draws both registers to the kind of a placement.
func copyAs(p *code.Program, how placement, to, from code.Register) {
	negation := arith.Operation{Op: arith.FNeg, Type: arith.F64}
	if how == inVectorRegister {
		p.Compute(to, negation, from)
		p.Compute(to, negation, to)
	} else {
		p.Compute(to, code.Word(arith.Or), from, code.Zero)
		p.Compute(to, code.Word(arith.Or), to, code.Zero)
	}
}

// probe is a stretch of a program that applies one operation to three cells or constants.
type probe struct {
	operation    arith.Operation
	entry, under code.PC
	operands     [3]code.Register
}

// bench is a program of probes, which share its registers.
type bench struct {
	*code.Program
	random                  *rand.Rand
	cells, general, vectors code.Register // the first of four each; the last is for the result
}

func newBench(seed uint64) *bench {
	p := code.NewProgram()
	return &bench{
		Program: p, random: rand.New(rand.NewPCG(seed, 0)),
		cells: p.NewRegisters(code.Cell, 4), general: p.NewRegisters(code.Variable, 4), vectors: p.NewRegisters(code.Variable, 4),
	}
}

func (b *bench) register(how placement, i int) code.Register {
	return [...]code.Register{b.cells, b.general, b.vectors}[how] + code.Register(i)
}

func (b *bench) result() code.Register { return b.register(inCell, 3) }

func (b *bench) addProbe(operation arith.Operation, branches bool) probe {
	pr := probe{operation: operation, entry: b.Next()}
	var operands [3]code.Register
	for i := range operation.Op.Arity() {
		how := placement(b.random.IntN(int(placements)))
		if how == asConstant {
			operands[i] = b.Constant(wordOf(b.random, operation.Operand(i)))
			pr.operands[i] = operands[i]
			continue
		}
		pr.operands[i], operands[i] = b.register(inCell, i), b.register(how, i)
		if how != inCell {
			copyAs(b.Program, how, operands[i], pr.operands[i])
		}
	}
	if branches {
		b.addBranch(operation, operands)
	} else {
		how := placement(b.random.IntN(int(asConstant)))
		dst := b.register(how, b.random.IntN(4)) // which may be an operand
		pr.under = b.Compute(dst, operation, operands[:]...)
		copyAs(b.Program, how, b.result(), dst)
	}
	b.Return()
	return pr
}

func (b *bench) addBranch(operation arith.Operation, operands [3]code.Register) {
	negated, taken := b.random.IntN(2) == 0, b.NewLabel()
	b.Move(b.result(), b.Constant(arith.Bool(!negated)))
	b.AppendTo(taken, code.Instr{Kind: code.Branch, Operation: operation, A: operands[0], B: operands[1], Negated: negated})
	b.Move(b.result(), b.Constant(arith.Bool(negated)))
	b.Place(taken)
}

func TestEveryOperationAgreesWithEval(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		for _, op := range arith.Ops() {
			b, operations := newBench(uint64(op)), operationsOf(op)
			var probes []probe
			for _, operation := range operations {
				for i := range 2 + 600/len(operations) {
					compares := op.ComparesIntegers() || op.ComparesFloats()
					probes = append(probes, b.addProbe(operation, compares && i%2 == 0))
				}
			}
			b.check(t, mode, probes)
		}
	})
}

func (b *bench) check(t *testing.T, mode Mode, probes []probe) {
	routine, frame, space := NewRoutine(b.Program, mode), b.NewFrame(), memory.NewSpace(0)
	defer routine.Release()
	for _, pr := range probes {
		for range 40 {
			for i := range 3 {
				frame[b.register(inCell, i)] = wordOf(b.random, pr.operation.Operand(i))
			}
			x, y, z := frame[pr.operands[0]], frame[pr.operands[1]], frame[pr.operands[2]]
			want, err := pr.operation.Eval(x, y, z)
			at := routine.Run(frame, space, pr.entry)
			if failed := b.Instrs()[at].Kind != code.Return; failed != (err != nil) || failed && at != pr.under {
				t.Fatalf("%s of %#x, %#x, %#x ended at %+v; Eval says %v", pr.operation, x, y, z, b.Instrs()[at], err)
			}
			if got := frame[b.result()]; err == nil && got != want {
				t.Fatalf("%s of %#x, %#x, %#x is %#x, want %#x", pr.operation, x, y, z, got, want)
			}
		}
	}
	if routine.IsCompiled() != (mode == AtOnce) {
		t.Fatalf("compiled is %v in mode %d", routine.IsCompiled(), mode)
	}
}
