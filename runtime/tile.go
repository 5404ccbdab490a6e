package runtime

import (
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

// tile is the fabric beside one thread's host core. It holds one configuration at a time.
// If threads share tiles, it stands for whichever the thread has.
type tile struct {
	*process
	thread   *core.Thread // nil if a kernel is called without a program
	usage    *ThreadStats
	kernels  map[*kernel]*accelerated
	resident *configuration // unless tiles are shared

	// Both are nil between launches.
	launched *configuration
	engine   sim.Engine

	openRegions []openRegion
}

func (p *process) newTile(usage *ThreadStats) *tile {
	if !p.replayed {
		p.stats.Threads = append(p.stats.Threads, usage)
	}
	return &tile{process: p, usage: usage, kernels: map[*kernel]*accelerated{}}
}

// call runs a kernel. Its engines last until the thread stops being alone.
func (t *tile) call(k *kernel, from caller, args, results []uint64) error {
	a := t.kernels[k]
	if a == nil || a.port == nil && from.Strand() != nil {
		if a != nil {
			a.retire()
		}
		a = newAccelerated(t, k, t.newPort(k, from.Strand()))
		t.kernels[k] = a
	}
	return a.call(from, args, results)
}

func (t *tile) newPort(k *kernel, strand sim.Strand) *sim.Port {
	if strand == nil {
		return nil
	}
	port := &sim.Port{Strand: strand, Kernel: k.host.Name}
	if t.tracer != nil && t.tracer.WantsFirings() {
		port.OnFiring = func(cycle uint64, site *sim.Site) { t.tracer.Firing(strand.Thread(), cycle, site) }
	}
	return port
}

// configure makes c resident, and returns the cycles that this takes.
func (t *tile) configure(c *configuration) uint64 {
	resident := &t.resident
	if t.pool != nil {
		resident = &t.residents[t.pool.Of(t.usage.ID).Tile()]
	}
	if *resident == c {
		return 0
	}
	*resident = c
	t.usage.ConfigurationCycles += c.loadCycles
	return c.loadCycles
}

// count adds a launch to the statistics.
func (t *tile) count(stats *KernelStats, launch sim.Counts) {
	stats.Launches++
	stats.Cycles += launch.Cycles
	stats.Firings += launch.Firings
	t.usage.KernelCycles += launch.Cycles
	t.usage.Firings += launch.Firings
}

// retire ends the tile's work.
func (t *tile) retire() {
	for _, a := range t.kernels {
		a.retire()
	}
}
