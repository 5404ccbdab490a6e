package emit

import (
	"slices"

	"github.com/weft/weft/ir"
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
	actors     map[*tree.Region]int // with those of inner regions
	ordered    []bool               // by node: given its place in a piece
	firstGraph int
}

// piece is the run of a region's steps and operations that the next graph will hold.
type piece struct {
	region     *tree.Region
	steps      []tree.Step
	operations []*tree.Node
	actors     int
}

func (k *kernelBuilder) sequence(f Function) {
	s := &sequencer{kernelBuilder: k, uses: tree.FindProgramUses(f.Tree), f: f, ordered: make([]bool, len(f.Tree.Nodes))}
	s.firstGraph = len(k.graphs)
	if k.maxActors > 0 {
		s.measure()
	}
	s.sequenceRegion(f.Tree.Top, f.Tree.Results)
	for i, g := range k.graphs[s.firstGraph:] {
		if g.Version = f.Version; i == 0 {
			g.Remarks = f.Tree.Remarks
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
	s.actors = map[*tree.Region]int{}
	for _, owner := range whole.owners {
		for region := owner; region != nil; region = region.Parent {
			s.actors[region]++
		}
	}
}

func (s *sequencer) actorsOf(step tree.Step) int {
	actors := 1
	for _, region := range step.Regions() {
		actors += s.actors[region]
	}
	return actors
}

func (s *sequencer) needsHost(step tree.Step) bool {
	span := step.Effects()
	hasHostEffect := slices.ContainsFunc(s.f.Tree.Effects[span.From:span.To], (*tree.Node).NeedsHost)
	return hasHostEffect || (step.Effect == nil && s.maxActors > 0 && s.actorsOf(step) > s.maxActors)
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
		s.makeRoom(p, s.actorsOf(step))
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
	s.makeRoom(p, 1)
	p.operations = append(p.operations, n)
}

func (s *sequencer) makeRoom(p *piece, actors int) {
	if s.maxActors > 0 && p.actors > 0 && p.actors+actors > s.maxActors {
		s.flush(p)
	}
	p.actors += actors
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
	s.host.add(ir.Step{Kind: ir.LaunchStep, Target: len(s.graphs), Args: e.args, Results: results})
	s.graphs = append(s.graphs, e.graph)
}

// isTrivial reports whether the host should compute p. A kernel that is nothing
// else still gets a graph.
func (s *sequencer) isTrivial(p *piece) bool {
	wholeFunction := len(s.f.Tree.Top.Steps) == 0 && len(s.graphs) == 0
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
