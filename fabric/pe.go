package fabric

import (
	"slices"

	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

const (
	defaultQueueDepth     = 4
	defaultCreditsPerSlot = 4
)

// lastGroupedOp is the last operation that "all" and the units stand for. Later
// ones must be named, so that a description means the same hardware in every release.
const lastGroupedOp = arith.Atan2

var unitNames = []string{
	arith.Integer: "integer", arith.Multiply: "multiply", arith.Divide: "divide",
	arith.Float: "float", arith.FloatDivide: "float_divide", arith.Elementary: "elementary",
}

func peKeys() []string { return keysOf(new(Node).settings(), "ops") }

// basePE reads the PE keys at the top of the description.
func (b *builder) basePE() Node {
	defaults := Node{Slots: 1, QueueDepth: defaultQueueDepth, ControlLatency: 1, OpLatency: make([]int, len(arith.BaseOps()))}
	return b.refine(defaults, b.root)
}

// refine returns pe with the PE keys of v applied.
func (b *builder) refine(pe Node, v *yamltree.Value) Node {
	b.numbers(v, pe.settings()...)
	pe.OpLatency = slices.Clone(pe.OpLatency)
	b.readLatencies(pe.OpLatency, v.Get("ops"))
	return pe
}

// finish names a PE and fills in the defaults that depend on its other keys.
func finish(pe Node, name string) Node {
	pe.Name = name
	pe.OpLatency = slices.Clone(pe.OpLatency)
	if pe.Credits == 0 {
		pe.Credits = defaultCreditsPerSlot * pe.Slots
	}
	if pe.OpLatency[arith.Copy] == 0 {
		pe.OpLatency[arith.Copy] = pe.ControlLatency
	}
	return pe
}

// readLatencies lets an operation's name beat its unit, and a unit beat "all".
func (b *builder) readLatencies(latencies []int, ops *yamltree.Value) {
	if ops == nil {
		return
	}
	keys := append([]string{"all"}, unitNames...)
	for _, op := range arith.BaseOps() {
		keys = append(keys, op.String())
	}
	b.allow(ops, keys...)
	for _, op := range arith.BaseOps() {
		latency := func(key string) setting { return setting{key: key, value: &latencies[op], max: MaxLatency} }
		if op <= lastGroupedOp {
			b.numbers(ops, latency("all"), latency(unitNames[op.Unit()]))
		}
		b.numbers(ops, latency(op.String()))
	}
	if named := ops.Get("copy"); named != nil && latencies[arith.Copy] == 0 {
		b.fail(ir.Errorf(named.Pos, "every PE needs the operation copy"))
	}
}

// kind is a named variation of the base PE.
type kind struct {
	name string
	pe   Node
	keys *yamltree.Value
}

func (b *builder) kinds(base Node) []kind {
	var kinds []kind
	for _, field := range b.fields(b.root.Get("kinds")) {
		b.failAt(field.Pos, checkName(field.Key))
		b.allow(field.Value, append(peKeys(), "at")...)
		kinds = append(kinds, kind{name: field.Key, pe: b.refine(base, field.Value), keys: field.Value})
	}
	return kinds
}
