package mapping

import (
	"errors"
	"slices"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// Survey is what covering and counting alone say of a graph on a fabric.
type Survey struct {
	// Slots and Edges leave out the buffers that only add speed.
	Slots, Edges int
	Loops        []LoopSurvey // as in ir.Graph.Loops: loop N is at N-1

	forecaster *timing.Forecaster
}

// LoopSurvey counts a loop's own slots: those in every arm of its branches, but not
// those of its inner loops.
type LoopSurvey struct {
	Slots    int
	Accesses int                // slots that ask for a bank
	Computes map[arith.Unit]int // slots that compute, by unit
	// ResourceBound is the cycles per iteration that PEs, ports and banks allow if
	// no other loop runs. RecurrenceBound is what latencies allow, with one iteration
	// of each inner loop. Both are at least 1.
	ResourceBound, RecurrenceBound float64
}

// Cycles predicts the cycles of a launch, if each loop makes so many iterations
// each time that it is entered. Loops that do not wait for each other run at once,
// as far as PEs, ports and banks allow. Every arm of a branch counts as taken.
func (s *Survey) Cycles(trips func(ir.LoopID) float64) float64 {
	return s.forecaster.Cycles(trips)
}

// NewSurvey covers g without placing it. Its errors are those of [Fits].
func NewSurvey(g *ir.Graph, f *fabric.Fabric) (*Survey, error) {
	catalog := netlist.NewCatalog(f)
	n, err := coverAlone(g, catalog)
	if err != nil {
		return nil, err
	}
	s := &Survey{Slots: len(n.Cells), Edges: len(n.Edges()), forecaster: timing.NewForecaster(n, catalog)}
	for _, loop := range s.forecaster.Loops[1:] {
		s.Loops = append(s.Loops, LoopSurvey{
			Computes:        map[arith.Unit]int{},
			ResourceBound:   max(1, slices.Max(s.forecaster.Work[loop.ID])),
			RecurrenceBound: loop.Recurrence,
		})
	}
	for _, cell := range n.All() {
		if cell.Loop != 0 {
			s.Loops[cell.Loop-1].count(cell)
		}
	}
	return s, nil
}

func (l *LoopSurvey) count(cell *netlist.Cell) {
	l.Slots++
	switch {
	case cell.UsesBank():
		l.Accesses++
	case cell.Kind == fabric.Compute:
		l.Computes[cell.Operation.Op.Unit()]++
	}
}

// Fits estimates, by covering and counting alone, whether g maps on f. It returns
// nil or a [*CapacityError] without overrides, unless g or f is malformed. Map can
// still run out of links or credits on a graph that passes.
func Fits(g *ir.Graph, f *fabric.Fabric) error {
	_, err := coverAlone(g, netlist.NewCatalog(f))
	return err
}

func coverAlone(g *ir.Graph, catalog *netlist.Catalog) (*netlist.Netlist, error) {
	if err := errors.Join(g.Verify(), catalog.Fabric.Check()); err != nil {
		return nil, err
	}
	n, err := prepare(g.ExpandLanes().ExpandVectors(catalog.Fabric.Memory.Width()), catalog)
	return n, blame(err, g, 0, catalog.Fabric)
}
