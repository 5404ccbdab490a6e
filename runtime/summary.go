package runtime

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/runtime/internal/wording"
)

// Summary returns a few lines for a person to read.
func (s *Stats) Summary() string {
	text := s.threadSummary() + s.Trial.summary()
	for _, k := range s.Kernels {
		text += fmt.Sprintf("weft: %s\n", k.summary(s.Fabric))
		text += k.details()
	}
	if s.Memory != nil {
		text += fmt.Sprintf("weft: %s\n", s.Memory.summary())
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

func (t *TrialStats) summary() string {
	if t == nil {
		return ""
	}
	var text strings.Builder
	found := wording.Counted(uint64(len(t.Candidates)), "candidate", "candidates")
	if len(t.Candidates) == 0 {
		found = "no hot loop"
	}
	fmt.Fprintf(&text, "weft: no kernel is named, and a trial run found %s", found)
	if t.EndedEarly != "" {
		fmt.Fprintf(&text, "; it stopped when %s", t.EndedEarly)
	}
	text.WriteString("\n")
	for _, c := range t.Candidates {
		verdict := "left"
		if c.Taken {
			verdict = "taken"
		}
		fmt.Fprintf(&text, "weft:   %s: %s, since %s\n", describeLoops(c.Loops, c.Function, c.Share), verdict, c.Reason)
	}
	return text.String()
}

func describeLoops(lines []string, function string, share float64) string {
	noun := "loop"
	if len(lines) > 1 {
		noun = "loops"
	}
	return fmt.Sprintf("%s at %s in %s, %.1f%% of the time", noun, wording.Listed(lines), function, 100*share)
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
	if k.Calls == 0 && k.On != Core {
		facts = append(facts, "never launched (in LLVM text that you made, is it noinline?)")
	}
	return fmt.Sprintf("%s on %s: %s", symbol.Readable(k.Name), place, strings.Join(facts, ", "))
}

// details says which version of the kernel ran, what ran where if it was split, and what became of its loops.
func (k *KernelStats) details() string {
	const shownConfigurations, shownLoops = 8, 10
	var text strings.Builder
	write := func(lines []string, most int) {
		for _, line := range lines[:min(len(lines), most)] {
			fmt.Fprintf(&text, "weft:   %s\n", line)
		}
		if more := len(lines) - most; more > 0 {
			fmt.Fprintf(&text, "weft:   and %d more (--stats lists all)\n", more)
		}
	}
	if k.HostTakesOver != nil {
		fmt.Fprintf(&text, "weft:   the host core takes over for %s; its part of the calls was %d cycles\n",
			wording.Listed(k.HostTakesOver), k.HostCycles)
	}
	versions := k.versionLines()
	write(versions, len(versions))
	write(k.partLines(), shownConfigurations)
	if k.SplitCycles > 0 {
		fmt.Fprintf(&text, "weft:   the split took %d cycles on the host core, for the control between its parts, and %d to load them\n",
			k.SplitCycles, k.ConfigurationCycles)
	}
	if line := k.contextLine(); line != "" {
		fmt.Fprintf(&text, "weft:   %s\n", line)
	}
	write(k.loopLines(len(versions) > 1), shownLoops)
	return text.String()
}

// contextLine says what a fabric's spare contexts did for the kernel, if anything.
func (k *KernelStats) contextLine() string {
	var loads, preloads, switches uint64
	for _, c := range k.Configurations {
		loads, preloads, switches = loads+c.Loads, preloads+c.Preloads, switches+c.ContextSwitches
	}
	if switches <= 1 && preloads == 0 {
		return ""
	}
	return fmt.Sprintf("%s between resident configurations; %s, %d of them begun during an earlier launch",
		wording.Counted(switches, "switch", "switches"), wording.Counted(loads, "load", "loads"), preloads)
}

func (k *KernelStats) versionLines() []string {
	var lines []string
	for _, v := range k.Versions {
		if v.Calls > 0 {
			lines = append(lines, fmt.Sprintf("the %s version ran: %d cycles in %s", v.Name, v.Cycles, wording.Counted(v.Calls, "call", "calls")))
		}
	}
	return lines
}

// partLines describes the configurations of each version that ran and has several.
func (k *KernelStats) partLines() []string {
	parts, launches := map[string]int{}, map[string]uint64{}
	for _, c := range k.Configurations {
		parts[c.Version]++
		launches[c.Version] += c.Launches
	}
	var lines []string
	for i, c := range k.Configurations {
		if parts[c.Version] > 1 && (launches[c.Version] > 0 || c.Version == "") {
			lines = append(lines, fmt.Sprintf("configuration %d: %s", i, c.summary()))
		}
	}
	return lines
}

// loopLines leaves out a loop of which there is nothing to say but that it holds others.
func (k *KernelStats) loopLines(nameVersions bool) []string {
	var lines []string
	for _, loop := range k.Loops {
		facts := loop.Remarks
		if loop.Cause != "" && (loop.Cause != string(loops.InnerLoops) || len(facts) > 0) {
			facts = append([]string{fmt.Sprintf("%.2f cycles per iteration, %s", loop.CyclesPerIteration, loop.Explanation)}, facts...)
		}
		name := "loop at " + loop.Source
		if nameVersions && loop.Version != "" {
			name += " (" + loop.Version + ")"
		}
		if len(facts) > 0 {
			lines = append(lines, name+": "+strings.Join(facts, "; "))
		}
	}
	return lines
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
