package runtime

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/runtime/internal/wording"
)

// Summary returns a few lines for a person to read.
func (s *Stats) Summary() string {
	text := s.threadSummary()
	for _, k := range s.Kernels {
		text += fmt.Sprintf("weft: %s\n", k.summary(s.Fabric))
		text += k.details()
	}
	for _, r := range s.Regions {
		text += fmt.Sprintf("weft: %s\n", r.summary())
	}
	if s.Estimates != nil {
		text += fmt.Sprintf("weft: %s\n", s.Estimates.summary())
	}
	if s.Races > 0 {
		text += fmt.Sprintf("weft: %s\n", wording.Counted(uint64(s.Races), "data race", "data races"))
	}
	return text
}

func (s *Stats) threadSummary() string {
	const shown = 16
	if len(s.Threads) == 1 {
		return fmt.Sprintf("weft: %s\n", s.Threads[0].summary())
	}
	text := fmt.Sprintf("weft: %d cycles, %d threads\n", s.Cycles, len(s.Threads))
	for _, t := range s.Threads[:min(len(s.Threads), shown)] {
		text += fmt.Sprintf("weft: thread %d: %s\n", t.ID, t.summary())
	}
	if len(s.Threads) > shown {
		text += fmt.Sprintf("weft: and %d more (--stats lists all)\n", len(s.Threads)-shown)
	}
	return text
}

func (t *ThreadStats) summary() string {
	text := fmt.Sprintf("%d cycles: %d host", t.End-t.Start, t.HostCycles)
	if t.SplitCycles > 0 {
		text += fmt.Sprintf(" (%d between the parts of split kernels)", t.SplitCycles)
	}
	text += fmt.Sprintf(", %d configuration, %d kernel", t.ConfigurationCycles, t.KernelCycles)
	if t.WaitingCycles > 0 {
		text += fmt.Sprintf(", %d waiting", t.WaitingCycles)
	}
	if t.QueuedCycles > 0 {
		text += fmt.Sprintf(" (%d for a tile)", t.QueuedCycles)
	}
	return text
}

func (k *KernelStats) summary(fabricName string) string {
	place := k.On.String()
	switch k.On {
	case CGRA:
		place = fabricName
	case RTL:
		place = fabricName + " as RTL"
	default:
	}
	facts := []string{fmt.Sprintf("%d cycles in %s", k.Cycles, wording.Counted(k.Launches, "launch", "launches"))}
	if k.Actors > 0 {
		facts = append(facts, fmt.Sprintf("%d actors", k.Actors))
	}
	if k.PEs > 0 {
		facts = append(facts, fmt.Sprintf("%d of %d PEs", k.PEsUsed, k.PEs))
	}
	if k.Speedup > 0 {
		facts = append(facts, fmt.Sprintf("speed-up %.2fx over the host core", k.Speedup))
	}
	if k.VerifiedCalls > 0 {
		facts = append(facts, wording.Counted(k.VerifiedCalls, "call", "calls")+" verified")
	}
	if k.FallbackReason != "" {
		facts = append(facts, "left there because "+k.FallbackReason)
	}
	if k.Launches == 0 && k.On != Core {
		facts = append(facts, "never launched (in LLVM text that you made, is it noinline?)")
	}
	return fmt.Sprintf("%s on %s: %s", k.Name, place, strings.Join(facts, ", "))
}

// details says what ran where, if the kernel was split, and how fast its busiest loops ran.
func (k *KernelStats) details() string {
	const shownConfigurations, shownLoops = 8, 4
	var text strings.Builder
	var busiest []LoopStats
	for i, c := range k.Configurations {
		busiest = append(busiest, c.Loops...)
		if len(k.Configurations) > 1 && i < shownConfigurations {
			fmt.Fprintf(&text, "weft:   configuration %d: %s\n", i, c.summary())
		}
	}
	if more := len(k.Configurations) - shownConfigurations; more > 0 {
		fmt.Fprintf(&text, "weft:   and %d more (--stats lists all)\n", more)
	}
	if k.SplitCycles > 0 {
		fmt.Fprintf(&text, "weft:   the split took %d cycles on the host core, for the control between its parts, and %d to load them\n",
			k.SplitCycles, k.ConfigurationCycles)
	}
	busiest = slices.DeleteFunc(busiest, func(l LoopStats) bool { return l.Achieved == 0 || l.Cause == string(loops.InnerLoops) })
	slices.SortStableFunc(busiest, func(a, b LoopStats) int { return cmp.Compare(b.OwnCycles, a.OwnCycles) })
	for _, loop := range busiest[:min(len(busiest), shownLoops)] {
		fmt.Fprintf(&text, "weft:   %s\n", loop.summary())
	}
	return text.String()
}

func (c *ConfigurationStats) summary() string {
	text := fmt.Sprintf("%d cycles in %s", c.Cycles, wording.Counted(c.Launches, "launch", "launches"))
	if c.Actors > 0 {
		text += fmt.Sprintf(", %d actors", c.Actors)
	}
	if len(c.Lines) > 0 {
		text += ", " + strings.Join(c.Lines, " ")
	}
	return text
}

func (l *LoopStats) summary() string {
	return fmt.Sprintf("loop at %s: %.2f cycles per iteration, %s", l.Source, l.Achieved, l.Explanation)
}

func (r *RegionStats) summary() string {
	var text strings.Builder
	fmt.Fprintf(&text, "region %q: %s; cycles:", r.Name, wording.Counted(r.Count, "time", "times"))
	for _, p := range r.Percentiles {
		fmt.Fprintf(&text, " p%g %d,", p.Percent, p.Cycles)
	}
	fmt.Fprintf(&text, " max %d", r.Max)
	return text.String()
}

func (e *Estimates) summary() string {
	return fmt.Sprintf("rough estimates, from the fabric's costs: %.4g nJ, %.3g mm²", e.Nanojoules, e.SquareMillimetres)
}
