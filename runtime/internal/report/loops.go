package report

import (
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/runtime/internal/loops"
)

// loopView is a loop with its intervals, in cycles per iteration.
type loopView struct {
	Parent     ir.LoopID `json:"parent"`
	Place      placeID   `json:"place"`
	Iterations uint64    `json:"iterations"`
	OwnCycles  float64   `json:"ownCycles"`
	// Achieved is 0 if unknown, as are the resource bound and Mapped on the graph simulator.
	Achieved        float64     `json:"achieved"`
	ResourceBound   float64     `json:"resourceBound"`
	RecurrenceBound float64     `json:"recurrenceBound"`
	Mapped          float64     `json:"mapped"`
	Cause           loops.Cause `json:"cause"`
}

func (v *configurationView) addLoops(places *places) {
	for _, loop := range v.loops {
		v.Loops = append(v.Loops, loopView{
			Parent: loop.Parent, Place: places.of(loop.Pos), Iterations: loop.Iterations, OwnCycles: loop.OwnCycles,
			Achieved: loop.Achieved, ResourceBound: loop.ResourceBound, RecurrenceBound: loop.RecurrenceBound,
			Mapped: loop.Mapped, Cause: loop.Diagnosis.Cause,
		})
		if loop.RecurrenceBound > 1 || loop.Limit == analysis.Recurrence {
			v.markCycle(loop.Critical)
		}
	}
}
