package rc11

import "sync"

// stamp packs an access to one word. From the lowest bit: the bytes that it still stands
// for, its kind, its size less one, its thread's slot and that slot's epoch.
type stamp uint64

const (
	bytesMask stamp = 1<<wordSize - 1

	kindShift  = wordSize
	sizeShift  = kindShift + 3
	slotShift  = sizeShift + 3
	slotBits   = 10
	epochShift = slotShift + slotBits

	writeBit       = stamp(writeFlag) << kindShift
	slotMask stamp = (maxSlots - 1) << slotShift
)

// accessKind is a set of the flags below.
type accessKind uint8

const (
	writeFlag accessKind = 1 << iota
	atomicFlag
	localFlag // atomic, but only within its own thread

	plainRead  accessKind = 0
	plainWrite            = writeFlag
)

func atomicKind(writes, local bool) accessKind {
	kind := atomicFlag
	if writes {
		kind |= writeFlag
	}
	if local {
		kind |= localFlag
	}
	return kind
}

func newStamp(slot slotID, when epoch) stamp { return stamp(when)<<epochShift | stamp(slot)<<slotShift }

// withAccess adds a kind and a size to a thread's stamp. A range counts as whole words.
func (s stamp) withAccess(kind accessKind, size uint64) stamp {
	return s | stamp(kind)<<kindShift | stamp(min(size, wordSize)-1)<<sizeShift
}

func (s stamp) epoch() epoch { return epoch(s >> epochShift) }
func (s stamp) slot() slotID { return slotID(s & slotMask >> slotShift) }
func (s stamp) size() uint64 { return uint64(s>>sizeShift)%wordSize + 1 }
func (s stamp) kind() accessKind {
	return accessKind(s>>kindShift) & (writeFlag | atomicFlag | localFlag)
}
func (s stamp) writes() bool { return s&writeBit != 0 }

// shared reports whether other threads see the access as atomic.
func (s stamp) shared() bool { return s.kind()&^writeFlag == atomicFlag }

// sameObject reports whether two overlapping accesses are atomic with each other.
// Atomics are aligned, so those of one size that overlap coincide.
func (s stamp) sameObject(other stamp) bool {
	return s.shared() && other.shared() && s.size() == other.size()
}

// conflicts reports whether two overlapping accesses must be ordered.
func (s stamp) conflicts(other stamp) bool {
	return (s.writes() || other.writes()) && !s.sameObject(other)
}

// supersedes reports whether whatever conflicts with earlier also conflicts with s.
func (s stamp) supersedes(earlier stamp) bool {
	return (s.writes() || !earlier.writes()) && (!s.shared() || s.sameObject(earlier))
}

// shapes is the number of combinations of a kind and a size.
const shapes = 1 << (slotShift - kindShift)

func (s stamp) shape() int { return int(s>>kindShift) % shapes }

// relation says how an access relates to an earlier one. Each field is a mask of all bytes or of none.
type relation struct {
	conflicts, supersedes uint8
}

// relations is indexed by the shape of an access and then by that of an earlier one.
type relations [shapes][shapes]relation

var allRelations = sync.OnceValue(func() *relations {
	var table relations
	for later := range table {
		for earlier := range table[later] {
			s, other := stamp(later)<<kindShift, stamp(earlier)<<kindShift
			table[later][earlier] = relation{uint8(allIf(s.conflicts(other))), uint8(allIf(s.supersedes(other)))}
		}
	}
	return &table
})

// byteSet returns those of size bytes from address on that are in address's word.
func byteSet(address, size uint64) stamp {
	return (1<<min(size, wordSize) - 1) << (address % wordSize) & bytesMask
}
