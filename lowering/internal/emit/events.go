package emit

import "github.com/bits-and-blooms/bitset"

// An event is a memory effect, or the earlier iterations that a ring stands for.
// It is over at some point of the kernel if all its occurrences before that point
// have finished; one on a path not taken is over trivially.

// eventSet is a set of events that never changes. Each actor has one, so sets share
// their pages, or memory would grow as the square of a kernel. A nil page is empty.
type eventSet []*bitset.BitSet

const eventsPerPage = 2048

// eventRange returns the events in [from, to).
func eventRange(from, to uint) eventSet {
	set := make(eventSet, (to+eventsPerPage-1)/eventsPerPage)
	for from < to {
		page, first := from/eventsPerPage, from%eventsPerPage
		end := min(first+to-from, eventsPerPage)
		set[page] = bitset.New(end).FlipRange(first, end)
		from += end - first
	}
	return set
}

func (s eventSet) page(i int) *bitset.BitSet {
	if i >= len(s) {
		return nil
	}
	return s[i]
}

func (s eventSet) includes(other eventSet) bool {
	for i, page := range other {
		if !pageIncludes(s.page(i), page) {
			return false
		}
	}
	return true
}

func pageIncludes(a, b *bitset.BitSet) bool {
	switch {
	case a == b, b == nil:
		return true
	case a == nil:
		return b.None()
	default:
		return a.IsSuperSet(b)
	}
}

func (s eventSet) union(other eventSet) eventSet {
	switch {
	case s.includes(other):
		return s
	case other.includes(s):
		return other
	}
	both := make(eventSet, max(len(s), len(other)))
	for i := range both {
		switch a, b := s.page(i), other.page(i); {
		case pageIncludes(a, b):
			both[i] = a
		case pageIncludes(b, a):
			both[i] = b
		default:
			both[i] = a.Union(b)
		}
	}
	return both
}

func (s eventSet) intersection(other eventSet) eventSet {
	common := make(eventSet, min(len(s), len(other)))
	for i := range common {
		switch a, b := s[i], other[i]; {
		case pageIncludes(a, b):
			common[i] = b
		case pageIncludes(b, a):
			common[i] = a
		default:
			common[i] = a.Intersection(b)
		}
	}
	return common
}
