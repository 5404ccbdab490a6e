package tick

import (
	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// logBatch is how many cycles of the log are counted at once.
const logBatch = 64

// account keeps the counts that have not been posted to the ledger.
type account struct {
	firedSoFar uint64 // the sum of the counters of firings, as the wheel last heard of it
	// posted holds, for each counter that indexes rings, the part that the ledger already has.
	posted  map[code.Register]uint64
	columns []bitCounts
	stamped []*wheel.Slot
}

func (t *Tick) openAccount() {
	t.posted, t.columns = map[code.Register]uint64{}, make([]bitCounts, len(t.blocks))
	for i := range t.wheel.Slots {
		if s := &t.wheel.Slots[i]; s.Stamp != profile.NoStamp {
			t.stamped = append(t.stamped, s)
		}
	}
}

func (r *registers) logColumn(block int) code.Register {
	return r.log + code.Register(block*r.logLength)
}

func (t *Tick) entries(column int) []uint64 {
	return t.cellsAt(t.logColumn(column), int(t.frame[t.logged]))
}

func (t *Tick) sumOfFirings() (sum uint64, anyLooping bool) {
	var looping uint64
	for _, count := range t.cellsAt(t.firings, len(t.gauges)) {
		sum, looping = sum+count, looping+count&loopingBit
	}
	return sum - looping, looping != 0
}

// reset sets a counter, and keeps its unposted count the same.
func (t *Tick) reset(counter code.Register, count uint64) {
	t.posted[counter] += count - t.frame[counter]&^loopingBit
	t.frame[counter] = count
}

// news returns what a counter that indexes rings has counted since it was last asked.
func (t *Tick) news(counter code.Register) uint64 {
	before := t.posted[counter]
	t.posted[counter] = t.frame[counter] &^ loopingBit
	return (t.posted[counter] - before) / countStep
}

// cyclesPerRun makes the code return to Go now and then if it keeps no log.
const cyclesPerRun = 1 << 10

// makeRoomInLog returns how many cycles may run. It keeps the latest entries, which may turn
// out to lie after the end of the launch.
func (t *Tick) makeRoomInLog() (cycles uint64) {
	if t.wheel.Ledger == nil {
		return cyclesPerRun
	}
	if int(t.frame[t.logged]) == t.logLength {
		for column := range t.columns {
			entries := t.entries(column)
			t.columns[column].addBatch((*[logBatch]uint64)(entries), 0)
			copy(entries, entries[logBatch:])
		}
		t.frame[t.logged] -= logBatch
	}
	return uint64(t.logLength) - t.frame[t.logged]
}

// forgetCycles drops the latest entries of the log.
func (t *Tick) forgetCycles(count uint64) { t.frame[t.logged] -= min(count, t.frame[t.logged]) }

// forgetTurnsFrom corrects the profile of a cycle that was cut short at s. That slot and
// the ready ones after it did not fire, which would otherwise count as PE conflicts.
func (t *Tick) forgetTurnsFrom(s *wheel.Slot) {
	for unit := int(s.Unit); t.wheel.Ledger != nil && unit < len(t.gauges); unit++ {
		l := t.gauges[unit].last
		if entries := t.entries(l.block()); entries[len(entries)-1]&l.bitInBlock() != 0 {
			t.wheel.Ledger.Totals[unit][profile.PEConflicts]--
		}
	}
}

func (t *Tick) postStamps() {
	for _, s := range t.stamped {
		if until := &t.frame[of(t.firedAt, s)]; *until != 0 {
			t.wheel.Ledger.Fired(s.Stamp, *until-1)
			*until = 0
		}
	}
}

// Post adds what has been counted to the ledger. During a turn, it leaves the log alone.
func (t *Tick) Post() {
	t.postTrails()
	for column := 0; !t.running && column < len(t.columns); column++ {
		for _, entry := range t.entries(column) {
			t.columns[column].add(entry, 0)
		}
	}
	if !t.running {
		t.frame[t.logged] = 0
	}
	for i := range t.wheel.Slots {
		t.postSlot(&t.wheel.Slots[i])
	}
	clear(t.columns)
}

func (t *Tick) postSlot(s *wheel.Slot) {
	g := &t.gauges[s.Unit]
	// The waits follow from two counts of cycles: those in which s had its tokens, and
	// those in which it was ready.
	counts := &t.columns[g.last.block()]
	firings, firsts, refusals := t.news(of(t.firings, s)), t.news(t.cells[s.Unit].firsts), t.frame[of(t.refusals, s)]
	withTokens, ready := counts.count(g.last.bitInBlock()<<code.Lanes), counts.count(g.last.bitInBlock())
	tally := profile.Tally{
		profile.FirstFirings:  firsts,
		profile.LaterFirings:  firings - firsts,
		profile.BackPressured: withTokens - ready,
		profile.PEConflicts:   ready - firings - refusals,
		profile.BankConflicts: refusals,
		profile.LoopCycles:    t.frame[of(t.loopCycles, s)],
	}
	if countsOrder(s) {
		tally[profile.OrderingWaits] = counts.count(g.operandsEnd.bitInBlock()<<code.Lanes) - withTokens
	}
	t.frame[of(t.refusals, s)], t.frame[of(t.loopCycles, s)] = 0, 0
	t.wheel.Ledger.AddTally(s.Unit, &tally)
}
