package loops

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
)

func line(number int32) ir.Position { return ir.Position{File: "dir/k.c", Line: number, Column: 3} }

func TestCopiesCountTheirIterationsButShareTheirTime(t *testing.T) {
	outer, inner := line(1), line(2)
	ran := func(source ir.Loop, iterations uint64, cycles, own float64, cause Cause) Loop {
		return Loop{Loop: source, Iterations: iterations, Achieved: 1, Cycles: cycles, OwnCycles: own, Diagnosis: Diagnosis{Cause: cause}}
	}
	// Two copies of a nest, whose inner loop is unrolled 4 times, and then a cautious copy.
	measured := []Loop{
		ran(ir.Loop{Pos: outer}, 10, 1000, 100, InnerLoops),
		ran(ir.Loop{Pos: inner, Parent: 1, Width: 4}, 300, 900, 900, Recurrence),
		ran(ir.Loop{Pos: outer}, 10, 1000, 100, InnerLoops),
		ran(ir.Loop{Pos: inner, Parent: 3, Width: 4}, 300, 900, 900, Recurrence),
		ran(ir.Loop{Pos: outer, Cold: true}, 1, 300, 0, InnerLoops),
		ran(ir.Loop{Pos: inner, Parent: 5}, 600, 300, 300, Ordering),
	}
	g := gatherer{byKey: map[sourceKey]*Source{}}
	g.source(sourceKey{pos: outer}).Remarks = []ir.Remark{{Loop: outer, Kind: ir.Copied, Factor: 2}}
	g.addGraph(0, Profile{Graph: &ir.Graph{}, Cycles: 1300}, measured)

	got := g.source(sourceKey{pos: inner})
	if got.Iterations != 3000 || got.Cautious != 600 || got.Interval() < 0.4 || got.Cycles > 1300 || got.AtATime != 8 || got.Diagnosis.Cause != Recurrence {
		t.Errorf("the inner loop: %+v", got)
	}
	if got := g.source(sourceKey{pos: outer}); got.Iterations != 21 || got.Cycles != 1300 || got.OwnCycles > 200 {
		t.Errorf("the outer loop: %+v", got)
	}
}

func TestCopiesThatTakeTurnsAreNotSaidToOverlap(t *testing.T) {
	copied := Loop{Loop: ir.Loop{Pos: line(1)}, Iterations: 1000, Achieved: 3, Cycles: 3000, OwnCycles: 3000, Diagnosis: Diagnosis{Cause: Recurrence}}
	for cycles, want := range map[uint64]Cause{3000: Recurrence, 12_000: Starvation} {
		g := gatherer{byKey: map[sourceKey]*Source{}}
		source := g.source(sourceKey{pos: line(1)})
		source.Remarks = []ir.Remark{{Loop: line(1), Kind: ir.Copied, Factor: 4}}
		g.addGraph(0, Profile{Graph: &ir.Graph{}, Cycles: cycles}, slices.Repeat([]Loop{copied}, 4))
		if source.Cycles != float64(cycles) || source.Diagnosis.Cause != want {
			t.Errorf("in a launch of %d cycles: %+v", cycles, source)
		}
	}
}

func TestRemarksStayWithTheirVersion(t *testing.T) {
	serial := ir.Remark{Loop: line(1), Kind: ir.Serial, Accesses: [2]ir.Position{line(2), line(3)}}
	whole := ir.Remark{Loop: line(1), Kind: ir.UnrolledWhole, Factor: 3}
	sources := Measure([]Profile{
		{Graph: &ir.Graph{Version: "wide", Remarks: []ir.Remark{whole, whole}}},
		{Graph: &ir.Graph{Version: "cautious", Remarks: []ir.Remark{serial}, Loops: []ir.Loop{{Pos: line(1)}}}},
	}).Sources
	if len(sources) != 2 || sources[0].Version != "wide" || !slices.Equal(sources[0].Phrases(), []string{whole.String()}) {
		t.Fatalf("got %+v", sources)
	}
	if phrase := sources[1].Phrases()[0]; !strings.Contains(phrase, "at k.c:2:3 and k.c:3:3") {
		t.Errorf("the serial loop: %s", phrase)
	}
}
