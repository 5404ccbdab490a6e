package engine

import (
	"fmt"
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// Value is one field of a tuple. The zero Value is the number 0.
type Value struct{ value program.Value }

// Number returns a value of type number.
func Number(n int64) Value { return Value{program.NumberValue(n)} }

// Unsigned returns a value of type unsigned.
func Unsigned(n uint64) Value { return Value{program.UnsignedValue(n)} }

// Float returns a value of type float. Negative zero becomes zero.
func Float(f float64) Value { return Value{program.FloatValue(f)} }

// Symbol returns a value of type symbol, which may hold any bytes.
func Symbol(text string) Value { return Value{program.SymbolValue(text)} }

// Compound returns a value for a side compound column. An inline compound is
// given as its arguments instead, one column each.
func Compound(functor string, args ...Value) Value {
	return Value{program.RecordValue(&program.Shape{Name: functor, Form: program.CompoundForm}, unwrap(args))}
}

// Record returns a record, for a column of any record type with such fields.
func Record(fields ...Value) Value {
	return Value{program.RecordValue(&program.Shape{Form: program.RecordForm}, unwrap(fields))}
}

// Nil returns nil, for a column of any record type.
func Nil() Value { return Value{program.RecordValue(nil, nil)} }

// Branch returns a value of an algebraic type. The name has no dollar sign.
func Branch(name string, fields ...Value) Value {
	return Value{program.RecordValue(&program.Shape{Name: name, Form: program.BranchForm}, unwrap(fields))}
}

// Number returns the value of a number, and whether v is one.
func (v Value) Number() (int64, bool) { return v.value.Int(), v.value.Type == program.Number }

// Unsigned returns the value of an unsigned, and whether v is one.
func (v Value) Unsigned() (uint64, bool) { return v.value.Bits, v.value.Type == program.Unsigned }

// Float returns the value of a float, and whether v is one.
func (v Value) Float() (float64, bool) { return v.value.Float(), v.value.Type == program.Float }

// Symbol returns the text of a symbol, and whether v is one.
func (v Value) Symbol() (string, bool) { return v.value.Text, v.value.Type == program.Symbol }

// Fields returns the name of a record's type, a branch or a compound's functor, and its
// fields. For nil and all other values the name is empty.
func (v Value) Fields() (name string, fields []Value) {
	if v.value.Shape == nil {
		return "", nil
	}
	return v.value.Shape.Name, wrap(v.value.Fields)
}

// String returns v as an output file shows it.
func (v Value) String() string { return v.value.String() }

func wrap(tuple program.Tuple) []Value {
	values := make([]Value, len(tuple))
	for i, value := range tuple {
		values[i] = Value{value}
	}
	return values
}

func unwrap(values []Value) program.Tuple {
	tuple := make(program.Tuple, len(values))
	for i, v := range values {
		tuple[i] = v.value
	}
	return tuple
}

// admit checks values against the columns of r.
func (p *Program) admit(r *program.Relation, values []Value) (program.Tuple, error) {
	if len(values) != len(r.Columns) {
		return nil, fmt.Errorf("%s has %d columns, not %d", r.SourceName(), len(r.Columns), len(values))
	}
	tuple := unwrap(values)
	for i, column := range r.Columns {
		if err := p.admitValue(&tuple[i], column.Type, column.Shapes, 1); err != nil {
			return nil, fmt.Errorf("column %s of %s: %w", column.Name, r.SourceName(), err)
		}
	}
	return tuple, nil
}

// admitValue checks v's type, and replaces its shape by the program's own. allowed is nil
// for a field of a compound, which may hold any compound.
func (p *Program) admitValue(v *program.Value, t program.Type, allowed []*program.Shape, depth int) error {
	form := program.CompoundForm
	if allowed == nil {
		allowed = p.checked.Shapes
	} else {
		form = allowed[0].Form
	}
	isNil := v.Type == program.Record && v.Shape == nil
	switch {
	case t != program.Record && v.Type != t:
		return fmt.Errorf("%.60q is not of type %s", v, t)
	case t != program.Record || isNil && form == program.RecordForm:
		return nil
	case v.Shape == nil || v.Shape.Form != form:
		return fmt.Errorf("%.60q is not a %s", v, form)
	case form == program.CompoundForm && depth > program.MaxCompoundDepth:
		return fmt.Errorf("compounds nest more than %d deep", program.MaxCompoundDepth)
	}
	known := slices.IndexFunc(allowed, func(s *program.Shape) bool {
		return s.Form == form && (form == program.RecordForm || s.Name == v.Shape.Name) && len(s.Fields) == len(v.Fields)
	})
	if known < 0 {
		return fmt.Errorf("no %s %s/%d belongs here", form, v.Shape.Name, len(v.Fields))
	}
	v.Shape, v.Fields = allowed[known], slices.Clone(v.Fields)
	for i, fieldType := range v.Shape.Fields {
		if err := p.admitValue(&v.Fields[i], fieldType, v.Shape.Nested[i], depth+1); err != nil {
			return err
		}
	}
	return nil
}
