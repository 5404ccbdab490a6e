package consistency

import (
	"math/bits"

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
	p, index := e.shadow.recentWord(address)
	if p == nil {
		p, index = e.shadow.word(address)
	}
	// A twin is the same access but for its bytes. If it has these bytes too, whatever
	// races with this access has been reported with the twin.
	records := p.word(index)
	var home *record
	for i := range records {
		if twin := &records[i]; twin.stamp^access <= bytesMask && twin.site == site {
			if access&^twin.stamp == 0 {
				return
			}
			home = twin
			break
		}
	}
	vacant := e.compare(t, address, records, record{access, site})
	switch {
	case home != nil:
		home.stamp |= access
	case vacant != nil:
		*vacant = record{access, site}
	default:
		*p.vacancy(index) = record{access, site}
	}
}

// compare reports the races of an access with a word's records, and returns a vacant one if
// there is any. It drops an earlier access only where the new one follows and supersedes it,
// so that a later access that would have raced with it still races with something.
func (e *Engine) compare(t *thread, address memory.Address, records []record, access record) (vacant *record) {
	bytes := access.stamp & bytesMask
	for i := range records {
		earlier := &records[i]
		switch {
		case earlier.stamp&bytes == 0:
		case (earlier.stamp^access.stamp)&slotMask != 0 && (earlier.stamp|access.stamp)&writeBit == 0:
			// Another thread's read cannot race with this one, and is not worth a look at the clock.
		case earlier.stamp.epoch() <= t.view.of(earlier.stamp.slot()).happened:
			if access.stamp.supersedes(earlier.stamp) {
				earlier.stamp &^= bytes
			}
		case access.stamp.conflicts(earlier.stamp):
			e.report(t, address, access, *earlier)
		}
		if earlier.stamp&bytesMask == 0 {
			vacant = earlier
		}
	}
	return vacant
}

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
