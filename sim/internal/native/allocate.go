package native

import (
	"cmp"
	"slices"
	"sort"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native/x86"
)

// The machine registers that hold globals and variables.
var (
	generalRegisters = [...]x86.Register{
		x86.R15, x86.R14, x86.R13, x86.R12, x86.R11, x86.R10, x86.R9, x86.R8, x86.RBP, x86.RDI, x86.RSI,
	}
	vectorRegisters = [...]x86.Register{
		x86.X4, x86.X4 + 1, x86.X4 + 2, x86.X4 + 3, x86.X4 + 4, x86.X4 + 5,
		x86.X4 + 6, x86.X4 + 7, x86.X4 + 8, x86.X4 + 9, x86.X4 + 10, x86.X15,
	}
)

const (
	// inFrame is the home of a register that has no machine register.
	inFrame = x86.RAX
	// maxGlobals is how many globals get machine registers.
	maxGlobals = 8
	// Code is taken to run 2^loopWeightBits times as often as that around its loop, up to maxLoopDepth.
	loopWeightBits, maxLoopDepth = 3, 10
)

// allocation gives each register one home for the whole program. Variables choose in the order
// of their weighted uses, and share a machine register if they are never live together. The
// others stay in the frame, which costs little on a machine with operands in memory.
type allocation struct {
	homes     []x86.Register // by register
	globals   []code.Register
	usesLanes bool
	tenants   [x86.Registers][]tenancy // in order
	taken     [x86.Registers]positionSet
}

type tenancy struct {
	span
	register code.Register
}

func allocate(p *code.Program, isTarget []bool) *allocation {
	a := &allocation{homes: make([]x86.Register, p.Registers()), usesLanes: usesLanes(p)}
	for r := range code.Register(p.Registers()) {
		if p.Class(r) == code.Global && len(a.globals) < maxGlobals {
			a.homes[r], a.globals = generalRegisters[len(a.globals)], append(a.globals, r)
		}
	}
	l := findVariables(p, isTarget)
	if len(l.variables) == 0 {
		return a
	}
	l.weigh()
	for machine := range a.taken {
		a.taken[machine] = make(positionSet, readsAt(p.Next())/64+1)
	}
	for _, v := range l.heaviestFirst() {
		a.house(v)
	}
	for _, tenants := range a.tenants {
		slices.SortFunc(tenants, func(x, y tenancy) int { return cmp.Compare(x.first, y.first) })
	}
	return a
}

func (a *allocation) house(v *variable) {
	candidates := generalRegisters[len(a.globals):]
	if v.isFloat() {
		candidates = vectorRegisters[:len(vectorRegisters)-laneRegisters*int(arith.Bool(a.usesLanes))]
	}
	for _, partner := range v.partners {
		if home := a.homes[partner.register]; slices.Contains(candidates, home) && a.tryHome(v, home) {
			return
		}
	}
	for _, home := range slices.Backward(candidates) {
		if a.tryHome(v, home) {
			return
		}
	}
}

func (a *allocation) tryHome(v *variable, home x86.Register) bool {
	if slices.ContainsFunc(v.spans, a.taken[home].overlaps) {
		return false
	}
	for _, s := range v.spans {
		a.taken[home].add(s)
		a.tenants[home] = append(a.tenants[home], tenancy{s, v.register})
	}
	a.homes[v.register] = home
	return true
}

// residents appends the variables that are in machine registers before an instruction.
func (a *allocation) residents(list []code.Register, pc code.PC) []code.Register {
	at := readsAt(pc)
	for _, tenants := range a.tenants[x86.RBP:] {
		i := sort.Search(len(tenants), func(i int) bool { return tenants[i].last >= at })
		if i < len(tenants) && tenants[i].first <= at {
			list = append(list, tenants[i].register)
		}
	}
	return list
}

// hasResidents is quicker than residents.
func (a *allocation) hasResidents(pc code.PC) bool {
	at := readsAt(pc)
	return a.taken[0] != nil && slices.ContainsFunc(a.taken[:], func(set positionSet) bool { return set[at/64]>>(at%64)&1 != 0 })
}

// positionSet has a bit for each position.
type positionSet []uint64

// within returns the bits of a span that lie in one word of a set.
func (s span) within(word position) uint64 {
	first, last := max(s.first-64*word, 0), min(s.last-64*word, 63)
	return ^uint64(0) << first & (^uint64(0) >> (63 - last))
}

func (set positionSet) overlaps(s span) bool {
	for word := s.first / 64; word <= s.last/64; word++ {
		if set[word]&s.within(word) != 0 {
			return true
		}
	}
	return false
}

func (set positionSet) add(s span) {
	for word := s.first / 64; word <= s.last/64; word++ {
		set[word] |= s.within(word)
	}
}

// isFloat lets the partners decide for a variable that is only moved.
func (v *variable) isFloat() bool {
	votes := v.floatVotes
	for i := 0; votes == 0 && i < len(v.partners); i++ {
		votes = v.partners[i].floatVotes
	}
	return votes > 0
}

func (l *liveness) heaviestFirst() []*variable {
	var used []*variable
	for i := range l.variables {
		if v := &l.variables[i]; v.weight > 0 {
			used = append(used, v)
		}
	}
	length := func(v *variable) position { return v.spans[0].last - v.spans[len(v.spans)-1].first }
	slices.SortStableFunc(used, func(x, y *variable) int {
		return cmp.Or(cmp.Compare(y.weight, x.weight), cmp.Compare(length(x), length(y)))
	})
	return used
}

// weigh counts the uses of the variables, and finds their partners.
func (l *liveness) weigh() {
	instrs := l.program.Instrs()
	for pc, depth := range loopDepths(instrs) {
		in, weight := &instrs[pc], int64(1)<<(loopWeightBits*min(depth, maxLoopDepth))
		for i, r := range [...]code.Register{in.A, in.B, in.C, in.Dst} {
			if v := l.variable(r); v != nil {
				v.weight += weight
				v.floatVotes += weight * floatVote(in, i)
			}
		}
		if to, from := l.variable(in.Dst), l.variable(in.A); to != nil && from != nil && to != from {
			to.partners, from.partners = addPartner(to.partners, from, in), addPartner(from.partners, to, in)
		}
	}
}

func isMove(in *code.Instr) bool {
	op := in.Operation.Op
	return in.Kind == code.Compute && (op == arith.Copy || op == arith.Bitcast) && in.Operation.Type.Bits() == 64
}

// addPartner puts the partners in a move first.
func addPartner(partners []*variable, partner *variable, in *code.Instr) []*variable {
	const enough = 8
	partners = append(partners[:min(len(partners), enough)], partner)
	if last := len(partners) - 1; isMove(in) {
		partners[0], partners[last] = partners[last], partners[0]
	}
	return partners
}

// floatVote is 1 if A, B, C or Dst is best in a vector register, -1 if in a general one, or else 0.
func floatVote(in *code.Instr, operand int) int64 {
	const c, dst = 2, 3
	t := arith.I64
	switch {
	case isMove(in):
		return 0
	case in.Kind == code.Compute && operand == dst:
		t = in.Operation.Result()
	case in.Kind == code.Compute || in.Kind == code.Branch:
		t = in.Operation.Operand(operand)
	case operand >= c && in.Kind >= code.Load && in.Kind <= code.Put && in.Operation.Type.Bits() >= 32:
		return 0
	}
	if t.IsFloat() {
		return 1
	}
	return -1
}

// loopDepths takes a loop to reach from a target to the last branch back to it.
func loopDepths(instrs []code.Instr) []int {
	ends := map[code.PC]int{}
	for pc := range instrs {
		if in := &instrs[pc]; in.Branches() && in.Target != code.Open && int(in.Target) <= pc {
			ends[in.Target] = pc
		}
	}
	depths := make([]int, len(instrs)+1)
	for start, end := range ends {
		depths[start]++
		depths[end+1]--
	}
	for pc := range instrs {
		depths[pc+1] += depths[pc]
	}
	return depths[:len(instrs)]
}
