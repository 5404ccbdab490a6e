package tick

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

// entry is an item of the journal, in which the code lists what has decided the timing of its latest cycles.
type entry uint32

const (
	endOfCycle entry = iota
	// A slot's next selector has been looked at, by the firing whose path comes next.
	selectorIsZero
	selectorIsNotZero
	// firstPath and those after it stand for paths.
	firstPath
)

const entryBytes = 4

// bodyID names the code of a slot in one of its two states.
type bodyID uint16

// endOfStep is the body that follows the last slot of a cycle.
const endOfStep bodyID = 0

func bodyOf(s *wheel.Slot, first bool) bodyID {
	return 1 + 2*bodyID(s.Unit) + bodyID(arith.Bool(first))
}

// course is the part of a firing's timing that depends on its data.
type course struct {
	taking           wheel.OperandSet
	given            wheel.Outcome
	loopsOn, refused bool
}

// path is a course that a body can take.
type path struct {
	course
	body bodyID
	// digit is its place among the paths of its body, of which there are radix.
	digit, radix uint64
	// selectors counts the selectors that the path reads. outcomes bounds the factor
	// by which it multiplies the number of a step's outcomes.
	selectors int
	outcomes  uint64
	effects   []effect
	retiring  uint64
}

// atlas lists every path.
type atlas struct {
	paths  []path    // by entry
	ofBody [][]entry // by body
}

func newAtlas(slots int) atlas {
	return atlas{paths: make([]path, firstPath), ofBody: make([][]entry, 1+2*slots)}
}

// entryOf returns the entry for the path of a firing, and adds that path if it is new.
func (f *firing) entryOf(c course) entry {
	body := bodyOf(f.slot, f.first)
	siblings := f.ofBody[body]
	if i := slices.IndexFunc(siblings, func(e entry) bool { return f.paths[e].course == c }); i >= 0 {
		return siblings[i]
	}
	p := path{course: c, body: body, digit: uint64(len(siblings))}
	if !c.refused {
		p.selectors, p.effects, p.retiring = len(f.selecting()), f.effectsOf(f.listChanges()), 1<<f.slot.Latency
	}
	f.paths, f.ofBody[body] = append(f.paths, p), append(siblings, entry(len(f.paths)))
	return entry(len(f.paths) - 1)
}

// countOutcomes sets the radix and outcomes of every path, once all are known.
func (a *atlas) countOutcomes() {
	for _, siblings := range a.ofBody {
		selectors := 0
		for _, e := range siblings {
			selectors = max(selectors, a.paths[e].selectors)
		}
		radix := uint64(len(siblings))
		for _, e := range siblings {
			a.paths[e].radix, a.paths[e].outcomes = radix, radix<<min(selectors, 32)
			if selectors > 32 {
				a.paths[e].outcomes = noOutcome
			}
		}
	}
}

// notePath writes a firing's path into the journal, or in a replay into the outcome.
func (f *firing) notePath(c course) {
	if !f.keepsTrails {
		return
	}
	e := f.entryOf(c)
	switch p := &f.paths[e]; {
	case !f.replays:
		f.noteEntry(f.Constant(uint64(e)))
	case p.radix > 1:
		f.appendDigit(f.Constant(p.digit), p.radix)
	}
}

func (f *firing) noteSelector(selector code.Register) {
	if !f.keepsTrails {
		return
	}
	if truth := f.apply(arith.Ne, selector, code.Zero); f.replays {
		f.appendDigit(truth, 2)
	} else {
		f.noteEntry(f.apply(arith.Add, truth, f.Constant(uint64(selectorIsZero))))
	}
}

func (g *generator) noteEntry(e code.Register) {
	g.Put(code.Element{Type: arith.I32, Array: g.journal, Index: g.journalEnd, Scale: 1}, e)
	g.Increase(g.journalEnd, entryBytes)
}

func (g *generator) appendDigit(digit code.Register, radix uint64) {
	g.Compute(g.outcome, code.Word(arith.Index), digit, g.outcome, g.Constant(radix))
}
