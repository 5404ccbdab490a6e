package structure

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/tree"
)

// A cycle's enter and repeat targets take the parameters of all its entries, one
// entry after the other, and last the number of the entry to go to.
const entryNumber = arith.I32

func (b *builder) declareTargets() {
	b.end = &target{final: true, types: b.f.Results}
	b.blockTargets = make([]*target, len(b.f.Blocks))
	for _, id := range b.reachable {
		c := b.cycleOf[id]
		b.blockTargets[id] = &target{block: id, level: c, types: b.paramTypes(id)}
		if c == nil || c.enter != nil {
			continue
		}
		types := append(b.paramTypes(c.entries...), entryNumber)
		c.enter = &target{cycle: c, level: c.parent, types: types}
		c.repeat = &target{final: true, types: types}
	}
	for _, from := range b.reachable {
		for _, edge := range b.f.Blocks[from].Exit.Edges {
			b.targetOf(from, edge.To).edges++
		}
	}
}

func (b *builder) paramTypes(blocks ...ssa.BlockID) []arith.Type {
	var types []arith.Type
	for _, id := range blocks {
		for _, param := range b.f.Blocks[id].Params {
			types = append(types, b.f.Values[param].Type)
		}
	}
	return types
}

func (b *builder) targetOf(from, to ssa.BlockID) *target {
	c := b.cycleOf[to]
	switch {
	case !b.isEntry[to]:
		return b.blockTargets[to]
	case c.contains(b.cycleOf[from]):
		return c.repeat
	default:
		return c.enter
	}
}

func (b *builder) follow(from ssa.BlockID, edge ssa.Edge) pending {
	p := b.headingFor(b.targetOf(from, edge.To), 1, nil)
	first := 0
	if b.isEntry[edge.To] {
		entries := b.cycleOf[edge.To].entries
		number := slices.Index(entries, edge.To)
		first = len(b.paramTypes(entries[:number]...))
		p.args[len(p.args)-1] = b.Word(entryNumber, uint64(number))
	}
	copy(p.args[first:], b.useAll(edge.Args))
	return p
}

// buildLoop builds c and returns the targets that it leaves for.
func (b *builder) buildLoop(c *cycle, initial []*tree.Node) []pending {
	label := b.labelOf(c)
	b.Pos = label.Pos
	loop := b.Loop(label)
	var params []*tree.Node
	for i, t := range c.enter.types {
		params = append(params, b.Carry(loop, t, initial[i]))
	}
	var exits []pending
	assigned := b.inside(loop.Body, func() {
		fields := b.carryFields(c, loop)
		b.level = c
		exits = b.drain(b.entriesOf(c, params))
		b.level = c.parent

		again := b.pathTo(c.repeat, byTarget(exits))
		exits = slices.DeleteFunc(exits, func(exit pending) bool { return exit.target == c.repeat })
		loop.Repeat = again.flag
		for i, param := range params {
			param.Args[1] = again.args[i]
		}
		for _, carried := range fields {
			carried.node.Args[1] = b.vars.nodes[carried.variable]
		}
	})
	for _, last := range assigned {
		b.vars.set(last.variable, b.Exit(loop, last.node))
	}
	return b.leave(loop, exits)
}

// labelOf names c by the line of its for or while, if the compiler has kept that.
func (b *builder) labelOf(c *cycle) tree.Label {
	label := tree.Label{Pos: b.f.Blocks[c.entries[0]].Exit.Pos}
	sources := map[*ssa.Loop]bool{}
	for _, id := range c.blocks {
		exit := &b.f.Blocks[id].Exit
		if !slices.ContainsFunc(exit.Edges, func(edge ssa.Edge) bool { return b.targetOf(id, edge.To) == c.repeat }) {
			continue
		}
		sources[exit.Loop] = true
		if label.Source == nil {
			label.Pos, label.Source = cmp.Or(exit.Pos, label.Pos), exit.Loop
		}
	}
	if label.Source != nil {
		label.Pos, label.Width = cmp.Or(label.Source.Pos, label.Pos), label.Source.Width
	}
	if len(sources) > 1 {
		// The compiler has merged several loops, and one's pragmas do not hold for another.
		label.Source = nil
	}
	return label
}

// carryFields makes loop carry each promoted field that c stores to.
func (b *builder) carryFields(c *cycle, loop *tree.Loop) []assignment {
	var carried []assignment
	for _, id := range c.blocks {
		for _, instr := range b.f.Blocks[id].Instrs {
			if instr.Kind != ssa.Store {
				continue
			}
			stored, ok := b.promoted[instr.Args[0]]
			if !ok {
				continue
			}
			which := b.variableOf(stored)
			if before := b.vars.nodes[which]; before == nil || !loop.Varies(before) {
				b.vars.set(which, b.Carry(loop, stored.typ, before))
				carried = append(carried, assignment{which, b.vars.nodes[which]})
			}
		}
	}
	return carried
}

// entriesOf returns the paths at the start of an iteration of c.
func (b *builder) entriesOf(c *cycle, params []*tree.Node) []pending {
	chosen := params[len(params)-1]
	var open []pending
	for number, entry := range c.entries {
		t := b.blockTargets[entry]
		p := b.headingFor(t, 0, params[:len(t.types)])
		params = params[len(t.types):]
		if len(c.entries) > 1 {
			p.flag = b.Op(arith.Eq, chosen, b.Word(entryNumber, uint64(number)))
		}
		open = append(open, p)
	}
	return open
}

func (b *builder) leave(loop *tree.Loop, exits []pending) []pending {
	if len(exits) == 0 {
		// Nothing follows an endless loop, so the code around it must stay guarded.
		return []pending{b.headingFor(b.end, 0, nil)}
	}
	var after []pending
	for _, exit := range exits {
		p := b.headingFor(exit.target, exit.edges, nil)
		if len(exits) > 1 {
			p.flag = b.Exit(loop, exit.flag)
		}
		for i, arg := range exit.args {
			p.args[i] = b.Exit(loop, arg)
		}
		after = append(after, p)
	}
	return after
}
