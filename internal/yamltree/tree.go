// Package yamltree reads a YAML document, a fabric or the input of a simulation, as
// plain values that remember their positions, so that every error can point into it.
package yamltree

import "github.com/weft/weft/ir"

// Shape tells the three forms of a [Value] apart.
type Shape uint8

// The shapes.
const (
	Scalar Shape = iota
	List
	Map
)

// Value is a YAML node. A scalar keeps its text: the reader decides its type.
type Value struct {
	Shape  Shape
	Pos    ir.Position
	Text   string
	Items  []*Value
	Fields []Field // in the document's order
}

// Field is an entry of a map.
type Field struct {
	Key   string
	Pos   ir.Position // of the key
	Value *Value
}

// Get returns the value under key, or nil. A nil Value has no keys.
func (v *Value) Get(key string) *Value {
	if v == nil {
		return nil
	}
	for _, field := range v.Fields {
		if field.Key == key {
			return field.Value
		}
	}
	return nil
}

// Keys lists a map's keys.
func (v *Value) Keys() []string {
	if v == nil {
		return nil
	}
	keys := make([]string, len(v.Fields))
	for i, field := range v.Fields {
		keys[i] = field.Key
	}
	return keys
}
