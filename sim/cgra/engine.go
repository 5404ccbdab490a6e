// Package cgra simulates a configured fabric cycle by cycle. It sees the fabric
// and the netlist that an image's bits decode to, never a graph or a mapping.
//
// docs/reference/timing.md gives the rules, and docs/internals/simulator.md explains the engines in
// the packages below this one. This package chooses among them.
package cgra

import (
	"context"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/failure"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/memo"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/native"
)

// Options tune an [Engine]. The zero value is the default.
type Options struct {
	// MaxCycles fails a launch that takes more cycles. Zero means no limit.
	MaxCycles uint64
	// Profile makes [Engine.Usage] work.
	Profile bool
	// Port, if set, takes every access and decides who gets a bank.
	Port *sim.Port
	// Caches, if set, delays accesses. It must hear of each launch first.
	Caches *caches.Client
	// Interpret generates no machine code. It changes only the speed.
	Interpret bool
}

// Engine simulates one configuration. It is not safe for concurrent use.
type Engine struct {
	wheel *wheel.Wheel
	memo  *memo.Memo // may be nil
	ticker
	params int
	// pollInterval is the cycles between two checks for cancellation.
	pollInterval uint64
}

var _ sim.Profiler = (*Engine)(nil)

// New returns an engine for the configuration n of f, working on space.
func New(f *fabric.Fabric, n *configabi.Netlist, space *memory.Space, options Options) (*Engine, error) {
	w, err := wheel.New(f, n, space, wheel.Options{MaxCycles: options.MaxCycles, Profile: options.Profile, Port: options.Port, Caches: options.Caches})
	if err != nil {
		return nil, err
	}
	e := &Engine{wheel: w, params: n.Params, pollInterval: slotCyclesPerPoll/uint64(len(n.Slots)+1) + 1}
	if !w.TracesFirings() && !w.HasPayloads {
		mode := native.ModeFor(options.Interpret)
		e.memo, e.ticker = memo.New(w, mode, memo.PolicyFor(w.Port != nil)), newTicker(w, mode)
	}
	return e, nil
}

// slotCyclesPerPoll spaces the checks for cancellation by the most work that can
// lie between them.
const slotCyclesPerPoll = 1 << 24

// Launch implements [sim.Engine].
func (e *Engine) Launch(ctx context.Context, params, results []uint64) (sim.Counts, error) {
	w := e.wheel
	if err := failure.CheckArity(params, results, e.params, len(w.Results)); err != nil {
		return sim.Counts{}, err
	}
	w.Start(params)
	if e.memo != nil {
		e.memo.StartLaunch()
	}
	deadline := w.Deadline()
	if err := e.run(ctx, deadline); err != nil {
		return w.CutShort(min(w.Now+1, deadline)), err
	}
	if w.Running() || w.RetiredAt > deadline {
		return w.CutShort(deadline), w.Overrun()
	}
	if err := w.CheckDrained(); err != nil {
		return w.CutShort(w.RetiredAt), err
	}
	for i := range results {
		results[i] = w.Results[i].Word
	}
	return w.Finish(w.RetiredAt), nil
}

// run runs a launch until nothing can fire, or up to its deadline.
func (e *Engine) run(ctx context.Context, deadline uint64) error {
	// The last cycles run on the wheel, which keeps the addresses that a spin report names.
	wheelFrom := deadline - failure.Lookback(deadline-e.wheel.LaunchedAt)
	if e.wheel.HasWindow() {
		if err := e.runWindow(ctx, wheelFrom); err != nil {
			return err
		}
	}
	return e.runUntil(ctx, deadline, wheelFrom)
}

// runWindow runs a launch up to the end of the window that it is to record.
func (e *Engine) runWindow(ctx context.Context, wheelFrom uint64) error {
	w := e.wheel
	defer w.CloseWindow()
	from, to := w.Window()
	if from >= to {
		return nil
	}
	if err := e.runUntil(ctx, from, min(from-min(from, w.Lead()), wheelFrom)); err != nil {
		return err
	}
	w.OpenWindow(from)
	return e.runUntil(ctx, to, 0)
}

// runUntil runs the cycles before end. Those from wheelFrom on run on the wheel.
func (e *Engine) runUntil(ctx context.Context, end, wheelFrom uint64) error {
	w := e.wheel
	for w.Running() && w.Now < end {
		if err := ctx.Err(); err != nil {
			return err
		}
		w.Reached = wheel.Never
		for pause := min(w.Now+e.pollInterval, end); w.Running() && w.Now < pause; {
			if err := e.advance(pause, wheelFrom); err != nil {
				return err
			}
		}
	}
	return nil
}

// advance picks an engine and runs it for a while. Only the memo may go past pause.
func (e *Engine) advance(pause, wheelFrom uint64) error {
	w := e.wheel
	switch {
	case w.Now >= wheelFrom:
		return w.Turn(pause, wheel.Never)
	case e.memo == nil, e.tick != nil && e.tick.MostlyLeads(): // replay would call the port for every access
		_, err := e.turn(w, min(pause, wheelFrom), wheel.Never)
		return err
	}
	before, restsUntil := w.Firings, e.memo.RestsUntil(wheelFrom)
	if before >= restsUntil {
		return e.memo.Run(pause, wheelFrom)
	}
	speed, err := e.turn(w, min(pause, wheelFrom), restsUntil)
	e.memo.Rested(w.Firings-before, speed)
	return err
}

// Usage implements [sim.Profiler].
func (e *Engine) Usage() []sim.Usage {
	if e.wheel.Ledger == nil {
		return nil
	}
	if e.memo != nil {
		e.memo.Post()
	}
	if e.tick != nil {
		e.tick.Post()
	}
	if e.plain != nil {
		e.plain.Post()
	}
	return e.wheel.Usage()
}

// Record implements [sim.Profiler].
func (e *Engine) Record(r *sim.Recording, start uint64) { e.wheel.Record(r, start) }

// Spins implements [sim.Profiler].
func (e *Engine) Spins() []sim.Spin { return e.wheel.Spins() }
