package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// maxSlotsPerCase is how thin a switch's cases may lie and still get a table.
const maxSlotsPerCase = 16

// label names a place in the code. The first labels are the blocks' starts.
type label int

// route is an edge as code: its moves, then a block.
type route struct {
	moves []move
	to    ssa.BlockID
	site  *site
}

// layout joins a draft's blocks, in order, into one run of instructions.
type layout struct {
	draft   *draft
	code    []instruction
	places  []int           // by label: an index into code
	targets map[int][]label // by index into code: where that instruction may go
	// detours are the taken edges that have moves. They follow the last block,
	// and their labels follow the blocks' labels.
	detours []route
}

func layOut(d *draft) *bytecode {
	l := &layout{draft: d, targets: map[int][]label{}}
	for id := range d.blocks {
		l.places = append(l.places, len(l.code))
		l.block(ssa.BlockID(id))
	}
	for _, detour := range l.detours {
		l.places = append(l.places, len(l.code))
		l.jump(detour, charge{})
	}
	l.link()
	return &bytecode{instructions: l.code, params: d.params}
}

func (l *layout) block(id ssa.BlockID) {
	block := &l.draft.blocks[id]
	l.code = append(l.code, block.body...)
	routes := make([]route, len(block.edges))
	for i, edge := range block.edges {
		routes[i] = route{sequence(l.draft.blocks[edge.to].params, edge.args), edge.to, block.exit.site}
	}
	switch block.exit.site.exit.Kind {
	case ssa.Jump:
		l.jump(routes[0], block.exit.charge)
	case ssa.Branch:
		l.branch(id, routes[0], routes[1])
	case ssa.Switch:
		l.multiway(block.exit, routes)
		l.continueAlong(routes[len(routes)-1], id)
	default:
		l.emit(block.exit)
	}
}

func (l *layout) emit(in instruction, targets ...label) {
	if len(targets) > 0 {
		l.targets[len(l.code)] = targets
	}
	l.code = append(l.code, in)
}

func (l *layout) emitMoves(r route) {
	for _, m := range r.moves {
		l.emit(instruction{op: opMove, dst: m.to, a: m.from, site: r.site})
	}
}

func (l *layout) jump(r route, cost charge) {
	l.emitMoves(r)
	l.emit(instruction{op: opJump, charge: cost, site: r.site}, label(r.to))
}

// continueAlong emits the route that block from follows if it does not branch.
func (l *layout) continueAlong(r route, from ssa.BlockID) {
	if r.to == from+1 {
		l.emitMoves(r)
	} else {
		l.jump(r, charge{})
	}
}

// entrance returns the label at which a branch enters r.
func (l *layout) entrance(r route) label {
	if len(r.moves) == 0 {
		return label(r.to)
	}
	l.detours = append(l.detours, r)
	return label(len(l.draft.blocks) + len(l.detours) - 1)
}

func (l *layout) branch(id ssa.BlockID, taken, other route) {
	block := &l.draft.blocks[id]
	in := block.exit
	if gainIfTaken(other, id) > gainIfTaken(taken, id) {
		in.invert()
		taken, other = other, taken
	}
	if len(block.body) > 0 && in.absorb(&l.code[len(l.code)-1]) {
		l.code = l.code[:len(l.code)-1]
	}
	l.emit(in, l.entrance(taken))
	l.continueAlong(other, id)
}

// gainIfTaken ranks a route out of block from by the jumps that are saved if the
// branch itself takes it. One that goes back is likely to close a loop, and the
// nearer of two the inner one.
func gainIfTaken(r route, from ssa.BlockID) int {
	switch {
	case r.to == from+1:
		return 0
	case len(r.moves) > 0:
		return 1
	case r.to > from:
		return 2
	default:
		return 3 + int(r.to)
	}
}

// invert negates a branch's condition.
func (in *instruction) invert() {
	in.a, in.b = in.b, in.a
	switch in.op {
	case opBranchEq:
		in.op = opBranchNe
	case opBranchNe:
		in.op = opBranchEq
	case opBranchLt:
		in.op = opBranchLe
	default:
		in.op = opBranchLt
	}
}

// absorb fuses the step of a counted loop into the branch that follows it.
func (in *instruction) absorb(step *instruction) bool {
	if step.op != opAdd {
		return false
	}
	switch {
	case in.op == opBranchNe && in.a == step.dst:
		in.op, in.c = opAddBranchNe, in.b
	case in.op == opBranchNe && in.b == step.dst:
		in.op, in.c = opAddBranchNe, in.a
	case in.op == opBranchLt && in.a == step.dst:
		in.op, in.c = opAddBranchLt, in.b
	default:
		return false
	}
	in.dst, in.a, in.b, in.mask = step.dst, step.a, step.b, step.mask
	return true
}

// multiway emits a switch that continues to the next instruction by default.
func (l *layout) multiway(in instruction, routes []route) {
	cases := in.site.exit.Cases
	order := make([]int, len(cases))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(cases[a], cases[b]) })
	var targets []label
	for _, i := range order {
		in.site.cases = append(in.site.cases, cases[i])
		targets = append(targets, l.entrance(routes[i]))
	}
	if sorted := in.site.cases; isDense(sorted) {
		in.op, in.offset = opDenseSwitch, sorted[0]
		byDefault := []label{l.entrance(routes[len(routes)-1])}
		table := slices.Repeat(byDefault, int(sorted[len(sorted)-1]-sorted[0])+1)
		for i, value := range sorted {
			table[value-sorted[0]] = targets[i]
		}
		targets = table
	}
	l.emit(in, targets...)
}

func isDense(sorted []uint64) bool {
	return len(sorted) > 0 && sorted[len(sorted)-1]-sorted[0] < maxSlotsPerCase*uint64(len(sorted))
}

// link turns labels into pointers, now that the code no longer moves.
func (l *layout) link() {
	for i := range len(l.code) - 1 {
		l.code[i].next = &l.code[i+1]
	}
	for index, labels := range l.targets {
		in := &l.code[index]
		if in.op != opDenseSwitch && in.op != opSparseSwitch {
			in.taken = &l.code[l.places[labels[0]]]
			continue
		}
		for _, target := range labels {
			in.site.targets = append(in.site.targets, &l.code[l.places[target]])
		}
	}
}
