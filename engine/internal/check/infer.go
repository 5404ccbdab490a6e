package check

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

// kinds is a set of the representations that a term may still have. The bits
// follow program.Type, with more to tell the forms of records apart.
type kinds uint8

const (
	number kinds = 1 << iota
	unsigned
	float
	symbol
	record
	compound
	algebraic

	integer = number | unsigned
	numeric = integer | float
	scalar  = numeric | symbol
	anyKind = scalar | record | compound | algebraic
)

// class is the type shared by a set of terms: a union-find node whose root
// holds what is known.
type class struct {
	parent *class
	kinds  kinds
	record *shape
	// waiting holds the record literals whose fields cannot be typed until
	// record is known.
	waiting []*node
}

func (c *class) root() *class {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

// settled is the first representation that is still possible, so that a term
// about which nothing else is known is a number.
func (c *class) settled() program.Type {
	return min(program.Type(bits.TrailingZeros8(uint8(c.root().kinds))), program.Record)
}

func (c *class) String() string {
	if c.record != nil {
		return map[kinds]string{record: "record "}[c.kinds] + c.record.Name
	}
	var names []string
	for i, name := range []string{"number", "unsigned", "float", "symbol", "record", "compound", "branch"} {
		if c.kinds&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// expect makes n's type that of wanted.
func (c *checker) expect(n *node, wanted *class) {
	found, wanted := n.class.root(), wanted.root()
	if found == wanted {
		return
	}
	recordsDiffer := found.record != nil && wanted.record != nil && found.record != wanted.record
	if found.kinds&wanted.kinds == 0 || recordsDiffer {
		c.mismatch(n.pos, n.describe(), found, wanted)
		return
	}
	found.parent = wanted
	wanted.kinds &= found.kinds
	wanted.waiting = append(wanted.waiting, found.waiting...)
	if found.record != nil {
		wanted.record = found.record
	}
	if wanted.record != nil {
		literals := wanted.waiting
		wanted.waiting = nil
		for _, literal := range literals {
			c.typeRecord(literal, wanted.record)
		}
	}
}

func (c *checker) mismatch(pos ir.Position, what string, found, wanted *class) {
	c.fail(pos, "type error: %s has type %s, but %s is needed here", what, found, wanted)
}

func (c *checker) restrict(n *node, allowed kinds) { c.expect(n, &class{kinds: allowed}) }

func (c *checker) typeRecord(literal *node, s *shape) {
	if len(literal.args) != len(s.fields) {
		c.fail(literal.pos, "type error: record %s has %d fields, not %d", s.Name, len(s.fields), len(literal.args))
		return
	}
	literal.shape = s
	for i, field := range literal.args {
		c.expect(field, s.fields[i].class())
	}
}

// inferRecords gives a type of their own to the record literals of a rule that nothing relates to a declared one.
func (d *drafter) inferRecords() {
	// Outer literals come first, and may give the inner ones their types.
	for _, literal := range d.records {
		if literal.class.root().record != nil || d.err != nil {
			continue
		}
		s := d.newShape(fmt.Sprintf("of %d fields", len(literal.args)), program.RecordForm)
		for range literal.args {
			s.fields = append(s.fields, &namedType{inferred: &class{kinds: anyKind}})
		}
		d.expect(literal, &class{kinds: record, record: s})
	}
}

// settleTypes fixes the types that had to wait for the whole program.
func (c *checker) settleTypes() {
	for _, s := range c.shapes {
		for _, field := range s.fields {
			s.Fields, s.Nested = append(s.Fields, field.class().settled()), append(s.Nested, field.shapes())
		}
	}
	for _, r := range c.declared {
		for i, column := range r.columns {
			r.Columns[i].Type = column.class().settled()
		}
	}
}
