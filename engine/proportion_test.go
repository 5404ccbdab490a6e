package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/engine"
)

// The graph is a ring with chords, so every edge lies on a cycle through every node.
func TestSmallUpdatesCostFewCycles(t *testing.T) {
	const declarations = ".decl edge(a: number, b: number)\n.input edge\n.decl r(a: number, b: number)\n.output r\n"
	cases := map[string]struct {
		nodes int
		rules string
	}{
		"closure":        {80, "r(x, y) :- edge(x, y). r(x, z) :- r(x, y), edge(y, z)."},
		"shortest paths": {2000, "r(y, min(1)) :- edge(0, y). r(y, min(d + 1)) :- r(x, d), edge(x, y)."},
		"least labels":   {2000, "r(0, min(0)) :- edge(0, _). r(y, min(l)) :- r(x, l), edge(x, y)."},
		"computed head":  {4000, "r(x * x, y * y) :- edge(x, y)."},
		"negation":       {4000, "r(x, y) :- edge(x, y), !edge(y, x)."},
		"aggregate":      {4000, "r(x, n) :- edge(x, _), n = count : edge(x, _)."},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			instance := start(t, compile(t, declarations+c.rules, engine.CompileOptions{}), onCore)
			again := start(t, compile(t, declarations+c.rules, engine.CompileOptions{}), onCore)
			for _, in := range []*engine.Instance{instance, again} {
				for node := range c.nodes {
					succeed(t, in.Queue(edgeChange(node, (node+1)%c.nodes, false)))
					succeed(t, in.Queue(edgeChange(node, (7*node+3)%c.nodes, false)))
				}
				_, err := in.Step(t.Context())
				succeed(t, err)
			}
			for _, retract := range []bool{true, false} {
				succeed(t, again.Queue(edgeChange(c.nodes/2, c.nodes/2+1, retract)))
				step(t, again)
			}
			succeed(t, instance.Close())
			succeed(t, again.Close())
			full := instance.Stats().Cycles
			updates := again.Stats().Cycles - full
			t.Logf("%d cycles for two updates, and %d for a full run", updates, full)
			if updates > full/6 {
				t.Errorf("the updates take %d%% of a full run", 100*updates/full)
			}
		})
	}
}

func TestARecordThatSharesItsPartsIsBounded(t *testing.T) {
	const doubling = `.type Tree = [left: Tree, right: Tree]
.decl r(n: number, t: Tree)
.decl last(t: Tree)
.output last
r(0, nil).
r(n + 1, [t, t]) :- r(n, t), n < %d.
last(t) :- r(%[1]d, t).`
	// A tree of depth n has 2ⁿ⁺¹ - 2 fields.
	for depth, fits := range map[int]bool{19: true, 20: false, 60: false} {
		instance, err := compile(t, fmt.Sprintf(doubling, depth), engine.CompileOptions{}).NewInstance(onCore)
		succeed(t, err)
		_, err = instance.Step(t.Context())
		if refused := err != nil && strings.Contains(err.Error(), "more than 1048576 fields"); refused == fits || (fits && err != nil) {
			t.Errorf("at depth %d: got %v", depth, err)
		}
		succeed(t, instance.Close())
	}
}
