package emit

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// A loop that the host runs, and that has more graphs than the fabric has contexts, loads some in
// every iteration. Where several of them fit on the fabric together, they become one graph. A
// parameter for each part says which one a launch runs.

// launch is a graph and the one step of host code that launches it.
type launch struct {
	graph *ir.Graph
	step  int
	// hostLoop numbers the innermost loop around the step, from 1.
	hostLoop int
}

// pack returns the graphs of the launches, and points their steps at them.
func (k *kernelBuilder) pack() []*ir.Graph {
	var packs [][]launch
	for _, l := range k.launches {
		at := -1
		if k.limits.Survey != nil && k.strategy.packs && l.hostLoop != 0 {
			// Trying every earlier pack would take quadratic time.
			const lookBack = 4
			first := max(0, len(packs)-lookBack)
			if at = slices.IndexFunc(packs[first:], func(pack []launch) bool { return k.hasRoom(pack, l) }); at >= 0 {
				at += first
			}
		}
		if at < 0 {
			at, packs = len(packs), append(packs, nil)
		}
		packs[at] = append(packs[at], l)
	}
	var graphs []*ir.Graph
	for target, pack := range packs {
		graphs = append(graphs, k.install(pack, target))
	}
	return graphs
}

func (k *kernelBuilder) hasRoom(pack []launch, l launch) bool {
	if pack[0].hostLoop != l.hostLoop {
		return false
	}
	g, _ := k.merge(append(slices.Clip(pack), l))
	if SizeOf(g).exceeds(k.limits.Size) {
		return false
	}
	_, fits := k.limits.Survey(g)
	return fits
}

func (k *kernelBuilder) install(pack []launch, target int) *ir.Graph {
	if len(pack) == 1 {
		k.host.Steps[pack[0].step].Target = target
		return pack[0].graph
	}
	g, registers := k.merge(pack)
	var unread []ir.Register
	for _, result := range g.Results {
		unread = append(unread, k.host.temporary(result.Type))
	}
	firstResult := 0
	for part, l := range pack {
		var args []ir.Register
		for other := range pack {
			args = append(args, k.host.literal(arith.I1, arith.Bool(other == part)))
		}
		step, results := &k.host.Steps[l.step], slices.Clone(unread)
		firstResult += copy(results[firstResult:], step.Results)
		step.Target, step.Args, step.Results = target, slices.Concat(args, registers), results
	}
	return g
}

// merge returns one graph for all of pack, and the registers of its parameters after those that choose a part.
func (k *kernelBuilder) merge(pack []launch) (*ir.Graph, []ir.Register) {
	g := &ir.Graph{Name: pack[0].graph.Name, Version: pack[0].graph.Version}
	g.Params = slices.Repeat([]ir.Param{{Type: arith.I1}}, len(pack))
	add := func(actor ir.Actor, inputs ...ir.Input) ir.ActorID {
		actor.Inputs = inputs
		g.Actors = append(g.Actors, actor)
		return ir.ActorID(len(g.Actors) - 1)
	}
	pos := pack[0].graph.Actors[0].Pos
	start := ir.Output(add(ir.Actor{Kind: ir.Start, Pos: pos}), 0)
	var registers []ir.Register
	for part, l := range pack {
		var params []ir.Input
		for i, register := range k.host.Steps[l.step].Args {
			if !slices.Contains(registers, register) {
				registers, g.Params = append(registers, register), append(g.Params, l.graph.Params[i])
			}
			params = append(params, ir.FromParam(len(pack)+slices.Index(registers, register)))
		}
		// The demux takes the place of the part's start, which is its first actor.
		firstActor, firstLoop := ir.ActorID(len(g.Actors)), ir.LoopID(len(g.Loops))
		add(ir.Actor{Kind: ir.Demux, Pos: pos}, ir.FromParam(part), start)
		moved := func(in ir.Input) ir.Input {
			switch {
			case in.IsToken() && in.Actor == 0:
				return ir.Output(firstActor, 1)
			case in.IsToken():
				in.Actor += firstActor
			case in.Kind == ir.Parameter:
				return params[in.Value]
			}
			return in
		}
		movedLoop := func(id ir.LoopID) ir.LoopID { return id + min(id, 1)*firstLoop }
		for _, loop := range l.graph.Loops {
			loop.Parent = movedLoop(loop.Parent)
			g.Loops = append(g.Loops, loop)
		}
		for _, actor := range l.graph.Actors[1:] {
			inputs := make([]ir.Input, len(actor.Inputs))
			for i, in := range actor.Inputs {
				inputs[i] = moved(in)
			}
			actor.Loop = movedLoop(actor.Loop)
			add(actor, inputs...)
		}
		var runs ir.Input
		for i, result := range l.graph.Results {
			if i == 0 {
				runs = ir.Output(add(ir.Actor{Kind: ir.Constant, Type: arith.I1, Pos: pos}, start, ir.FromParam(part)), 0)
			}
			result.From = ir.Output(add(ir.Actor{Kind: ir.Mux, Type: result.Type, Pos: pos}, runs, ir.Word(0), moved(result.From)), 0)
			g.Results = append(g.Results, result)
		}
		g.Remarks = append(g.Remarks, l.graph.Remarks...)
	}
	return g, registers
}
