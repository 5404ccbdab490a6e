package ssa

import (
	"testing"

	"gonum.org/v1/gonum/graph/flow"
	"gonum.org/v1/gonum/graph/simple"
	"pgregory.net/rapid"
)

func TestDominatorsAgreeWithGonum(t *testing.T) {
	var d dominators
	rapid.Check(t, func(t *rapid.T) {
		f, graph := &Func{}, simple.NewDirectedGraph()
		connect := func(from, to int) {
			exit := &f.Blocks[from].Exit
			exit.Edges = append(exit.Edges, Edge{To: BlockID(to)})
			if from != to {
				graph.SetEdge(simple.Edge{F: simple.Node(from), T: simple.Node(to)})
			}
		}
		count := rapid.IntRange(2, 30).Draw(t, "blocks")
		for range count {
			f.NewBlock()
		}
		for range rapid.IntRange(0, count).Draw(t, "further edges") {
			connect(rapid.IntRange(0, count-1).Draw(t, "from"), rapid.IntRange(1, count-1).Draw(t, "to"))
		}
		for block := 1; block < count; block++ {
			connect(block-rapid.IntRange(1, block).Draw(t, "distance"), block)
		}
		if err := d.find(f); err != nil {
			t.Fatal(err)
		}
		want, children := flow.Dominators(simple.Node(0), graph), 0
		for block := range count {
			for child := d.firstChild[block]; child != 0; child = d.nextSibling[child] {
				children++
				if parent := want.DominatorOf(int64(child)).ID(); parent != int64(block) {
					t.Fatalf("b%d is under b%d, want b%d", child, block, parent)
				}
			}
		}
		if children != count-1 {
			t.Fatalf("the tree has %d of %d blocks", children+1, count)
		}
	})
}
