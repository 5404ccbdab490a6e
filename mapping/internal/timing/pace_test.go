package timing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/internal/cover"
	"github.com/weft/weft/mapping/internal/netlist"
	"github.com/weft/weft/mapping/internal/timing"
)

// copying returns a loop that starts after an event and makes four accesses in each iteration.
// %doneN.false follows its last store.
func copying(loop int, after string) string {
	return strings.NewReplacer("#", fmt.Sprint(loop), "AFTER", after).Replace(`
		%from# = after i64 AFTER, 0
		%i# = stream slt i64 %from#, 99, 1 in #
		%p# = index ptr $buffer, %i#, 8 in #
		%x# = load i64 %p#, _ in #
		%y# = load i32 %p#, _ in #
		%s# = store i32 %p#, %y#, _ in #
		%t# = store i64 %p#, %x#, %s# in #
		%done# = demux none %i#.phase, %t# in #`)
}

func TestLoopsShareBanksOnlyWhileTheyRunAtOnce(t *testing.T) {
	tests := []struct {
		name, loops, actors string
		intervals           []float64
	}{
		{"in turn", "loop 1\nloop 2", copying(1, "%go") + copying(2, "%done1.false"), []float64{2, 2}},
		{"at once", "loop 1\nloop 2", copying(1, "%go") + copying(2, "%go"), []float64{4, 4}},
		{
			"one beside two in turn", "loop 1\nloop 2\nloop 3",
			copying(1, "%go") + copying(2, "%done1.false") + copying(3, "%go"), []float64{4, 4, 4},
		},
		// The second is thought 6 times shorter, and so runs 4 times slower: 2 + 2/4 cycles of the banks.
		{"a short one beside", "loop 1 trips 60\nloop 2 trips 10", copying(1, "%go") + copying(2, "%go"), []float64{2.5, 10}},
		{"a cold one beside", "loop 1\nloop 2 cold", copying(1, "%go") + copying(2, "%go"), []float64{2 + 2.0/64, 130}},
	}
	f, err := fabric.Open("mesh8x8", []string{"memory.banks=2"})
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range tests {
		text := "weft-graph 1\nhost \"t\"\n%buffer = local ptr 800\nlaunch 0 %buffer\nreturn\ngraph \"t\"\n$buffer = param ptr\n"
		kernel, err := ir.ParseKernel("t.dfg", []byte(text+test.loops+"\n%go = start"+test.actors))
		if err != nil {
			t.Fatal(err)
		}
		catalog := netlist.NewCatalog(f)
		paces := timing.Analyse(cover.Cover(kernel.Graphs[0], catalog), catalog).Paces[1:]
		for i, want := range test.intervals {
			if paces[i].Interval != want {
				t.Errorf("%s: loop %d has %+v, want an interval of %v", test.name, i+1, paces[i], want)
			}
		}
	}
}
