package rc11

import (
	"math/bits"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

// slotsWithUses bounds the size of [object.uses].
const slotsWithUses = 16

// access checks an access against the earlier ones to its bytes, and records it.
func (e *Engine) access(t *thread, address memory.Address, size uint64, kind accessKind, site *sim.Site) {
	access := t.stamp.withAccess(kind, size)
	for end := address + size; address < end; address += wordSize - address%wordSize {
		e.accessWord(t, address, access|byteSet(address, end-address), site)
	}
}

// accessPlain is [Engine.access] with a fast path for bytes that lie in one word.
func (e *Engine) accessPlain(t *thread, address memory.Address, size uint64, kind accessKind, site *sim.Site) {
	if address%wordSize+size <= wordSize {
		e.accessWord(t, address, t.stamp.withAccess(kind, size)|byteSet(address, size), site)
	} else {
		e.access(t, address, size, kind, site)
	}
}

func (e *Engine) accessWord(t *thread, address memory.Address, access stamp, site *sim.Site) {
	w := e.shadow.knownWindow(address)
	if w == nil {
		w = e.shadow.window(address, t)
	}
	if w.owner == t && len(w.diary) < w.diaryLimit {
		w.diary = append(w.diary, entry{address, record{access, site}})
		return
	}
	if w.owner != nil {
		e.closeDiary(w)
	}
	e.compare(t, w, address, record{access, site})
}

// closeDiary makes records of the accesses that an allocation's only user has made so far.
func (e *Engine) closeDiary(w *window) {
	for _, past := range w.diary {
		e.compare(w.owner, w, past.address, past.record)
	}
	w.owner, w.diary = nil, nil
}

// accessObject is accessWord for an atomic access.
func (e *Engine) accessObject(t *thread, o *object, access record) {
	if o.window.owner != nil || !access.stamp.shared() || t.slot >= slotsWithUses {
		e.accessWord(t, o.address, access.stamp, access.site)
		return
	}
	p, index := o.window.word(o.address)
	relations := &e.relations[access.stamp.shape()]
	for _, earlier := range p.word(index) {
		rival := earlier.stamp&access.stamp&stamp(relations[earlier.stamp.shape()].conflicts) != 0
		if rival && !t.follows(earlier.stamp) {
			e.report(t, o.address, access, earlier)
		}
	}
	if p.objects[index] != o || o.next != nil {
		e.compareUses(t, p.objects[index], o, o.address, access)
	}
	use := 2*uint64(t.slot) + arith.Bool(access.stamp.writes())
	o.uses = lengthened(o.uses, use+1)
	o.uses[use] = access
}

func (t *thread) follows(earlier stamp) bool {
	return earlier.epoch() <= t.view.of(earlier.slot()).happened
}

// compare reports the races of an access with what is known of its word, and records it there.
func (e *Engine) compare(t *thread, w *window, address memory.Address, access record) {
	p, index := w.word(address)
	if index < uint64(len(p.objects)) && p.objects[index] != nil {
		e.compareUses(t, p.objects[index], nil, address, access)
	}
	if merged, home := e.sift(t, address, p.word(index), access); home != nil {
		*home = merged
	} else {
		*p.vacancy(index) = merged
	}
}

// compareUses looks at the objects of a word, but for the one that is accessed, if any.
func (e *Engine) compareUses(t *thread, first, accessed *object, address memory.Address, access record) {
	for o := first; o != nil; o = o.next {
		if o != accessed && byteSet(o.address, o.size)&access.stamp != 0 {
			e.sift(t, address, o.uses, access)
		}
	}
}

// sift reports the races of an access with some records. It returns a record for the access, and a
// place for that if there is one. It drops an earlier access only where the new one follows and
// supersedes it, so that a later access that would have raced with it still races with something.
//
// What the records hold is hard to predict, so the loop branches only on what is rare.
func (e *Engine) sift(t *thread, address memory.Address, records []record, access record) (record, *record) {
	bytes := access.stamp & bytesMask
	relations := &e.relations[access.stamp.shape()]
	home := -1
	for i := range records {
		earlier := records[i].stamp
		// A twin is the same access but for its bytes. If it has these bytes too, whatever
		// races with this access has been reported with the twin.
		if earlier^access.stamp <= bytesMask && records[i].site == access.site {
			if bytes&^earlier == 0 {
				return records[i], &records[i]
			}
			access.stamp, earlier = access.stamp|earlier, 0
		}
		follows := allIf(t.follows(earlier))
		relation := relations[earlier.shape()]
		if earlier&bytes&^follows&stamp(relation.conflicts) != 0 {
			e.report(t, address, record{access.stamp&^bytesMask | bytes, access.site}, records[i])
		}
		earlier &^= bytes & follows & stamp(relation.supersedes)
		records[i].stamp = earlier
		if earlier&bytesMask == 0 {
			home = i
		}
	}
	if home < 0 {
		return access, nil
	}
	return access, &records[home]
}

func allIf(condition bool) stamp { return -stamp(arith.Bool(condition)) }

type sitePair [2]*sim.Site

func (e *Engine) report(t *thread, address memory.Address, access, earlier record) {
	if e.reported[sitePair{access.site, earlier.site}] {
		return
	}
	e.reported[sitePair{access.site, earlier.site}] = true
	e.reported[sitePair{earlier.site, access.site}] = true

	other := e.threads[e.slots[earlier.stamp.slot()].tenantAt(earlier.stamp.epoch())]
	firstShared := bits.TrailingZeros64(uint64(access.stamp & earlier.stamp))
	race := consistency.Race{
		Address:  address - address%wordSize + uint64(firstShared),
		Current:  access.describe(t),
		Previous: earlier.describe(other),
	}
	race.Allocation, race.Base, _ = e.space.Find(address)
	e.races = append(e.races, race)
	if e.options.OnRace != nil {
		e.options.OnRace(race)
	}
}

func (r record) describe(t *thread) consistency.Access {
	kind, size := r.stamp.kind(), r.stamp.size()
	if kind&atomicFlag != 0 && size == stampedPairSize {
		size = pairSize
	}
	return consistency.Access{
		By: t.Origin, Site: r.site, Size: size,
		Write: kind&writeFlag != 0, Atomic: kind&atomicFlag != 0, Local: kind&localFlag != 0,
	}
}

// Races returns the races found so far, one for each pair of sites, in the order found.
func (e *Engine) Races() []consistency.Race { return e.races }
