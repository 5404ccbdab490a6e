// Package wheel is the fabric's general engine. It holds the state of a configuration, and
// can run any cycle of it. Faster engines take that state over for a while, and hand it back.
package wheel

import (
	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/memtime"
)

// Options are those of the same names in package cgra.
type Options struct {
	MaxCycles uint64
	Profile   bool
	Port      *sim.Port
	Caches    *caches.Client
}

// Wheel is one configuration between two cycles.
type Wheel struct {
	Space  *memory.Space
	Banks  memtime.Banks
	Ledger *profile.Ledger // nil without a profile
	Caches *caches.Client  // nil if memory is flat

	Slots     []Slot // in the netlist's order, which is that of every arbitration
	Constants []Constant
	Results   []Result
	// CreditDelay is the longest that any credit travels.
	CreditDelay uint64
	// HasPayloads says that some slot uses a payload queue.
	HasPayloads bool

	// Now is the next cycle to run. It keeps counting from launch to launch.
	Now        uint64
	LaunchedAt uint64
	RetiredAt  uint64 // the cycle by which all firings so far have their results
	Firings    uint64
	// Epoch is how far the caches' clock is ahead of Now, in this launch.
	Epoch uint64

	maxCycles   uint64
	mostCredits uint64
	edges       []*Edge // by consumer
	pes         []*pe   // those with several used slots
	sources     []*Slot // those whose first firing needs no token from a slot
	starts      []*Edge
	params      []parameter

	due calendar
	// active holds every slot that is in a loop or has a token or a credit out. The
	// others are at rest.
	active   slotSet
	involved slotSet // work space; see Wheel.involve
	// uncollected holds the slots that may have tallies though they are not active.
	uncollected slotSet
	private     memtime.Private // its memory, if it has no port

	listener Listener // nil unless this cycle is being recorded
	window   window
	// watchesAll says that the listener or the window needs every firing.
	watchesAll bool
	launched   bool

	sharing
}

// Listener hears what happens in a cycle.
type Listener interface {
	// Refused is for a slot that did not get its banks.
	Refused(s *Slot)
	// Fired is for a firing that has been executed but has not yet moved any token.
	Fired(s *Slot, first bool, word uint64, given Outcome)
}

// Result is a result register.
type Result struct {
	Word     uint64
	Register code.Register // valid only while recording
	Written  bool
}

// New returns the configuration n of f at rest.
func New(f *fabric.Fabric, n *configabi.Netlist, space *memory.Space, options Options) (*Wheel, error) {
	w := &Wheel{
		Space:     space,
		Banks:     memtime.NewBanks(f.Memory.Banks, f.Memory.Interleave),
		Results:   make([]Result, n.Results),
		private:   memtime.Private{Space: space},
		maxCycles: options.MaxCycles,
		params:    make([]parameter, n.Params),
	}
	if err := w.build(f, n); err != nil {
		return nil, err
	}
	if options.Profile {
		w.openLedger()
	}
	if options.Port != nil {
		w.share(options.Port)
	}
	w.joinPayloadQueues()
	if options.Caches != nil {
		w.useCaches(options.Caches)
	}
	return w, nil
}

// Start begins a launch. The previous one left every queue empty and every slot
// waiting for its first tokens, so idle slots cost nothing here.
func (w *Wheel) Start(params []uint64) {
	w.Now = max(w.Now, w.RetiredAt+w.CreditDelay)
	w.LaunchedAt, w.RetiredAt, w.Firings = w.Now, w.Now, 0
	if w.Caches != nil {
		w.Epoch = w.Caches.LaunchedAt() - w.Now
	}
	clear(w.Results)
	if w.Ledger != nil {
		w.uncollected.addAll(w.active)
	}
	clear(w.active)
	for i, word := range params {
		w.params[i].set(word)
	}
	if !w.launched {
		w.launched = true
		for i := range w.Slots {
			w.schedule(&w.Slots[i])
		}
	}
	for _, start := range w.starts {
		start.Head.at, start.Head.full, start.consumerWaits = w.Now, true, false
		w.tokenArrives(start.Consumer, w.Now)
	}
}

// Unstart takes the host's tokens back from a launch that the wheel has had no part in.
func (w *Wheel) Unstart() {
	w.due.clear()
	for _, start := range w.starts {
		start.Head.full, start.consumerWaits, start.Consumer.missing = false, true, 1
	}
}

// Finish counts a launch whose last cycle is the one before end.
func (w *Wheel) Finish(end uint64) sim.Counts {
	if w.Ledger != nil {
		w.Ledger.CloseLaunch(w.LaunchedAt, end)
	}
	return sim.Counts{Cycles: end - w.LaunchedAt, Firings: w.Firings}
}

// CutShort is [Wheel.Finish] for a launch that leaves slots waiting.
func (w *Wheel) CutShort(end uint64) sim.Counts {
	w.Settle(end)
	return w.Finish(end)
}

// watch tells those who listen of a firing that has been executed but has not yet
// moved any token.
func (w *Wheel) watch(s *Slot, first bool, word uint64, given Outcome) {
	if s.Order != nil {
		w.countOrderingWait(s)
	}
	if w.listener != nil {
		w.listener.Fired(s, first, word, given)
	}
	if w.window.isOpen {
		w.recordFiring(s, word, given)
	}
	if w.onFiring != nil {
		w.onFiring(w.ThreadCycle(), s.Site)
	}
}

// Deadline returns the cycle by which this launch must have ended.
func (w *Wheel) Deadline() uint64 {
	if w.maxCycles == 0 {
		return Never
	}
	return w.LaunchedAt + min(w.maxCycles, Never-w.LaunchedAt)
}
