package emit

import (
	"context"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

func (e *emitter) emitBranch(ctx context.Context, branch *tree.Branch) error {
	before := e.frontiers
	var after [2][]frontier
	for _, side := range []int{1, 0} {
		e.frontiers = slices.Clone(before)
		first := e.events
		if err := e.emitRegion(ctx, branch.Arms[side]); err != nil {
			return err
		}
		e.born[branch.Arms[side]] = tree.Span{From: int(first), To: int(e.events)}
		after[side] = e.frontiers
	}
	e.frontiers = before
	if branch.Counts != ir.CountsNothing {
		e.count(branch.Counts, e.activation(branch.Arms[1]), branch.Pos)
	}
	for i := range before {
		if !slices.Equal(after[0][i], before[i]) || !slices.Equal(after[1][i], before[i]) {
			e.frontiers[i] = e.mergeFrontiers(branch, e.awaited(after[0][i]), e.awaited(after[1][i]))
		}
	}
	return nil
}

// mergeFrontiers keeps the marks that both arms left alone, and merges the rest.
func (e *emitter) mergeFrontiers(branch *tree.Branch, no, yes frontier) frontier {
	common, onlyNo := no.split(yes.has)
	_, onlyYes := yes.split(no.has)
	if len(onlyNo)+len(onlyYes) == 0 {
		return no
	}
	token := e.mux(branch, arith.None, e.join(onlyNo, branch.Arms[0]), e.join(onlyYes, branch.Arms[1]))
	return append(common, standIn(token, slices.Concat(onlyNo, onlyYes)))
}

func (e *emitter) mux(branch *tree.Branch, t arith.Type, no, yes value) value {
	region := branch.Arms[0].Parent
	selector := e.asToken(e.use(branch.Condition, region), region, branch.Pos)
	id, fresh := e.share(region, ir.Actor{Kind: ir.Mux, Type: t, Pos: branch.Pos}, selector, no, yes)
	if fresh {
		e.owners[id] = branch.Arms[0]
		e.follows[id] = e.followedByMux(branch, selector, [2]value{no, yes})
	}
	return e.output(id, 0, region)
}
