package loops

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// Normalise gives each counted loop a [tree.Range], and computes its induction variables
// from the index. No iteration then needs the one before for them.
func Normalise(t *tree.Tree) *tree.Tree {
	// A variable that inner loops advance becomes an induction variable once they are done.
	const maxRounds = 8
	for range maxRounds {
		changed, uses := false, tree.FindUses(t)
		for _, loop := range t.Loops {
			changed = dropInvariants(uses.Carried(loop)) || changed
			changed = normalise(t, loop, uses) || changed
		}
		if !changed {
			break
		}
		t = tree.Rewrite(t, nil)
	}
	return t
}

// dropInvariants replaces the carried values that only ever hold their initial one.
func dropInvariants(carried []*tree.Node) (changed bool) {
	for _, n := range carried {
		if initial := n.Args[0]; initial != nil && isAlways(n, initial, map[*tree.Node]bool{}) {
			n.Become(initial)
			changed = true
		}
	}
	return changed
}

func isAlways(n, value *tree.Node, assumed map[*tree.Node]bool) bool {
	if n == nil || n == value || assumed[n] {
		return true
	}
	assumed[n] = true
	alternatives := n.Alternatives()
	if n.Is(arith.Copy) {
		alternatives = n.Args
	}
	differs := func(alternative *tree.Node) bool { return !isAlways(alternative, value, assumed) }
	return alternatives != nil && !slices.ContainsFunc(alternatives, differs)
}

// progression is a carried value that is start + step×n in iteration n, from 0.
type progression struct {
	carried     *tree.Node
	start, step symbolic.Form
	flags       tree.Flags // that it does not overflow
}

func normalise(t *tree.Tree, loop *tree.Loop, uses *tree.Uses) (changed bool) {
	// The forms of this loop's values are about to change, so no other loop shares the analysis.
	a := symbolic.New(t, symbolic.Options{})
	count, counts := findCount(loop)
	if !counts && loop.Counter == nil {
		return testOwnVariable(t, loop)
	}
	var progressions []progression
	for _, n := range uses.Carried(loop) {
		if p, ok := findProgression(a, n); ok {
			progressions = append(progressions, p)
		}
	}
	if counts {
		first, last, ok := findRange(a, loop, count)
		if !ok {
			return false
		}
		test := loop.Repeat
		t.At(test).Count(loop, arith.Ne, first, last, t.At(test).Int(1))
		test.Become(loop.Repeat)
		changed = true
	}
	bounds, ok := loop.Range()
	if !ok {
		return changed
	}
	for _, p := range progressions {
		changed = p.close(a, bounds, uses.Products(tree.Step{Loop: loop})) || changed
	}
	return changed
}

func findProgression(a *symbolic.Analysis, n *tree.Node) (progression, bool) {
	if n.Kind != tree.Carried || slices.Contains(n.Args, nil) || n.Type.IsFloat() || n.Type == arith.I1 {
		return progression{}, false
	}
	p := progression{carried: n, start: a.Raw(n.Args[0])}
	induction, simple := n.Induction()
	if !simple {
		next := a.Raw(n.Args[1])
		p.step = symbolic.Form{Poly: next.Minus(a.Raw(n).Poly), Needs: next.Needs}
		return p, !a.Varies(p.step.Poly, n.Loop)
	}
	p.step = a.Raw(induction.Step)
	if sign, promised := promisedSign(induction); promised && n.Type.Bits() < 64 {
		outside := n.Region.Parent
		p.start, p.step = a.Exact(n.Args[0], sign, outside), a.Exact(induction.Step, sign, outside)
		p.flags = tree.Flags{NoSigned: sign == symbolic.Signed, NoUnsigned: sign == symbolic.Unsigned}
	}
	p.step.Poly = p.step.Scale(induction.Scale)
	return p, true
}

// promisedSign returns whether the source rules out signed or else unsigned overflow of an induction
// variable, and false if it rules out neither.
func promisedSign(induction tree.Induction) (symbolic.Sign, bool) {
	flags := induction.Next.Flags
	return symbolic.Sign(!flags.NoSigned), flags.NoSigned || flags.NoUnsigned
}

// close replaces the carried value, and the exits that give it out, with their closed forms.
func (p progression) close(a *symbolic.Analysis, bounds tree.Range, exits []*tree.Node) bool {
	first, last := a.Raw(bounds.First), a.Raw(bounds.Last)
	at := func(index poly.Poly) poly.Poly { return p.start.Plus(p.step.Times(index.Minus(first.Poly))) }
	inside, final, after := at(a.Raw(bounds.Index).Poly), at(last.Poly), at(last.Add(1))
	needs := p.start.Needs.And(p.step.Needs).And(first.Needs).And(last.Needs)
	if !inside.Known() || !final.Known() || !after.Known() || !a.Commit(needs) {
		return false
	}
	for _, exit := range exits {
		switch {
		case exit.Kind != tree.Exit:
		case exit.Args[0] == p.carried:
			exit.Become(p.build(a, a.Tree.At(exit), final))
		case exit.Args[0] == p.carried.Args[1] && !exit.Args[0].Is(arith.Select) && exit.Args[0].Kind == tree.Compute:
			exit.Become(p.build(a, a.Tree.At(exit), after))
		}
	}
	p.carried.Become(p.build(a, a.Tree.At(p.carried), inside))
	return true
}

func (p progression) build(a *symbolic.Analysis, b tree.Builder, value poly.Poly) *tree.Node {
	switch t := p.carried.Type; t {
	case arith.Ptr:
		address, _ := a.AsAddress(symbolic.Form{Poly: value})
		return a.BuildAddress(b, address)
	case arith.I64:
		return a.Build(b, value)
	default:
		return b.Compute(arith.Operation{Op: arith.Trunc, Type: arith.I64, To: t}, p.flags, a.Build(b, value))
	}
}
