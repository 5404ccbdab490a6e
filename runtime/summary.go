package runtime

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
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
		text += fmt.Sprintf("weft: %s\n", counted(uint64(s.Races), "data race", "data races"))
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
	text := fmt.Sprintf("%d cycles: %d host, %d configuration, %d kernel",
		t.End-t.Start, t.HostCycles, t.ConfigurationCycles, t.KernelCycles)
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
	facts := []string{fmt.Sprintf("%d cycles in %s", k.Cycles, counted(k.Launches, "launch", "launches"))}
	if k.Actors > 0 {
		facts = append(facts, fmt.Sprintf("%d actors", k.Actors))
	}
	if k.PEs > 0 {
		facts = append(facts, fmt.Sprintf("%d of %d PEs", k.PEsUsed, k.PEs))
	}
	if k.Speedup > 0 {
		facts = append(facts, fmt.Sprintf("speed-up %.2fx over the host core (first call)", k.Speedup))
	}
	if k.VerifiedCalls > 0 {
		facts = append(facts, counted(k.VerifiedCalls, "call", "calls")+" verified")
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
	var loops []LoopStats
	for i, c := range k.Configurations {
		loops = append(loops, c.Loops...)
		if len(k.Configurations) > 1 && i < shownConfigurations {
			fmt.Fprintf(&text, "weft:   configuration %d: %s\n", i, c.summary())
		}
	}
	if more := len(k.Configurations) - shownConfigurations; more > 0 {
		fmt.Fprintf(&text, "weft:   and %d more (--stats lists all)\n", more)
	}
	if len(k.Configurations) > 1 {
		text.WriteString("weft:   the control between them ran on the host core\n")
	}
	loops = slices.DeleteFunc(loops, func(l LoopStats) bool { return l.Achieved == 0 || !l.Innermost })
	slices.SortStableFunc(loops, func(a, b LoopStats) int { return cmp.Compare(b.cycles(), a.cycles()) })
	for _, loop := range loops[:min(len(loops), shownLoops)] {
		fmt.Fprintf(&text, "weft:   %s\n", loop.summary())
	}
	return text.String()
}

func (c *ConfigurationStats) summary() string {
	text := fmt.Sprintf("%d cycles in %s", c.Cycles, counted(c.Launches, "launch", "launches"))
	if c.Actors > 0 {
		text += fmt.Sprintf(", %d actors", c.Actors)
	}
	if len(c.Lines) > 0 {
		text += ", " + strings.Join(c.Lines, " ")
	}
	return text
}

func (l *LoopStats) cycles() float64 { return l.Achieved * float64(l.Iterations) }

func (l *LoopStats) summary() string {
	text := fmt.Sprintf("loop at %s: %.2f cycles per iteration (resource bound %.3g, recurrence bound %.3g",
		l.Source, l.Achieved, l.ResourceBound, l.RecurrenceBound)
	if l.Mapped > 1 {
		text += fmt.Sprintf("; as mapped %.3g, set by %s", l.Mapped, l.Limit)
	}
	text += ")"
	if l.RecurrenceBound > 1 && len(l.Critical) > 0 {
		text += "; critical recurrence through " + strings.Join(l.Critical, " → ")
	}
	return text
}

func counted(n uint64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
