package launch

import (
	"context"

	"github.com/weft/weft/internal/sim/bus"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
)

// Alone is the memory of a kernel that is called without a program around it.
type Alone struct {
	Space   *memory.Space
	Bus     *bus.Bus
	Symbols func(name string) (memory.Address, bool)
}

// Call calls k once on t, and returns its results and the cycles of the whole call.
func (a Alone) Call(ctx context.Context, t *Tile, k *Kernel, args []uint64) (results []uint64, cycles uint64, err error) {
	results = make([]uint64, len(k.Host.Results))
	from := &loneCaller{Space: a.Space, ctx: ctx, symbols: a.Symbols}
	call := func(strand sim.Strand) error {
		from.strand = strand
		return t.Call(k, from, args, results)
	}
	if k.UsesDevices {
		err = threads.Run(a.Space, rc11.New(a.Space, rc11.Options{Devices: a.Bus}), call)
	} else {
		err = call(nil)
	}
	return results, from.cycles, err
}

type loneCaller struct {
	*memory.Space
	ctx     context.Context
	symbols func(name string) (memory.Address, bool)
	strand  sim.Strand // nil unless the kernel accesses devices
	cycles  uint64
}

func (c *loneCaller) Context() context.Context { return c.ctx }
func (c *loneCaller) Strand() sim.Strand       { return c.strand }
func (c *loneCaller) Cycles() uint64           { return c.cycles }
func (c *loneCaller) CountedCycles() uint64    { return c.cycles }
func (c *loneCaller) Spend(cycles uint64)      { c.cycles += cycles }

func (c *loneCaller) Symbol(name string) (memory.Address, bool) { return c.symbols(name) }

func (c *loneCaller) Free(base memory.Address, kind memory.Kind, _ string) error {
	return c.Space.Free(base, kind)
}
