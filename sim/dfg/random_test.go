package dfg_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/dfg"
	"github.com/weft/weft/sim/internal/lone"
)

const (
	arrayBytes = 64
	maxDepth   = 3
)

// generator makes graphs of nested loops and branches that end cleanly. Parameter
// 0 points to arrayBytes bytes, and parameter 1 is any I32.
type generator struct {
	*rand.Rand
	graph ir.Graph
	loop  ir.LoopID
}

// region is the tokens that each run of a loop body or a branch has one of.
type region struct {
	values [3]ir.Input // I32
	memory ir.Input    // orders every access
}

func generate(seed uint64) *ir.Graph {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.graph.Params = []ir.Param{{Type: arith.Ptr}, {Type: arith.I32}}
	r := region{memory: g.add(ir.Actor{Kind: ir.Start})}
	for i := range r.values {
		r.values[i] = g.actor(ir.Constant, arith.I32, r.memory, g.static())
	}
	r = g.body(r, 0)
	for _, value := range r.values {
		g.graph.Results = append(g.graph.Results, ir.Result{Type: arith.I32, From: value})
	}
	g.graph.Results = append(g.graph.Results, ir.Result{From: r.memory})
	return &g.graph
}

func (g *generator) add(actor ir.Actor) ir.Input {
	actor.Loop = g.loop
	g.graph.Actors = append(g.graph.Actors, actor)
	return ir.Output(ir.ActorID(len(g.graph.Actors)-1), 0)
}

func (g *generator) actor(kind ir.Kind, t arith.Type, inputs ...ir.Input) ir.Input {
	return g.add(ir.Actor{Kind: kind, Type: t, Inputs: inputs})
}

func (g *generator) compute(operation arith.Operation, inputs ...ir.Input) ir.Input {
	return g.add(ir.Actor{Kind: ir.Compute, Type: operation.Result(), Operation: operation, Inputs: inputs})
}

func (g *generator) integer(op arith.Op, inputs ...ir.Input) ir.Input {
	return g.compute(arith.Operation{Op: op, Type: arith.I32}, inputs[:op.Arity()]...)
}

func port(of ir.Input, port int) ir.Input { return ir.Output(of.Actor, port) }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) static() ir.Input { return pick(g, ir.Word(uint64(g.Uint32())), ir.FromParam(1)) }

func (g *generator) value(r region) ir.Input { return pick(g, r.values[:]...) }

func (g *generator) body(r region, depth int) region {
	for range 2 + g.IntN(5) {
		target := &r.values[g.IntN(len(r.values))]
		switch choice := g.IntN(9); {
		case choice < 2 && depth < maxDepth:
			r = g.repeat(r, depth+1)
		case choice < 3 && depth < maxDepth:
			r = g.branch(r, depth+1)
		case choice < 6:
			*target, r.memory = g.access(r)
		default:
			op := pick(g, arith.Add, arith.Sub, arith.Xor, arith.MulAdd, arith.FShl, arith.BSwap)
			*target = g.integer(op, g.value(r), pick(g, g.value(r), g.static()), g.value(r))
		}
	}
	return r
}

func (g *generator) access(r region) (value, done ir.Input) {
	slot := g.integer(arith.And, g.value(r), ir.Word(arrayBytes/4-1))
	slot = g.compute(arith.Operation{Op: arith.ZExt, Type: arith.I32, To: arith.I64}, slot)
	address := g.compute(arith.Operation{Op: arith.Index, Type: arith.Ptr}, ir.FromParam(0), slot, ir.Word(4))
	access := func(kind ir.Kind, contract ir.Contract, operands ...ir.Input) ir.Input {
		inputs := slices.Concat([]ir.Input{address}, operands, []ir.Input{r.memory})
		return g.add(ir.Actor{Kind: kind, Type: arith.I32, Contract: contract, Inputs: inputs})
	}
	atomic := ir.Atomic{Ordering: ir.SeqCst, Alignment: 4}
	either := pick[ir.Contract](g, ir.Plain{}, ir.Plain{}, atomic)
	switch g.IntN(8) {
	case 0:
		old := access(ir.AtomicRMW, ir.RMW{Kind: ir.RMWAdd, Access: atomic}, g.value(r))
		fence := ir.Actor{Kind: ir.Fence, Contract: ir.FenceContract{Ordering: ir.SeqCst}, Inputs: []ir.Input{port(old, 1)}}
		return old, g.add(fence)
	case 1:
		contract := ir.CompareExchange{Success: ir.SeqCst, Failure: ir.SeqCst, Alignment: 4}
		old := access(ir.CmpXchg, contract, pick(g, ir.Word(0), g.value(r)), g.value(r))
		return g.integer(arith.Select, port(old, 1), g.static(), old), port(old, 2)
	case 2, 3, 4:
		return g.value(r), access(ir.Store, either, g.value(r))
	default:
		first, second := access(ir.Load, either), access(ir.Load, ir.Plain{})
		return first, g.actor(ir.Sync, arith.None, port(first, 1), second)
	}
}

// tokens returns pointers to all of a region's tokens, and their types.
func (r *region) tokens() ([]*ir.Input, []arith.Type) {
	return []*ir.Input{&r.values[0], &r.values[1], &r.values[2], &r.memory},
		[]arith.Type{arith.I32, arith.I32, arith.I32, arith.None}
}

func (g *generator) branch(r region, depth int) region {
	selector := g.integer(pick(g, arith.ULt, arith.SGe), g.value(r), g.value(r))
	var ifFalse, ifTrue region
	outer, types := r.tokens()
	falses, _ := ifFalse.tokens()
	trues, _ := ifTrue.tokens()
	for i, t := range types {
		*falses[i] = g.actor(ir.Demux, t, selector, *outer[i])
		*trues[i] = port(*falses[i], 1)
	}
	ifTrue = g.body(ifTrue, depth)
	for i, t := range types {
		*outer[i] = g.actor(ir.Mux, t, selector, *falses[i], *trues[i])
	}
	return r
}

func (g *generator) repeat(r region, depth int) region {
	// Some outer loops are longer than a queue.
	limit := g.integer(arith.And, g.value(r), ir.Word(pick[uint64](g, 1, 3, 127>>(2*depth-2))))
	parent := g.loop
	g.graph.Loops = append(g.graph.Loops, ir.Loop{Parent: parent})
	g.loop = ir.LoopID(len(g.graph.Loops))
	index, phase := g.counter(limit)

	inner := r
	outer, types := r.tokens()
	tokens, _ := inner.tokens()
	for i, t := range types {
		*outer[i] = g.actor(ir.Carry, t, *outer[i], phase, ir.Input{})
		*tokens[i] = *outer[i]
	}
	inner.values[0] = g.integer(arith.Add, inner.values[0], index)
	inner.values[1] = g.integer(arith.Xor, index, g.actor(ir.Invariant, arith.I32, limit, phase))
	inner = g.body(inner, depth)
	for i, t := range types {
		exit := g.actor(ir.Demux, t, phase, *tokens[i])
		g.graph.Actors[outer[i].Actor].Inputs[2] = port(exit, 1)
		*outer[i] = exit
	}
	g.loop = parent
	return r
}

// counter counts to or from limit, with a stream or with a recurrence.
func (g *generator) counter(limit ir.Input) (index, phase ir.Input) {
	if g.IntN(2) == 0 {
		index = g.add(ir.Actor{
			Kind: ir.Stream, Type: arith.I32, Operation: arith.Operation{Op: arith.SLt, Type: arith.I32},
			Inputs: []ir.Input{ir.Word(0xffffffff), limit, ir.Word(1)},
		})
		return index, port(index, 1)
	}
	index = g.actor(ir.Carry, arith.I32, limit, ir.Input{}, ir.Input{})
	phase = g.integer(arith.Ne, index, ir.Word(0))
	next := g.actor(ir.Demux, arith.I32, phase, g.integer(arith.Sub, index, ir.Word(1)))
	copy(g.graph.Actors[index.Actor].Inputs[1:], []ir.Input{phase, port(next, 1)})
	return index, phase
}

// setup is a way to run an engine.
type setup struct {
	shuffled, ported, slow bool
	grant                  int // if not 0, for a script that is compiled; if negative, there is no script
}

func TestAgreesWithReference(t *testing.T) {
	for seed := range uint64(120) {
		graph := generate(seed)
		checkLaunches(t, graph, seed, false, setup{}, setup{grant: -1}, setup{grant: 1 + int(seed*37%400)}, setup{shuffled: true}, setup{ported: true, shuffled: seed%2 == 1})
		if seed%4 == 0 {
			checkLaunches(t, graph, seed, true, setup{ported: true, slow: true})
		}
	}
}

// checkLaunches runs the reference and each setup three times, and records the second launch.
func checkLaunches(t *testing.T, graph *ir.Graph, seed uint64, slow bool, setups ...setup) {
	wantSpace, array := newSpace(t, arrayBytes)
	first := runReference(t, graph, wantSpace, []uint64{array, seed * 31}, conditions{from: math.MaxUint64, slow: slow})
	from := seed * 7919 % first.counts.Cycles
	second := runReference(t, graph, wantSpace, []uint64{array, seed*31 + 1}, conditions{from: from, to: from + 40, slow: slow})
	third := runReference(t, graph, wantSpace, []uint64{array, seed*31 + 2}, conditions{from: math.MaxUint64, slow: slow})
	for i := range second.usage {
		second.usage[i].Add(first.usage[i])
		third.usage[i].Add(second.usage[i])
	}
	for _, s := range setups {
		space, _ := newSpace(t, arrayBytes)
		options := s.options(space, seed)
		engine := newEngine(t, graph, space, options)
		if s.grant > 0 {
			engine.UseScript(s.grant)
		} else if s.grant < 0 {
			engine.DropScript()
		}
		var cycles uint64
		for launch, want := range []verdict{first, second, third} {
			got := verdict{recording: sim.Recording{From: want.recording.From, To: want.recording.To}}
			engine.Record(&got.recording, 0)
			got.results, got.counts = mustLaunch(t, engine, len(want.results), array, seed*31+uint64(launch))
			got.usage, cycles = engine.Usage(), cycles+got.counts.Cycles
			if difference := s.difference(got, want, cycles); difference != "" {
				t.Fatalf("graph %d, %+v, launch %d: %s", seed, s, launch, difference)
			}
			if s.ported {
				options.Port.Start += got.counts.Cycles + 1
			}
		}
		if !bytes.Equal(space.Readable(array), wantSpace.Readable(array)) {
			t.Fatalf("graph %d, %+v: memory differs from the reference's", seed, s)
		}
	}
}

func (s setup) options(space *memory.Space, seed uint64) dfg.Options {
	options := dfg.Options{Profile: true}
	if s.shuffled {
		options.Seed = seed + 1
	}
	if s.ported {
		options.Port = lone.NewPort(space)
	}
	if s.slow {
		lone.Slow(options.Port)
	}
	return options
}

// difference is empty if got is right. A shuffled launch has a timing of its own.
func (s setup) difference(got, want verdict, cyclesSoFar uint64) string {
	countsAgree := got.counts == want.counts
	if s.shuffled {
		countsAgree = got.counts.Firings == want.counts.Firings && got.counts.Cycles > want.counts.Cycles
	}
	if !slices.Equal(got.results, want.results) || !countsAgree {
		return fmt.Sprintf("got %v in %+v, want %v in %+v", got.results, got.counts, want.results, want.counts)
	}
	for i, u := range got.usage {
		if u.Firing != want.usage[i].Firing || u.Starved > cyclesSoFar || u.Total() != cyclesSoFar || !s.shuffled && u != want.usage[i] {
			return fmt.Sprintf("actor %d: got %+v, want %+v", i, u, want.usage[i])
		}
	}
	if s.shuffled {
		return replayTokens(got.recording)
	}
	for _, firing := range slices.Concat(got.recording.Firings, want.recording.Firings) {
		slices.SortFunc(firing.Sent, func(a, b sim.Token) int {
			return cmp.Or(cmp.Compare(a.Edge.To, b.Edge.To), cmp.Compare(a.Edge.Input, b.Edge.Input))
		})
	}
	if !reflect.DeepEqual(got.recording, want.recording) {
		return fmt.Sprintf("recorded\n%+v\nwant\n%+v", got.recording, want.recording)
	}
	return ""
}

// replayTokens complains of a firing that takes a token which has not arrived.
func replayTokens(r sim.Recording) string {
	arrivals := map[sim.Edge][]uint64{}
	send := func(tokens []sim.Token) {
		for _, token := range tokens {
			arrivals[token.Edge] = append(arrivals[token.Edge], token.Arrives)
		}
	}
	send(r.InFlight)
	for _, firing := range r.Firings {
		for _, edge := range firing.Took {
			if len(arrivals[edge]) == 0 || arrivals[edge][0] > firing.Cycle {
				return fmt.Sprintf("%+v takes a token that is not there", firing)
			}
			arrivals[edge] = arrivals[edge][1:]
		}
		send(firing.Sent)
	}
	return ""
}

func TestOperationsAgreeWithEval(t *testing.T) {
	g := &generator{Rand: rand.New(rand.NewPCG(1, 1))}
	types := []arith.Type{arith.None, arith.I1, arith.I8, arith.Int(24), arith.I32, arith.I64, arith.F32, arith.F64, arith.Ptr}
	for _, op := range arith.Ops() {
		for _, from := range types[1:] {
			for _, to := range types {
				if operation := (arith.Operation{Op: op, Type: from, To: to}); operation.Check() == nil {
					checkOperation(t, g, operation)
				}
			}
		}
	}
}

func checkOperation(t *testing.T, g *generator, operation arith.Operation) {
	g.graph = ir.Graph{}
	start := g.add(ir.Actor{Kind: ir.Start})
	var inputs []ir.Input
	for i := range operation.Op.Arity() {
		g.graph.Params = append(g.graph.Params, ir.Param{Type: operation.Operand(i)})
		inputs = append(inputs, g.actor(ir.Constant, operation.Operand(i), start, ir.FromParam(i)))
	}
	g.graph.Results = []ir.Result{{Type: operation.Result(), From: g.compute(operation, inputs...)}}
	engine := newEngine(t, &g.graph, nil, dfg.Options{})
	for range 300 {
		var operands [3]uint64
		for i := range inputs {
			operands[i] = g.awkwardWord(operation.Operand(i))
		}
		want, err := operation.Eval(operands[0], operands[1], operands[2])
		if err != nil {
			continue
		}
		if got, _ := mustLaunch(t, engine, 1, operands[:len(inputs)]...); got[0] != want {
			t.Fatalf("%s of %#x is %#x, want %#x", operation, operands, got[0], want)
		}
	}
}

func (g *generator) awkwardWord(t arith.Type) uint64 {
	sign := uint64(1) << (t.Bits() - 1)
	word := pick(g, 0, 1, sign, sign-1, t.Mask(), t.Mask()-g.Uint64N(9), g.Uint64N(70), g.Uint64(), g.Uint64())
	if t.IsFloat() && g.IntN(2) == 0 {
		word = t.FromFloat(g.NormFloat64())
	}
	return word & t.Mask()
}
