package loops

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// ShortenRecurrences rewrites the updates of carried values so that as little as
// possible lies between one iteration's value and the next's.
func ShortenRecurrences(t *tree.Tree) *tree.Tree {
	// An outer loop's reduction shows only once the inner loop's has its short form.
	const maxRounds = 4
	for range maxRounds {
		uses, changed := tree.FindUses(t), map[*tree.Loop]bool{}
		for _, loop := range slices.Backward(t.Loops) {
			if changed[loop] {
				changed[loop.Outer()] = true
				continue
			}
			for _, n := range uses.Carried(loop) {
				r := newRecurrence(t, uses, n)
				if !loop.Body.IsCold() && n.Args[1] != nil && (r.factorOut() || r.composeLinear() || r.separateExtremum()) {
					changed[loop.Outer()] = true
					t.Remark(loop.Pos, ir.Regrouped, 0)
				}
			}
		}
		if len(changed) == 0 {
			break
		}
		t = tree.Rewrite(t, nil)
	}
	return t
}

// Composes reports whether several updates of n in a row can be made as short as one.
func Composes(t *tree.Tree, uses *tree.Uses, n *tree.Node) bool {
	r := newRecurrence(t, uses, n)
	if n.Args[1] == nil {
		return true
	}
	if update := r.firstUpdate(); update != nil && isAssociative(update, n.Loop) && r.countUpdates(n.Args[1], update) > 0 {
		return true
	}
	return len(r.path(isLinear)) > 0
}

// recurrence is a carried value and the way to its next value.
type recurrence struct {
	tree    *tree.Tree
	uses    *tree.Uses
	carried *tree.Node
	// dependent holds the nodes of the loop that are computed from the carried value.
	dependent map[*tree.Node]bool
}

func newRecurrence(t *tree.Tree, uses *tree.Uses, carried *tree.Node) recurrence {
	r := recurrence{t, uses, carried, map[*tree.Node]bool{}}
	var mark func(n *tree.Node)
	mark = func(n *tree.Node) {
		r.dependent[n] = true
		for _, reader := range uses.Readers(n) {
			isNextIteration := reader.Kind == tree.Carried && reader.Loop == carried.Loop
			if !r.dependent[reader] && carried.Loop.Varies(reader) && !isNextIteration {
				mark(reader)
			}
		}
	}
	mark(carried)
	return r
}

// through returns which operand of a binary operation alone depends on the carried value.
func (r recurrence) through(n *tree.Node) (int, bool) {
	if n.Kind != tree.Compute || len(n.Args) != 2 || r.dependent[n.Args[0]] == r.dependent[n.Args[1]] {
		return 0, false
	}
	return int(arith.Bool(r.dependent[n.Args[1]])), true
}

// innerReduction returns the carried value of an inner loop if exit is the result of its reduction.
func (r recurrence) innerReduction(exit *tree.Node) *tree.Node {
	for _, inner := range r.uses.Carried(exit.Loop) {
		if _, reduces := FindReduction(inner, r.uses); reduces && inner.Args[1] == exit.Args[0] && r.dependent[inner.Args[0]] {
			return inner
		}
	}
	return nil
}

// firstUpdate returns an operation by which the next value comes from the carried one, or nil.
func (r recurrence) firstUpdate() *tree.Node {
	for n := r.carried.Args[1]; n != nil && n != r.carried && r.dependent[n]; {
		alternatives := n.Alternatives()
		if n.Kind == tree.Carried {
			return nil
		}
		if alternatives == nil {
			if _, ok := identityOf(n.Operation); !ok || n.Kind != tree.Compute {
				return nil
			}
			return n
		}
		if n = alternatives[0]; n == r.carried {
			n = alternatives[len(alternatives)-1]
		}
	}
	return nil
}

// What countUpdates gives for a value that is no chain of updates, and the most that it counts.
const (
	notAnUpdate = -1
	maxUpdates  = 256
)

// countUpdates returns the most operations like update that lie between the carried value and n.
func (r recurrence) countUpdates(n, update *tree.Node) int {
	counts := map[*tree.Node]int{r.carried: 0}
	var count func(n *tree.Node) int
	after := func(operand *tree.Node, more int) int {
		if before := count(operand); before != notAnUpdate && before < maxUpdates {
			return before + more
		}
		return notAnUpdate
	}
	count = func(n *tree.Node) int {
		if known, ok := counts[n]; ok {
			return known
		}
		counts[n] = notAnUpdate
		switch {
		case n == nil || !r.dependent[n]:
		case n.Kind == tree.Merge && !r.dependent[n.Branch.Condition], n.Is(arith.Select) && !r.dependent[n.Args[0]]:
			if no, yes := count(n.Alternatives()[0]), count(n.Alternatives()[1]); min(no, yes) != notAnUpdate {
				counts[n] = max(no, yes)
			}
		case n.Kind == tree.Exit:
			if inner := r.innerReduction(n); inner != nil && r.isLike(n.Args[0], update) && r.isOnlyPassedOn(inner) {
				counts[n] = after(inner.Args[0], 2)
			}
		default:
			side, single := r.through(n)
			subtracts := n.Is(arith.Sub) || n.Is(arith.FSub)
			if single && r.isLike(n, update) && (side == 0 || !subtracts) {
				counts[n] = after(n.Args[side], 1)
			}
		}
		return counts[n]
	}
	return count(n)
}

func (r recurrence) isLike(n, update *tree.Node) bool {
	loop := r.carried.Loop
	return n.Operation == update.Operation && isAssociative(n, loop) == isAssociative(update, loop)
}

// isOnlyPassedOn reports whether an inner reduction's operands are free of the carried value.
func (r recurrence) isOnlyPassedOn(inner *tree.Node) bool {
	_, single := r.through(inner.Args[1])
	return single
}

// factorOut turns a chain of one operation, some of them under conditions or in inner
// loops, into one operation on the carried value. A skipped update is one by the identity.
func (r recurrence) factorOut() bool {
	update, next := r.firstUpdate(), r.carried.Args[1]
	if update == nil {
		return false
	}
	count := r.countUpdates(next, update)
	if count < 1 || (count == 1 && next == update) || (count > 1 && !isAssociative(update, r.carried.Loop)) {
		return false
	}
	f := factoring{recurrence: r, Reduction: reductionOf(update), done: map[*tree.Node][]*tree.Node{}}
	f.Flags.Reassociate = f.Flags.Reassociate && isAssociative(update, r.carried.Loop)
	b := r.tree.At(update).In(r.carried.Region)
	operands := []*tree.Node{r.carried, f.CombineAll(b, f.terms(next))}
	if side, _ := r.through(update); side == 1 && count == 1 {
		// The order decides which of two NaNs comes out.
		slices.Reverse(operands)
	}
	if short := b.Compute(f.Operation, f.Flags, operands...); short != next {
		next.Become(short)
	}
	return true
}

type factoring struct {
	recurrence
	Reduction
	done map[*tree.Node][]*tree.Node
}

// terms returns what n combines the carried value with.
func (f factoring) terms(n *tree.Node) []*tree.Node {
	if _, ok := f.done[n]; !ok && n != f.carried {
		f.done[n] = f.findTerms(n)
	}
	return slices.Clip(f.done[n])
}

func (f factoring) findTerms(n *tree.Node) []*tree.Node {
	b := f.tree.At(n)
	switch {
	case n.Kind == tree.Exit:
		// Start the inner reduction from the identity, and combine its result with the old initial value.
		inner := f.innerReduction(n)
		initial, own := inner.Args[0], b.Exit(n.Loop, n.Args[0])
		inner.Args[0], inner.Args[1].Flags = f.Identity(b), f.Flags
		for _, exit := range f.uses.Products(tree.Step{Loop: n.Loop}) {
			if exit.Kind == tree.Exit && exit.Args[0] == inner.Args[1] {
				exit.Become(f.Combine(b, initial, own))
			}
		}
		return append(f.terms(initial), own)
	case n.Alternatives() != nil:
		first, second := f.terms(n.Alternatives()[0]), f.terms(n.Alternatives()[1])
		shared := 0
		for shared < min(len(first), len(second)) && first[shared] == second[shared] && first[shared].Region.Contains(n.Region) {
			shared++
		}
		common := first[:shared:shared]
		first, second = first[shared:], second[shared:]
		if n.Kind == tree.Merge {
			no, yes := f.CombineAll(b.In(n.Branch.Arms[0]), first), f.CombineAll(b.In(n.Branch.Arms[1]), second)
			return append(common, b.Merge(n.Branch, no, yes))
		}
		return append(common, b.Select(n.Args[0], f.CombineAll(b, first), f.CombineAll(b, second)))
	default:
		side, _ := f.through(n)
		return append(f.terms(n.Args[side]), n.Args[1-side])
	}
}

// path returns the operations from the carried value to its next, if they are one chain that all pass test.
func (r recurrence) path(test func(n *tree.Node, side int) bool) []*tree.Node {
	var path []*tree.Node
	for n := r.carried.Args[1]; n != r.carried; {
		side, single := r.through(n)
		if !single || n.Region != r.carried.Region || !test(n, side) {
			return nil
		}
		path, n = append(path, n), n.Args[side]
	}
	slices.Reverse(path)
	return path
}
