// Package structure turns any control-flow graph into nested branches and loops,
// without duplicating code.
//
// The idea is that of Bahmann, Reissmann, Jahre and Meyer, "Perfect
// Reconstructability of Control Flow from Demand Dependence Graphs" (TACO 2015):
// where control does not nest, predicates record where it is going. Departures:
// branches are two-way, with one flag per pending block instead of a numeric
// predicate; and the tree is built in one walk, without editing the graph.
package structure

import (
	"context"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/internal/tree"
)

// maxDepth bounds the nesting of branches and loops.
const maxDepth = 2000

func errTooDeep(pos ir.Position) error {
	return ir.Errorf(pos, "branches and loops nest more than %d deep", maxDepth).WithRemedy("choose a smaller function as the kernel")
}

// target is somewhere that control can be heading: a block, the start or the
// next iteration of a cycle, or the end of the kernel.
type target struct {
	block ssa.BlockID
	cycle *cycle // if the target starts it
	// level is the cycle whose body reaches the target once all its edges are in.
	level *cycle
	edges int
	final bool // left to the enclosing loop or kernel
	types []arith.Type
}

// pending is a target that some paths through the code so far are heading for.
// Exactly one flag of a list of them is true.
type pending struct {
	target *target
	edges  int
	flag   *tree.Node
	args   []*tree.Node
}

type builder struct {
	tree.Builder
	*nest
	ctx     context.Context
	program *ssa.Program
	level   *cycle
	err     error

	blockTargets []*target
	end          *target

	nodes     []*tree.Node // by SSA value
	symbols   map[ssa.Value]*tree.Node
	vars      variables
	outlives  map[ssa.ValueID]variable
	promoted  map[ssa.ValueID]field
	fieldVars map[place]variable
}

// Build structures f, which has no switches or bulk transfers and only direct calls.
func Build(ctx context.Context, program *ssa.Program, f *ssa.Func) (*tree.Tree, error) {
	cycles, err := findNest(ctx, f)
	if err != nil {
		return nil, err
	}
	t := tree.New(f.Name, f.Pos)
	b := &builder{
		Builder:   tree.Builder{Tree: t, Region: t.Top, Pos: f.Pos},
		nest:      cycles,
		ctx:       ctx,
		program:   program,
		nodes:     make([]*tree.Node, len(f.Values)),
		symbols:   map[ssa.Value]*tree.Node{},
		outlives:  map[ssa.ValueID]variable{},
		fieldVars: map[place]variable{},
	}
	b.promoted = promote(f, b.reachable)
	for _, value := range b.outliving() {
		b.outlives[value] = b.vars.declare()
	}
	b.declareArguments()
	b.declareTargets()

	t.Results = make([]*tree.Node, len(f.Results))
	t.Fill(t.Top, func() {
		for _, exit := range b.drain([]pending{b.headingFor(b.blockTargets[0], 0, nil)}) {
			copy(t.Results, exit.args)
		}
	})
	for i, result := range t.Results {
		t.Results[i] = b.orZero(result, f.Results[i])
	}
	return t, b.err
}

func (b *builder) headingFor(t *target, edges int, args []*tree.Node) pending {
	if args == nil {
		args = make([]*tree.Node, len(t.types))
	}
	return pending{target: t, edges: edges, flag: b.Word(arith.I1, 1), args: args}
}

// drain builds every target that only the pending paths lead to, and returns the
// targets that remain.
func (b *builder) drain(open []pending) []pending {
	for b.mayGoOn() {
		ready := slices.IndexFunc(open, func(p pending) bool {
			return !p.target.final && p.target.level == b.level && p.edges == p.target.edges
		})
		switch {
		case ready < 0:
			return open
		case len(open) == 1:
			open = b.enter(open[0])
		default:
			open = b.enterIfFlagged(open[ready], slices.Delete(slices.Clone(open), ready, ready+1))
		}
	}
	return nil
}

// mayGoOn bounds the flags too: n paths that pass each other need n²/2.
func (b *builder) mayGoOn() bool {
	switch {
	case b.err != nil:
	case len(b.Tree.Nodes) > tree.MaxNodes:
		b.err = ir.Errorf(b.Pos, "as nested branches and loops, %s has more than %d operations", b.f.Name, tree.MaxNodes).
			WithRemedy("choose a smaller function as the kernel")
	default:
		b.err = b.ctx.Err()
	}
	return b.err == nil
}

func (b *builder) enter(p pending) []pending {
	if p.target.cycle != nil {
		return b.buildLoop(p.target.cycle, p.args)
	}
	block := b.f.Blocks[p.target.block]
	for i, param := range block.Params {
		b.define(param, p.args[i])
	}
	for i := range block.Instrs {
		b.buildInstr(&block.Instrs[i])
	}
	return b.buildExit(p.target.block)
}

func (b *builder) enterIfFlagged(chosen pending, others []pending) []pending {
	return b.buildBranch(chosen.flag, func(side int) []pending {
		if side == 1 {
			return []pending{b.headingFor(chosen.target, chosen.edges, chosen.args)}
		}
		if len(others) == 1 {
			return []pending{b.headingFor(others[0].target, others[0].edges, others[0].args)}
		}
		return others
	})
}

func (b *builder) buildExit(from ssa.BlockID) []pending {
	exit := &b.f.Blocks[from].Exit
	b.Pos = exit.Pos
	switch exit.Kind {
	case ssa.Jump:
		return []pending{b.follow(from, exit.Edges[0])}
	case ssa.Branch:
		return b.buildBranch(b.use(exit.Args[0]), func(side int) []pending {
			return []pending{b.follow(from, exit.Edges[1-side])}
		})
	case ssa.Trap:
		b.Effect(tree.Action{Kind: ir.Trap, Reason: exit.Reason}, arith.None)
		return []pending{b.headingFor(b.end, 0, nil)}
	default:
		return []pending{b.headingFor(b.end, 0, b.useAll(exit.Args))}
	}
}

// inside runs build with region as the place for new nodes, and returns what it
// assigned.
func (b *builder) inside(region *tree.Region, build func()) []assignment {
	if region.Depth() > maxDepth {
		b.err = errTooDeep(b.Pos)
	}
	outer := b.Builder
	defer func() { b.Builder = outer }()
	b.Region = region
	return b.vars.scoped(func() { b.Tree.Fill(region, build) })
}

// buildBranch builds a branch whose arms start from the paths that begin gives.
func (b *builder) buildBranch(condition *tree.Node, begin func(side int) []pending) []pending {
	branch := b.Branch(condition)
	var open [2][]pending
	var assigned [2][]assignment
	for _, side := range []int{1, 0} {
		assigned[side] = b.inside(branch.Arms[side], func() { open[side] = b.drain(begin(side)) })
	}
	b.EndBranch(branch)
	b.vars.merge(b.Builder, branch, assigned)
	return b.mergePending(branch, open)
}

func (b *builder) mergePending(branch *tree.Branch, open [2][]pending) []pending {
	var merged []pending
	sides, done := [2]paths{byTarget(open[0]), byTarget(open[1])}, map[*target]bool{}
	for _, p := range slices.Concat(open[1], open[0]) {
		if done[p.target] {
			continue
		}
		done[p.target] = true
		no, yes := b.pathTo(p.target, sides[0]), b.pathTo(p.target, sides[1])
		both := pending{target: p.target, edges: no.edges + yes.edges, flag: b.Merge(branch, no.flag, yes.flag)}
		for i := range p.args {
			both.args = append(both.args, b.Merge(branch, no.args[i], yes.args[i]))
		}
		merged = append(merged, both)
	}
	return merged
}

// paths is a list of pending targets, for looking one up.
type paths map[*target]pending

func byTarget(open []pending) paths {
	found := make(paths, len(open))
	for _, p := range open {
		found[p.target] = p
	}
	return found
}

// pathTo returns the entry of open for t, or one that is never taken.
func (b *builder) pathTo(t *target, open paths) pending {
	if p, found := open[t]; found {
		return p
	}
	return pending{target: t, flag: b.Word(arith.I1, 0), args: make([]*tree.Node, len(t.types))}
}
