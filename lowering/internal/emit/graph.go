package emit

import (
	"context"
	"fmt"
	"strings"

	"github.com/bits-and-blooms/bitset"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/alias"
	"github.com/weft/weft/lowering/internal/tree"
)

// value is a static input, or a token that appears once each time region runs.
type value struct {
	input  ir.Input
	typ    arith.Type
	region *tree.Region
}

func (v value) isToken() bool { return v.input.IsToken() }

// nothing is the static input that stands where no token is needed.
func nothing() value { return value{input: ir.Word(0)} }

// emitter writes one graph.
type emitter struct {
	top   *tree.Region
	plan  *alias.Plan
	host  *hostBuilder
	graph *ir.Graph
	args  []ir.Register // by parameter
	// owners holds, by actor, the region that it is counted with when sizing a split.
	owners []*tree.Region

	start      value
	params     map[ir.Register]int
	computable map[*tree.Node]bool
	defined    map[*tree.Node]value
	brought    map[broughtKey]value
	shared     map[actorKey]ir.ActorID
	loops      map[*tree.Loop]loopState
	roots      []ir.ActorID
	openRings  []func()

	frontiers []frontier // see frontierOf
	// toCome holds the waiters that have not been emitted yet.
	toCome *bitset.BitSet
	// follows holds, by actor, the events that are over when it gives a token.
	follows []eventSet
	events  uint
	born    map[*tree.Region]tree.Span // the events of each arm
}

// actorKey identifies an actor that has no state, so that equal ones can be shared.
type actorKey struct {
	kind   ir.Kind
	typ    arith.Type
	inputs [3]ir.Input
	more   string // the other inputs
}

// emitGraph emits p as a graph whose results are the given nodes.
// What it uses from elsewhere must be in the host's registers.
func emitGraph(ctx context.Context, f Function, host *hostBuilder, p *piece, results []*tree.Node) (*emitter, error) {
	top := p.region
	e := &emitter{
		top:        top,
		plan:       f.Plan,
		host:       host,
		graph:      &ir.Graph{Name: f.Tree.Name},
		params:     map[ir.Register]int{},
		computable: map[*tree.Node]bool{},
		defined:    map[*tree.Node]value{},
		brought:    map[broughtKey]value{},
		shared:     map[actorKey]ir.ActorID{},
		loops:      map[*tree.Loop]loopState{},
		frontiers:  make([]frontier, 2*len(f.Plan.Channels)),
		toCome:     bitset.New(f.Plan.Waiters).SetAll(),
		born:       map[*tree.Region]tree.Span{},
	}
	start := e.add(top, ir.Actor{Kind: ir.Start, Pos: f.Tree.Pos})
	e.start, e.roots = e.output(start, 0, top), []ir.ActorID{start}
	if err := e.emitSteps(ctx, p.steps); err != nil {
		return nil, err
	}
	e.emitChecks(tree.Checks(p.operations))
	for _, result := range results {
		from := e.asToken(e.use(result, top), top, result.Pos)
		e.graph.Results = append(e.graph.Results, ir.Result{Type: result.Type, From: from.input})
	}
	e.closeRings()
	e.prune()
	return e, nil
}

// add appends an actor that fires in region and waits for all of inputs.
func (e *emitter) add(region *tree.Region, actor ir.Actor, inputs ...value) ir.ActorID {
	for _, in := range inputs {
		actor.Inputs = append(actor.Inputs, in.input)
	}
	actor.Loop = e.loops[region.Innermost()].id
	e.owners = append(e.owners, region)
	e.graph.Actors = append(e.graph.Actors, actor)
	e.follows = append(e.follows, e.followedBy(inputs...))
	return ir.ActorID(len(e.graph.Actors) - 1)
}

// share is add for an actor without state; fresh is false if an equal one exists.
func (e *emitter) share(region *tree.Region, actor ir.Actor, inputs ...value) (id ir.ActorID, fresh bool) {
	key := actorKey{kind: actor.Kind, typ: actor.Type}
	var more strings.Builder
	for i, in := range inputs {
		if i < len(key.inputs) {
			key.inputs[i] = in.input
		} else {
			fmt.Fprint(&more, in.input)
		}
	}
	key.more = more.String()
	if id, ok := e.shared[key]; ok {
		return id, false
	}
	e.shared[key] = e.add(region, actor, inputs...)
	return e.shared[key], true
}

func (e *emitter) output(actor ir.ActorID, port int, region *tree.Region) value {
	return value{ir.Output(actor, port), e.graph.Actors[actor].Outputs()[port], region}
}

func (e *emitter) emitRegion(ctx context.Context, region *tree.Region) error {
	if err := e.emitSteps(ctx, region.Steps); err != nil {
		return err
	}
	e.emitChecks(region.Checks())
	return nil
}

func (e *emitter) emitChecks(checks []*tree.Node) {
	for _, check := range checks {
		e.roots = append(e.roots, e.use(check, check.Region).input.Actor)
	}
}

func (e *emitter) emitSteps(ctx context.Context, steps []tree.Step) error {
	for i, step := range steps {
		err := ctx.Err()
		switch {
		case err != nil:
		case step.Effect != nil && step.Effect.NeedsHost():
			// Only a graph that is emitted to be measured meets one.
		case step.Effect != nil && step.Effect.Action.Joined && i > 0:
			// It has been emitted with the step before it.
		case step.Effect != nil:
			e.emitEffect(joinedWith(steps[i:]))
		case step.Branch != nil:
			err = e.emitBranch(ctx, step.Branch)
		default:
			err = e.emitLoop(ctx, step.Loop)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
