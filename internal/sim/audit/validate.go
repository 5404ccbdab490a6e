package audit

import (
	"cmp"
	"context"
	"slices"
	"sort"

	"github.com/weft/weft/ir"
)

// Validate checks the axioms that [Load] has not: coherence and the seq_cst axiom.
// Each access costs a binary search in each chain of threads. The error names a line.
func (x *Execution) Validate(ctx context.Context) error {
	for _, o := range x.objects {
		o.rankAccesses()
		if err := x.checkCoherence(ctx, o); err != nil {
			return err
		}
		for _, group := range x.groups {
			if err := x.checkSeqCst(ctx, o, group); err != nil {
				return err
			}
		}
	}
	if !x.ended {
		return ir.Errorf(ir.Position{File: x.filename}, "the trace was cut short: it has no TraceEnded event")
	}
	return nil
}

// Actions returns how many memory actions the execution has.
func (x *Execution) Actions() int { return len(x.named) }

// rankAccesses gives writes even ranks along the final modification order, and reads the odd
// rank after their source. Then one access precedes another in RC11's extended coherence
// order exactly if its rank is lower. An update counts as its write: it directly follows its
// source, so its read adds no edge.
func (o *object) rankAccesses() {
	rank := 0
	for write := o.initial; write != nil; write = write.next {
		write.rank = rank
		rank += 2
	}
	for _, access := range o.accesses {
		if !access.writes {
			access.rank = access.source.rank + 1
		}
	}
}

// checkCoherence checks that ranks never fall along happens-before. They then rise along each
// chain, so it is enough to look at the last access of each that happens before.
func (x *Execution) checkCoherence(ctx context.Context, o *object) error {
	var byChain [][]*event
	for _, access := range o.accesses {
		for _, accesses := range byChain {
			if earlier := lastBefore(accesses, access); earlier != nil && earlier.rank > access.rank {
				return x.errorAt(access, "coherence: %s happens before it, yet reads or writes a later version", earlier)
			}
		}
		own := slices.IndexFunc(byChain, func(accesses []*event) bool { return accesses[0].chain == access.chain })
		if own < 0 {
			own, byChain = len(byChain), append(byChain, nil)
		}
		byChain[own] = append(byChain[own], access)
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// checkSeqCst checks that RC11's psc relation agrees with the recorded seq_cst order, which is
// that of the lines, and so has no cycle. The parts of psc made of happens-before alone agree
// already. The others pass from an access a to one of higher rank, b:
//
//	from a if it is seq_cst, or a seq_cst fence before a,
//	to b if it is seq_cst, or a seq_cst fence after b,
//
// where b is a write or both ends are fences. Walking up the ranks, only the latest start so
// far and the earliest end can disagree. Each group of tiles has an order of its own.
func (x *Execution) checkSeqCst(ctx context.Context, o *object, group ir.Group) error {
	ranked := slices.SortedStableFunc(slices.Values(o.accesses), func(a, b *event) int { return cmp.Compare(a.rank, b.rank) })
	var below, reached struct{ start, fence *event } // over lower ranks; over this one too
	for i, access := range ranked {
		if i > 0 && ranked[i-1].rank < access.rank {
			below = reached
		}
		fenceBefore, fenceAfter := x.fencesAround(access, group)
		var own *event
		if access.ordering == ir.SeqCst && !access.local && access.reach.Group == group {
			own = access
		}
		start, end := below.fence, fenceAfter
		if access.writes {
			start, end = below.start, cmp.Or(own, fenceAfter)
		}
		if start != nil && end != nil && start.line >= end.line {
			return x.errorAt(start, "seq_cst: it follows %s in the seq_cst order, but must precede it on account of %s", end, access)
		}
		reached.fence = later(reached.fence, fenceBefore)
		reached.start = later(reached.start, cmp.Or(own, fenceBefore))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// fencesAround returns the last seq_cst fence that happens before e and the first that
// happens after it. Either may be nil.
func (x *Execution) fencesAround(e *event, group ir.Group) (before, after *event) {
	for _, c := range x.chains {
		fences := c.fences[group]
		before = later(before, lastBefore(fences, e))
		first := sort.Search(len(fences), func(i int) bool { return happensBefore(e, fences[i]) })
		if first < len(fences) && (after == nil || fences[first].line < after.line) {
			after = fences[first]
		}
	}
	return before, after
}

// lastBefore returns the last of some events of one chain that happens before e, or nil.
func lastBefore(events []*event, e *event) *event {
	count := sort.Search(len(events), func(i int) bool { return !happensBefore(events[i], e) })
	if count == 0 {
		return nil
	}
	return events[count-1]
}

func later(a, b *event) *event {
	if a == nil || b != nil && b.line > a.line {
		return b
	}
	return a
}

func (x *Execution) errorAt(e *event, format string, args ...any) error {
	return ir.Errorf(ir.Position{File: x.filename, Line: int32(e.line)}, format, args...)
}
