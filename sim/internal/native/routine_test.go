package native

import (
	"bytes"
	"os"
	"regexp"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/memtime"
)

func allocateBytes(t testing.TB, space *memory.Space, data []byte) memory.Address {
	base, err := space.Allocate(memory.Allocation{Size: uint64(len(data))})
	if err == nil {
		err = space.Write(base, data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return base
}

func TestAccessesAgreeWithTheSpace(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		for of := arith.I1; of <= arith.Ptr; of++ {
			checkAccesses(t, mode, of)
		}
	})
}

func checkAccesses(t *testing.T, mode Mode, of arith.Type) {
	const stored = 0x8899aabbccddeeff
	p := code.NewProgram()
	address, word := p.Cell(), p.Cell()
	load, store := p.Load(word, of, code.Address{Base: address}), p.Store(of, code.Address{Base: address}, p.Constant(stored))
	end := p.Return()
	routine, frame := NewRoutine(p, mode), p.NewFrame()
	space, model := memory.NewSpace(1<<20), memory.NewSpace(1<<20)
	var bases []memory.Address
	for _, s := range []*memory.Space{space, model} {
		bases = []memory.Address{allocateBytes(t, s, []byte("weft and warp")), allocateBytes(t, s, []byte("read only")), 0, 1 << 60}
		s.Protect(bases[1])
	}
	for _, base := range bases {
		for offset := -9; offset < 16; offset++ {
			frame[address] = base + uint64(offset)
			wantEnd := end
			want, err := model.Load(frame[address], of.Bytes())
			if err != nil {
				wantEnd = load
			} else if model.Store(frame[address], of.Bytes(), stored) != nil {
				wantEnd = store
			}
			at := routine.Run(frame, space, 0)
			if at != wantEnd || at != load && frame[word] != want&of.Mask() || !bytes.Equal(space.Bytes(base), model.Bytes(base)) {
				t.Fatalf("%s at %#x%+d: read %#x and ended at %d, want %#x and %d", of, base, offset, frame[word], at, want, wantEnd)
			}
		}
	}
}

func TestClaimRefusesAnyTakenBank(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		p := code.NewProgram()
		p.Banks = memtime.NewBanks(4, 8)
		address, taken := p.Cell(), p.Cell()
		claim := code.Address{Base: address}.Access(code.Claim, arith.I32)
		claim.Dst, claim.C, claim.Target = taken, taken, code.Open
		refused, granted := p.Append(claim), p.Return()
		routine, frame := NewRoutine(p, mode), p.NewFrame()
		for _, c := range []struct {
			address, before, after uint64
			end                    code.PC
		}{
			{8, 0b0101, 0b0111, granted}, {12, 0b0010, 0b0010, refused}, {9, 0b0100, 0b0110, granted},
			{30, 0b0110, 0b1111, granted}, {30, 0b0001, 0b0001, refused},
		} {
			frame[address], frame[taken] = c.address, c.before
			if end := routine.Run(frame, memory.NewSpace(0), 0); end != c.end || frame[taken] != c.after {
				t.Errorf("%+v ended at %d with %04b", c, end, frame[taken])
			}
		}
	})
}

// newSummation returns a program that adds the numbers below a limit, and ends at a guard.
func newSummation() (p *code.Program, limit, sum code.Register, guard code.PC) {
	p = code.NewProgram()
	limit, sum = p.Cell(), p.Global()
	i, loop := p.Variable(), p.NewLabel()
	p.Move(i, code.Zero)
	p.Move(sum, code.Zero)
	p.Place(loop)
	p.Compute(sum, code.Word(arith.Add), sum, i)
	p.Increase(i, 1)
	p.BranchIf(code.Word(arith.ULt), i, limit, loop)
	return p, limit, sum, p.Append(code.Instr{Kind: code.Jump, Target: code.Open})
}

func TestOnlyHotProgramsAreCompiled(t *testing.T) {
	needBackEnd(t)
	p, limit, sum, _ := newSummation()
	routine, frame := NewRoutine(p, Lazily), p.NewFrame()
	for _, n := range []uint64{100, 100_000} {
		frame[limit] = n
		routine.Run(frame, memory.NewSpace(0), 0)
		if frame[sum] != n*(n-1)/2 || routine.IsCompiled() != (n > 100) {
			t.Errorf("up to %d, the sum is %d and compiled is %v", n, frame[sum], routine.IsCompiled())
		}
	}
}

func TestProgramGrowsAfterItIsCompiled(t *testing.T) {
	for _, mode := range []Mode{Never, Lazily, AtOnce} {
		p, limit, sum, guard := newSummation()
		routine, frame, space := NewRoutine(p, mode), p.NewFrame(), memory.NewSpace(0)
		frame[limit] = 100_000
		if at := routine.Run(frame, space, 0); at != guard {
			t.Fatalf("mode %d: ended at %d, want the guard", mode, at)
		}
		p.Link(guard, p.Compute(sum, code.Word(arith.Add), sum, sum))
		end := p.Return()
		if at := routine.Run(frame, space, 0); at != end || frame[sum] != 100_000*99_999 {
			t.Errorf("mode %d: ended at %d with %d", mode, at, frame[sum])
		}
	}
}

func TestAdditionsAreCompiledApartAndThenTogether(t *testing.T) {
	needBackEnd(t)
	p := code.NewProgram()
	left, sum := p.Cell(), p.Global()
	for range 2000 {
		p.Increase(sum, 1)
	}
	loop := p.Increase(left, -1)
	guard := p.Append(code.Instr{Kind: code.Branch, Operation: code.Word(arith.Ne), A: left, Target: code.Open})
	end := p.Return()
	routine, frame, space := NewRoutine(p, Lazily), p.NewFrame(), memory.NewSpace(0)
	for !routine.IsCompiled() {
		routine.Run(frame, space, 0)
	}
	p.Link(guard, p.Increase(sum, 7))
	p.Append(code.Instr{Kind: code.Jump, Target: loop})
	frame = p.Extend(frame)
	for _, c := range []struct{ trips, tails uint64 }{{100, 0}, {12_000, 1}, {100_000, 0}} {
		frame[left], frame[sum] = c.trips+1, 0
		if at := routine.Run(frame, space, 0); at != end || frame[sum] != 2000+7*c.trips || uint64(len(routine.tails)) != c.tails {
			t.Errorf("%+v: ended at %d with %d, and %d tails", c, at, frame[sum], len(routine.tails))
		}
	}
}

func TestNoPageIsWritableAndExecutable(t *testing.T) {
	needBackEnd(t)
	p, _, _, _ := newSummation()
	routine := NewRoutine(p, AtOnce)
	defer routine.Release()
	routine.Run(p.NewFrame(), memory.NewSpace(0), 0)
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Skip("this system does not list a process's pages")
	}
	if page := regexp.MustCompile(`.* .wx. .*`).Find(maps); page != nil || !routine.IsCompiled() {
		t.Errorf("compiled is %v, and writable code is at %q", routine.IsCompiled(), page)
	}
}
