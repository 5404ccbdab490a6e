package tick

import (
	"math"
	"math/bits"

	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// Policy limits what the tick may spend on trails. It cannot change any result. With the zero value it keeps none.
type Policy struct {
	MaxBytes int
	// Grant is the net time that trails may lose before learning pauses. Its unit is one firing on the tick.
	Grant float64
	// Spacing is the mean of the cycles between two anchors, for each block of lanes.
	Spacing float64
}

// UsualPolicy learns for long enough to catch timing that repeats only after a hundred thousand cycles.
func UsualPolicy() Policy { return Policy{MaxBytes: 64 << 20, Grant: 3 << 20, Spacing: 1.5} }

// What things cost, in the time that the tick takes for a firing. All are estimates from counts.
// Learning is dear, as it writes to memory that has never been touched.
const (
	scanCost                    = 0.7 // of a block
	replayCost                  = 0.4 // of a firing
	learnCost, learnStepCost    = 1.8, 24
	retraceCost                 = 1.5       // of a firing
	stateCost, stateCostPerCell = 120, 0.75 // to look a state up, or to load it
	// restFactor is how many grants' worth of time a rest lasts.
	restFactor = 30
)

// replayCycles makes a replay return to Go now and then.
const replayCycles = 1 << 11

// learner turns the journal into trails, and chooses between replaying them and running the tick.
type learner struct {
	trails
	policy   Policy
	stateful []*wheel.Slot // those with a loop or a selector

	// from is the end of the trail that is being extended. Its step is noStep if there is none.
	from fork
	// The cycles since the latest step, and since the latest anchor.
	sinceStep, sinceAnchor uint64
	// readTo is how much of the log has been seen.
	readTo uint64

	// replaying says that the gauges and the rows are out of date.
	replaying  bool
	replayFrom uint64 // the cycle at which the latest run began
	replayed   uint64 // cycles

	balance   float64
	restUntil uint64 // a cycle
	// What the journal has held so far.
	seenCycles, seenFirings uint64

	// Work space.
	scratchBodies []bodyID
	scratchCells  []uint64
	scratchState  []byte
}

func (t *Tick) prepareToLearn(policy Policy) {
	t.learner = learner{trails: trails{anchors: map[string]stepID{}}, policy: policy, balance: policy.Grant}
	for i := range t.wheel.Slots {
		if s := &t.wheel.Slots[i]; s.Loops || s.Selects {
			t.stateful = append(t.stateful, s)
		}
	}
}

// Replayed returns how many cycles have been replayed from trails.
func (t *Tick) Replayed() uint64 { return t.replayed }

// RestsIn reports whether trails have not paid, so that none is learnt or replayed in a cycle.
func (t *Tick) RestsIn(cycle uint64) bool { return cycle < t.restUntil }

// loseTrail is for when the tick has come to its state by a way that no trail records.
func (t *Tick) loseTrail() {
	t.from.step, t.sinceAnchor = noStep, 0
	t.frame[t.signature], t.frame[t.journalEnd] = 0, 0
}

// learn comes between two cycles of the tick. It reports whether a trail leads on from here.
func (t *Tick) learn() (leadsOn bool) {
	now := t.frame[t.now]
	if t.balance < 0 {
		t.balance, t.restUntil = t.policy.Grant, now+uint64(restFactor*t.policy.Grant/t.costOfCycle(1))
	}
	if now < t.restUntil {
		t.loseTrail()
		t.frame[t.anchorsUpTo] = 0
		return false
	}
	t.readJournal()
	if t.frame[t.signature]-1 >= t.frame[t.anchorsUpTo] {
		return false
	}
	return t.dropAnchor()
}

// watchForAnchors makes the tick pause for an anchor after a cycle whose signature is below a
// threshold. A loop may have no such cycle, so the threshold rises with the time since the last anchor.
func (t *Tick) watchForAnchors() {
	now := t.frame[t.now]
	t.readTo = t.frame[t.logged]
	if t.pauseBy(now + journalCycles); now < t.restUntil {
		return
	}
	spacing := max(t.policy.Spacing*float64(len(t.blocks)), 1)
	patience := 2 * uint64(spacing)
	t.frame[t.anchorsUpTo] = math.MaxUint64
	if odds := uint64(spacing) >> (t.sinceAnchor / patience); odds > 1 {
		t.frame[t.anchorsUpTo] /= odds
		t.pauseBy(now + patience - t.sinceAnchor%patience)
	}
}

// costOfCycle returns the cost of an average cycle, given that of a firing.
func (t *Tick) costOfCycle(firingCost float64) float64 {
	return scanCost*float64(len(t.blocks)) + firingCost*float64(t.seenFirings)/float64(t.seenCycles+1)
}

func (t *Tick) costOfState() float64 {
	return stateCost + stateCostPerCell*float64(blockCells*len(t.blocks)+t.horizon*t.rowCells())
}

// readJournal adds a step for each cycle in which something has fired.
func (t *Tick) readJournal() {
	entries := t.frame[t.journalEnd] / entryBytes
	t.frame[t.journalEnd] = 0
	// The outcomes that a step can have must all fit into a word.
	bodies, outcome, outcomes, overflow := t.scratchBodies[:0], uint64(0), uint64(1), uint64(0)
	for i := range entries {
		switch e := entry(t.frame[uint64(t.journal)+i/2] >> (i % 2 * 32)); {
		case e >= firstPath:
			p := &t.paths[e]
			bodies, outcome = append(bodies, p.body), outcome*p.radix+p.digit
			high, low := bits.Mul64(outcomes, p.outcomes)
			outcomes, overflow = low, overflow|high
		case e != endOfCycle:
			outcome = 2*outcome + uint64(e-selectorIsZero)
		default:
			if overflow != 0 || outcomes == noOutcome {
				t.from.step = noStep
			}
			t.learnCycle(bodies, outcome)
			bodies, outcome, outcomes, overflow = bodies[:0], 0, 1, 0
		}
	}
	t.scratchBodies = bodies
	t.balance -= learnCost * float64(entries)
}

func (t *Tick) learnCycle(bodies []bodyID, outcome uint64) {
	t.seenCycles, t.seenFirings, t.sinceAnchor = t.seenCycles+1, t.seenFirings+uint64(len(bodies)), t.sinceAnchor+1
	if t.from.step == noStep {
		t.readTo++
		return
	}
	if t.wheel.Ledger != nil {
		t.logs = roomFor(t.logs, len(t.columns))
		for column := range t.columns {
			t.logs = append(t.logs, t.frame[uint64(t.logColumn(column))+t.readTo])
		}
		t.readTo++
	}
	if t.sinceStep++; len(bodies) == 0 {
		return
	}
	id := t.addStep(bodies, step{depth: uint32(t.sinceAnchor), notes: uint32(len(t.logs) - int(t.sinceStep)*len(t.columns))})
	t.steps[id].arrival = t.join(t.from, id, t.sinceStep)
	t.from, t.sinceStep = fork{id, outcome}, 0
	t.balance -= learnStepCost
}

// dropAnchor ends the trail at the anchor for this state. It reports whether another leads on from there.
func (t *Tick) dropAnchor() (leadsOn bool) {
	if t.trailBytes() > t.policy.MaxBytes {
		t.forgetTrails()
		t.loseTrail()
	}
	t.scratchState = t.appendState(t.scratchState[:0])
	t.balance -= t.costOfState()
	anchor, known := t.anchors[string(t.scratchState)]
	if !known {
		state := string(t.scratchState)
		anchor = t.addStep(nil, step{notes: uint32(len(t.states))})
		t.anchors[state], t.states, t.stateBytes = anchor, append(t.states, state), t.stateBytes+len(state)
	}
	if t.from.step != noStep {
		t.join(t.from, anchor, 0)
		t.steps[t.from.step].endsAtAnchor = true
	}
	t.from, t.sinceStep, t.sinceAnchor, t.frame[t.signature] = fork{step: anchor}, 0, 0, 0
	return t.linkFrom(t.from) != 0
}

// startReplay is for the fork in from. During a replay, now is the cycle of the latest step.
func (t *Tick) startReplay() code.PC {
	t.frame[t.stepLink], t.frame[t.stepOutcome] = uint64(t.steps[t.from.step].firstLink), t.from.outcome
	t.replaying, t.unposted = true, true
	t.frame[t.now]--
	return t.replayOn(t.linkFrom(t.from))
}

// replayOn lets the replay get past a link, unless the turn ends first.
func (t *Tick) replayOn(next link) code.PC {
	t.replayFrom = t.frame[t.now]
	t.frame[t.pause] = min(t.until, t.replayFrom+next.field(linkCycles).Read(t.frame)+replayCycles)
	return t.replayStart
}

// afterReplay goes on with a replay that has only paused. Otherwise it returns the tick's own pause.
func (t *Tick) afterReplay() code.PC {
	cycles := t.frame[t.now] - t.replayFrom
	t.replayed += cycles
	t.balance = min(t.balance+float64(cycles)*t.costOfCycle(1-replayCost), 2*t.policy.Grant)

	at := fork{stepID(link(t.frame[t.stepLink]).field(linkOwner).Read(t.frame)), t.frame[t.stepOutcome]}
	next := t.linkFrom(at)
	if next != 0 && t.frame[t.now]+next.field(linkCycles).Read(t.frame) < t.until {
		return t.replayOn(next)
	}
	s := &t.steps[at.step]
	t.balance -= t.costOfState() + retraceCost*float64(t.retrace(at, s.endOfBodies()))
	t.frame[t.now]++
	t.replaying, t.frame[t.busyAt] = false, t.frame[t.now]
	t.from, t.sinceStep, t.sinceAnchor = at, 0, uint64(s.depth)
	if next != 0 {
		t.loseTrail()
	} else if s.endsAtAnchor {
		t.frame[t.signature], t.frame[t.anchorsUpTo] = 1, 1
	}
	return t.paused
}

// abandonReplay is for a body that has failed. It leaves all as if the tick had run that cycle up to there.
func (t *Tick) abandonReplay() {
	// The cursor is past the body that was to come next.
	failed := uint32(t.frame[t.cursor]) - 2*bodyBytes
	id := t.stepAt(failed)
	t.retrace(fork{id, t.frame[t.outcome]}, failed)
	t.replaying, t.frame[t.phase] = false, uint64(t.horizon-1)
	t.frame[t.retiring] <<= 1
	if t.wheel.Ledger == nil {
		return
	}
	// The account of a cycle that fails goes by the log.
	s := &t.steps[id]
	t.makeRoomInLog()
	visits, logs := s.arrival.field(linkVisits), t.logsOf(s)
	visits.Write(t.frame, visits.Read(t.frame)-1)
	for ; len(logs) > len(t.columns); logs = logs[len(t.columns):] {
		for column := range t.columns {
			t.columns[column].add(logs[column], 0)
		}
	}
	for column, entry := range logs {
		t.frame[uint64(t.logColumn(column))+t.frame[t.logged]] = entry
	}
	t.frame[t.logged]++
}
