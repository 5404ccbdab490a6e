package verify

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// termKind is a way to make a stream of tokens.
type termKind uint8

const (
	literal   termKind = iota // the static word number
	parameter                 // the static parameter number
	wordOf                    // the value, or else the event, of actor number
	flagOf                    // the phase or success of actor number
	paced                     // the static of, once per token of by
	lane                      // the tokens of of whose selector by equals number
)

// term names a stream. Terms are interned, so equal terms are equal pointers.
type term struct {
	kind   termKind
	number uint64
	of     *term
	by     value
}

// value is a stream with its bits rearranged. Casts commute with everything that
// only steers tokens, so they are always outermost.
type value struct {
	*term
	bits wiring
}

// wiring says for each bit of a word how far below it lies the bit that it
// copies. The zero value changes nothing.
type wiring [64]uint8

// grounded marks a bit that is always zero.
const grounded = 0xff

// then returns the wiring that does w and then next.
func (w wiring) then(next wiring) wiring {
	for bit, distance := range next {
		if distance == grounded || w[bit-int(distance)] == grounded {
			next[bit] = grounded
		} else {
			next[bit] += w[bit-int(distance)]
		}
	}
	return next
}

func (w wiring) apply(word uint64) (wired uint64) {
	for bit, distance := range w {
		if distance != grounded {
			wired |= word >> (bit - int(distance)) & 1 << bit
		}
	}
	return wired
}

// extension sign-extends the low from bits and keeps the low to bits of that.
func extension(from, to int) (w wiring) {
	for bit := range w {
		w[bit] = uint8(max(0, bit-from+1))
		if bit >= to {
			w[bit] = grounded
		}
	}
	return w
}

func castWiring(cast fabric.Cast) wiring {
	if cast == (fabric.Cast{}) {
		return wiring{}
	}
	return extension(int(cast.From), int(cast.To))
}

func (t *term) isStatic() bool { return t.kind == literal || t.kind == parameter }

// terms names the streams of one graph.
type terms struct {
	graph    *ir.Graph
	interned map[term]*term
	outputs  map[ir.Input]value
}

func newTerms(g *ir.Graph) *terms {
	return &terms{graph: g, interned: map[term]*term{}, outputs: map[ir.Input]value{}}
}

func (t *terms) intern(key term) value {
	if t.interned[key] == nil {
		t.interned[key] = &key
	}
	return value{term: t.interned[key]}
}

func (t *terms) literal(word uint64) value { return t.intern(term{kind: literal, number: word}) }

func (t *terms) rewire(v value, w wiring) value {
	switch {
	case w == wiring{}:
		return v
	case v.kind == literal:
		return t.literal(w.apply(v.number))
	default:
		return value{term: v.term, bits: v.bits.then(w)}
	}
}

// steer names a stream made of v's tokens.
func (t *terms) steer(kind termKind, number uint64, v, by value) value {
	return value{term: t.intern(term{kind: kind, number: number, of: v.term, by: by}).term, bits: v.bits}
}

func (t *terms) pace(static, ctrl value) value {
	return t.steer(paced, 0, static, value{term: ctrl.term})
}

// input names what an input of the graph receives. The recursion follows only
// edges that the graph's verifier has found to be free of cycles.
func (t *terms) input(in ir.Input) value {
	switch in.Kind {
	case ir.Immediate:
		return t.literal(in.Value)
	case ir.Parameter:
		return t.intern(term{kind: parameter, number: in.Value})
	}
	if _, known := t.outputs[in]; !known {
		t.outputs[in] = t.output(in)
	}
	return t.outputs[in]
}

func (t *terms) output(out ir.Input) value {
	actor := &t.graph.Actors[out.Actor]
	if w, moves := wiringOf(actor); moves {
		return t.rewire(t.input(actor.Inputs[0]), w)
	}
	switch {
	case actor.Kind == ir.Constant:
		return t.pace(t.input(actor.Inputs[1]), t.input(actor.Inputs[0]))
	case actor.Kind == ir.Demux:
		return t.steer(lane, uint64(out.Port), t.input(actor.Inputs[1]), t.selector(actor))
	case out.Port == 1 && (actor.Kind == ir.Stream || actor.Kind == ir.CmpXchg):
		return t.intern(term{kind: flagOf, number: uint64(out.Actor)})
	default:
		// An access's done and its value are one token, and nothing reads done's word.
		return t.intern(term{kind: wordOf, number: uint64(out.Actor)})
	}
}

// selector names a Demux's selector, one token per firing even if it is static.
func (t *terms) selector(demux *ir.Actor) value {
	selector := t.input(demux.Inputs[0])
	if selector.isStatic() {
		return t.pace(selector, t.input(demux.Inputs[1]))
	}
	return selector
}

// wiringOf recognises an actor that only moves the bits of its first input.
func wiringOf(actor *ir.Actor) (w wiring, moves bool) {
	if actor.Kind != ir.Compute {
		return w, false
	}
	from, to := actor.Operation.Type.Bits(), actor.Operation.To.Bits()
	switch actor.Operation.Op {
	case arith.Copy, arith.ZExt, arith.Bitcast:
		return w, true
	case arith.Trunc:
		return extension(to, to), true
	case arith.SExt:
		return extension(from, to), true
	case arith.And:
		for width := 1; width <= from; width++ {
			if actor.Inputs[1] == ir.Word(arith.Int(width).Mask()) {
				return extension(width, width), true
			}
		}
	}
	return w, false
}

// actor returns the actor of the given kind whose word v rearranges, or nil.
func (t *terms) actor(v value, kind ir.Kind) *ir.Actor {
	if v.kind != wordOf || t.graph.Actors[v.number].Kind != kind {
		return nil
	}
	return &t.graph.Actors[v.number]
}

// computed returns the operands of the actor that gives exactly v by operation, or nil.
func (t *terms) computed(v value, operation arith.Operation) []value {
	actor := t.actor(v, ir.Compute)
	if actor == nil || actor.Operation != operation || v.bits != (wiring{}) {
		return nil
	}
	return t.inputs(actor)
}

func (t *terms) inputs(actor *ir.Actor) []value {
	values := make([]value, len(actor.Inputs))
	for i, in := range actor.Inputs {
		values[i] = t.input(in)
	}
	return values
}

// constant returns the static value in each token of v, if a Constant gives v.
func (t *terms) constant(v value) (static value, known bool) {
	if v.kind != paced {
		return v, v.isStatic()
	}
	return t.rewire(value{term: v.of}, v.bits), true
}

// number returns the word in each token of v, if the graph fixes it.
func (t *terms) number(v value) (word uint64, known bool) {
	static, _ := t.constant(v)
	return static.number, static.kind == literal
}
