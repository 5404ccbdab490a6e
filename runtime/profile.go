package runtime

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/sim"
)

func (s *session) configurationStats(c *launch.Configuration, measured []loops.Loop) *ConfigurationStats {
	counted := &ConfigurationStats{Version: c.Version(), Launches: c.Counts.Launches, Cycles: c.Counts.Cycles, Firings: c.Counts.Firings}
	counted.Loads, counted.Preloads = c.Loading.Loads, c.Loading.Preloads
	counted.PortCycles, counted.ContextSwitches = c.Loading.PortCycles, c.Loading.Switches
	if c.Graph != nil {
		counted.Actors, counted.Lines = len(c.Graph.Actors), linesOf(c.Graph)
	}
	for unit, usage := range c.Usage {
		actor := describeUnit(c, sim.Unit(unit), s.options.Fabric)
		actor.Firing, actor.Starved, actor.BackPressured = usage.Firing, usage.Starved, usage.BackPressured
		actor.PEConflict, actor.BankConflict, actor.OrderingWait = usage.PEConflict, usage.BankConflict, usage.OrderingWait
		counted.Stalls = append(counted.Stalls, actor)
	}
	if c.Usage != nil && c.Mapped != nil {
		for _, loop := range measured {
			counted.Loops = append(counted.Loops, loopStats(c, &loop))
		}
	}
	return counted
}

func linesOf(g *ir.Graph) []string {
	lines := map[string][]int32{}
	for i := range g.Actors {
		// The start stands at the kernel's head in every configuration.
		if actor := &g.Actors[i]; actor.Pos.Line != 0 && actor.Kind != ir.Start {
			lines[actor.Pos.File] = append(lines[actor.Pos.File], actor.Pos.Line)
		}
	}
	var ranges []string
	for _, file := range slices.Sorted(maps.Keys(lines)) {
		first, last := slices.Min(lines[file]), slices.Max(lines[file])
		text := lineOf(ir.Position{File: file, Line: first})
		if last > first {
			text += fmt.Sprintf("-%d", last)
		}
		ranges = append(ranges, text)
	}
	return ranges
}

func lineOf(pos ir.Position) string {
	if pos.File != "" {
		pos.File = path.Clean(pos.File) // clang reaches its headers through many a ".."
	}
	pos.Column = 0
	return pos.String()
}

func describeUnit(c *launch.Configuration, unit sim.Unit, f *fabric.Fabric) ActorStats {
	var described ActorStats
	if c.Netlist != nil {
		slot := &c.Netlist.Slots[unit]
		described = ActorStats{Actor: slot.Debug.Name, Source: slot.Debug.Pos.String(), PE: f.Nodes[slot.Node].Name}
	}
	actor := c.ActorOf(unit)
	if actor == witness.NoActor {
		return described
	}
	described.Actor, described.Source = c.Graph.ActorName(actor), c.Graph.Actors[actor].Pos.String()
	if c.Netlist != nil {
		for _, absorbed := range c.Analysis.SlotActors[c.Analysis.Decoded[unit]][1:] {
			described.Absorbs = append(described.Absorbs, c.Graph.ActorName(absorbed))
		}
	}
	return described
}

func (s *session) measureLoops(k *launch.Kernel) loops.Kernel {
	var profiles []loops.Profile
	for _, c := range k.Configurations {
		if c.Graph == nil {
			return loops.Kernel{ByGraph: make([][]loops.Loop, len(k.Configurations))}
		}
		profile := loops.Profile{
			Graph: c.Graph, Usage: c.Usage, Launches: c.Counts.Launches, Cycles: c.Counts.Cycles,
			Threaded: len(s.threads) > 1, LateMemory: len(s.options.System) > 0 || c.Caches != nil, Hierarchy: s.hierarchyOf(c),
		}
		if s.simulators.Profile {
			profile.Mapped, profile.Analysis = c.Mapped, c.Analysis
		}
		profiles = append(profiles, profile)
	}
	measured := loops.Measure(profiles)
	versions := versionStats(k)
	measured.Sources = slices.DeleteFunc(measured.Sources, func(source loops.Source) bool {
		return slices.ContainsFunc(versions, func(v VersionStats) bool { return v.Name == source.Version && v.Calls == 0 })
	})
	return measured
}

func versionStats(k *launch.Kernel) []VersionStats {
	var versions []VersionStats
	for _, c := range k.Configurations {
		if c.Version() == "" {
			continue
		}
		index := slices.IndexFunc(versions, func(v VersionStats) bool { return v.Name == c.Version() })
		if index < 0 {
			index, versions = len(versions), append(versions, VersionStats{Name: c.Version()})
		}
		versions[index].Calls += c.Chosen
		versions[index].Cycles += c.Counts.Cycles
	}
	return versions
}

func sourceLoopStats(source *loops.Source) SourceLoopStats {
	described := SourceLoopStats{
		Source: lineOf(source.Pos), Version: source.Version, Remarks: source.Phrases(),
		Iterations: source.Iterations, CautiousIterations: source.Cautious,
		Collisions: source.Collisions, Forwardings: source.Forwardings, WastedIterations: source.Wasted,
	}
	for _, remark := range source.Remarks {
		if remark.Kind != ir.Serial {
			described.Transformations = append(described.Transformations, Transformation{remark.Kind.String(), remark.Factor})
		} else if described.SerialAccesses == nil {
			described.SerialAccesses = []string{remark.Accesses[0].String(), remark.Accesses[1].String()}
		}
	}
	if source.Measured {
		described.CyclesPerIteration, described.OwnCycles = source.Interval(), uint64(math.Round(source.OwnCycles))
		described.Cause, described.Explanation = string(source.Diagnosis.Cause), source.Explanation()
	}
	return described
}

func loopStats(c *launch.Configuration, loop *loops.Loop) LoopStats {
	described := LoopStats{
		Source: lineOf(loop.Pos), Depth: loop.Depth, Innermost: loop.Innermost, Width: max(loop.Width, 1),
		Iterations: loop.Iterations, Achieved: loop.Achieved, OwnCycles: uint64(math.Round(loop.OwnCycles)),
		Cause: string(loop.Diagnosis.Cause), Explanation: loop.Diagnosis.Clause,
		ResourceBound: loop.ResourceBound, RecurrenceBound: loop.RecurrenceBound,
		Mapped: loop.Mapped, Limit: loop.Limit.String(),
	}
	for _, actor := range loop.Critical {
		if pos := c.Graph.Actors[actor].Pos; pos.Line != 0 && !slices.Contains(described.Critical, lineOf(pos)) {
			described.Critical = append(described.Critical, lineOf(pos))
		}
	}
	return described
}
