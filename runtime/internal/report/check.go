package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/weft/weft/runtime/internal/wording"
	"github.com/weft/weft/sim/explore"
)

// WriteCheck writes the page for a check of the named program.
func WriteCheck(out io.Writer, program string, result *explore.Result) error {
	p := newPage(program)
	p.Setting = "weft check"
	if result.Fault == nil {
		p.Findings = []finding{passed(result)}
		return p.write(out)
	}
	p.Memory = drawFault(result.Fault, p.places)
	p.Findings = []finding{p.describeFault(result.Fault)}
	return p.write(out)
}

func passed(result *explore.Result) finding {
	executions := wording.Grouped(result.Executions)
	if result.Complete {
		return finding{Cause: noFault, Text: "The check is complete, and found no fault in any execution (" + executions + " in all)."}
	}
	return finding{
		Cause: noFault, Text: "The check found no fault, but a limit left some executions out (" + executions + " explored).",
		Advice: "Raise --max-events, --max-steps or --max-executions, or check fewer threads and operations.",
	}
}

func (p *page) describeFault(fault *explore.Fault) finding {
	switch fault.Verdict {
	case explore.Race:
		side := func(a explore.Access) raceSide { return raceSide{a.Thread, a.Write, a.Site} }
		return p.describeRace(fault.Location, side(fault.Accesses[0]), side(fault.Accesses[1]))
	case explore.Deadlock:
		_, waits, _ := strings.Cut(fault.Summary(), "\n")
		f := finding{Cause: deadlock, IsFault: true, Text: "There is a deadlock: every thread that has not ended waits.", Detail: waits}
		for _, wait := range fault.Waits {
			f.mark(p.places.ofSite(wait.Site), fmt.Sprintf("thread %d waits here", wait.Thread))
		}
		return f
	default:
		f := p.failed(fmt.Sprintf("Thread %d can fail: ", fault.Thread), fault.Cause)
		if f.Place == nowhere && fault.Unwritten != nil {
			f.mark(p.places.ofSite(fault.Unwritten.Site), failsHere)
		}
		return f
	}
}

// drawFault keeps the end of a long execution, and the accesses of its race.
func drawFault(fault *explore.Fault, places *places) *execution {
	relations := [...]relation{
		explore.ReadsFrom: readsFrom, explore.ModificationOrder: modificationOrder,
		explore.SynchronizesWith: synchronizesWith, explore.RacesWith: racesWith,
	}
	events, edges := fault.Diagram.Events, fault.Diagram.Edges
	x := &execution{Note: "An execution with the fault. Each event is below its causes, and plain accesses appear only where they race."}
	cutoff := max(len(events)-maxEvents, 0)
	if cutoff > 0 {
		x.Note += fmt.Sprintf(" Cut to the last %s of %s events.", wording.Grouped(maxEvents), wording.Grouped(uint64(len(events))))
	}
	racing := map[int]bool{}
	for _, edge := range edges {
		if edge.Relation == explore.RacesWith {
			racing[edge.From], racing[edge.To] = true, true
		}
	}
	shown := map[int]int{}
	for i, e := range events {
		if i < cutoff && !racing[i] {
			continue
		}
		view := newEventView(e.Thread, e.Site, e.What, places)
		if view.Fault = e.Number == 0; !view.Fault {
			view.When = fmt.Sprintf("%d.%d", e.Thread, e.Number)
		}
		shown[i], x.Events = len(x.Events), append(x.Events, view)
	}
	for _, edge := range edges {
		from, hasFrom := shown[edge.From]
		if to, hasTo := shown[edge.To]; hasFrom && hasTo {
			x.addArrow(arrow{relations[edge.Relation], from, to})
		}
	}
	return x
}
