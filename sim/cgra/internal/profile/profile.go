// Package profile adds up where the cycles of a fabric's slots go, whichever engine runs them.
package profile

import (
	"encoding/binary"

	"github.com/weft/weft/sim"
)

// Column is something that a slot counts. Starved cycles are what the others leave.
type Column uint8

// The columns.
const (
	FirstFirings Column = iota // in its first state
	LaterFirings
	BackPressured
	PEConflicts
	OrderingWaits
	BankConflicts
	LoopCycles
	columnCount
)

// Tally is a slot's counts. They wrap round, so an engine may add a difference in two steps.
type Tally [columnCount]uint64

// Stamp names a slot whose only input is its order token. The wait after its last firing would
// pass for an ordering wait, so its waits are worked out from when that firing was.
type Stamp int32

// NoStamp is for every other slot.
const NoStamp Stamp = 0

// Ledger holds the profile, but for the counts that an engine has not posted yet.
type Ledger struct {
	// Cycles is the sum of the launches.
	Cycles uint64
	Totals []Tally // by unit
	// By stamp, the cycle after the latest firing, and the cycles up to the last firing of each launch.
	firedUntil, busy []uint64
}

// NewLedger returns a ledger of no launch.
func NewLedger(slots int) *Ledger {
	return &Ledger{Totals: make([]Tally, slots), firedUntil: make([]uint64, 1), busy: make([]uint64, 1)}
}

// NewStamp returns the next stamp.
func (l *Ledger) NewStamp() Stamp {
	l.firedUntil, l.busy = append(l.firedUntil, 0), append(l.busy, 0)
	return Stamp(len(l.busy) - 1)
}

// Stamps returns how many there are, counting [NoStamp].
func (l *Ledger) Stamps() int { return len(l.busy) }

// Fired notes a firing of a slot with a stamp.
func (l *Ledger) Fired(s Stamp, cycle uint64) { l.firedUntil[s] = cycle + 1 }

// CloseLaunch counts a launch of the cycles from start up to end.
func (l *Ledger) CloseLaunch(start, end uint64) {
	l.Cycles += end - start
	for i, until := range l.firedUntil {
		l.busy[i] += max(until, start) - start
	}
}

// AddTally adds to the totals of a unit.
func (l *Ledger) AddTally(unit sim.Unit, t *Tally) { l.Totals[unit].add(t) }

func (t *Tally) add(other *Tally) {
	for c, count := range other {
		t[c] += count
	}
}

// Usage splits the cycles of a unit. more holds the counts that it has not posted to the ledger.
func (l *Ledger) Usage(unit sim.Unit, more Tally, s Stamp) sim.Usage {
	more.add(&l.Totals[unit])
	u := sim.Usage{
		Firing:        more[FirstFirings] + more[LaterFirings],
		OrderingWait:  more[OrderingWaits],
		BackPressured: more[BackPressured],
		PEConflict:    more[PEConflicts],
		BankConflict:  more[BankConflicts],
		Loops:         more[FirstFirings],
		InLoop:        more[LoopCycles],
	}
	if s != NoStamp {
		// A launch that is cut short may have counted stalls after the last firing.
		u.OrderingWait = max(l.busy[s], u.Total()) - u.Total()
	}
	u.Starved = l.Cycles - u.Total()
	return u
}

// Packed lists the entries of some tallies that are not zero, as varints: the
// distance from the previous entry, then the count.
type Packed []byte

// Packer takes tallies in the order of their units.
type Packer struct {
	Packed
	previous int
}

// Add packs the tally of a unit.
func (p *Packer) Add(unit sim.Unit, t *Tally) {
	for c, count := range t {
		if count != 0 {
			entry := int(unit)*int(columnCount) + c
			p.Packed = binary.AppendUvarint(binary.AppendUvarint(p.Packed, uint64(entry-p.previous)), count)
			p.previous = entry
		}
	}
}

// AddPacked adds tallies to the totals so many times.
func (l *Ledger) AddPacked(packed Packed, times uint64) {
	for entry := uint64(0); times != 0 && len(packed) > 0; {
		distance, first := binary.Uvarint(packed)
		count, second := binary.Uvarint(packed[first:])
		packed = packed[first+second:]
		entry += distance
		l.Totals[entry/uint64(columnCount)][entry%uint64(columnCount)] += count * times
	}
}
