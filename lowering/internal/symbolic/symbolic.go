// Package symbolic reads a tree's integers and addresses as polynomials, and proves
// inequalities among them. What it cannot prove but a guard can test, it may assume.
package symbolic

import (
	"math"
	"slices"

	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/tree"
)

// Options say how far an analysis goes.
type Options struct {
	// Inductions reads the induction variables of a loop without a range in terms of its
	// iteration number. No node holds that number, so such forms cannot be built.
	Inductions bool
	// Bold allows the assumptions that ordinary calls may well break; see [Belief].
	Bold bool
}

// Analysis remembers what it has found. The nodes that it has seen must keep their values.
type Analysis struct {
	Options
	Tree *tree.Tree

	atoms       []atom // see varOf
	vars        map[atom]poly.Var
	raw         map[*tree.Node]Form
	exact       map[exactKey]Form
	addresses   map[*tree.Node]Address
	facts       map[*tree.Region][]Form
	ranges      map[poly.Var]*valueRange
	knows       map[*tree.Guard]map[*tree.Node]bool
	assumptions map[assumptionKey]*Assumption
	signs       map[signKey]signAnswer
	frozen      bool
	// proofs counts the systems solved, so that no input makes the analysis slow.
	proofs int
}

const maxProofs = 20_000

// New returns an analysis of t.
func New(t *tree.Tree, options Options) *Analysis {
	return &Analysis{
		Options:     options,
		Tree:        t,
		vars:        map[atom]poly.Var{},
		raw:         map[*tree.Node]Form{},
		exact:       map[exactKey]Form{},
		addresses:   map[*tree.Node]Address{},
		facts:       map[*tree.Region][]Form{},
		ranges:      map[poly.Var]*valueRange{},
		knows:       map[*tree.Guard]map[*tree.Node]bool{},
		signs:       map[signKey]signAnswer{},
		assumptions: map[assumptionKey]*Assumption{},
	}
}

// Form is a polynomial that stands for a value, provided that some assumptions hold.
type Form struct {
	poly.Poly
	Needs Needs
}

func (f Form) plus(g Form) Form  { return Form{f.Plus(g.Poly), f.Needs.And(g.Needs)} }
func (f Form) minus(g Form) Form { return Form{f.Minus(g.Poly), f.Needs.And(g.Needs)} }
func (f Form) times(g Form) Form { return Form{f.Times(g.Poly), f.Needs.And(g.Needs)} }
func (f Form) add(c int64) Form  { return Form{f.Add(c), f.Needs} }

func constant(c int64) Form { return Form{Poly: poly.Const(c)} }

// atom is what a variable stands for: the value of a node that forms do not look into,
// or the number, from 0, of a loop's iteration.
type atom struct {
	node     *tree.Node
	unsigned bool
	loop     *tree.Loop
}

// second is set in a variable that stands for its atom's value at the second of two accesses.
const second = 1

func (a *Analysis) formOf(x atom) Form {
	if _, ok := a.vars[x]; !ok {
		if 2*(len(a.atoms)+1)+second > math.MaxUint16 {
			return Form{Poly: poly.Unknown()}
		}
		a.atoms = append(a.atoms, x)
		a.vars[x] = poly.Var(2 * len(a.atoms))
	}
	return Form{Poly: poly.Variable(a.vars[x])}
}

func (a *Analysis) atomOf(v poly.Var) atom { return a.atoms[v/2-1] }

// Node returns the node that v stands for, or nil for an iteration number.
func (a *Analysis) Node(v poly.Var) *tree.Node { return a.atomOf(v).node }

// Region returns where v gets its value.
func (a *Analysis) Region(v poly.Var) *tree.Region {
	if x := a.atomOf(v); x.loop != nil {
		return x.loop.Body
	}
	return a.Node(v).Region
}

// Varies reports whether p can differ between iterations of loop.
func (a *Analysis) Varies(p poly.Poly, loop *tree.Loop) bool {
	return !p.Known() || p.Any(func(v poly.Var) bool { return loop.Body.Contains(a.Region(v)) })
}

// Iteration returns a form that grows by one in each iteration of loop.
func (a *Analysis) Iteration(loop *tree.Loop) Form {
	if r, ok := loop.Range(); ok {
		return a.formOf(atom{node: r.Index})
	}
	return a.formOf(atom{loop: loop})
}

// Deepest returns the one of vars that gets its value last.
func (a *Analysis) Deepest(vars []poly.Var) poly.Var {
	id := func(v poly.Var) int {
		if n := a.Node(v); n != nil {
			return n.ID
		}
		return 0
	}
	return slices.MaxFunc(vars, func(v, w poly.Var) int {
		if deeper := a.Region(v).Depth() - a.Region(w).Depth(); deeper != 0 {
			return deeper
		}
		return id(v) - id(w)
	})
}

// Knows reports whether guard's tests can use n.
func (a *Analysis) Knows(guard *tree.Guard, n *tree.Node) bool {
	if a.knows[guard] == nil {
		a.knows[guard] = map[*tree.Node]bool{}
	}
	return n != nil && guard.Knows(n, a.knows[guard])
}
