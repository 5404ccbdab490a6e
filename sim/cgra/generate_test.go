package cgra

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
)

// A generated kernel has the address of dataBytes bytes in $0, and any word in $1.
// Its memory accesses are unordered, so any slip in timing shows in the data.
const dataBytes = 640

const (
	addContract      = "rmw add monotonic align 4"
	exchangeContract = "cmpxchg monotonic monotonic align 1"
	fenceContract    = "fence seq_cst"
)

// generator makes random netlists of nested loops and branches.
type generator struct {
	builder
	*rand.Rand
	atomics bool
}

// value is a stream of tokens: a slot's results, with the attributes that read them.
type value struct {
	slot       int
	attributes string
}

// region holds values that come at one rate. In a loop's body it also has the
// loop's phase and the values outside.
type region struct {
	values []value
	phase  *value
	outer  *region
}

// draft is an instruction being put together.
type draft struct {
	text string
	from []int
}

func (d *draft) edge(name, mode string, v value) *draft {
	d.text += fmt.Sprintf(" %s=%s%s", name, mode, v.attributes)
	d.from = append(d.from, v.slot)
	return d
}

func (d *draft) queue(name string, v value) *draft { return d.edge(name, "queue", v) }

func (d *draft) with(format string, args ...any) *draft {
	d.text += fmt.Sprintf(format, args...)
	return d
}

func instruction(format string, args ...any) *draft { return new(draft).with(format, args...) }

func (g *generator) emit(d *draft) value { return value{slot: g.add(d.text, d.from...)} }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func generate(t testing.TB, seed uint64) (*generator, *fabric.Fabric) {
	g := &generator{builder: builder{TB: t}, Rand: rand.New(rand.NewPCG(seed, 0))}
	g.atomics = g.oneIn(8)
	top := &region{values: []value{g.emit(instruction("start"))}}
	top.values = append(top.values, g.emit(instruction("compute copy i64 a=$1").queue("trigger", top.values[0])))
	g.loop(top, 2)
	g.fill(top, 1)
	for i, v := range top.values {
		g.emit(instruction("result register=%d", i).queue("a", v))
	}
	if g.oneIn(6) {
		g.damage()
	}
	return g, g.place()
}

func (g *generator) fill(r *region, depth int) {
	for range 1 + g.IntN(5) {
		switch choice := g.IntN(10); {
		case choice < 2 && depth > 0:
			g.loop(r, depth-1)
		case choice < 3 && depth > 0:
			g.branch(r, depth-1)
		case choice < 6:
			r.values = append(r.values, g.access(r))
		default:
			r.values = append(r.values, g.compute(r))
		}
	}
}

func (g *generator) operation() arith.Operation {
	types := []arith.Type{arith.None, arith.I1, arith.I8, arith.Int(24), arith.I32, arith.I64, arith.F32, arith.F64, arith.Ptr}
	op := oneOf(g, arith.Ops()...)
	if g.oneIn(2) {
		op = oneOf(g, arith.Copy, arith.Op(g.IntN(int(arith.SGe))), arith.FAdd, arith.FMul, arith.FMulAdd, arith.SExt)
	}
	for {
		operation := arith.Operation{Op: op, Type: oneOf(g, types...)}
		if op.Converts() {
			operation.To = oneOf(g, types...)
		}
		if operation.Check() == nil {
			return operation
		}
	}
}

func (g *generator) maybeCast(d *draft) {
	if g.oneIn(5) {
		d.with(",cast:%d:%d", oneOf(g, 1, 8, 32, 64), oneOf(g, 1, 8, 32, 64))
	}
}

// operand adds an operand of any mode, and reports whether it is queued.
func (g *generator) operand(d *draft, name string, r *region) (queued bool) {
	switch choice := g.IntN(8); {
	case choice == 0:
		d.with(" %s=%d", name, oneOf(g, 1, 3, g.Uint64()))
	case choice == 1:
		d.with(" %s=$1", name)
	case choice < 4 && r.phase != nil:
		d.edge(name, "held", oneOf(g, r.outer.values...))
	default:
		d.queue(name, oneOf(g, r.values...))
		queued = true
	}
	g.maybeCast(d)
	return queued
}

// finish adds the operands that set the rate of d.
func (g *generator) finish(d *draft, r *region) *draft {
	if r.phase == nil || g.oneIn(4) {
		d.queue("trigger", oneOf(g, r.values...))
	}
	if r.phase != nil {
		d.queue("gate", *r.phase)
	}
	return d
}

func (g *generator) compute(r *region) value {
	d := instruction("compute %s", g.operation())
	canFeedBack := r.phase != nil
	for _, name := range []string{"a", "b", "c"} {
		if queued := g.operand(d, name, r); !queued && canFeedBack && g.oneIn(2) {
			d.with(",feedback")
			canFeedBack = false
		}
	}
	return g.emit(g.finish(d, r))
}

func (g *generator) access(r *region) value {
	index := g.emit(instruction("compute and i64 b=63").queue("a", oneOf(g, r.values...)))
	kind, contract := oneOf(g, "load", "load", "store"), "plain"
	access := oneOf(g, "i1", "i8", "i16", "i24", "i32", "f32", "i64")
	switch {
	case g.atomics && g.oneIn(3):
		at := g.emit(instruction("compute index ptr a=$0 c=1").queue("b", index))
		return value{
			slot:       g.emit(instruction("cmpxchg i8").queue("a", at).queue("b", index).with(" c=$1 [%s]", exchangeContract)).slot,
			attributes: oneOf(g, "", ",flag"),
		}
	case g.atomics && g.oneIn(2):
		kind, access, contract = "atomic_rmw", "i32", addContract
	case g.oneIn(8):
		kind, access, contract = "atomic_rmw", oneOf(g, "i8", "i32"), "update "+oneOf(g, "add", "sub", "xor", "min", "umax")
	case g.oneIn(20):
		return g.emit(g.finish(instruction("fence"), r).with(" [%s]", fenceContract))
	}
	scale, offset := oneOf(g, 1, 4, 8), g.IntN(100)
	if contract == addContract {
		scale, offset = max(scale, 4), offset&^3
	}
	speculation := ""
	if kind == "load" && g.oneIn(4) {
		speculation = oneOf(g, "guess", "confirm")
	}
	if speculation == "guess" {
		offset += oneOf(g, 0, -120, dataBytes-120)
	}
	d := instruction("%s %s a=$0 scale=%d offset=%d %s", kind, access, scale, offset, speculation)
	if r.phase != nil && g.oneIn(2) {
		d.with(" b=%d strided", g.IntN(3))
	} else {
		d.queue("b", index)
	}
	if kind != "load" {
		g.operand(d, "c", r)
	}
	return g.emit(g.finish(d, r).with(" [%s]", contract))
}

func (g *generator) branch(r *region, depth int) {
	bit := g.emit(instruction("compute lshr i8 b=%d", g.IntN(3)).queue("a", oneOf(g, r.values...)))
	condition := g.emit(instruction("compute and i1 b=1").queue("a", bit))
	if r.phase != nil && g.oneIn(3) {
		condition = *r.phase
	}
	demux := g.emit(instruction("compute copy i64").queue("a", oneOf(g, r.values...)).queue("gate", condition))
	mux := instruction("mux").queue("a", condition)
	for _, lane := range []struct{ name, filter string }{{"b", ",if_false"}, {"c", ",if_true"}} {
		side := &region{values: []value{{demux.slot, lane.filter}}}
		if g.oneIn(4) {
			mux.with(" %s=%d", lane.name, g.IntN(4))
			continue
		}
		g.fill(side, depth)
		mux.queue(lane.name, oneOf(g, side.values...))
	}
	r.values = append(r.values, g.emit(mux))
}

func (g *generator) stream(r *region) value {
	trips := uint64(g.IntN(24))
	up := oneOf(g, "ne", "ult", "ule", "slt", "sle")
	switch g.IntN(4) {
	case 0:
		limit := g.emit(instruction("compute and i8 b=7").queue("a", oneOf(g, r.values...)))
		return g.emit(instruction("stream %s i32 a=0 c=1", up).queue("b", limit))
	case 1:
		down := oneOf(g, "eq", "ugt", "uge", "sgt", "sge")
		return g.emit(instruction("stream %s i8 a=%d b=1 c=255", down, trips).queue("trigger", oneOf(g, r.values...)))
	default:
		first := g.emit(instruction("compute copy i16 a=%d", oneOf(g, 0, 0xfffd)).queue("trigger", oneOf(g, r.values...)))
		return g.emit(instruction("stream %s i16 b=%d c=1", up, trips).queue("a", first))
	}
}

func (g *generator) loop(r *region, depth int) {
	index := g.stream(r)
	phase := value{index.slot, ",flag"}
	if g.oneIn(4) {
		phase = g.emit(instruction("compute copy i1").queue("a", phase))
	}
	if g.oneIn(5) {
		phase = g.emit(instruction("lead").queue("a", value{g.stream(r).slot, ",flag"}).queue("b", phase))
		index = g.emit(instruction("compute add i64 a=0,feedback b=1").queue("gate", phase))
	}
	body := &region{values: []value{index}, phase: &phase, outer: r}
	if g.oneIn(3) {
		body.values = append(body.values, phase)
	}
	if g.oneIn(2) {
		body.values = append(body.values, g.emit(instruction("invariant").queue("a", oneOf(g, r.values...)).queue("gate", phase)))
	}
	carry := -1
	if g.oneIn(2) {
		d := instruction("carry").queue("a", oneOf(g, r.values...))
		if g.oneIn(2) {
			d.with(" drops_last").queue("b", value{})
		} else {
			d.queue("b", value{attributes: ",if_true"})
		}
		carry = g.emit(d.queue("gate", phase)).slot
		body.values = append(body.values, value{slot: carry})
	}
	g.fill(body, depth)
	last := g.emit(instruction("compute copy i64").queue("a", body.values[len(body.values)-1]).queue("gate", phase))
	if carry >= 0 {
		g.edge(carry, fabric.B).From = last.slot
	}
	r.values = append(r.values, value{last.slot, ",if_false"})
}

// damage feeds one operand from the wrong slot.
func (g *generator) damage() {
	for {
		slot, operand := g.IntN(len(g.netlist.Slots)), g.IntN(fabric.Trigger+1)
		if g.netlist.Slots[slot].Instruction.Operands[operand].HasEdge() {
			g.edge(slot, operand).From = g.IntN(len(g.netlist.Slots))
			return
		}
	}
}

// place shuffles the slots over a random fabric, and gives the edges random routes.
func (g *generator) place() *fabric.Fabric {
	slowest, farthest := oneOf(g, 1, 3, 3, 6, fabric.MaxLatency), oneOf(g, 0, 1, 3, 3, 70)
	delay := func(most int) int {
		if g.oneIn(8) {
			return g.IntN(most + 1)
		}
		return g.IntN(min(most, 3) + 1)
	}
	latency := func() int { return 1 + delay(slowest-1) }
	f := g.fabric()
	f.Memory = fabric.Memory{
		Banks: oneOf(g, 1, 2, 8, 64), Interleave: oneOf(g, 8, 32),
		LoadLatency: latency(), StoreLatency: latency(), AtomicLatency: latency(),
	}
	for i := range f.Nodes[0].OpLatency {
		f.Nodes[0].OpLatency[i] = latency()
	}
	order, written := g.Perm(len(g.netlist.Slots)), slices.Clone(g.netlist.Slots)
	depth, slotsPerPE := oneOf(g, 1, 2, 4, 16, 16, 32, 64), oneOf(g, 1, 2, 6, 6, 60)
	for i, s := range written {
		f.Nodes[i].ControlLatency = latency()
		for j := range s.Edges {
			s.Edges[j].From = order[s.Edges[j].From]
			s.Edges[j].Registers, s.Edges[j].Credits = delay(farthest), oneOf(g, depth, 1+g.IntN(depth))
		}
		s.Node = fabric.NodeID(order[i])
		g.netlist.Slots[order[i]] = s
	}
	for i := 1; i < len(order); i++ {
		if !g.oneIn(slotsPerPE) {
			g.share(i)
		}
	}
	return f
}
