package layout

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// Slot is what a slot frame holds.
type Slot struct {
	fabric.Instruction // but for its contract
	Terms              Terms
	Edges              [fabric.OperandCount]Edge
}

// Terms is the parts of every kind of contract.
type Terms struct {
	Ordering, FailureOrdering ir.Ordering // 0 for a plain access
	Scope                     fabric.ScopeCode
	LogAlignment              uint8
	Granularity               ir.Granularity
	Update                    ir.RMWKind
	Weak, Volatile            bool
}

// Edge is where an operand's tokens come from.
type Edge struct {
	Input   uint64 // LocalInput, or FirstInput + an index into Layout.Inputs
	Tag     int    // the producing slot's index in its PE
	Counter int    // the edge's credit counter in the producing PE
}

// row describes a field of a slot frame.
type row struct {
	name    string
	width   int
	place   place
	member  string // as in Field
	present bool   // in this node's hardware
}

const (
	typeWidth   = 7
	filterWidth = 2
)

// slotRows is the one table of a slot frame's fields, in the order of their bits. Each row
// points into s. The layout, the encoder, the decoder and the RTL's frames all follow from it.
//
// A new field needs a feature that is off in released fabrics, so that their bits stay.
func (sh shape) slotRows(s *Slot) []row {
	terms, port, has := &s.Terms, sh.port, sh.features.Has
	rows := []row{
		{"kind", 5, number(&s.Kind), "action.kind", true},
		{"op", 8, number(&s.Operation.Op), "action.op", true},
		{"type", typeWidth, number(&s.Operation.Type), "action.from", true},
		{"to", typeWidth, number(&s.Operation.To), "action.to", true},
		{"drops_last", 1, flag{&s.DropsLast}, "drops_last", has(fabric.DropsLast)},
		{"result", widthOf(fabric.MaxResults), number(&s.Result), "result", true},
		{"access", typeWidth, number(&s.Access), "action.access", port},
		{"ordering", 3, number(&terms.Ordering), "ordering", port},
		{"failure_ordering", 3, number(&terms.FailureOrdering), "", port},
		{"scope", 6, number(&terms.Scope), "", port},
		{"alignment", 6, number(&terms.LogAlignment), "", port},
		{"granularity", 2, number(&terms.Granularity), "", port},
		{"update", 6, number(&terms.Update), "action.update", port},
		{"weak", 1, flag{&terms.Weak}, "", port},
		{"volatile", 1, flag{&terms.Volatile}, "", port},
		{"mmio", 1, flag{&s.MMIO}, "action.mmio", port},
		{"scale", 32, signed{&s.Scale}, "action.scale", port && has(fabric.Addressing)},
		{"offset", 32, signed{&s.Offset}, "action.offset", port && has(fabric.Addressing)},
		{"strided", 1, flag{&s.Strided}, "action.strided", port && has(fabric.Strides)},
		{"speculation", 2, number(&s.Speculation), "action.speculation", port && has(fabric.Speculation)},
		{"lanes", widthOf(ir.MaxLanes + 1), number(&s.Vector.Lanes), "action.lanes", port && sh.wide},
		{"lane", typeWidth, number(&s.Vector.Lane), "action.lane", port && sh.wide},
		{"masked", 1, flag{&s.Vector.Masked}, "action.masked", port && sh.wide},
		{"queue", 8, number(&s.Queue), "action.first_queue", port && sh.wide},
	}
	for i := range s.Operands {
		operand, edge, isData := &s.Operands[i], &s.Edges[i], i <= fabric.C
		prefix := fabric.OperandName(i) + "."
		for _, r := range []row{
			{"mode", 3, number(&operand.Mode), "mode", true},
			{"filter", filterWidth, number(&operand.Filter), "filter", true},
			{"reads_flag", 1, flag{&operand.ReadsFlag}, "reads_flag", true},
			{"input", sh.selectWidth(), number(&edge.Input), "source", true},
			{"tag", widthOf(sh.slots), number(&edge.Tag), "tag", true},
			{"counter", widthOf(sh.counters), number(&edge.Counter), "counter", true},
			{"value", 64, number(&operand.Value), "value", isData},
			{"feedback", 1, flag{&operand.Feedback}, "feedback", isData && has(fabric.Feedback)},
			{"cast_from", typeWidth, number(&operand.Cast.From), "cast_from", isData && has(fabric.Casts)},
			{"cast_to", typeWidth, number(&operand.Cast.To), "cast_to", isData && has(fabric.Casts)},
		} {
			r.name, r.member = prefix+r.name, prefix+r.member
			rows = append(rows, r)
		}
	}
	return rows
}

func (sh shape) slotFormat() Format {
	var format Format
	for _, r := range sh.slotRows(new(Slot)) {
		field := Field{Name: r.name, Member: r.member, MemberWidth: r.width}
		if r.present {
			field.Width = r.width
		}
		format = append(format, field)
	}
	return format.packed()
}

// SlotCodec converts between slots and the values of their frames. It serves one goroutine.
type SlotCodec struct {
	slot Slot
	rows []row // that point into slot
}

// NewSlotCodec returns a codec for any fabric.
func NewSlotCodec() *SlotCodec {
	c := new(SlotCodec)
	c.rows = shape{}.slotRows(&c.slot)
	return c
}

// Values returns the values of a slot's frame.
func (c *SlotCodec) Values(slot *Slot) []uint64 {
	c.slot = *slot
	values := make([]uint64, len(c.rows))
	for id, r := range c.rows {
		values[id] = r.place.get()
	}
	return values
}

// Slot is the inverse of [SlotCodec.Values].
func (c *SlotCodec) Slot(values []uint64) Slot {
	c.slot = Slot{}
	for id, r := range c.rows {
		r.place.set(values[id])
	}
	return c.slot
}

// place is where a [Slot] keeps a field.
type place interface {
	get() uint64
	set(bits uint64)
}

type (
	natural[T ~uint8 | ~uint64 | ~int] struct{ value *T }
	signed                             struct{ value *int32 }
	flag                               struct{ value *bool }
)

func number[T ~uint8 | ~uint64 | ~int](value *T) place { return natural[T]{value} }

func (p natural[T]) get() uint64     { return uint64(*p.value) }
func (p natural[T]) set(bits uint64) { *p.value = T(bits) }
func (p signed) get() uint64         { return uint64(uint32(*p.value)) }
func (p signed) set(bits uint64)     { *p.value = int32(bits) }
func (p flag) get() uint64           { return arith.Bool(*p.value) }
func (p flag) set(bits uint64)       { *p.value = bits != 0 }
