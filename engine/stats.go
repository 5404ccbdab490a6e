package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/engine/internal/machine"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime"
)

// Stats describes the run of an instance.
type Stats struct {
	// Stats is the simulator's account, and nil after a native run.
	*runtime.Stats
	Datalog Counters `json:"datalog"`
}

// Counters is what the program itself has counted.
type Counters struct {
	Workers int         `json:"workers"`
	Rules   []RuleStats `json:"rules"`
	// RingPeak is the most entries that any worker's delta ring has held.
	RingPeak     uint64 `json:"ring_peak"`
	RingCapacity uint64 `json:"ring_capacity"`
	PeakMemory   uint64 `json:"peak_memory"` // in bytes
}

// RuleStats is the cost and the yield of one head of a rule, with all that it
// expands to.
type RuleStats struct {
	Head   string `json:"head"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Cycles are nanoseconds in a native run.
	Cycles uint64 `json:"cycles"`
	// Tuples counts those that the rule has inserted.
	Tuples uint64 `json:"tuples"`
	// Kernels names the generated kernels that the rule may use. Other rules share them.
	Kernels []string `json:"kernels"`
}

func newCounters(workers int, stats machine.Stats) Counters {
	c := Counters{Workers: workers, RingPeak: stats.RingPeak, RingCapacity: stats.RingCapacity, PeakMemory: stats.PeakMemory}
	// A component or a macro gives several rules one position.
	type identity struct {
		pos  ir.Position
		head string
	}
	indices := map[identity]int{}
	for _, counted := range stats.Rules {
		pos, head := counted.Rule.Pos, counted.Rule.Head.Relation
		key := identity{pos, head.SourceName()}
		if _, seen := indices[key]; !seen {
			indices[key] = len(c.Rules)
			c.Rules = append(c.Rules, RuleStats{Head: key.head, File: pos.File, Line: int(pos.Line), Column: int(pos.Column)})
		}
		rule := &c.Rules[indices[key]]
		rule.Kernels = slices.Compact(slices.Sorted(slices.Values(append(rule.Kernels, counted.Kernels...))))
		rule.Cycles += counted.Cycles
		if head.StandsForSource() {
			rule.Tuples += counted.Tuples
		}
	}
	slices.SortStableFunc(c.Rules, func(a, b RuleStats) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	return c
}

// Summary returns a table of the rules and a few lines, for a person to read.
func (s Stats) Summary() string {
	unit := "cycles"
	if s.Stats == nil {
		unit = "nanoseconds"
	}
	var text strings.Builder
	if len(s.Datalog.Rules) > 0 {
		fmt.Fprintf(&text, "weft: %5s %14s %11s  %s\n", "line", unit, "tuples", "head")
	}
	for _, rule := range s.Datalog.Rules {
		fmt.Fprintf(&text, "weft: %5d %14d %11d  %s\n", rule.Line, rule.Cycles, rule.Tuples, rule.Head)
	}
	fmt.Fprintf(&text, "weft: workers: %d; fullest delta ring: %d of %d; peak memory: %d bytes\n",
		s.Datalog.Workers, s.Datalog.RingPeak, s.Datalog.RingCapacity, s.Datalog.PeakMemory)
	if s.Stats != nil {
		text.WriteString(simulationSummary(s.Stats))
	}
	return text.String()
}

// simulationSummary adds the kernels up, as they are many and rules share them.
func simulationSummary(s *runtime.Stats) string {
	var launches, firings uint64
	for _, k := range s.Kernels {
		launches, firings = launches+k.Launches, firings+k.Firings
	}
	text := fmt.Sprintf("weft: %d cycles; %d host instructions; %d firings in %d launches of %d kernels\n",
		s.Cycles, s.HostInstructions, firings, launches, len(s.Kernels))
	if s.Races > 0 {
		text += fmt.Sprintf("weft: data races: %d\n", s.Races)
	}
	return text
}
