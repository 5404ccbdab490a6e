package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/trace"
)

// Timing is what may differ from one timed run to the next.
type Timing struct {
	Memory     consistency.Model
	Seed       uint64
	OnRace     func(consistency.Race)
	Trace      io.Writer
	TraceLevel trace.Level
	// Observe, if set, may put observers of its own in front of the others.
	Observe func(*rc11.Options)
}

// RunTimed runs main and all the threads that it starts on one clock, and counts their data races.
func (p *Process) RunTimed(ctx context.Context, options Timing, main func(*core.Thread) error) (races int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	model := rc11.Options{Model: options.Memory, Seed: options.Seed, OnRace: options.OnRace, Devices: p.Bus}
	model.LocalScopes, model.Groups = p.options.Fabric.Scopes.Local(), p.options.Fabric.Groups()
	if options.Trace != nil {
		header := trace.Header{Level: options.TraceLevel, Memory: options.Memory, Seed: options.Seed}
		header.LocalScopes, header.Groups = model.LocalScopes, model.Groups
		joins := p.options.Fabric.Memory.HasWidePorts() && options.TraceLevel >= trace.Accesses
		header.Vectors = joins || MayShowVectors(p.program, options.TraceLevel)
		p.tracer = trace.NewWriter(cancellingWriter{options.Trace, cancel}, header)
		model.Observer = p.tracer
	}
	if options.Observe != nil {
		options.Observe(&model)
	}
	if p.system != nil {
		model.Provider = p.system.Provider()
	}
	engine := rc11.New(p.Space, model)
	p.shareTiles()
	err = threads.Options{Tiles: p.pool, Explain: p.explainLimit}.Run(p.Space, engine, func(root sim.Strand) error {
		thread := p.newThread(ctx, p.throughSystem(root))
		if p.tracer != nil || p.system != nil || p.program.HasInstr(func(instr *ssa.Instr) bool { return instr.MMIO }) {
			thread.Share()
		}
		return main(thread)
	})
	if errors.As(err, new(core.Exit)) {
		err = nil
	}
	return len(engine.Races()), cmp.Or(p.closeTrace(), err)
}

// MayShowVectors reports whether a trace of some level may hold a vector access of a program's own.
func MayShowVectors(program *ssa.Program, level trace.Level) bool {
	isWideAtomic := func(f *ssa.Func) bool { return !f.Defined() && strings.HasPrefix(f.Name, "__atomic_") }
	return slices.ContainsFunc(program.Funcs, isWideAtomic) || program.HasInstr(func(instr *ssa.Instr) bool {
		if instr.Beat != nil || instr.Kind == ssa.Vector && instr.Contract == (ir.Plain{}) {
			return level >= trace.Accesses
		}
		return instr.Kind == ssa.Vector
	})
}

func (p *Process) closeTrace() error {
	if p.tracer == nil {
		return nil
	}
	if err := p.tracer.Close(); err != nil {
		return fmt.Errorf("cannot write the trace: %w", err)
	}
	return nil
}

// cancellingWriter ends a run whose output can no longer be kept.
type cancellingWriter struct {
	out    io.Writer
	cancel context.CancelFunc
}

func (w cancellingWriter) Write(data []byte) (int, error) {
	written, err := w.out.Write(data)
	if err != nil {
		w.cancel()
	}
	return written, err
}

// shareTiles makes threads take turns, if the fabric limits the tiles.
func (p *Process) shareTiles() {
	f := p.options.Fabric
	if f.Tiles == 0 {
		return
	}
	judge := &standstillJudge{Process: p}
	p.pool = threads.NewTiles(f.Tiles, uint64(cmp.Or(f.TimeSlice, fabric.DefaultTimeSlice)), judge.judge)
	p.pool.Groups = f.Groups()
	p.arrays = make([]launch.Array, f.Tiles)
}
