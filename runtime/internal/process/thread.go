package process

import (
	"context"
	"errors"

	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// Thread is a running thread of the program.
type Thread struct {
	Core *core.Thread
	Tile *launch.Tile

	process     *Process
	openRegions []openRegion
}

// Usage is what a thread has done with its time.
type Usage struct {
	ID         sim.ThreadID
	Start, End uint64
	launch.TileCounts

	WaitingCycles    uint64
	QueuedCycles     uint64
	HostInstructions uint64
	HostBankStalls   uint64
}

// newThread returns a host core for a strand that the program did not spawn itself.
func (p *Process) newThread(ctx context.Context, strand sim.Strand) *core.Thread {
	thread := p.machine.NewThread(ctx)
	thread.SetCycleLimit(p.options.MaxCycles)
	thread.Offer(strand)
	return thread
}

// Supervise gives a thread a tile for as long as body runs. If body exits, the program
// ends on this thread, and the result is a core.Exit.
func (p *Process) Supervise(thread *core.Thread, body func() error) error {
	usage := &Usage{ID: thread.ID(), Start: thread.Cycles()}
	if p.options.OnThread != nil {
		p.options.OnThread(usage)
	}
	t := &Thread{Core: thread, Tile: p.newTile(thread, usage), process: p}
	p.running[thread] = t
	p.boundThread(thread)
	defer delete(p.running, thread)
	defer t.Tile.Retire()

	var err error
	if p.pool != nil {
		turn := p.pool.Of(usage.ID)
		defer func() { usage.QueuedCycles = turn.Queued() }()
		err = thread.TakeTurns(turn)
	}
	if err == nil {
		err = body()
	}
	if exit, ok := errors.AsType[core.Exit](err); ok {
		err = p.exit(thread, exit)
	}
	usage.End, usage.WaitingCycles = thread.Cycles(), thread.Waited()
	usage.HostInstructions, usage.HostBankStalls = thread.Instructions(), thread.Stalls()
	return err
}

func (p *Process) newTile(thread *core.Thread, usage *Usage) *launch.Tile {
	tile := &launch.Tile{Thread: usage.ID, Limit: p.options.Limit, Counts: &usage.TileCounts, HostCosts: p.costs}
	if p.tracer != nil && p.tracer.WantsFirings() {
		tile.OnFiring = func(cycle uint64, site *sim.Site) { p.tracer.Firing(usage.ID, cycle, site) }
	}
	if p.pool != nil {
		tile.Claim = func() (*launch.Array, error) {
			if err := thread.OfferTile(); err != nil {
				return nil, err
			}
			return &p.arrays[p.pool.Of(usage.ID).Tile()], nil
		}
	}
	return tile
}

// threadOf returns a running thread, or nil.
func (p *Process) threadOf(id sim.ThreadID) *Thread {
	for _, t := range p.running {
		if t.Tile.Thread == id {
			return t
		}
	}
	return nil
}

// RunMain runs the whole program. It ends with a core.Exit unless it fails.
func (p *Process) RunMain(thread *core.Thread) error {
	return p.Supervise(thread, func() error { return p.library.RunMain(thread, p.program) })
}

func (p *Process) exit(thread *core.Thread, exit core.Exit) error {
	exit, err := p.library.CleanUp(thread, p.program, exit)
	if err != nil {
		return err
	}
	if err := thread.Synchronize(); err != nil {
		return err
	}
	p.ExitStatus, p.Cycles = int(uint8(exit.Status)), thread.Cycles()
	return exit
}
