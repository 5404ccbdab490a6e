// Package cgra simulates a configured fabric cycle by cycle. It sees the fabric
// and the netlist that an image's bits decode to, never a graph or a mapping.
//
// docs/timing.md gives the rules, and docs/simulator.md explains the engine.
package cgra

import (
	"context"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/failure"
	"github.com/weft/weft/sim/memory"
)

// Options tune an [Engine]. The zero value is the default.
type Options struct {
	// MaxCycles fails a launch that takes more cycles. Zero means no limit.
	MaxCycles uint64
	// Profile makes [Engine.Usage] work.
	Profile bool
	// Port, if set, takes every access and decides who gets a bank.
	Port *sim.Port

	noMemo bool // lets tests run the wheel alone
}

// Engine simulates one configuration. It is not safe for concurrent use.
type Engine struct {
	options Options
	space   *memory.Space
	banks   sim.Banks

	slots     []slot  // in the netlist's order, which is that of every arbitration
	edges     []*edge // by consumer
	pes       []*pe   // those with several used slots
	sources   []*slot // those whose first firing needs no token from a slot
	starts    []*edge
	constants []constant
	results   []result
	params    []parameter
	// The longest that any token or credit travels.
	tokenDelay, creditDelay uint64
	// pollInterval is the cycles between two checks for cancellation.
	pollInterval uint64

	wheel wheel
	// active holds every slot that is in a loop or has a token or a credit out. The
	// others are at rest.
	active   slotSet
	involved slotSet // work space; see Engine.involve
	// now is the next cycle to run. It keeps counting from launch to launch.
	now        uint64
	launchedAt uint64
	retiredAt  uint64 // the greatest t + L so far
	firings    uint64
	granted    uint64 // the banks taken in this cycle

	memo     *memo     // nil if the wheel works alone
	recorder *recorder // nil unless this cycle is being recorded
	ledger   *ledger   // nil without a profile
	window   window
	// watchesAll says that the recorder or the window needs every firing.
	watchesAll bool
	launched   bool

	sharing
}

var _ sim.Profiler = (*Engine)(nil)

// result is a result register.
type result struct {
	word     uint64
	register register // valid only while recording
	written  bool
}

// New returns an engine for the configuration n of f, working on space.
func New(f *fabric.Fabric, n *configabi.Netlist, space *memory.Space, options Options) (*Engine, error) {
	e := &Engine{
		options: options,
		space:   space,
		banks:   sim.NewBanks(f.Memory.Banks, f.Memory.Interleave),
		params:  make([]parameter, n.Params),
		results: make([]result, n.Results),

		pollInterval: slotCyclesPerPoll/uint64(len(n.Slots)+1) + 1,
	}
	if err := e.build(f, n); err != nil {
		return nil, err
	}
	if options.Profile {
		e.ledger = newLedger(e)
	}
	if options.Port != nil {
		e.share(options.Port)
	}
	if !options.noMemo && e.onFiring == nil {
		e.memo = newMemo(e)
	}
	return e, nil
}

// slotCyclesPerPoll spaces the checks for cancellation by the most work that can
// lie between them.
const slotCyclesPerPoll = 1 << 22

// Launch implements [sim.Engine].
func (e *Engine) Launch(ctx context.Context, params, results []uint64) (sim.Counts, error) {
	if err := failure.CheckArity(params, results, len(e.params), len(e.results)); err != nil {
		return sim.Counts{}, err
	}
	e.start(params)
	deadline := e.deadline()
	if err := e.run(ctx, deadline); err != nil {
		return e.cutShort(min(e.now+1, deadline)), err
	}
	if e.running() || e.retiredAt > deadline {
		return e.cutShort(deadline), e.overrun()
	}
	if err := e.checkDrained(); err != nil {
		return e.cutShort(e.retiredAt), err
	}
	for i := range results {
		results[i] = e.results[i].word
	}
	return e.finish(e.retiredAt), nil
}

// run runs a launch until nothing can fire, or up to its deadline.
func (e *Engine) run(ctx context.Context, deadline uint64) error {
	// Only the wheel knows what Spins needs.
	wheelFrom := deadline - failure.Lookback(deadline-e.launchedAt)
	if e.window.recording != nil {
		if err := e.runWindow(ctx, deadline, wheelFrom); err != nil {
			return err
		}
	}
	return e.runUntil(ctx, deadline, wheelFrom)
}

// runUntil runs the cycles before end. Those from wheelFrom on are not replayed.
func (e *Engine) runUntil(ctx context.Context, end, wheelFrom uint64) error {
	for e.running() && e.now < end {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.advance(min(e.now+e.pollInterval, end), wheelFrom); err != nil {
			return err
		}
	}
	return nil
}

// advance runs the cycles before pause, and may replay more of those before
// wheelFrom. The engine can go on from any cycle.
func (e *Engine) advance(pause, wheelFrom uint64) error {
	e.reached = never
	if e.memo != nil {
		return e.memo.advance(pause, wheelFrom)
	}
	return e.turn(pause, never)
}

// start begins a launch. The previous one left every queue empty and every slot
// waiting for its first tokens, so idle slots cost nothing here.
func (e *Engine) start(params []uint64) {
	e.now = e.retiredAt + e.creditDelay
	e.launchedAt, e.retiredAt, e.firings = e.now, e.now, 0
	clear(e.results)
	if e.ledger != nil {
		e.ledger.uncollected.addAll(e.active)
	}
	clear(e.active)
	for i, word := range params {
		e.params[i].set(word)
	}
	if !e.launched {
		e.launched = true
		for i := range e.slots {
			e.schedule(&e.slots[i])
		}
	}
	for _, start := range e.starts {
		start.head.at, start.head.full, start.consumerWaits = e.now, true, false
		e.tokenArrives(start.consumer, e.now)
	}
	if e.memo != nil {
		e.memo.restUntil = 0
	}
}

// unstart takes the host's tokens back from a launch that the wheel has had no part in.
func (e *Engine) unstart() {
	e.wheel.clear()
	for _, start := range e.starts {
		start.head.full, start.consumerWaits, start.consumer.missing = false, true, 1
	}
}

// finish counts a launch whose last cycle is the one before end.
func (e *Engine) finish(end uint64) sim.Counts {
	if e.ledger != nil {
		e.ledger.closeLaunch(e.launchedAt, end)
	}
	return sim.Counts{Cycles: end - e.launchedAt, Firings: e.firings}
}

// cutShort is finish for a launch that leaves slots waiting.
func (e *Engine) cutShort(end uint64) sim.Counts {
	e.settle(end)
	return e.finish(end)
}

// watch tells those who listen of a firing that has been executed but has not yet
// moved any token.
func (e *Engine) watch(s *slot, first bool, word uint64, given outcome) {
	if s.order != nil {
		e.countOrderingWait(s)
	}
	if e.recorder != nil {
		e.recorder.fired(s, first, word, given)
	}
	if e.window.isOpen {
		e.recordFiring(s, word, given)
	}
	if e.onFiring != nil {
		e.onFiring(e.threadCycle(), s.site)
	}
}

// deadline returns the cycle by which this launch must have ended.
func (e *Engine) deadline() uint64 {
	if e.options.MaxCycles == 0 {
		return never
	}
	return e.launchedAt + min(e.options.MaxCycles, never-e.launchedAt)
}
