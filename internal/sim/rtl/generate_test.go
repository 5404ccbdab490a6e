package rtl_test

import (
	"fmt"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/witness"
)

// A generated kernel has the address of dataBytes bytes in $0, and any words in $1 and $2.
// Nothing orders its accesses, so a slip of one cycle shows in the data too.
const dataBytes = 256

// generator makes random loops and branches of every kind of instruction.
type generator struct {
	*builder
	budget     int // roughly, the slots left
	speculates bool
}

// value is a slot's results, with the attributes that read them.
type value struct {
	slot       witness.SlotID
	attributes string
}

// region holds values that come at one rate.
type region struct {
	values []value
	// Only in a loop's body:
	phase *value
	outer *region
}

// draft is an instruction being put together.
type draft struct {
	text    string
	sources []witness.SlotID
}

func instruction(format string, args ...any) *draft { return new(draft).with(format, args...) }

func (d *draft) with(format string, args ...any) *draft {
	d.text += fmt.Sprintf(format, args...)
	return d
}

func (d *draft) edge(name, mode string, v value) *draft {
	d.sources = append(d.sources, v.slot)
	return d.with(" %s=%s%s", name, mode, v.attributes)
}

func (d *draft) queue(name string, v value) *draft { return d.edge(name, "queue", v) }

func (g *generator) emit(d *draft) value {
	g.budget--
	return value{slot: g.add(d.text, d.sources...)}
}

func (g *generator) oneIn(n int) bool     { return g.IntN(n) == 0 }
func (g *generator) from(r *region) value { return oneOf(g.Rand, r.values...) }

// generate makes about this many slots. One kernel in eight has a wrong edge.
func generate(seed uint64, slots int, speculates bool) *builder {
	g := &generator{newBuilder(seed), slots, speculates}
	top := &region{values: []value{g.emit(instruction("start"))}}
	top.values = append(top.values, g.emit(instruction("compute copy i64 a=$1").queue("trigger", top.values[0])))
	g.loop(top, 1)
	g.fill(top, 1)
	if g.oneIn(8) {
		slot := &g.slots[g.IntN(len(g.slots))]
		slot.Sources[g.IntN(fabric.OperandCount)].Slot = witness.SlotID(g.IntN(len(g.slots)))
	}
	g.emit(instruction("result register=0").queue("a", top.values[len(top.values)-1]))
	return g.builder
}

func (g *generator) fill(r *region, depth int) {
	for n := 2 + g.IntN(5); n > 0 && g.budget > 0; n-- {
		switch choice := g.IntN(10); {
		case choice == 0 && depth > 0:
			g.loop(r, depth-1)
		case choice == 1:
			g.branch(r)
		case choice < 6:
			r.values = append(r.values, g.access(r))
		default:
			r.values = append(r.values, g.compute(r))
		}
	}
}

// operand adds an operand of any mode, and reports whether it is queued.
func (g *generator) operand(d *draft, name string, r *region) (queued bool) {
	switch choice := g.IntN(8); {
	case choice == 0:
		d.with(" %s=%d", name, oneOf(g.Rand, 1, 3, g.Uint64()))
	case choice == 1:
		d.with(" %s=$%d", name, 1+g.IntN(2))
	case choice < 4 && r.phase != nil:
		d.edge(name, "held", g.from(r.outer))
	default:
		d.queue(name, g.from(r))
		queued = true
	}
	g.maybeCast(d)
	return queued
}

func (g *generator) maybeCast(d *draft) {
	if g.oneIn(5) {
		d.with(",cast:%d:%d", oneOf(g.Rand, 1, 8, 32, 64), oneOf(g.Rand, 1, 8, 32, 64))
	}
}

// pace adds the operands that give d the rate of r.
func (g *generator) pace(d *draft, r *region) *draft {
	switch {
	case r.phase == nil || g.oneIn(4):
		d.queue("trigger", g.from(r))
	case g.oneIn(4):
		d.edge("trigger", "held", g.from(r.outer))
	}
	if r.phase != nil {
		d.queue("gate", *r.phase)
	}
	return d
}

func (g *generator) compute(r *region) value {
	op := oneOf(g.Rand, arith.Add, arith.Xor, arith.Shl, arith.MulAdd, arith.Select, arith.Op(g.IntN(int(arith.SGe)+1)))
	operation := arith.Operation{Op: op, Type: oneOf(g.Rand, arith.I16, arith.Int(48), arith.I64)}
	if op == arith.Index {
		operation.Type = arith.Ptr
	}
	d := instruction("compute %s", operation)
	canFeedBack := r.phase != nil
	for _, name := range []string{"a", "b", "c"} {
		if queued := g.operand(d, name, r); !queued && canFeedBack && g.oneIn(2) {
			d.with(",feedback")
			canFeedBack = false
		}
	}
	return g.emit(g.pace(d, r))
}

func (g *generator) access(r *region) value {
	kind, contract := oneOf(g.Rand, "load", "store"), "plain"
	accessed := oneOf(g.Rand, "i1", "i8", "i16", "i24", "i32", "f32", "i64")
	switch g.IntN(10) {
	case 0:
		return g.emit(instruction("fence").queue("trigger", g.from(r)).with(" [fence seq_cst]"))
	case 1:
		return g.exchange(r)
	case 2, 3:
		kind, accessed = "atomic_rmw", oneOf(g.Rand, "i8", "i32", "i64")
		contract = fmt.Sprintf("rmw %s monotonic align 1", oneOf(g.Rand, ir.RMWXchg, ir.RMWAdd, ir.RMWXor))
	case 4:
		kind, accessed, contract = "atomic_rmw", oneOf(g.Rand, "i8", "i32"), "update "+oneOf(g.Rand, "add", "sub", "xor", "min", "umax")
	}
	offset, speculation := 90+g.IntN(24), ""
	if kind == "load" && g.speculates && g.oneIn(3) {
		speculation = oneOf(g.Rand, " guess", " confirm")
	}
	if speculation == " guess" && g.oneIn(2) {
		offset += 2 * dataBytes
	}
	d := instruction("%s %s a=$0 scale=%d offset=%d%s", kind, accessed, oneOf(g.Rand, 1, 4, -3), offset, speculation)
	if r.phase != nil && g.oneIn(2) {
		d.with(" b=%d strided", g.IntN(3))
	} else {
		// The wider index now and then leaves the data.
		d.queue("b", g.from(r)).with(",cast:64:%d", oneOf(g.Rand, 2, 3, 4, 4, 4, 4, 4, 6))
	}
	if kind != "load" {
		g.operand(d, "c", r)
	}
	access := g.emit(g.pace(d, r).with(" [%s]", contract))
	if speculation == " confirm" { // whose word means nothing
		return g.emit(instruction("compute and i64 b=0").queue("a", access))
	}
	return access
}

// exchange succeeds about every other time. Its flag filters a mux's lanes, and so decides
// which credits it spends.
func (g *generator) exchange(r *region) value {
	d := instruction("cmpxchg i8 a=$0").queue("b", g.from(r)).with(",cast:1:1").queue("c", g.from(r))
	old := g.emit(d.with(",cast:1:1 offset=%d [cmpxchg monotonic monotonic align 1]", g.IntN(2))).slot
	mux := instruction("mux").queue("a", value{old, ",flag"})
	return g.emit(mux.queue("b", value{old, ",if_false"}).queue("c", value{old, ",if_true,flag"}))
}

func (g *generator) branch(r *region) {
	condition := g.emit(instruction("compute and i64 b=%d", oneOf(g.Rand, 1, 2, 0x102)).queue("a", g.from(r)))
	demux := g.emit(instruction("compute copy i64").queue("a", g.from(r)).queue("gate", condition))
	mux := instruction("mux").queue("a", condition)
	if g.oneIn(8) {
		g.maybeCast(mux)
	}
	for _, lane := range []struct{ name, filter string }{{"b", ",if_false"}, {"c", ",if_true"}} {
		side := &region{values: []value{{demux.slot, lane.filter}}}
		switch g.IntN(4) {
		case 0:
			mux.with(" %s=$2", lane.name)
		case 1:
			mux.queue(lane.name, g.access(side))
		default:
			mux.queue(lane.name, g.compute(side))
		}
	}
	r.values = append(r.values, g.emit(mux))
}

func (g *generator) stream(r *region) value {
	switch trips := g.IntN(16); g.IntN(3) {
	case 0:
		return g.emit(instruction("stream ult i32 a=0").queue("b", g.from(r)).with(",cast:64:3 c=1"))
	case 1:
		return g.emit(instruction("stream sgt i8 a=%d b=254 c=255", trips).queue("trigger", g.from(r)))
	default:
		return g.emit(instruction("stream ule i16").queue("a", g.from(r)).with(",cast:64:2 b=%d c=1", trips))
	}
}

func (g *generator) loop(r *region, depth int) {
	index := g.stream(r)
	phase := value{index.slot, ",flag"}
	if g.speculates && g.oneIn(5) {
		phase = g.emit(instruction("lead").queue("a", value{g.stream(r).slot, ",flag"}).queue("b", phase))
		index = g.emit(instruction("compute add i64 a=0,feedback b=1").queue("gate", phase))
	}
	body := &region{values: []value{index}, phase: &phase, outer: r}
	if g.oneIn(2) {
		body.values = append(body.values, g.emit(instruction("invariant").queue("a", g.from(r)).queue("gate", phase)))
	}
	carry, hasCarry := value{}, g.oneIn(2)
	if hasCarry {
		d := instruction("carry").queue("a", g.from(r))
		d.queue("b", value{attributes: oneOf(g.Rand, ",if_true", " drops_last")})
		carry = g.emit(d.queue("gate", phase))
		body.values = append(body.values, carry)
	}
	g.fill(body, depth)
	last := g.emit(instruction("compute copy i64").queue("a", body.values[len(body.values)-1]).queue("gate", phase))
	if hasCarry {
		g.slots[carry.slot].Sources[fabric.B].Slot = last.slot
	}
	r.values = append(r.values, value{last.slot, ",if_false"})
}
