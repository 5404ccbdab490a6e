package plan

import (
	"maps"
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

// variant is one way to evaluate a rule.
type variant struct {
	rule    *program.Rule
	stratum *Stratum // if its relations should be joined last

	// Either driver or star starts the join. A driver need not be in the rule's body.
	driver *program.Atom
	rows   Rows
	star   *star

	// The driver is seen through view too, unless anyDriver is set.
	view      View
	anyDriver bool
	earlier   []*program.Atom

	// order is that of .plan, or nil.
	order []*program.Atom
	// delta, unless it is nil, sees only the last round's rows although it is not the driver.
	delta *program.Atom
	// choices say which join to take at each point where there are several, counting from the most promising.
	choices []int

	aggregatesFirst bool
	// supports keeps only the derivations of a doubted driver from older tuples of the stratum.
	supports bool
}

// value is an operand and the fault word that says why it is unknown.
type value struct{ Operand, fault Operand }

// builder turns the literals of a variant into operations.
type builder struct {
	variant
	planner *planner
	canFail bool

	// driverStamp is set if the variant supports.
	driverStamp Operand

	// options has the number of joins to choose from at each point so far.
	options   []int
	estimates []Estimate
	origins   map[program.Var]origin
	// joined counts the joins. forgotten is how many variables were no longer needed at the last Distinct,
	// and hasSkipped says that a wildcard has matched since.
	joined, forgotten int
	hasSkipped        bool

	slots Slot
	scope
}

// scope is the state of the rule's body or of an aggregate's.
type scope struct {
	ops       []*Op
	bound     map[program.Var]value
	uses      map[program.Var]int
	fault     Operand // of the binding so far
	aggregate *program.Aggregate
}

// pipeline also returns the number of joins that there were to choose from at each point.
func (pl *planner) pipeline(v variant) (*Pipeline, []int) {
	b := &builder{variant: v, planner: pl, canFail: slices.ContainsFunc(v.rule.Body, program.MayFail), origins: map[program.Var]origin{}}
	b.bound, b.uses = map[program.Var]value{}, countUses(v.rule.Head.Args, v.rule.Body)
	p := &Pipeline{Rows: v.rows, CanFail: b.canFail}

	var inputs []Slot
	var joined []*program.Atom
	if v.star != nil {
		joined = v.star.atoms
		p.Driver = joined[0].Relation
		p.Leapfrog, inputs = b.startFromStar()
	} else {
		joined = []*program.Atom{v.driver}
		p.Driver, inputs = v.driver.Relation, b.startFromDriver()
	}
	b.addBody(slices.DeleteFunc(slices.Clone(v.rule.Body), func(literal program.Literal) bool {
		atom, ok := literal.(*program.Atom)
		return ok && slices.Contains(joined, atom)
	}))

	candidate, _ := b.evaluateAll(v.rule.Head.Args)
	hash := b.add(&Op{Kind: Hash, Args: slices.Clone(candidate)}, 1)[0]
	if b.canFail {
		candidate = append(candidate, b.fault)
	}
	p.Steps, p.Estimates = pl.cut(inputs, b.ops, append(candidate, hash), b.slots), b.estimates
	p.linkCuts()
	return p, b.options
}

// linkCuts tells each CutEstimate its step.
func (p *Pipeline) linkCuts() {
	step := -1
	for i := range p.Estimates {
		if p.Estimates[i].Kind == CutEstimate {
			step += 1 + slices.IndexFunc(p.Steps[step+1:], func(s *Step) bool { return s.Kind == DistinctStep })
			p.Estimates[i].Step = step
		}
	}
}

func countUses(results []program.Expr, body []program.Literal) map[program.Var]int {
	variables := variablesOf(results)
	for _, literal := range body {
		if atom, ok := literal.(*program.Atom); ok {
			variables = append(variables, variablesOf(atom.Args)...)
		} else {
			variables = append(append(variables, program.Reads(literal)...), program.Binds(literal)...)
		}
	}
	uses := map[program.Var]int{}
	for _, v := range variables {
		uses[v]++
	}
	return uses
}

func (b *builder) isBound(v program.Var) bool {
	_, ok := b.bound[v]
	return ok
}

func (b *builder) isFree(v program.Var) bool     { return !b.isBound(v) }
func (b *builder) isDoubtful(v program.Var) bool { return b.bound[v].fault != zero }

func (b *builder) newSlots(count int) []Slot {
	slots := make([]Slot, count)
	for i := range slots {
		b.slots++
		slots[i] = b.slots
	}
	return slots
}

// add appends an operation and returns its results.
func (b *builder) add(op *Op, results int) []Operand {
	op.Results = b.newSlots(results)
	b.ops = append(b.ops, op)
	return operandsOf(op.Results)
}

func (b *builder) startFromDriver() (inputs []Slot) {
	view := b.viewOf(b.driver)
	if b.anyDriver {
		view = Ever
	}
	if constants := b.keyOf(b.driver); len(constants) > 0 {
		b.estimate(Estimate{Kind: SelectEstimate, Statistic: b.planner.statistic(b.driver.Relation, constants)})
	}
	inputs = b.newSlots(b.planner.rowWords(b.driver.Relation))
	state := b.takeRow(b.driver, operandsOf(inputs), view)
	b.hasSkipped = slices.ContainsFunc(b.driver.Args, isWildcard)
	if b.supports {
		// An earlier rule may have acquitted the row already.
		b.driverStamp = b.compute(program.BitAnd, state, Operand{Bits: ^uint64(1)})
		b.test(program.NotEqual, program.Unsigned, state, b.driverStamp, zero)
	}
	return inputs
}

func (b *builder) startFromStar() (arrangements []*Arrangement, inputs []Slot) {
	const sortedWords = 2
	inputs = b.newSlots(1 + 2*len(b.star.atoms))
	b.bound[b.star.key] = value{Operand: Operand{Slot: inputs[0]}}
	for i, atom := range b.star.atoms {
		key := []int{slices.IndexFunc(atom.Args, func(arg program.Expr) bool { return isVariable(arg, b.star.key) })}
		arrangement := b.planner.arrangement(atom.Relation, key, SortedForm, 0)
		arrangements = append(arrangements, arrangement)

		estimate := Estimate{Kind: CheckEstimate, Arrangement: arrangement}
		if slices.ContainsFunc(withoutColumns(atom.Args, key), b.matters) {
			estimate.Kind, estimate.Statistic, estimate.Domain = JoinEstimate, b.planner.statistic(atom.Relation, key), b.domainOf(atom, key)
			entry := b.expand(span{Operand{Slot: inputs[1+2*i]}, Operand{Slot: inputs[2+2*i]}}, sortedWords)
			columns := b.add(&Op{Kind: Fetch, Args: entry[1:], Note: "range of " + atom.Relation.Name}, len(atom.Args))
			b.takeColumns(atom, arrangement.Stored, slices.Delete(columns, key[0], key[0]+1))
		}
		if i == 0 {
			b.origins[b.star.key] = origin{atom.Relation, key[0]}
		} else {
			b.estimate(estimate)
		}
	}
	b.joined++
	return arrangements, inputs
}

func isWildcard(e program.Expr) bool { return isVariable(e, program.Any) }

func isVariable(e program.Expr, v program.Var) bool {
	found, ok := e.(program.Var)
	return ok && found == v
}

// matters reports whether an atom's argument is tested or read.
func (b *builder) matters(arg program.Expr) bool {
	v, ok := arg.(program.Var)
	return !ok || b.uses[v] > 1
}

func withoutColumns(args []program.Expr, columns []int) []program.Expr {
	args = slices.Clone(args)
	for _, column := range columns {
		args[column] = program.Any
	}
	return args
}

func (b *builder) addBody(pending []program.Literal) {
	for len(pending) > 0 {
		switch literal := b.takeNext(&pending).(type) {
		case *program.Atom:
			b.addAtom(literal, &pending)
		case *program.Negation:
			view := b.view
			if view == Kept {
				view = Ever // the tuple must have been absent throughout
			}
			found, _, fault := b.exists(&literal.Atom, view)
			b.test(program.Equal, program.Unsigned, found, zero, fault)
		case *program.Compare:
			b.addCompare(literal)
		case *program.Assign:
			b.match(literal.Var, b.evaluate(literal.Value))
		case *program.Match:
			record := b.bound[literal.Record]
			results := b.callWith(Unpack, int(literal.Shape.ID), []Operand{record.Operand}, len(literal.Fields))
			b.require(results[0], record.fault)
			b.matchAll(literal.Fields, results[1:], record.fault)
		case *program.Range:
			b.addRange(literal)
		case *program.Aggregate:
			b.addAggregate(literal)
		}
	}
}

func (b *builder) addAtom(atom *program.Atom, pending *[]program.Literal) {
	mustBeOlder := b.supports && b.stratum.holds(atom.Relation)
	var state Operand
	if len(b.keyOf(atom)) == len(atom.Args) || b.onlyTests(atom) && !mustBeOlder {
		var found, fault Operand
		found, state, fault = b.exists(atom, b.viewOf(atom))
		b.require(found, fault)
	} else {
		b.offerDistinct(append([]program.Literal{atom}, *pending...))
		state = b.join(atom, pending)
		b.joined, b.hasSkipped = b.joined+1, b.hasSkipped || slices.ContainsFunc(atom.Args, isWildcard)
	}
	if mustBeOlder {
		b.test(program.Less, program.Unsigned, state, b.driverStamp, zero)
	}
}

// offerDistinct lets the runtime drop duplicate bindings before a join, if earlier joins
// have bound something that the rest of the rule does not need.
func (b *builder) offerDistinct(rest []program.Literal) {
	needed, forgotten := countUses(b.rule.Head.Args, rest), 0
	for v := range b.bound {
		if needed[v] == 0 {
			forgotten++
		}
	}
	const widest = 16
	if b.aggregate == nil && b.joined > 0 && (forgotten > b.forgotten || b.hasSkipped) && len(b.bound)-forgotten <= widest {
		b.add(&Op{Kind: Distinct}, 0)
		b.estimate(Estimate{Kind: CutEstimate})
		b.forgotten, b.hasSkipped = forgotten, false
	}
}

func (b *builder) addRange(r *program.Range) {
	bounds, fault := b.evaluateAll(r.Bounds)
	op := &Op{Kind: Range, Type: b.rule.TypeOf(r.Var), Args: make([]Operand, 4)}
	if len(bounds) == 3 {
		op.Detail |= RangeHasStep
	}
	// After a fault the bounds are unknown. Use 0 to 1 by 1, so that one binding carries the fault on.
	for i, bound := range bounds {
		if op.Args[i] = bound; fault != zero {
			op.Args[i] = b.choose(fault, constantWord(min(i, 1)), bound)
		}
	}
	if b.isBound(r.Var) && !b.isDoubtful(r.Var) && fault == zero {
		op.Detail, op.Args[3] = op.Detail|RangeHasWanted, b.bound[r.Var].Operand
	} else {
		b.estimate(Estimate{Kind: RangeEstimate})
	}
	b.match(r.Var, value{b.add(op, 1)[0], fault})
}

func (b *builder) addCompare(compare *program.Compare) {
	sides, fault := b.evaluateAll([]program.Expr{compare.Left, compare.Right})
	operands := b.rule.TypeOf(compare.Left)
	if operands == program.Symbol && compare.Op != program.Equal && compare.Op != program.NotEqual {
		operands, sides = program.Number, []Operand{b.call(Order, 0, sides)[1], zero}
	}
	b.test(compare.Op, operands, sides[0], sides[1], fault)
}

func (b *builder) addAggregate(aggregate *program.Aggregate) {
	estimate := Estimate{Kind: FoldEstimate}
	if atoms := program.PositiveAtoms(aggregate.Body); len(atoms) > 0 {
		estimate.Statistic = b.planner.statistic(atoms[0].Relation, nil)
	}
	b.estimate(estimate)
	outer := b.scope
	b.scope = scope{bound: maps.Clone(outer.bound), uses: countUses([]program.Expr{aggregate.Value}, aggregate.Body), aggregate: aggregate}
	op := &Op{Kind: Aggregate, Fold: aggregate.Fold, Type: b.rule.TypeOf(aggregate.Value)}
	for _, v := range aggregate.Group {
		op.Args = append(op.Args, outer.bound[v].Operand)
		// If the group is unknown then so is the result, whatever the body does with it.
		b.bound[v] = value{Operand: outer.bound[v].Operand}
	}
	b.addBody(slices.Clone(aggregate.Body))
	op.Contribution = []Operand{b.evaluate(aggregate.Value).Operand, b.fault}
	op.Body = b.ops
	b.scope = outer

	results := b.add(op, 3)
	result := value{Operand: results[0]}
	if program.MayFail(aggregate) {
		result.fault = b.noteFault(results[2])
	}
	for _, v := range aggregate.Group {
		result.fault = b.eitherFault(b.bound[v].fault, result.fault)
	}
	if aggregate.Fold != program.FoldSum {
		b.require(results[1], result.fault)
	}
	b.match(aggregate.Result, result)
}

func (b *builder) matchAll(patterns []program.Expr, words []Operand, fault Operand) {
	for i, pattern := range patterns {
		b.match(pattern, value{words[i], fault})
	}
}

// match binds a free variable, and tests any other pattern.
func (b *builder) match(pattern program.Expr, found value) {
	v, isVar := pattern.(program.Var)
	if isVar && v == program.Any {
		return
	}
	if isVar && b.isFree(v) {
		b.bound[v] = found
		return
	}
	expected := b.evaluate(pattern)
	b.test(program.Equal, program.Unsigned, expected.Operand, found.Operand, b.eitherFault(expected.fault, found.fault))
	if isVar && expected.fault != zero {
		// A second way to bind the variable makes it known where the first has failed.
		b.bound[v] = value{b.choose(expected.fault, found.Operand, expected.Operand), b.choose(expected.fault, found.fault, zero)}
	}
}

func (b *builder) test(comparison program.Comparison, operands program.Type, left, right, fault Operand) {
	b.add(&Op{Kind: Test, Comparison: comparison, Type: operands, Args: []Operand{left, right, fault}}, 0)
}
