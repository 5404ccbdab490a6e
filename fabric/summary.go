package fabric

import (
	"fmt"
	"strings"

	"github.com/weft/weft/ir/arith"
)

// Summary describes f in a few lines, each ending in a newline.
func (f *Fabric) Summary() string {
	var slots, depths, credits span
	ports := 0
	for i := range f.Nodes {
		node := &f.Nodes[i]
		slots.add(node.Slots)
		depths.add(node.QueueDepth)
		credits.add(node.Credits)
		if node.MemoryPort {
			ports++
		}
	}
	shape := "explicit topology"
	if rows, cols, ok := f.Grid(); ok {
		shape = fmt.Sprintf("%d×%d %s", rows, cols, topologyNames[f.origin.topology])
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s, digest %.12s\n", f.Name, shape, f.Digest())
	fmt.Fprintf(&out, "  PEs           %d (slots %s, queue depth %s, credits %s)\n", slots.count, slots, depths, credits)
	if switches := len(f.Nodes) - slots.count; switches > 0 {
		fmt.Fprintf(&out, "  switches      %d\n", switches)
	}
	fmt.Fprintf(&out, "  links         %d (hops per cycle %d)\n", len(f.Links), f.HopsPerCycle)
	fmt.Fprintf(&out, "  memory        ports %d, banks %d, interleave %d; latency: load %d, store %d, atomic %d\n",
		ports, f.Memory.Banks, f.Memory.Interleave, f.Memory.LoadLatency, f.Memory.StoreLatency, f.Memory.AtomicLatency)
	f.Hierarchy.summarize(&out)
	if f.Memory.HasWidePorts() {
		queues, depth := f.PayloadQueues()
		fmt.Fprintf(&out, "  wide ports    %d bytes; %d payload queues of %d words\n", f.Memory.Width(), queues, depth)
	}
	for unit, name := range unitNames {
		fmt.Fprintf(&out, "  %-13s %s\n", name, f.summarizeUnit(arith.Unit(unit), slots.count))
	}
	if switched := f.Features.summary(); switched != "" {
		fmt.Fprintf(&out, "  features      %s\n", switched)
	}
	f.Host.summarize(&out)
	if f.Contexts.Spare > 0 {
		fmt.Fprintf(&out, "  contexts      %s\n", f.Contexts.summary())
	}
	if f.Tiles > 0 {
		fmt.Fprintf(&out, "  tiles         %d\n", f.Tiles)
	}
	if f.Costs.Source != "" {
		fmt.Fprintf(&out, "  area          %.3g mm² (an estimate)\n", f.SquareMillimetres())
	}
	return out.String()
}

func (f *Fabric) summarizeUnit(unit arith.Unit, allPEs int) string {
	var latencies span
	equipped := 0
	for i := range f.Nodes {
		for op, latency := range f.Nodes[i].OpLatency {
			if arith.Op(op).Unit() == unit {
				latencies.add(latency)
			}
		}
		if f.Nodes[i].hasUnit(unit) {
			equipped++
		}
	}
	switch equipped {
	case 0:
		return "in no PE"
	case allPEs:
		return fmt.Sprintf("latency %s, in every PE", latencies)
	default:
		return fmt.Sprintf("latency %s, in %d of the PEs", latencies, equipped)
	}
}

// span is the range of some numbers, leaving out zeros.
type span struct {
	count, low, high int
}

func (s *span) add(n int) {
	if n == 0 {
		return
	}
	if s.count == 0 {
		s.low = n
	}
	s.count++
	s.low, s.high = min(s.low, n), max(s.high, n)
}

func (s span) String() string {
	if s.low == s.high {
		return fmt.Sprint(s.low)
	}
	return fmt.Sprintf("%d to %d", s.low, s.high)
}
