package runtime

import (
	"cmp"
	"slices"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/runtime/internal/compare"
	"github.com/weft/weft/runtime/internal/stats"
	"github.com/weft/weft/sim/core"
)

// collect returns the statistics of a run of so many cycles, once every tile has been retired.
func (s *session) collect(cycles uint64) *Stats {
	counted := &Stats{Fabric: s.options.Fabric.Name, Cycles: cycles, Seconds: s.seconds, Kernels: []*KernelStats{}, Trial: s.trial}
	for _, t := range s.threads {
		counted.Threads = append(counted.Threads, &ThreadStats{
			ID: t.ID, Start: t.Start, End: t.End,
			ConfigurationCycles: t.ConfigurationCycles, KernelCycles: t.Cycles, SplitCycles: t.SplitCycles,
			WaitingCycles: t.WaitingCycles, QueuedCycles: t.QueuedCycles,
			HostInstructions: t.HostInstructions, HostBankStalls: t.HostBankStalls, Firings: t.Firings,
		})
	}
	counted.addUpThreads()
	for _, k := range s.kernels {
		counted.Kernels = append(counted.Kernels, s.kernelStats(k))
	}
	for _, region := range s.regions.Ended() {
		lengths := &RegionStats{Name: region.Name, Count: region.Count, Max: region.Max, Total: region.Total}
		for _, percentile := range region.Percentiles() {
			lengths.Percentiles = append(lengths.Percentiles, Percentile(percentile))
		}
		counted.Regions = append(counted.Regions, lengths)
	}
	counted.Memory, counted.Estimates = s.memoryStats(), s.estimate(counted)
	return counted
}

// addUpThreads completes the statistics once Cycles and the threads' clocks are in.
func (s *Stats) addUpThreads() {
	slices.SortFunc(s.Threads, func(a, b *ThreadStats) int { return cmp.Compare(a.ID, b.ID) })
	for _, t := range s.Threads {
		// A thread that the program's end cut short may have run ahead of it.
		t.End = min(t.End, s.Cycles)
		left := t.End - t.Start
		for _, part := range []*uint64{&t.ConfigurationCycles, &t.KernelCycles, &t.WaitingCycles} {
			*part = min(*part, left)
			left -= *part
		}
		t.HostCycles, t.SplitCycles = left, min(t.SplitCycles, left)
		s.HostCycles += t.HostCycles
		s.ConfigurationCycles += t.ConfigurationCycles
		s.WaitingCycles += t.WaitingCycles
		s.HostInstructions += t.HostInstructions
	}
}

func (s *session) kernelStats(k *kernel) *KernelStats {
	counts := k.counts()
	counted := &KernelStats{
		Name: k.loaded.Host.Name, ReadableName: symbol.Readable(k.loaded.Host.Name),
		On: k.on, FallbackReason: k.fallbackReason, Actors: k.actors,
		Calls: counts.Calls, Launches: counts.Launches, Cycles: counts.Cycles, Firings: counts.Firings,
		ConfigurationCycles: counts.ConfigurationCycles, HostCycles: counts.HostCycles, SplitCycles: counts.SplitCycles,
		Speedup: k.speedup(s.options.Fabric), Versions: versionStats(k.loaded),
	}
	for _, part := range k.onFabric() {
		counted.VerifiedCalls += part.verifier.Calls
	}
	for _, obstacle := range k.obstacles {
		counted.HostTakesOver = append(counted.HostTakesOver, obstacle.String())
	}
	if k.on == CGRA || k.on == RTL {
		counted.PEs = countPEs(s.options.Fabric)
	}
	k.loops = s.measureLoops(k.loaded)
	for i := range k.loops.Sources {
		counted.Loops = append(counted.Loops, sourceLoopStats(&k.loops.Sources[i]))
	}
	for i, c := range k.loaded.Configurations {
		counted.Configurations = append(counted.Configurations, s.configurationStats(c, k.loops.ByGraph[i]))
		if c.Netlist != nil && (c.Counts.Launches > 0 || counts.Launches == 0) {
			counted.SlotsUsed = max(counted.SlotsUsed, len(c.Netlist.Slots))
			counted.PEsUsed = max(counted.PEsUsed, countUsedPEs(c.Netlist))
		}
	}
	return counted
}

func (k *kernel) speedup(f *fabric.Fabric) float64 {
	var baselines []*compare.Baseline
	for _, part := range k.onFabric() {
		baselines = append(baselines, &part.baseline)
	}
	if k.parts == nil {
		return compare.Speedup(baselines, compare.Host{})
	}
	const branchesOfCut = 3 // the call, the return, and the jump to the exit that the part took
	takenBranch := 1 + core.CostsOf(f).Bubble
	return compare.Speedup(baselines, compare.Host{Cycles: k.loaded.Counts.HostCycles, CutCycles: branchesOfCut * takenBranch})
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

func (s *session) estimate(counted *Stats) *Estimates {
	f := s.options.Fabric
	if !s.options.Profile || s.options.On != CGRA || f.Costs.Source == "" {
		return nil
	}
	activity := stats.Activity{
		HostInstructions: counted.HostInstructions,
		Hierarchy:        s.hierarchy,
		TileCycles:       uint64(f.Tiles) * counted.Cycles,
	}
	if f.Tiles == 0 {
		for _, thread := range counted.Threads {
			activity.TileCycles += thread.End - thread.Start
		}
	}
	for _, k := range s.kernels {
		activity.Kernels = append(activity.Kernels, k.loaded)
	}
	e := &Estimates{Source: f.Costs.Source, SquareMillimetres: f.SquareMillimetres()}
	e.Nanojoules, e.NanojoulesByEvent = activity.Nanojoules(f)
	return e
}
