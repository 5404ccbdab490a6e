package ssa

import (
	"fmt"
	"slices"
)

// dominators finds dominator trees by the Semi-NCA algorithm of Georgiadis, Tarjan and Werneck,
// "Finding Dominators in Practice". One value serves many functions, and reuses its memory.
type dominators struct {
	// The tree, by block. The entry is nobody's child, so 0 ends a list. Children ascend.
	firstChild, nextSibling []BlockID

	vertexOf []int32 // by block
	vertices []vertex
	arrivals []arrival
}

// vertex is a block. Vertices are numbered from 1, in the order of a depth-first search.
type vertex struct {
	block        BlockID
	firstArrival int32 // 0 if there is none
	semi         int32 // its semidominator
	dominator    int32 // at first its parent in the search
	// The path to its ancestor is compressed, and leastSemi is the least semidominator on it.
	ancestor, leastSemi int32
}

// arrival is an edge, in the list of those that lead to one vertex.
type arrival struct{ from, next int32 }

// zeroed returns count zeros in the memory of list.
func zeroed[T any](list []T, count int) []T {
	list = slices.Grow(list[:0], count)[:count]
	clear(list)
	return list
}

// find builds f's tree. It fails if a block is unreachable.
func (d *dominators) find(f *Func) error {
	d.vertexOf, d.vertices, d.arrivals = zeroed(d.vertexOf, len(f.Blocks)), zeroed(d.vertices, 1), zeroed(d.arrivals, 1)
	d.search(f, 0, 0)
	if lost := slices.Index(d.vertexOf, 0); lost >= 0 {
		return fmt.Errorf("b%d is unreachable", lost)
	}
	for id := int32(len(f.Blocks)); id > 1; id-- {
		v := &d.vertices[id]
		for at := v.firstArrival; at != 0; at = d.arrivals[at].next {
			v.semi = min(v.semi, d.compress(d.arrivals[at].from, id).leastSemi)
		}
		v.leastSemi = v.semi
	}
	for id := 2; id < len(d.vertices); id++ {
		v := &d.vertices[id]
		for v.dominator > v.semi {
			v.dominator = d.vertices[v.dominator].dominator
		}
	}
	d.firstChild, d.nextSibling = zeroed(d.firstChild, len(f.Blocks)), zeroed(d.nextSibling, len(f.Blocks))
	for block := BlockID(len(f.Blocks) - 1); block > 0; block-- {
		parent := d.vertices[d.vertices[d.vertexOf[block]].dominator].block
		d.nextSibling[block], d.firstChild[parent] = d.firstChild[parent], block
	}
	return nil
}

func (d *dominators) search(f *Func, block BlockID, parent int32) {
	id := int32(len(d.vertices))
	d.vertexOf[block] = id
	d.vertices = append(d.vertices, vertex{block: block, semi: id, leastSemi: id, dominator: parent, ancestor: parent})
	for _, edge := range f.Blocks[block].Exit.Edges {
		if d.vertexOf[edge.To] == 0 {
			d.search(f, edge.To, id)
		}
		to := &d.vertices[d.vertexOf[edge.To]]
		d.arrivals = append(d.arrivals, arrival{from: id, next: to.firstArrival})
		to.firstArrival = int32(len(d.arrivals) - 1)
	}
}

// compress extends a vertex's path over all its ancestors that come after the current vertex.
func (d *dominators) compress(id, current int32) *vertex {
	v := &d.vertices[id]
	if v.ancestor > current {
		above := d.compress(v.ancestor, current)
		v.ancestor, v.leastSemi = above.ancestor, min(v.leastSemi, above.leastSemi)
	}
	return v
}
