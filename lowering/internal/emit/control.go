package emit

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// runOnHost writes the host code for an effect that needs it, or for a branch or loop that is not
// inside one graph.
func (s *sequencer) runOnHost(step tree.Step) {
	switch {
	case step.Effect != nil && step.Effect.IsCall():
		s.emitCall(step.Effect, s.uses.Products(step))
	case step.Effect != nil:
		s.changeStack(step.Effect, s.uses.Products(step))
	case step.Branch != nil:
		s.branchOnHost(step.Branch, s.uses.Products(step))
	default:
		s.loopOnHost(step.Loop, s.uses.Products(step))
	}
}

func (s *sequencer) changeStack(effect *tree.Node, outputs []*tree.Node) {
	args := s.host.registersOf(effect.Args[:1])
	if effect.Action.Stack == tree.Release {
		s.host.add(ir.Step{Kind: ir.ReleaseStep, Args: args})
		return
	}
	address := s.host.temporary(arith.Ptr)
	s.host.add(ir.Step{Kind: ir.AllocateStep, Args: args, Results: []ir.Register{address}})
	for _, output := range outputs {
		s.host.hold(output, address)
	}
}

// operands returns the i-th operand of each node.
func operands(nodes []*tree.Node, i int) []*tree.Node {
	var found []*tree.Node
	for _, n := range nodes {
		found = append(found, n.Args[i])
	}
	return found
}

// runRegion writes region's host code, which ends by moving outputs to registers.
func (s *sequencer) runRegion(region *tree.Region, to []ir.Register, outputs []*tree.Node) {
	s.host.scoped(func() {
		s.sequenceRegion(region, outputs)
		s.host.move(to, outputs)
	})
}

func (s *sequencer) branchOnHost(branch *tree.Branch, merges []*tree.Node) {
	merged := s.host.reserve(merges...)
	ifTrue := s.host.branch(s.host.registerOf(branch.Condition), 0)
	s.runRegion(branch.Arms[0], merged, operands(merges, 0))
	skip := s.host.add(ir.Step{Kind: ir.JumpStep})
	s.host.land(ifTrue)
	s.runRegion(branch.Arms[1], merged, operands(merges, 1))
	s.host.land(skip)
}

func (s *sequencer) loopOnHost(loop *tree.Loop, exits []*tree.Node) {
	defer func(outer int) { s.hostLoop = outer }(s.hostLoop)
	s.hostLoops = append(s.hostLoops, hostLoop{parent: s.hostLoop, trips: expectedTrips(loop)})
	s.hostLoop = len(s.hostLoops) - 1
	carried := s.uses.Carried(loop)
	current, repeat := s.host.reserve(carried...), s.host.temporary(arith.I1)
	s.host.move(current, operands(carried, 0))

	top, advance := len(s.host.Steps), func() {}
	if loop.Counter != nil {
		top, advance = s.countOnHost(loop)
	}
	s.runRegion(loop.Body,
		slices.Concat(current, s.host.reserve(exits...), []ir.Register{repeat}),
		slices.Concat(operands(carried, 1), operands(exits, 0), []*tree.Node{loop.Repeat}))
	advance()
	s.host.branch(repeat, top)
	s.hostLoops[s.hostLoop].first, s.hostLoops[s.hostLoop].end = top, len(s.host.Steps)
}

// countOnHost writes what a stream would do up to the start of an iteration. It
// returns the first step of an iteration, and what writes the last.
func (s *sequencer) countOnHost(loop *tree.Loop) (top int, advance func()) {
	counter := loop.Counter
	start, limit := s.host.registerOf(counter.Args[0]), s.host.registerOf(counter.Args[1])
	index := s.host.reserve(counter)[0]
	add, args := arith.Operation{Op: arith.Add, Type: counter.Type}, []ir.Register{index, s.host.registerOf(counter.Args[2])}
	if counter.Type == arith.Ptr {
		add.Op, args = arith.Index, append(args, s.host.literal(arith.I64, 1))
	}
	s.host.copy(index, start)
	top = len(s.host.Steps)
	s.host.compute(s.host.reserve(loop.Repeat)[0], counter.Operation, index, limit)
	return top, func() { s.host.compute(index, add, args...) }
}
