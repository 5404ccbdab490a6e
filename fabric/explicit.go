package fabric

import (
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

func (b *builder) buildExplicit() {
	b.refuse(b.root, gridKeys...)
	b.require(b.root, "nodes")
	base := b.basePE()
	kinds := b.kinds(base)
	for _, k := range kinds {
		b.refuse(k.keys, "at")
	}
	kindNames := b.root.Get("kinds").Keys()
	ids := map[string]NodeID{}
	for _, field := range b.fields(b.root.Get("nodes")) {
		b.failAt(field.Pos, checkName(field.Key))
		ids[field.Key] = NodeID(len(b.fabric.Nodes))
		pe := base
		if index := b.choice(field.Value.Get("kind"), "kind", kindNames...); b.err == nil && field.Value.Get("kind") != nil {
			pe = kinds[index].pe
		}
		b.fabric.Nodes = append(b.fabric.Nodes, b.node(field, pe))
	}
	for _, connection := range b.items(b.root.Get("connections")) {
		b.addConnection(connection, ids)
	}
}

// node reads "pe", "switch", or a map that refines pe.
func (b *builder) node(field yamltree.Field, pe Node) Node {
	if field.Value.Shape == yamltree.Scalar {
		if b.choice(field.Value, "sort of node", "pe", "switch") == 1 {
			return Node{Name: field.Key}
		}
		return finish(pe, field.Key)
	}
	b.allow(field.Value, append(peKeys(), "kind", "port")...)
	pe = finish(b.refine(pe, field.Value), field.Key)
	pe.MemoryPort = b.boolean(field.Value.Get("port"))
	return pe
}

func (b *builder) addConnection(v *yamltree.Value, ids map[string]NodeID) {
	b.allow(v, "from", "to", "between", "links")
	count := b.links
	b.numbers(v, parallelLinks(&count))
	ends := []*yamltree.Value{v.Get("from"), v.Get("to")}
	between := v.Get("between")
	if between != nil && ends[0] == nil && ends[1] == nil && len(between.Items) == 2 {
		ends = between.Items
	} else if between != nil || ends[0] == nil || ends[1] == nil {
		b.fail(ir.Errorf(v.Pos, "a connection is {from: A, to: B} or {between: [A, B]}"))
		return
	}
	from, to := b.nodeID(ends[0], ids), b.nodeID(ends[1], ids)
	if from == to {
		b.fail(ir.Errorf(v.Pos, "the connection joins %s to itself", ends[0].Text))
	}
	b.connect(v.Pos, from, to, count)
	if between != nil {
		b.connect(v.Pos, to, from, count)
	}
}

func (b *builder) nodeID(v *yamltree.Value, ids map[string]NodeID) NodeID {
	id, ok := ids[v.Text]
	if !ok && b.err == nil {
		b.choice(v, "node", b.root.Get("nodes").Keys()...)
	}
	return id
}
