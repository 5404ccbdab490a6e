package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/runtime/internal/loops"
)

// loopView is a loop with its intervals, in cycles per iteration.
type loopView struct {
	Parent     ir.LoopID `json:"parent"`
	First      ir.LoopID `json:"first"` // of its copies
	Place      placeID   `json:"place"`
	Width      int       `json:"width"`
	Iterations uint64    `json:"iterations"`
	OwnCycles  float64   `json:"ownCycles"`
	// Achieved is 0 if unknown, as are the resource bound and Mapped on the graph simulator.
	Achieved        float64     `json:"achieved"`
	ResourceBound   float64     `json:"resourceBound"`
	RecurrenceBound float64     `json:"recurrenceBound"`
	Mapped          float64     `json:"mapped"`
	Cause           loops.Cause `json:"cause"`
	// Surprise says why Achieved is below a bound, if it is.
	Surprise string `json:"surprise,omitzero"`
}

// explainSurprise returns "" for a loop that keeps to its bounds, as far as two decimals show.
func explainSurprise(loop *loops.Loop, mapped *analysis.Loop) string {
	const rounding = 0.005
	switch {
	case loop.Achieved == 0 || loop.Achieved > max(loop.RecurrenceBound, loop.Mapped)-rounding:
		return ""
	case mapped.Varies:
		return "It beats its bounds because they assume that every iteration takes the slowest arm of each branch and enters each inner loop. In this run, some did not."
	case mapped.Limit == analysis.Queues:
		return "It beats the mapped interval because that assumes full queues, and its runs end before they fill."
	default:
		return "It beats its bounds because they are waits from one iteration to the next, and its runs are short: the last iteration of each has no next."
	}
}

func (v *configurationView) addLoops(c *Configuration, places *places) {
	for i, loop := range v.loops {
		v.Loops = append(v.Loops, loopView{
			Parent: loop.Parent, Place: places.of(loop.Pos), Width: max(loop.Width, 1), Iterations: loop.Iterations, OwnCycles: loop.OwnCycles,
			Achieved: loop.Achieved, ResourceBound: loop.ResourceBound, RecurrenceBound: loop.RecurrenceBound,
			Mapped: loop.Mapped, Cause: loop.Diagnosis.Cause,
		})
		if v.Mapped {
			v.Loops[i].Surprise = explainSurprise(&loop, &c.Analysis.Loops[i])
		}
		if loop.RecurrenceBound > 1 || loop.Limit == analysis.Recurrence {
			v.markCycle(loop.Critical)
		}
	}
}

// sourceLoopView is a loop of the source in one version of a kernel.
type sourceLoopView struct {
	Kernel      string       `json:"kernel"`
	Version     string       `json:"version"`
	Place       placeID      `json:"place"`
	Iterations  uint64       `json:"iterations"`
	Interval    float64      `json:"interval"` // 0 if it never ran as a loop
	Cause       loops.Cause  `json:"cause"`
	Explanation string       `json:"explanation"`
	OwnCycles   float64      `json:"ownCycles"`
	Remarks     []remarkView `json:"remarks"`
}

// remarkView is something that the optimiser did, or that held it back.
type remarkView struct {
	Text   string    `json:"text"`
	Places []placeID `json:"places"` // of the accesses that it names
}

func (p *page) addSourceLoops(run *Run) {
	const most = 200
	for _, k := range run.Kernels {
		for i := range k.Loops {
			if loop := &k.Loops[i]; k.Launches > 0 && (loop.Iterations > 0 || loop.Remarks != nil) {
				p.Loops = append(p.Loops, p.viewOf(k.Name, loop))
			}
		}
	}
	slices.SortStableFunc(p.Loops, func(a, b sourceLoopView) int { return cmp.Compare(b.OwnCycles, a.OwnCycles) })
	if all := len(p.Loops); all > most {
		p.Loops = p.Loops[:most]
		p.Omissions = append(p.Omissions, fmt.Sprintf("The table of source loops has the %d busiest of %d.", most, all))
	}
}

func (p *page) viewOf(kernel string, loop *loops.Source) sourceLoopView {
	view := sourceLoopView{
		Kernel: kernel, Version: loop.Version, Place: p.places.of(loop.Pos), Iterations: loop.Iterations,
		Interval: loop.Interval(), Cause: loop.Diagnosis.Cause, Explanation: loop.Explanation(), OwnCycles: loop.OwnCycles,
	}
	for i, phrase := range loop.Phrases() {
		remark := remarkView{Text: phrase}
		if i < len(loop.Remarks) && loop.Remarks[i].Kind == ir.Serial {
			accesses := loop.Remarks[i].Accesses
			remark.Places = slices.Compact([]placeID{p.places.of(accesses[0]), p.places.of(accesses[1])})
		}
		view.Remarks = append(view.Remarks, remark)
	}
	return view
}
