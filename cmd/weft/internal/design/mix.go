package design

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/ir/arith"
)

// mixPrefix begins an axis, such as mix.float, that says how many PEs have a unit.
const mixPrefix = "mix."

// mixedUnits are those that a PE may lack, each with its share in mesh8x8.
var mixedUnits = []struct {
	unit        arith.Unit
	name, start string
}{
	{arith.Multiply, "multiply", "all"},
	{arith.Float, "float", "all"},
	{arith.Divide, "divide", "half"},
	{arith.FloatDivide, "float_divide", "half"},
	{arith.Elementary, "elementary", "quarter"},
}

// shares are the values of such an axis. The PEs of each are among those of the next.
var shares = []string{"none", "one", "quarter", "half", "all"}

var placeOfShare = map[string]string{"one": "{positions: [[0, 0]]}", "quarter": "{rows: even, cols: even}", "half": "checkerboard"}

// mixAxes returns an axis for each optional unit. One that the programs used stays on at least one PE. An
// unused one gets at most one PE, since a kernel may still have the operation on a path that it never takes.
func mixAxes(base *fabric.Fabric, events []fabric.Event) []axis {
	var axes []axis
	parts := base.CountParts()
	for _, mixed := range mixedUnits {
		switch key := mixPrefix + mixed.name; {
		case slices.Contains(events, fabric.Event(mixed.name)):
			axes = append(axes, newAxis(key, mixed.start, shares[1:]...))
		case parts[fabric.Part(mixed.name)] > 0:
			axes = append(axes, newAxis(key, "one", shares[:2]...))
		}
	}
	return axes
}

// mixOverrides replaces the base's operations and kinds. mix has a share for some units; all PEs get the others.
func mixOverrides(base *fabric.Fabric, mix map[string]string) ([]string, error) {
	if len(mix) == 0 {
		return nil, nil
	}
	var names []string
	added := map[string][]string{"all": latencies(base, arith.Integer, "integer")} // by share
	for _, mixed := range mixedUnits {
		share, isGiven := mix[mixed.name]
		if !isGiven {
			share = "all"
		}
		if !slices.Contains(shares, share) {
			return nil, fmt.Errorf("%s%s cannot be %q; %s", mixPrefix, mixed.name, share, suggest.Instead(share, shares))
		}
		names, added[share] = append(names, mixed.name), append(added[share], latencies(base, mixed.unit, mixed.name)...)
	}
	for _, name := range slices.Sorted(maps.Keys(mix)) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("%s%s names no unit that a PE may lack; %s", mixPrefix, name, suggest.Instead(name, names))
		}
	}
	// A PE is of the last kind that claims it, so each kind repeats the operations of those before.
	var kinds, ops []string
	for _, share := range []string{"half", "quarter", "one"} {
		if ops = append(ops, added[share]...); len(added[share]) > 0 {
			kinds = append(kinds, fmt.Sprintf("%s: {at: %s, ops: {%s}}", share, placeOfShare[share], strings.Join(ops, ", ")))
		}
	}
	return []string{"ops={" + strings.Join(added["all"], ", ") + "}", "kinds={" + strings.Join(kinds, ", ") + "}"}, nil
}

// latencies returns the entries of an ops map for a unit, copied from the first PE of base that has it.
func latencies(base *fabric.Fabric, unit arith.Unit, name string) []string {
	ops := slices.DeleteFunc(arith.BaseOps(), func(op arith.Op) bool { return op.Unit() != unit })
	for _, pe := range base.Nodes {
		if pe.Slots == 0 || !slices.ContainsFunc(ops, func(op arith.Op) bool { return pe.OpLatency[op] > 0 }) {
			continue
		}
		usual := pe.OpLatency[ops[0]]
		entries := []string{fmt.Sprintf("%s: %d", name, usual)}
		for _, op := range ops {
			if pe.OpLatency[op] != usual {
				entries = append(entries, fmt.Sprintf("%s: %d", op, pe.OpLatency[op]))
			}
		}
		return entries
	}
	return nil
}
