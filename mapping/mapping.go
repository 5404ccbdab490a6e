// Package mapping decides where a kernel runs on a fabric: it covers actors with
// instructions, buffers them, places them in slots and routes their results.
// Every mapping that it returns has passed the independent checks of
// [verify.Mapping]. docs/reference/mapping.md describes the stages and the file format.
package mapping

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/buffer"
	"github.com/weft/weft/mapping/internal/cover"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/place"
	"github.com/weft/weft/mapping/internal/route"
	"github.com/weft/weft/mapping/internal/timing"
	"github.com/weft/weft/mapping/verify"
	"github.com/weft/weft/mapping/witness"
)

const maxEffort = 1000

// Options steer the search. Equal inputs and options give equal mappings.
type Options struct {
	Seed uint64
	// Effort scales the time spent on placement, up to 1000. Zero means 1.
	Effort float64
	// NoAdvice skips the search for a fabric that would fit, which takes a few more mappings.
	NoAdvice bool
}

// Map realises each graph of k on f. If one does not fit, the error is a
// [*CapacityError], and if f's memory cannot serve one, a [*ContractError].
func Map(ctx context.Context, k *ir.Kernel, f *fabric.Fabric, options Options) (*witness.Mapping, error) {
	if !(options.Effort >= 0 && options.Effort <= maxEffort) {
		return nil, fmt.Errorf("the mapping effort is %v, but must be from 0 to %d", options.Effort, maxEffort)
	}
	if options.Effort == 0 {
		options.Effort = 1
	}
	if err := errors.Join(k.Verify(), f.Check()); err != nil {
		return nil, err
	}
	k = k.ExpandLanes().ExpandVectors(f.Memory.Width())
	for _, g := range k.Graphs {
		if err := proveContracts(g, f); err != nil {
			return nil, err
		}
	}
	m, err := mapKernel(ctx, k, f, options)
	if tooLarge, ok := errors.AsType[*CapacityError](err); ok && !options.NoAdvice {
		tooLarge.Overrides = findOverrides(ctx, k, f, options, tooLarge)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if err != nil {
		return nil, err
	}
	if err := verify.Mapping(m); err != nil {
		return nil, fmt.Errorf("weft made a wrong mapping, which is a bug in weft: %w", err)
	}
	return m, nil
}

// mapKernel maps the graphs on all cores. Of several errors it returns the first
// graph's, whichever comes sooner.
func mapKernel(ctx context.Context, k *ir.Kernel, f *fabric.Fabric, options Options) (*witness.Mapping, error) {
	m := &witness.Mapping{Fabric: f, Kernel: k, Configurations: make([]witness.Configuration, len(k.Graphs))}
	waiting, outcomes := make(chan int, len(k.Graphs)), make([]chan error, len(k.Graphs))
	for i := range outcomes {
		waiting <- i
		outcomes[i] = make(chan error, 1)
	}
	close(waiting)

	var workers sync.WaitGroup
	defer workers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for range min(runtime.GOMAXPROCS(0), len(k.Graphs)) {
		workers.Go(func() {
			catalog := netlist.NewCatalog(f)
			for i := range waiting {
				var err error
				m.Configurations[i], err = mapGraph(ctx, k.Graphs[i], catalog, options)
				outcomes[i] <- err
			}
		})
	}
	for i, g := range k.Graphs {
		if err := <-outcomes[i]; err != nil {
			return nil, blame(err, g, i, f)
		}
		recordProofs(&m.Configurations[i], g, f)
	}
	return m, nil
}

// prepare returns the fewest cells that run g.
func prepare(g *ir.Graph, catalog *netlist.Catalog) (*netlist.Netlist, error) {
	n := cover.Cover(g, catalog)
	buffer.OpenRings(n)
	buffer.HoldLags(n, catalog)
	if err := buffer.SplitFanouts(n, catalog); err != nil {
		return nil, err
	}
	return n, catalog.CheckTotals(n)
}

// attempt is one try at placing and routing.
type attempt struct {
	balanced, rebalanced bool // with buffers before placement, and more after it
	wiring               int
	effort               float64
	patience             int
}

// attempts give up speed, step by step, for fewer links and credits.
var attempts = [...]attempt{
	{balanced: true, rebalanced: true, wiring: 1, effort: 1, patience: 10},
	{balanced: true, wiring: 4, effort: 1, patience: 10},
	{balanced: true, wiring: 16, effort: 2, patience: 20},
	{balanced: false, wiring: 32, effort: 8, patience: 40},
	{balanced: false, wiring: 128, effort: 20, patience: 40},
}

func mapGraph(ctx context.Context, g *ir.Graph, catalog *netlist.Catalog, options Options) (witness.Configuration, error) {
	if err := ctx.Err(); err != nil {
		return witness.Configuration{}, err
	}
	lean, err := prepare(g, catalog)
	if err != nil {
		return witness.Configuration{}, err
	}
	balanced := balance(lean, catalog)
	if c := findCorner(balanced, catalog); c != nil {
		// Whatever stops this attempt is left for the whole fabric to overcome or report.
		if configuration, err := placeAndRoute(ctx, balanced, c.catalog, attempts[0], options); err == nil {
			c.embed(&configuration)
			return configuration, nil
		}
	}
	var configuration witness.Configuration
	for _, try := range attempts {
		n := lean
		if try.balanced {
			n = balanced
		}
		configuration, err = placeAndRoute(ctx, n, catalog, try, options)
		if _, short := errors.AsType[*netlist.Shortage](err); !short {
			break
		}
	}
	return configuration, err
}

// balance returns a copy of n with buffers.
func balance(n *netlist.Netlist, catalog *netlist.Catalog) *netlist.Netlist {
	balanced := n.Clone()
	buffer.Balance(balanced, catalog, bufferBudget(n, catalog))
	return balanced
}

// bufferBudget is half of the spare slots.
func bufferBudget(n *netlist.Netlist, catalog *netlist.Catalog) int {
	return (catalog.PEs().Slots - len(n.Cells)) / 2
}

func placeAndRoute(ctx context.Context, n *netlist.Netlist, catalog *netlist.Catalog, try attempt, options Options) (witness.Configuration, error) {
	placing := place.Options{Seed: options.Seed, Effort: options.Effort * try.effort, Wiring: try.wiring}
	profile := timing.Analyse(n, catalog)
	placement, err := place.Place(ctx, n, catalog, profile, placing)
	if err != nil {
		return witness.Configuration{}, err
	}
	if try.rebalanced {
		n = n.Clone()
		buffer.Rebalance(n, catalog, placement.Registers, bufferBudget(n, catalog))
	}
	if len(n.Cells) > len(placement.Nodes) {
		profile, placing.Start = timing.Analyse(n, catalog), placement.Nodes
		if placement, err = place.Place(ctx, n, catalog, profile, placing); err != nil {
			return witness.Configuration{}, err
		}
	}
	nodes := placement.Nodes
	routes, err := route.Route(ctx, n, catalog.Fabric, nodes, profile, try.patience)
	if err != nil {
		return witness.Configuration{}, err
	}
	slots := make([]witness.Slot, len(n.Cells))
	for id, index := range placement.Indices {
		cell := &n.Cells[id]
		slots[id] = witness.Slot{Node: nodes[id], Index: index, Instruction: cell.Instruction, Actor: cell.Actor}
	}
	for _, e := range n.Edges() {
		slots[e.To].Sources[e.Operand] = witness.Source{Slot: witness.SlotID(e.From), Via: routes.Via(nodes[e.From], nodes[e.To])}
	}
	return witness.Configuration{Slots: slots, Links: routes.Links}, nil
}
