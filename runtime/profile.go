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
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/sim"
)

// ConfigurationStats describes all launches of one of a kernel's configurations.
type ConfigurationStats struct {
	// Lines is the source that it holds, as a "file:first-last" for each file.
	Lines    []string `json:"lines,omitempty"`
	Actors   int      `json:"actors,omitempty"`
	Launches uint64   `json:"launches"`
	Cycles   uint64   `json:"cycles"`
	Firings  uint64   `json:"firings"`

	// Only with Options.Profile:
	Loops  []LoopStats  `json:"loops,omitempty"`
	Stalls []ActorStats `json:"stalls,omitempty"`
}

// LoopStats describes a loop on a fabric. Intervals are cycles per iteration.
type LoopStats struct {
	Source     string `json:"source"`
	Depth      int    `json:"depth"`
	Innermost  bool   `json:"innermost"`
	Iterations uint64 `json:"iterations"`
	// Achieved leaves out its waits for loops beside it. It is 0 if no iteration followed
	// another, or nothing in the loop counts them.
	Achieved float64 `json:"achieved_interval"`
	// OwnCycles is its time without its inner loops.
	OwnCycles uint64 `json:"own_cycles"`
	// Cause is one of the labels in docs/report.md, and Explanation says the same in words.
	Cause       string `json:"cause,omitempty"`
	Explanation string `json:"explanation,omitempty"`

	ResourceBound   float64 `json:"resource_bound"`
	RecurrenceBound float64 `json:"recurrence_bound"`
	// Mapped is what its routes and queues allow, and Limit says why no less.
	Mapped float64 `json:"mapped_interval"`
	Limit  string  `json:"limit"`
	// Critical lists the source lines of its slowest recurrence.
	Critical []string `json:"critical_recurrence,omitempty"`
}

// ActorStats splits a configuration's cycles for one actor or, on a fabric, one slot.
// The six counts are those of [sim.Usage], and add up to the configuration's cycles.
type ActorStats struct {
	Actor   string   `json:"actor"`
	Absorbs []string `json:"absorbs,omitempty"` // actors that have no slot of their own
	Source  string   `json:"source,omitempty"`
	PE      string   `json:"pe,omitempty"`

	Firing        uint64 `json:"firing"`
	Starved       uint64 `json:"starved"`
	BackPressured uint64 `json:"back_pressured"`
	PEConflict    uint64 `json:"pe_conflict"`
	BankConflict  uint64 `json:"bank_conflict"`
	OrderingWait  uint64 `json:"ordering_wait"`
}

func (s *ConfigurationStats) count(launch sim.Counts) {
	s.Launches++
	s.Cycles += launch.Cycles
	s.Firings += launch.Firings
}

func (c *configuration) finishStats(f *fabric.Fabric) {
	if c.graph != nil {
		c.stats.Actors, c.stats.Lines = len(c.graph.Actors), linesOf(c.graph)
	}
	if c.usage == nil {
		return
	}
	for unit, usage := range c.usage {
		stats := c.describeUnit(sim.Unit(unit), f)
		stats.Firing, stats.Starved, stats.BackPressured = usage.Firing, usage.Starved, usage.BackPressured
		stats.PEConflict, stats.BankConflict, stats.OrderingWait = usage.PEConflict, usage.BankConflict, usage.OrderingWait
		c.stats.Stalls = append(c.stats.Stalls, stats)
	}
	if c.mapped == nil {
		return
	}
	for i := range c.loops {
		c.stats.Loops = append(c.stats.Loops, c.loopStats(&c.loops[i]))
	}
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

func (c *configuration) describeUnit(unit sim.Unit, f *fabric.Fabric) ActorStats {
	var stats ActorStats
	if c.netlist != nil {
		slot := &c.netlist.Slots[unit]
		stats = ActorStats{Actor: slot.Debug.Name, Source: slot.Debug.Pos.String(), PE: f.Nodes[slot.Node].Name}
	}
	actor := c.actorOf(unit)
	if actor == witness.NoActor {
		return stats
	}
	stats.Actor, stats.Source = c.graph.ActorName(actor), c.graph.Actors[actor].Pos.String()
	if c.netlist != nil {
		for _, absorbed := range c.analysis.SlotActors[c.analysis.Decoded[unit]][1:] {
			stats.Absorbs = append(stats.Absorbs, c.graph.ActorName(absorbed))
		}
	}
	return stats
}

func (c *configuration) measureLoops(threaded, outsideMemory bool) {
	if c.graph == nil || c.mapped != nil && c.analysis.Decoded == nil || c.netlist == nil && c.usage == nil {
		return
	}
	c.loops = loops.Measure(loops.Profile{
		Graph: c.graph, Mapped: c.mapped, Analysis: c.analysis, Usage: c.usage, Cycles: c.stats.Cycles,
		Threaded: threaded, OutsideMemory: outsideMemory,
	})
}

func (c *configuration) loopStats(loop *loops.Loop) LoopStats {
	stats := LoopStats{
		Source: lineOf(loop.Pos), Depth: loop.Depth, Innermost: loop.Innermost,
		Iterations: loop.Iterations, Achieved: loop.Achieved, OwnCycles: uint64(math.Round(loop.OwnCycles)),
		Cause: string(loop.Diagnosis.Cause), Explanation: loop.Diagnosis.Clause,
		ResourceBound: loop.ResourceBound, RecurrenceBound: loop.RecurrenceBound,
		Mapped: loop.Mapped, Limit: loop.Limit.String(),
	}
	for _, actor := range loop.Critical {
		if pos := c.graph.Actors[actor].Pos; pos.Line != 0 && !slices.Contains(stats.Critical, lineOf(pos)) {
			stats.Critical = append(stats.Critical, lineOf(pos))
		}
	}
	return stats
}
