package tick

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// handover is what it takes to move the state between the wheel and the frame.
type handover struct {
	starts []gauge
	// rest holds the gauges as they are between launches. atRest says that the frame has those values now.
	rest   []uint64
	atRest bool
	// fromLaunch says that the wheel has had no part in this launch.
	fromLaunch bool
	// Work space.
	tokens  []wheel.Token
	credits []uint64
}

func (t *Tick) prepareHandover() {
	for phase := range 2 * t.horizon {
		t.frame[int(t.rowAt)+phase] = uint64(phase % t.horizon * 8 * t.rowCells())
		t.frame[int(t.nextPhase)+phase%t.horizon] = uint64((phase + 1) % t.horizon)
	}
	for i := range t.wheel.Slots {
		s, g := &t.wheel.Slots[i], &t.gauges[i]
		if s.Kind == fabric.Start {
			t.starts = append(t.starts, g.tokens[fabric.Trigger])
		}
		for l := g.first; l <= g.last; l++ {
			t.tokensLane(l).Write(t.frame, uint64(g.needsOfTokens(l, 1<<fabric.OperandCount-1)))
		}
		t.emptyGauges(s)
		for output, credits := range g.credits {
			t.add(t.gaugeLane(credits.lane), credits.field(int(s.Outputs[output].Credits)))
		}
	}
	t.writeShapes()
	t.rest = slices.Clone(t.cellsAt(t.state, stateCells*len(t.blocks)))
}

func (t *Tick) cellsAt(first code.Register, count int) []uint64 { return t.frame[first:][:count] }

// emptyGauges gives s no token, and its feedback. Its gauges of credits are left blank.
func (t *Tick) emptyGauges(s *wheel.Slot) {
	g := &t.gauges[s.Unit]
	for l := g.first; l <= g.last; l++ {
		t.gaugeLane(l).Write(t.frame, 0)
	}
	for _, token := range g.tokens {
		t.add(t.gaugeLane(token.lane), token.field(0))
	}
	t.add(t.gaugeLane(g.feedback.lane), g.feedback.field(1))
}

func (t *Tick) takeOver() {
	w := t.wheel
	t.frame[t.now], t.frame[t.busyAt], t.frame[t.busyUntil], t.frame[t.retiring] = w.Now, 0, w.RetiredAt, 0
	t.LoadParameters(t.frame)
	t.fromLaunch = w.Now == w.LaunchedAt
	if t.fromLaunch && t.atRest {
		for _, start := range t.starts {
			t.add(t.gaugeLane(start.lane), start.one)
		}
		return
	}
	w.Settle(w.Now)
	clear(t.cellsAt(t.rows, t.horizon*t.rowCells()))
	t.late = t.late[:0]
	t.alignCounters()
	for i := range w.Slots {
		t.emptyGauges(&w.Slots[i])
	}
	// Edges may share a ring. After the memo, a predicate's edge holds only its truth,
	// so data edges go last and overwrite that with the whole word.
	for _, isData := range [...]bool{false, true} {
		for ed := range w.Inputs() {
			if (ed.Use == wheel.AsData) == isData {
				t.loadEdge(ed)
			}
		}
	}
	for i := range w.Slots {
		t.loadSlot(&w.Slots[i])
	}
	t.firedSoFar, _ = t.sumOfFirings()
}

func (t *Tick) alignCounters() {
	for _, a := range t.alignments {
		count := t.frame[a.from] &^ loopingBit
		for range a.edge.Tokens() {
			count += countStep * (2*arith.Bool(a.fromTaken) - 1)
		}
		t.reset(a.to, count)
	}
}

// wordOf returns the cell for the n-th token of an edge, or nil if its words do not matter.
func (t *Tick) wordOf(ed *wheel.Edge, n int) *uint64 {
	c := &t.cells[ed.Consumer.Unit]
	ring := c.from[ed.Operand]
	if ring == nil {
		return nil
	}
	return &t.frame[uint64(ring.words)+(t.frame[c.taken[ed.Operand]]+countStep*uint64(n))&ring.indexMask()]
}

func (t *Tick) loadEdge(ed *wheel.Edge) {
	now, spent := t.wheel.Now, 0
	for token := range ed.Tokens() {
		if word := t.wordOf(ed, spent); word != nil {
			*word = token.Word
		}
		if g := t.tokensOf(ed); token.At <= now {
			t.add(t.gaugeLane(g.lane), g.one)
		} else {
			t.send(arrival{token.At, ed})
		}
		spent++
	}
	if ed.Producer == nil {
		return
	}
	g := t.creditsOf(ed)
	for at := range ed.CreditTimes() {
		if at > now {
			t.arrive(g, at)
			spent++
		}
	}
	t.add(t.gaugeLane(g.lane), g.field(int(ed.Credits)-spent))
}

func (t *Tick) loadSlot(s *wheel.Slot) {
	now, g, c := t.wheel.Now, &t.gauges[s.Unit], &t.cells[s.Unit]
	t.frame[of(t.firings, s)] = t.frame[of(t.firings, s)]&^loopingBit | arith.Bool(s.Looping)
	if s.Looping {
		t.frame[of(t.loopCycles, s)] -= now - 1
	}
	for _, latch := range s.Kept {
		t.frame[c.latches[latch]] = s.Latches[latch]
	}
	if s.FeedbackAt > now {
		t.add(t.gaugeLane(g.feedback.lane), -g.feedback.one)
		t.arrive(g.feedback, s.FeedbackAt)
	}
	for l := g.first; l <= g.last; l++ {
		needs := t.needsOf(s, s.Looping, l)
		if s.Selects && l == g.first {
			t.frame[c.needsBySelector[0]], t.frame[c.needsBySelector[1]] = needs[0], needs[1]
			needs[0] = needs[arith.Bool(*t.wordOf(s.Inputs[selectorOf(s)], 0) != 0)]
		}
		t.needsLane(l).Write(t.frame, needs[0])
	}
	for claims := s.Claims(now) >> s.Latency; claims != 0; claims &= claims - 1 {
		e := t.inRowOf(t.rowClaims(g.last.word()), now+uint64(bits.TrailingZeros64(claims)))
		e.Write(t.frame, e.Read(t.frame)|g.last.bit())
	}
}

func (t *Tick) handBack() {
	w, now := t.wheel, t.frame[t.now]
	fired, anyLooping := t.sumOfFirings()
	w.Firings, t.firedSoFar = w.Firings+(fired-t.firedSoFar)/countStep, fired
	w.RetiredAt = t.retiredAt()
	t.postStamps()
	w.Now, t.atRest = now, t.pc == t.idle && !anyLooping && t.gaugesAreAtRest()
	switch {
	case t.atRest && t.fromLaunch:
		w.Unstart()
	case t.pc == t.idle || t.pc == t.paused:
		t.storeState()
		if !w.Running() {
			t.forgetCycles(now - min(now, w.RetiredAt))
		}
	default: // The launch has failed within a cycle, and only the accounts matter.
		t.forgetTurnsFrom(t.slotAt[t.pc])
		t.frame[t.now], t.frame[t.phase] = now+1, t.frame[uint64(t.nextPhase)+t.frame[t.phase]]
		t.storeState()
		w.Now = now
	}
}

func (t *Tick) retiredAt() uint64 {
	retiredAt := max(t.frame[t.busyAt], t.frame[t.busyUntil])
	if retiring := t.frame[t.retiring]; retiring != 0 {
		retiredAt = max(retiredAt, t.frame[t.now]+uint64(bits.Len64(retiring)-1))
	}
	return retiredAt
}

func (t *Tick) gaugesAreAtRest() bool {
	for block := range len(t.blocks) {
		if first := stateCells * block; !slices.Equal(t.cellsAt(t.state+code.Register(first), blockCells), t.rest[first:][:blockCells]) {
			return false
		}
	}
	return true
}

func (t *Tick) storeState() {
	w := t.wheel
	w.Now = t.frame[t.now]
	w.Vacate()
	for ed := range w.Inputs() {
		t.storeEdge(ed)
	}
	for i := range w.Slots {
		t.storeSlot(&w.Slots[i])
	}
	w.Resume()
}

// arrivals appends the cycles in which the rows add to a gauge.
func (t *Tick) arrivals(cycles []uint64, g gauge, within int) []uint64 {
	for cycle := t.wheel.Now; cycle < t.wheel.Now+uint64(within); cycle++ {
		if uint8(t.inRowOf(t.rowLane(g.lane), cycle).Read(t.frame))&g.arrival != 0 {
			cycles = append(cycles, cycle)
		}
	}
	return cycles
}

func (t *Tick) storeEdge(ed *wheel.Edge) {
	g, within := t.tokensOf(ed), int(ed.TokenDelay)
	if mayBeLate(ed) {
		within = t.horizon
	}
	times := t.credits[:0]
	for range g.count(t.gaugeLane(g.lane).Read(t.frame)) {
		times = append(times, t.wheel.Now)
	}
	times = t.arrivals(times, g, within)
	for _, a := range slices.Backward(t.late) {
		if a.edge == ed {
			times = append(times, a.at)
		}
	}
	t.tokens = t.tokens[:0]
	for n, at := range times {
		t.tokens = append(t.tokens, wheel.Token{At: at})
		if word := t.wordOf(ed, n); word != nil {
			t.tokens[n].Word = *word
		}
	}
	t.credits = t.arrivals(times[:0], t.creditsOf(ed), int(ed.CreditDelay))
	ed.Refill(t.tokens, t.credits)
}

func (t *Tick) storeSlot(s *wheel.Slot) {
	now, g := t.wheel.Now, &t.gauges[s.Unit]
	for cycle := now; cycle < now+uint64(min(t.horizon, wheel.Reach)); cycle++ {
		if t.inRowOf(t.rowClaims(g.last.word()), cycle).Read(t.frame)&g.last.bit() != 0 {
			s.Claim(cycle + s.Latency)
		}
	}
	if s.Looping = t.frame[of(t.firings, s)]&loopingBit != 0; !s.Looping {
		return
	}
	t.frame[of(t.loopCycles, s)] += now - 1
	for _, latch := range s.Kept {
		s.Latches[latch] = t.frame[t.cells[s.Unit].latches[latch]]
	}
	for _, at := range t.arrivals(t.credits[:0], g.feedback, int(s.Latency)) {
		s.FeedbackAt = at
	}
}
