package core

import (
	"cmp"
	"slices"

	"github.com/weft/weft/ir/ssa"
)

// maxVariants bounds the copies of a block. docs/reference/host-core.md says what happens past it.
const maxVariants = 16

// variant is a block with one schedule. A block gets a copy for each schedule that it can have, so
// that the code needs no scoreboard as it runs: it only adds constants to its clock.
type variant struct {
	schedule
	block ssa.BlockID // in the function
	links []link      // by edge
	lead  uint64      // the cycles that all links to it share, which the block pays instead
}

// link leads to a variant.
type link struct {
	to     *variant
	cycles uint64 // until cycle 0 of its schedule
}

type blockAndKey struct {
	block ssa.BlockID
	key   string
}

// variants finds all of a function's, by following the scoreboard along every edge.
type variants struct {
	*scheduler
	all          []*variant
	counts       []int // by block
	byScoreboard map[blockAndKey]link
	bySchedule   map[blockAndKey]*variant
}

// time gives a coalesced draft its cycles, and its blocks their copies.
func (d *draft) time(s *scheduler) {
	v := &variants{
		scheduler: s, counts: make([]int, len(s.f.Blocks)),
		byScoreboard: map[blockAndKey]link{}, bySchedule: map[blockAndKey]*variant{},
	}
	entry := v.enter(0, nil)
	for next := 0; next < len(v.all); next++ { //nolint:intrange // the list grows
		v.follow(v.all[next])
	}
	v.chooseLeads(entry)

	places := make([]int, len(s.f.Blocks))
	for place := range d.blocks {
		places[d.blocks[place].source] = place
	}
	slices.SortStableFunc(v.all, func(a, b *variant) int { return cmp.Compare(places[a.block], places[b.block]) })
	indexes := make(map[*variant]ssa.BlockID, len(v.all))
	for i, each := range v.all {
		indexes[each] = ssa.BlockID(i)
	}
	blocks := make([]draftBlock, len(v.all))
	for i, each := range v.all {
		if blocks[i] = d.blocks[places[each.block]]; i > 0 && v.all[i-1].block == each.block {
			blocks[i] = blocks[i].clone()
		}
		for j, l := range each.links {
			blocks[i].edges[j].to, blocks[i].edges[j].cycles = indexes[l.to], l.cycles-l.to.lead
		}
		v.date(&blocks[i], each)
	}
	d.arrange(blocks)
}

func (v *variants) follow(from *variant) {
	for i, edge := range v.f.Blocks[from.block].Exit.Edges {
		l := v.enter(edge.To, from.after[i])
		l.cycles += v.bubbleOn(from.block, edge)
		from.links = append(from.links, l)
	}
}

func (v *variants) enter(block ssa.BlockID, before scoreboard) link {
	entrance := blockAndKey{block, string(before.appendTo(nil))}
	if l, found := v.byScoreboard[entrance]; found {
		return l
	}
	timing, lead := v.schedule(block, before)
	key := blockAndKey{block, string(timing.appendTo(nil))}
	l := link{v.bySchedule[key], lead}
	switch {
	case l.to != nil:
	case v.counts[block] >= maxVariants && len(before) > 0:
		l = v.enter(block, nil)
		l.cycles += before.longest()
	default:
		l.to = &variant{schedule: timing, block: block}
		v.all, v.bySchedule[key] = append(v.all, l.to), l.to
		v.counts[block]++
	}
	v.byScoreboard[entrance] = l
	return l
}

// chooseLeads moves cycles from edges into blocks, where they need no instruction of their own.
func (v *variants) chooseLeads(entry link) {
	for _, each := range v.all {
		each.lead = ^uint64(0)
	}
	entry.to.lead = entry.cycles
	for _, each := range v.all {
		for _, l := range each.links {
			l.to.lead = min(l.to.lead, l.cycles)
		}
	}
}

// date gives the instructions of a block their cycles.
func (v *variants) date(b *draftBlock, of *variant) {
	source, bubble := v.f.Blocks[of.block], v.pipeline.Costs.Bubble
	waiters := v.waiters(source)
	paidCycles, paidInstructions := -of.lead, 0
	payThrough := func(index int, bubble uint64) charge {
		end := of.issues[index] + 1 + bubble
		cost := charge{end - paidCycles, uint64(index + 1 - paidInstructions)}
		paidCycles, paidInstructions = end, index+1
		return cost
	}
	for i := range b.body {
		switch in := &b.body[i]; in.site.instr.Kind {
		case ssa.Compute:
		case ssa.Call:
			in.charge = payThrough(in.index, bubble)
		case ssa.Load:
			in.site.patience = of.halfCycles(source, in.index, waiters[in.index])
			fallthrough
		default:
			in.site.unpaid = of.issues[in.index] - paidCycles
		}
	}
	if source.Exit.Kind != ssa.Return {
		bubble = 0 // the edges have it
	}
	b.exit.charge = payThrough(len(source.Instrs), bubble)
}

// clone shares the lists of registers, which no longer change.
func (b *draftBlock) clone() draftBlock {
	clone := *b
	clone.body, clone.edges = slices.Clone(b.body), slices.Clone(b.edges)
	for i := range clone.body {
		clone.body[i].site = clone.body[i].site.clone()
	}
	clone.exit.site = b.exit.site.clone()
	return clone
}

func (s *site) clone() *site {
	clone := *s
	clone.original = s
	return &clone
}
