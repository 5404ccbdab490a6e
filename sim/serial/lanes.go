package serial

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

// Chooser decides what the source leaves open.
type Chooser interface {
	// Choose returns a number below options.
	Choose(options int, site *sim.Site) (int, error)
	// Alone reports whether there is no other thread.
	Alone() bool
}

// fireLanes performs the active lanes of one access. The source gives them no order.
func (e *engine) fireLanes(lanes []step) error {
	var waiting []*step
	for i := range lanes {
		lane := &lanes[i]
		e.empty(lane)
		if e.allFull(lane.in) {
			waiting = append(waiting, lane)
		}
	}
	for len(waiting) > 0 {
		next, err := e.nextLane(waiting)
		if err != nil {
			return err
		}
		if err := e.fire(next); err != nil {
			return err
		}
		waiting = slices.DeleteFunc(waiting, func(lane *step) bool { return lane == next })
	}
	return nil
}

// nextLane offers only the choices that some thread could tell apart.
func (e *engine) nextLane(waiting []*step) (*step, error) {
	first := waiting[0]
	if e.chooser == nil || (e.chooser.Alone() && first.Kind == ir.Load) {
		return first, nil
	}
	rivals := waiting
	if e.chooser.Alone() || isRelaxedLoadOrStore(first.Contract) {
		elsewhere := func(lane *step) bool { return e.value(lane, 0) != e.value(first, 0) }
		rivals = slices.DeleteFunc(slices.Clone(waiting), elsewhere)
	}
	if len(rivals) == 1 {
		return first, nil
	}
	chosen, err := e.chooser.Choose(len(rivals), first.site)
	if err != nil {
		return nil, err
	}
	return rivals[chosen], nil
}

// isRelaxedLoadOrStore leaves out updates, whose order decides what they may read
// without a cycle of program order and reads-from.
func isRelaxedLoadOrStore(contract ir.Contract) bool {
	access, loadOrStore := contract.(ir.Atomic)
	return loadOrStore && access.Ordering <= ir.Monotonic
}
