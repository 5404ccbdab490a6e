package fabric

import (
	"fmt"
	"slices"

	"github.com/weft/weft/fabric/internal/yamledit"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir/arith"
)

// MarshalText returns YAML that [Parse] turns into an equal fabric. A parsed fabric
// keeps its shorthand; one built or changed in Go lists its nodes and links.
func (f *Fabric) MarshalText() ([]byte, error) {
	text := f.origin.text
	if !f.isAsParsed() {
		if err := f.Check(); err != nil {
			return nil, err
		}
		text = format(f.describe())
	}
	if len(text) > yamltree.MaxBytes {
		return nil, fmt.Errorf("the description of fabric %s is larger than %d bytes", f.Name, yamltree.MaxBytes)
	}
	return []byte(text), nil
}

func (f *Fabric) isAsParsed() bool { return f.origin.identity == f.identity() }

// describe makes the first PE the base, so that overrides of its keys take effect.
func (f *Fabric) describe() *yamltree.Value {
	root := yamledit.NewMap()
	yamledit.Set(root, "version", yamledit.Number(firstVersion))
	yamledit.Set(root, "name", yamledit.Text(f.Name))
	yamledit.Set(root, "topology", yamledit.Text(topologyNames[explicit]))
	describeSettings(root, f.settings())
	describeSettings(root, slices.DeleteFunc(f.tileSettings(), func(s setting) bool { return *s.value == 0 }))
	f.Host.describe(root)
	f.Contexts.describe(root)
	if f.Costs.Source != "" {
		yamledit.Set(root, "costs", f.Costs.describe())
	}
	if switched := f.Features.describe(); len(switched.Fields) > 0 {
		yamledit.Set(root, "features", switched)
	}
	memory := yamledit.NewMap()
	describeSettings(memory, f.Memory.settings())
	f.Hierarchy.describe(memory)
	f.describeCapabilities(root, memory)
	yamledit.Set(root, "memory", memory)

	base := &f.Nodes[slices.IndexFunc(f.Nodes, func(n Node) bool { return n.Slots > 0 })]
	describeDifference(root, base, &Node{})
	nodes := yamledit.NewMap()
	for i := range f.Nodes {
		yamledit.Set(nodes, f.Nodes[i].Name, describeNode(&f.Nodes[i], base))
	}
	yamledit.Set(root, "nodes", nodes)
	yamledit.Set(root, "connections", f.describeLinks())
	return root
}

func describeSettings(into *yamltree.Value, settings []setting) {
	for _, s := range settings {
		yamledit.Set(into, s.key, yamledit.Number(*s.value))
	}
}

func describeNode(node, base *Node) *yamltree.Value {
	if node.Slots == 0 {
		return yamledit.Text("switch")
	}
	keys := yamledit.NewMap()
	describeDifference(keys, node, base)
	if node.MemoryPort {
		yamledit.Set(keys, "port", yamledit.Text("true"))
	}
	if len(keys.Fields) == 0 {
		return yamledit.Text("pe")
	}
	return keys
}

// describeDifference writes the PE keys that turn base into pe.
func describeDifference(into *yamltree.Value, pe, base *Node) {
	inherited := base.settings()
	for i, s := range pe.settings() {
		if *s.value != *inherited[i].value {
			yamledit.Set(into, s.key, yamledit.Number(*s.value))
		}
	}
	ops := yamledit.NewMap()
	latencies := make([]int, len(arith.BaseOps()))
	copy(latencies, base.OpLatency)
	for unit, name := range unitNames {
		members := slices.DeleteFunc(arith.BaseOps()[:lastGroupedOp+1], func(op arith.Op) bool { return op.Unit() != arith.Unit(unit) })
		latency := pe.opLatency(members[len(members)-1])
		if latency == latencies[members[len(members)-1]] {
			continue
		}
		yamledit.Set(ops, name, yamledit.Number(latency))
		for _, op := range members {
			latencies[op] = latency
		}
	}
	for _, op := range arith.BaseOps() {
		if pe.opLatency(op) != latencies[op] {
			yamledit.Set(ops, op.String(), yamledit.Number(pe.opLatency(op)))
		}
	}
	if len(ops.Fields) > 0 {
		yamledit.Set(into, "ops", ops)
	}
}

// describeLinks writes one connection for each run of parallel links.
func (f *Fabric) describeLinks() *yamltree.Value {
	connections := &yamltree.Value{Shape: yamltree.List}
	for rest := f.Links; len(rest) > 0; {
		count := 1
		for count < min(len(rest), maxParallelLinks) && rest[count] == rest[0] {
			count++
		}
		connection := yamledit.NewMap()
		yamledit.Set(connection, "from", yamledit.Text(f.Nodes[rest[0].From].Name))
		yamledit.Set(connection, "to", yamledit.Text(f.Nodes[rest[0].To].Name))
		if count > 1 {
			yamledit.Set(connection, "links", yamledit.Number(count))
		}
		connections.Items = append(connections.Items, connection)
		rest = rest[count:]
	}
	return connections
}
