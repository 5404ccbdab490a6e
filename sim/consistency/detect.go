package consistency

import (
	"math/bits"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/memory"
)

// access checks an access against the earlier ones to its bytes, and records it.
func (e *Engine) access(t *thread, address memory.Address, size uint64, kind accessKind, site *sim.Site) {
	access := t.stamp.withAccess(kind, size)
	for end := address + size; address < end; address += wordSize - address%wordSize {
		e.accessWord(t, address, access|byteSet(address, end-address), site)
	}
}

// accessPlain is access for one that is seldom in more than a word.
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

// compare reports the races of an access with its word's records, and records it. It drops an earlier
// access only where the new one follows and supersedes it, so that a later access that would have
// raced with it still races with something.
//
// What the records hold is hard to predict, so the loop branches only on what is rare.
func (e *Engine) compare(t *thread, w *window, address memory.Address, access record) {
	p, index := w.word(address)
	records, bytes := p.word(index), access.stamp&bytesMask
	relations := &e.relations[access.stamp.shape()]
	home := -1
	for i := range records {
		earlier := records[i].stamp
		// A twin is the same access but for its bytes. If it has these bytes too, whatever
		// races with this access has been reported with the twin.
		if earlier^access.stamp <= bytesMask && records[i].site == access.site {
			if bytes&^earlier == 0 {
				return
			}
			access.stamp, earlier = access.stamp|earlier, 0
		}
		follows := allIf(earlier.epoch() <= t.view.of(earlier.slot()).happened)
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
		*p.vacancy(index) = access
	} else {
		records[home] = access
	}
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
	race := Race{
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

func (r record) describe(t *thread) Access {
	kind := r.stamp.kind()
	return Access{
		By: t.Origin, Site: r.site, Size: r.stamp.size(),
		Write: kind&writeFlag != 0, Atomic: kind&atomicFlag != 0, Local: kind&localFlag != 0,
	}
}

// Races returns the races found so far, one for each pair of sites, in the order found.
func (e *Engine) Races() []Race { return e.races }
