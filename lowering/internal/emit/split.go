package emit

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// hostArithmetic is the most operations that the host computes itself between two
// launches. A configuration for so few would cost far more than it saves.
const hostArithmetic = 12

// sequencer cuts one function into graphs and host code.
type sequencer struct {
	*kernelBuilder
	uses       *tree.Uses
	f          Function
	sizes      map[*tree.Region]Size // with those of inner regions
	ordered    []bool                // by node: given its place in a piece
	firstGraph int
}

// piece is the run of a region's steps and operations that the next graph will hold.
type piece struct {
	region     *tree.Region
	steps      []tree.Step
	operations []*tree.Node
	size       Size
}

func (k *kernelBuilder) sequence(f Function) {
	s := &sequencer{kernelBuilder: k, uses: tree.FindProgramUses(f.Tree), f: f, ordered: make([]bool, len(f.Tree.Nodes))}
	s.firstGraph = len(k.launches)
	if k.limits.Size != (Size{}) {
		s.measure()
	}
	s.sequenceRegion(f.Tree.Top, f.Tree.Results)
	for i, l := range k.launches[s.firstGraph:] {
		if l.graph.Version = f.Version; i == 0 {
			l.graph.Remarks = f.Tree.Remarks
		}
	}
}

// measure emits the function as one graph, to learn what each region takes.
func (s *sequencer) measure() {
	t, scratch := s.f.Tree, newHostBuilder()
	for _, n := range t.Nodes {
		if n.Kind == tree.External || (n.Kind == tree.Output && n.Args[0].NeedsHost()) {
			scratch.reserve(n)
		}
	}
	whole, err := emitGraph(s.ctx, s.f, scratch, &piece{region: t.Top, steps: t.Top.Steps}, t.Results)
	if err != nil {
		s.err = err
		return
	}
	s.sizes = map[*tree.Region]Size{}
	for id, owner := range whole.owners {
		actor := &whole.graph.Actors[id]
		for region := owner; region != nil; region = region.Parent {
			s.sizes[region] = s.sizes[region].plus(sizeOfActor(actor.Kind, actor.Operation.Op))
		}
	}
}

func (s *sequencer) sizeOf(step tree.Step) Size {
	if step.Effect != nil {
		return sizeOfActor(step.Effect.Action.Kind, arith.Copy)
	}
	size := Size{Actors: 1}
	for _, region := range step.Regions() {
		size = size.plus(s.sizes[region])
	}
	return size
}

func (s *sequencer) needsHost(step tree.Step) bool {
	span := step.Effects()
	hasHostEffect := slices.ContainsFunc(s.f.Tree.Effects[span.From:span.To], (*tree.Node).NeedsHost)
	return hasHostEffect || (step.Effect == nil && s.sizes != nil && s.sizeOf(step).exceeds(s.limits.Size))
}

// sequenceRegion writes the host code that runs region and leaves outputs ready
// for hostBuilder.registerOf.
func (s *sequencer) sequenceRegion(region *tree.Region, outputs []*tree.Node) {
	p := &piece{region: region}
	for _, step := range region.Steps {
		s.uses.Each(step, func(n *tree.Node) { s.place(p, n) })
		if s.needsHost(step) {
			s.flush(p)
			s.runOnHost(step)
			continue
		}
		s.makeRoom(p, s.sizeOf(step))
		p.steps = append(p.steps, step)
	}
	for _, n := range slices.Concat(outputs, region.Checks()) {
		s.place(p, n)
	}
	s.flush(p)
}

// place adds n to the piece, after its operands, if it is one of the region's operations.
func (s *sequencer) place(p *piece, n *tree.Node) {
	if n == nil || n.Kind != tree.Compute || n.Region != p.region || s.ordered[n.ID] {
		return
	}
	s.ordered[n.ID] = true
	for _, arg := range n.Args {
		s.place(p, arg)
	}
	// Inside the host's loops, graphs without scarce operations can stay loaded together.
	isScarce := s.hostLoop != 0 && s.limits.Units[n.Operation.Op.Unit()] > 0
	if s.savesLoading(n) && (isScarce || p.size.plus(sizeOfOperation(n)).exceeds(s.limits.Size)) {
		s.flushFor(p, n)
	}
	if s.savesLoading(n) && s.hostHasOperands(n) {
		s.host.registerOf(n)
		return
	}
	s.makeRoom(p, sizeOfOperation(n))
	p.operations = append(p.operations, n)
}

// savesLoading reports whether the host should compute n if it can. That takes it a
// cycle, which is less than loading a slot does.
func (s *sequencer) savesLoading(n *tree.Node) bool {
	if s.hostLoop != 0 && !s.strategy.hostComputes {
		return false
	}
	return s.limits.Survey != nil && s.sizes != nil && !n.CanFail() && len(s.f.Tree.Top.Steps) > 0
}

func (s *sequencer) hostHasOperands(n *tree.Node) bool {
	return !slices.ContainsFunc(n.Args, func(arg *tree.Node) bool { return arg.Kind != tree.Constant && !s.host.holds(arg) })
}

// flushFor launches the piece if n needs something from it.
func (s *sequencer) flushFor(p *piece, n *tree.Node) {
	if !s.hostHasOperands(n) {
		s.flush(p)
	}
}

func (s *sequencer) makeRoom(p *piece, size Size) {
	if p.size.Actors > 0 && p.size.plus(size).exceeds(s.limits.Size) {
		s.flush(p)
	}
	p.size = p.size.plus(size)
}

// flush launches the piece and starts an empty one.
func (s *sequencer) flush(p *piece) {
	exports := s.exportsOf(p)
	if s.isTrivial(p) {
		s.host.registersOf(exports)
	} else {
		s.launch(p, exports)
	}
	*p = piece{region: p.region}
}

func (s *sequencer) launch(p *piece, exports []*tree.Node) {
	e, err := emitGraph(s.ctx, s.f, s.host, p, exports)
	results := s.host.reserve(exports...)
	if err != nil {
		s.err = err
		return
	}
	step := s.host.add(ir.Step{Kind: ir.LaunchStep, Args: e.args, Results: results})
	s.launches = append(s.launches, launch{e.graph, step, s.hostLoop})
}

// isTrivial reports whether the host should compute p. A kernel that is nothing
// else still gets a graph.
func (s *sequencer) isTrivial(p *piece) bool {
	wholeFunction := len(s.f.Tree.Top.Steps) == 0 && len(s.launches) == s.firstGraph && s.subroutines[s.f.Source] == nil
	few := len(p.operations) <= hostArithmetic && !slices.ContainsFunc(p.operations, (*tree.Node).CanFail)
	return len(p.steps) == 0 && few && !wholeFunction
}

// exportsOf returns the nodes of p that are also used outside it.
func (s *sequencer) exportsOf(p *piece) []*tree.Node {
	inside := map[*tree.Node]int{}
	count := func(n *tree.Node) { inside[n]++ }
	own := slices.Clone(p.operations)
	for _, n := range p.operations {
		for _, arg := range n.Args {
			count(arg)
		}
	}
	for _, check := range tree.Checks(p.operations) {
		count(check)
	}
	for _, step := range p.steps {
		s.uses.Each(step, count)
		own = append(own, s.uses.Products(step)...)
		if step.Effect != nil {
			own = append(own, step.Effect)
		}
	}
	return slices.DeleteFunc(own, func(n *tree.Node) bool { return inside[n] == s.uses.Count(n) })
}
