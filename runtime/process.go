package runtime

import (
	"cmp"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/report"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
	"github.com/weft/weft/sim/device"
	"github.com/weft/weft/sim/memory"
	"github.com/weft/weft/sim/rtl"
	"github.com/weft/weft/sim/trace"
)

// process is what the threads of a program have in common.
type process struct {
	space   *memory.Space
	bus     *device.Bus
	options Options
	stats   *Stats
	tiles   map[*core.Thread]*tile // of the running threads
	tracer  *trace.Writer          // may be nil
	kernels []*kernel
	regions map[string]*region
	rtl     *rtl.Simulator // nil until a kernel is called on RTL

	cycleLimit uint64      // options.MaxCycles, or else endlessCycles
	memoryLog  *report.Log // nil without a report

	// pool is nil unless threads share tiles. Then residents says what each one's fabric holds.
	pool      *threads.Tiles
	residents []*configuration

	// engines, if set, stands in for the DFG simulator.
	engines engineFactory
	// replayed says that the program runs many times, and that nobody reads its statistics.
	replayed bool
	// inTrial keeps every kernel on the host core while a speed-up is measured.
	inTrial bool
}

// engineFactory returns an engine for one of a kernel's graphs, on one thread.
type engineFactory func(k *ir.Kernel, graph int, strand sim.Strand) (sim.Engine, error)

func newProcess(options Options) *process {
	space := memory.NewSpace(options.MemoryLimit)
	return &process{
		space:   space,
		bus:     device.NewBus(space),
		options: options,
		stats:   &Stats{Fabric: options.Fabric.Name, Kernels: []*KernelStats{}},
		tiles:   map[*core.Thread]*tile{},
		regions: map[string]*region{},

		cycleLimit: cmp.Or(options.MaxCycles, endlessCycles),
	}
}

// shareTiles makes threads take turns, if the fabric limits the tiles.
func (p *process) shareTiles() {
	f := p.options.Fabric
	if f.Tiles == 0 {
		return
	}
	judge := &standstillJudge{process: p}
	p.pool = threads.NewTiles(f.Tiles, uint64(cmp.Or(f.TimeSlice, fabric.DefaultTimeSlice)), judge.judge)
	p.residents = make([]*configuration, f.Tiles)
}

// finishStats completes the statistics, once Cycles is set and every tile has been retired.
func (p *process) finishStats() {
	p.stats.addUpThreads()
	p.stats.Regions = p.regionStats()
	for _, k := range p.kernels {
		k.stats.Speedup = k.speedup()
		for _, c := range k.configurations {
			c.measureLoops(len(p.stats.Threads) > 1, len(p.options.System) > 0)
			c.finishStats(p.options.Fabric)
		}
	}
	p.stats.Estimates = p.estimate()
}

func countActors(k *ir.Kernel) int {
	actors := 0
	for _, g := range k.Graphs {
		actors += len(g.Actors)
	}
	return actors
}

func countPEs(f *fabric.Fabric) int {
	pes := 0
	for _, node := range f.Nodes {
		if node.Slots > 0 {
			pes++
		}
	}
	return pes
}

func countUsedPEs(netlist *configabi.Netlist) int {
	used := map[fabric.NodeID]bool{}
	for _, slot := range netlist.Slots {
		used[slot.Node] = true
	}
	return len(used)
}
