package plan

import (
	"fmt"
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// Sizes are known only when a task runs. So a branch is planned in several orders, each with the
// terms of its cost, and the runtime's estimate.h picks one every time.

// Statistic is the expected number of rows of Relation that agree with a random row in the columns Key.
type Statistic struct {
	ID       int
	Relation *program.Relation
	Key      []int
}

// Estimate is what one part of a pipeline does to the number of bindings.
type Estimate struct {
	Kind      EstimateKind
	Statistic *Statistic
	// Domain, if not nil, describes the column that a join's key comes from. If that has more
	// distinct values than the joined relation, some lookups find nothing.
	Domain *Statistic
	// Arrangement, if not nil, may have to be built first.
	Arrangement *Arrangement
	Bounds      int // comparisons that narrow a join
	// IsDelta says that a join reads only the last round's rows.
	IsDelta bool
	// Step is the DistinctStep of a CutEstimate.
	Step int
}

// EstimateKind says which part of a pipeline an [Estimate] is about.
type EstimateKind uint8

// The kinds of estimate.
const (
	SelectEstimate EstimateKind = iota // constants in the driver
	JoinEstimate
	CheckEstimate
	FoldEstimate // an aggregate, over the relation of the statistic if there is one
	RangeEstimate
	CutEstimate // before a JoinEstimate
)

func (pl *planner) statistic(r *program.Relation, key []int) *Statistic {
	name := fmt.Sprint(r.ID, key)
	if pl.statistics[name] == nil {
		pl.statistics[name] = &Statistic{ID: len(pl.Statistics), Relation: r, Key: key}
		pl.Statistics = append(pl.Statistics, pl.statistics[name])
	}
	return pl.statistics[name]
}

// origin is the column that has bound a variable.
type origin struct {
	relation *program.Relation
	column   int
}

func (b *builder) estimate(e Estimate) {
	if b.aggregate == nil {
		b.estimates = append(b.estimates, e)
	}
}

// domainOf returns nil where the answer could change no choice.
func (b *builder) domainOf(atom *program.Atom, key []int) *Statistic {
	if len(program.PositiveAtoms(b.rule.Body)) < 3 {
		return nil
	}
	for _, column := range key {
		if v, ok := atom.Args[column].(program.Var); ok && b.origins[v].relation != nil {
			return b.planner.statistic(b.origins[v].relation, []int{b.origins[v].column})
		}
	}
	return nil
}

// branch plans up to most join orders: one for each of starts, and then variations,
// beginning with those that differ least from the planner's own choices.
func (pl *planner) branch(most int, starts ...variant) *Branch {
	branch := &Branch{Trigger: pl.unit}
	if first := starts[0]; first.delta != nil {
		branch.Trigger, branch.Rows = first.delta.Relation, JustAddedRows
	} else if first.rows != AllRows {
		branch.Trigger, branch.Rows = first.driver.Relation, first.rows
	}
	most = max(1, min(most, pl.mostOrders, literalsOfOneBranch/(1+len(starts[0].rule.Body))))
	for queue := starts; len(queue) > 0 && len(branch.Orders) < most && pl.ctx.Err() == nil; queue = queue[1:] {
		pipeline, options := pl.pipeline(queue[0])
		branch.Orders = append(branch.Orders, pipeline)
		for decision := len(queue[0].choices); decision < len(options); decision++ {
			for choice := 1; choice < options[decision] && len(queue) <= most; choice++ {
				other := queue[0]
				other.choices = slices.Concat(other.choices, make([]int, decision-len(other.choices)), []int{choice})
				queue = append(queue, other)
			}
		}
	}
	return branch
}

// How many orders a branch may have, and how many literals in all of them.
const (
	literalsOfOneBranch = 256
	ordersFromScratch   = 16
	ordersOfRound       = 8
	ordersOfUpdate      = 3
)
