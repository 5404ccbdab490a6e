package mapping

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/netlist"
)

const (
	// maxGrowths bounds the fabrics that findOverrides tries, and maxSearches those
	// among them that get as far as a failed placement or routing.
	maxGrowths  = 64
	maxSearches = 4
	// headroom is the supply that a grown fabric has for each unit of need.
	headroom = 1.25
	// addedLatency is that of an operation that the fabric lacked altogether.
	addedLatency = 4
)

// findOverrides grows f by whatever ran out until k maps, and returns nil if that
// takes too many steps.
func findOverrides(ctx context.Context, k *ir.Kernel, f *fabric.Fabric, options Options, short *CapacityError) []string {
	var overrides []string
	grown, searches := f, 0
	for range maxGrowths {
		previous := slices.Clone(overrides)
		for _, override := range remedies(grown, short) {
			key, _, _ := strings.Cut(override, "=")
			overrides = slices.DeleteFunc(overrides, func(old string) bool { return strings.HasPrefix(old, key+"=") })
			overrides = append(overrides, override)
		}
		var err error
		if grown, err = f.With(overrides...); err != nil || slices.Equal(previous, overrides) {
			return nil
		}
		if err = countAll(k, grown); err == nil {
			if _, err = mapKernel(ctx, k, grown, options); err == nil {
				return overrides
			}
			searches++
		}
		if !errors.As(err, &short) || searches == maxSearches || ctx.Err() != nil {
			return nil
		}
	}
	return nil
}

func countAll(k *ir.Kernel, f *fabric.Fabric) error {
	for _, g := range k.Graphs {
		if err := Fits(g, f); err != nil {
			return err
		}
	}
	return nil
}

// remedies returns overrides that ease one shortage of f.
func remedies(f *fabric.Fabric, short *CapacityError) []string {
	catalog := netlist.NewCatalog(f)
	pes := catalog.PEs()
	factor := headroom * float64(short.Need) / float64(max(short.Supply, 1))
	_, _, isGrid := f.Grid()
	switch short.Resource {
	case Credits:
		return []string{scaled("credits", pes.MedianCredits, max(factor, 2), fabric.MaxCredits)}
	case Links:
		const maxParallel = 64
		return []string{scaled("links", short.Supply, max(factor, 2), maxParallel)}
	case OperationSlots:
		if support := catalog.Computing(short.Op); len(support.Nodes) > 0 {
			return []string{fmt.Sprintf("ops.%s=%d", short.Op, support.Latency)}
		}
		return []string{fmt.Sprintf("ops.%s=%d", short.Op, addedLatency)}
	case MemorySlots, PayloadQueues:
		if isGrid {
			return []string{"ports=all"}
		}
		if short.Supply == 0 {
			return []string{fmt.Sprintf("nodes.%s.port=true", f.Nodes[pes.Nodes[0]].Name)}
		}
	}
	return moreSlots(f, pes, factor)
}

// moreSlots widens a grid, or else deepens the PEs.
func moreSlots(f *fabric.Fabric, pes *netlist.Support, factor float64) []string {
	if rows, cols, isGrid := f.Grid(); isGrid && float64(rows*cols)*factor <= fabric.MaxNodes/2 {
		return []string{
			scaled("rows", rows, math.Sqrt(factor), fabric.MaxNodes),
			scaled("cols", cols, math.Sqrt(factor), fabric.MaxNodes),
		}
	}
	return []string{
		scaled("slots", (pes.Slots+len(pes.Nodes)-1)/len(pes.Nodes), factor, fabric.MaxSlots),
		scaled("credits", pes.MedianCredits, factor, fabric.MaxCredits),
	}
}

func scaled(key string, value int, factor float64, limit int) string {
	return fmt.Sprintf("%s=%d", key, int(min(math.Ceil(float64(value)*factor), float64(limit))))
}
