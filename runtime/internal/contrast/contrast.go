package contrast

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/runtime/internal/wording"
)

// Comparison is two runs side by side. Its JSON is that of weft compare --json.
type Comparison struct {
	Before Totals `json:"before"`
	After  Totals `json:"after"`
	// Loops has those whose own cycles changed most first.
	Loops []LoopChange `json:"loops"`
	// Notes say what to bear in mind when reading the figures.
	Notes []string `json:"notes"`
}

// Totals describes one run as a whole. All but Cycles add up its threads.
type Totals struct {
	File                string `json:"file"`
	Fabric              string `json:"fabric"`
	Cycles              uint64 `json:"cycles"`
	KernelCycles        uint64 `json:"kernel_cycles"`
	HostCycles          uint64 `json:"host_cycles"`
	ConfigurationCycles uint64 `json:"configuration_cycles"`
	WaitingCycles       uint64 `json:"waiting_cycles"`
}

// LoopChange is one loop in both runs. Before or After is nil if that run does not have it in a kernel.
type LoopChange struct {
	Kernel string `json:"kernel"`
	Before *Loop  `json:"before"`
	After  *Loop  `json:"after"`
}

// Compare sets two runs side by side, under the names of their files.
func Compare(beforeFile string, before *Run, afterFile string, after *Run) *Comparison {
	c := &Comparison{Before: before.totals(beforeFile), After: after.totals(afterFile), Loops: []LoopChange{}, Notes: []string{}}
	c.Loops = append(c.Loops, matchLoops(before, after)...)
	slices.SortStableFunc(c.Loops, func(a, b LoopChange) int { return cmp.Compare(math.Abs(b.growth()), math.Abs(a.growth())) })
	if before.ExitStatus != after.ExitStatus {
		c.Notes = append(c.Notes, fmt.Sprintf("The program exited with status %d before and %d after, so it may not have done the same work.",
			before.ExitStatus, after.ExitStatus))
	}
	c.Notes = append(c.Notes, before.notes(beforeFile)...)
	c.Notes = append(c.Notes, after.notes(afterFile)...)
	return c
}

func (r *Run) totals(file string) Totals {
	t := Totals{
		File: file, Fabric: r.Fabric, Cycles: r.Cycles,
		HostCycles: r.HostCycles, ConfigurationCycles: r.ConfigurationCycles, WaitingCycles: r.WaitingCycles,
	}
	for _, k := range r.Kernels {
		t.KernelCycles += k.Cycles
	}
	return t
}

func (r *Run) notes(file string) (notes []string) {
	if r.Races > 0 {
		notes = append(notes, fmt.Sprintf("%s has %s.", file, wording.Counted(uint64(r.Races), "data race", "data races")))
	}
	var untimed []string
	for _, k := range r.Kernels {
		if k.On != "cgra" && k.Cycles > 0 {
			untimed = append(untimed, fmt.Sprintf("%s (on %s)", k.title(), k.On))
		}
	}
	if untimed != nil {
		notes = append(notes, fmt.Sprintf("%s has no times for the loops of %s: only --on cgra measures them.", file, wording.Listed(untimed)))
	}
	return notes
}

// isTimed reports whether the loop's cycles are known. They are 0 in a run that does not have it.
func (l *Loop) isTimed() bool { return l == nil || l.CyclesPerIteration > 0 }

func (l *Loop) ownCycles() uint64 {
	if l == nil {
		return 0
	}
	return l.OwnCycles
}

// growth is the cycles that the loop has gained, or 0 if that is unknown.
func (l *LoopChange) growth() float64 {
	if !l.Before.isTimed() || !l.After.isTimed() {
		return 0
	}
	return float64(l.After.ownCycles()) - float64(l.Before.ownCycles())
}

// Headline says how the length of the run has changed.
func (c *Comparison) Headline() string {
	before, after := c.Before.Cycles, c.After.Cycles
	if before == after {
		return fmt.Sprintf("Both runs take %s cycles.", wording.Grouped(after))
	}
	return fmt.Sprintf("The run went from %s to %s cycles: %s.", wording.Grouped(before), wording.Grouped(after), change(before, after))
}

// LargestChange names the loop that changed most. It is empty if none did, or if only one run has that loop.
func (c *Comparison) LargestChange() string {
	if len(c.Loops) == 0 || c.Loops[0].growth() == 0 || c.Loops[0].Before == nil || c.Loops[0].After == nil {
		return ""
	}
	loop := &c.Loops[0]
	return fmt.Sprintf("The loop that changed most is at %s, which went from %s to %s cycles of its own.",
		loop.After.Source, wording.Grouped(loop.Before.OwnCycles), wording.Grouped(loop.After.OwnCycles))
}

// change puts two counts of cycles in words: a large change as a factor, and a small one in percent.
func change(before, after uint64) string {
	const leastFactor = 1.1
	old, now := float64(before), float64(after)
	switch {
	case before == after:
		return "no change"
	case before == 0 || after == 0:
		return fmt.Sprintf("%+.0f", now-old)
	case old >= leastFactor*now:
		return fmt.Sprintf("%.2f times as fast", old/now)
	case now >= leastFactor*old:
		return fmt.Sprintf("%.2f times as slow", now/old)
	default:
		return fmt.Sprintf("%+.2g%%", 100*(now-old)/old)
	}
}
