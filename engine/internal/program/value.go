package program

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Type is the representation of a value.
type Type uint8

// The types.
const (
	Number Type = iota
	Unsigned
	Float
	Symbol
	Record // a record, nil, a branch of an algebraic type or a compound
)

func (t Type) String() string {
	return [...]string{"number", "unsigned", "float", "symbol", "record"}[t]
}

// MaxCompoundDepth bounds the nesting of compounds.
const MaxCompoundDepth = 64

// ShapeID numbers the shapes of a program from zero.
type ShapeID int

// Form tells the kinds of [Shape] apart.
type Form uint8

// The forms.
const (
	RecordForm Form = iota
	BranchForm
	CompoundForm
)

func (f Form) String() string { return [...]string{"record", "branch", "compound"}[f] }

// Shape is a record type, a branch or a compound's functor. A field of a compound that
// has type Record may hold any compound, so values carry their shape.
type Shape struct {
	ID     ShapeID
	Name   string
	Form   Form
	Fields []Type
	// Nested has, for each Record field of a declared record or branch, the shapes that it may hold.
	Nested [][]*Shape
}

// Brackets returns what is written before and after the fields: [a, b], $Name(a, b), $Name or Name(a, b).
func (s *Shape) Brackets() (opening, closing string) {
	switch {
	case s.Form == RecordForm:
		return "[", "]"
	case s.Form == CompoundForm:
		return s.Name + "(", ")"
	case len(s.Fields) == 0:
		return "$" + s.Name, ""
	default:
		return "$" + s.Name + "(", ")"
	}
}

// Value is one field of a tuple. The zero Value is the number 0.
type Value struct {
	Type Type
	// Bits holds a Number, an Unsigned or a canonical Float: there is no
	// negative zero and one NaN, so equal floats have equal bits.
	Bits   uint64
	Text   string // of a Symbol
	Shape  *Shape // of a Record; nil for nil
	Fields Tuple  // of a Record
}

// CanonicalNaN is the only NaN that a Float holds.
const CanonicalNaN = 0x7ff8000000000000

// NumberValue returns n as a Number.
func NumberValue(n int64) Value { return Value{Type: Number, Bits: uint64(n)} }

// UnsignedValue returns n as an Unsigned.
func UnsignedValue(n uint64) Value { return Value{Type: Unsigned, Bits: n} }

// FloatValue returns f as a canonical Float.
func FloatValue(f float64) Value {
	switch {
	case f == 0:
		return Value{Type: Float}
	case math.IsNaN(f):
		return Value{Type: Float, Bits: CanonicalNaN}
	default:
		return Value{Type: Float, Bits: math.Float64bits(f)}
	}
}

// SymbolValue returns text as a Symbol.
func SymbolValue(text string) Value { return Value{Type: Symbol, Text: text} }

// RecordValue returns a record or compound; without a shape, nil.
func RecordValue(shape *Shape, fields Tuple) Value {
	return Value{Type: Record, Shape: shape, Fields: fields}
}

// Int returns the value of a Number.
func (v Value) Int() int64 { return int64(v.Bits) }

// Float returns the value of a Float.
func (v Value) Float() float64 { return math.Float64frombits(v.Bits) }

// Compare orders two values of one type: symbols bytewise, and NaN above every
// other float.
func (v Value) Compare(w Value) int {
	switch v.Type {
	case Number:
		return cmp.Compare(v.Int(), w.Int())
	case Unsigned:
		return cmp.Compare(v.Bits, w.Bits)
	case Float:
		// cmp.Compare puts NaN lowest, so compare the mirror images.
		return cmp.Compare(-w.Float(), -v.Float())
	case Symbol:
		return strings.Compare(v.Text, w.Text)
	default:
		if v.Shape != w.Shape {
			return cmp.Compare(v.shapeRank(), w.shapeRank())
		}
		return v.Fields.Compare(w.Fields)
	}
}

func (v Value) shapeRank() ShapeID {
	if v.Shape == nil {
		return -1
	}
	return v.Shape.ID
}

func (v Value) String() string { return string(v.Append(nil)) }

// Append appends v as an output file shows it.
func (v Value) Append(text []byte) []byte {
	switch {
	case v.Type == Number:
		return strconv.AppendInt(text, v.Int(), 10)
	case v.Type == Unsigned:
		return strconv.AppendUint(text, v.Bits, 10)
	case v.Type == Float:
		return appendFloat(text, v.Float())
	case v.Type == Symbol:
		return append(text, v.Text...)
	case v.Shape == nil:
		return append(text, "nil"...)
	default:
		opening, closing := v.Shape.Brackets()
		return append(v.Fields.Append(append(text, opening...), ", "), closing...)
	}
}

// Digest returns a number from 2⁶² to 2⁶³ that depends only on a symbol's or a record's content, or
// 0 for nil. The runtime's ordinals.h computes the same.
func (v Value) Digest() int64 {
	if v.Type == Record && v.Shape == nil {
		return 0
	}
	return int64(v.mixInto(0)>>2 | 1<<62)
}

func (v Value) mixInto(state uint64) uint64 {
	mix := func(word uint64) uint64 {
		state = ((state ^ word) + 1) * 0x9e3779b97f4a7c15
		state ^= state >> 32
		return state
	}
	switch v.Type {
	case Symbol:
		for _, b := range []byte(v.Text) {
			mix(uint64(b))
		}
		return mix(^uint64(len(v.Text)))
	case Record:
		mix(uint64(v.shapeRank()))
		for _, field := range v.Fields {
			state = field.mixInto(state)
		}
		return state
	default:
		return mix(v.Bits)
	}
}

// appendFloat follows C's %.17g.
func appendFloat(text []byte, f float64) []byte {
	switch {
	case math.IsNaN(f):
		return append(text, "nan"...)
	case math.IsInf(f, 1):
		return append(text, "inf"...)
	case math.IsInf(f, -1):
		return append(text, "-inf"...)
	default:
		return strconv.AppendFloat(text, f, 'g', 17, 64)
	}
}

// Tuple is one row of a relation.
type Tuple []Value

// Compare orders two tuples of one relation by their fields in turn.
func (t Tuple) Compare(u Tuple) int { return slices.CompareFunc(t, u, Value.Compare) }

// Append appends t's fields with a delimiter between them.
func (t Tuple) Append(text []byte, delimiter string) []byte {
	for i, field := range t {
		if i > 0 {
			text = append(text, delimiter...)
		}
		text = field.Append(text)
	}
	return text
}

// Change is the insertion or the retraction of one tuple.
type Change struct {
	Relation *Relation
	Tuple    Tuple
	Retract  bool
}
