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
	uses    map[program.Var]int

	// driverStamp is set if the variant supports.
	driverStamp Operand

	slots Slot
	scope
}

// scope is the state of the rule's body or of an aggregate's.
type scope struct {
	ops            []*Op
	bound          map[program.Var]value
	fault          Operand // of the binding so far
	aggregateDepth int
}

// pipeline returns nil once the context has ended, and the plan is then thrown away.
func (pl *planner) pipeline(v variant) *Pipeline {
	if pl.ctx.Err() != nil {
		return nil
	}
	b := &builder{variant: v, planner: pl, canFail: slices.ContainsFunc(v.rule.Body, program.MayFail), uses: countUses(v.rule)}
	b.bound = map[program.Var]value{}
	p := &Pipeline{Rows: v.rows, CanFail: b.canFail}

	var inputs []Slot
	var joined []*program.Atom
	if v.star != nil {
		joined = v.star.atoms
		p.Leapfrog, inputs = b.startFromStar()
	} else {
		joined = []*program.Atom{v.driver}
		p.Driver = v.driver.Relation
		b.startFromDriver()
	}
	b.addBody(slices.DeleteFunc(slices.Clone(v.rule.Body), func(literal program.Literal) bool {
		atom, ok := literal.(*program.Atom)
		return ok && slices.Contains(joined, atom)
	}))

	columns, _ := b.evaluateAll(v.rule.Head.Args)
	hash := b.add(&Op{Kind: Hash, Args: columns}, 1)[0]
	candidate := append([]Operand{hash}, columns...)
	if b.canFail {
		candidate = append(candidate, b.fault)
	}
	p.Steps = cut(inputs, b.ops, candidate, b.slots)
	return p
}

func countUses(rule *program.Rule) map[program.Var]int {
	variables := variablesOf(rule.Head.Args)
	for _, literal := range rule.Body {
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

func (b *builder) startFromDriver() {
	view := b.view
	if b.anyDriver {
		view = Ever
	}
	op := &Op{Kind: Drive, Relation: b.driver.Relation, View: view}
	b.matchAll(b.driver.Args, b.add(op, len(b.driver.Args)), zero)
	if b.supports {
		// An earlier rule may have acquitted the row already.
		state := b.stampOf(op)
		b.driverStamp = b.add(&Op{Kind: Compute, Operator: program.BitAnd, Type: program.Unsigned, Args: []Operand{state, {Bits: ^uint64(1)}}}, 1)[0]
		b.test(program.NotEqual, program.Unsigned, state, b.driverStamp, zero)
	}
}

func (b *builder) stampOf(op *Op) Operand {
	op.Stamp = b.newSlots(1)[0]
	return Operand{Slot: op.Stamp}
}

func (b *builder) startFromStar() (arrangements []*Arrangement, inputs []Slot) {
	inputs = b.newSlots(1 + 2*len(b.star.atoms))
	b.bound[b.star.key] = value{Operand: Operand{Slot: inputs[0]}}
	for i, atom := range b.star.atoms {
		column := slices.IndexFunc(atom.Args, func(arg program.Expr) bool { return isVariable(arg, b.star.key) })
		arrangements = append(arrangements, b.planner.arrangement(atom.Relation, []int{column}, true))

		rest := withoutColumns(atom.Args, []int{column})
		if slices.ContainsFunc(rest, b.matters) {
			scan := &Op{Kind: Scan, Relation: atom.Relation, Args: operandsOf(inputs[1+2*i : 3+2*i])}
			b.matchAll(rest, b.add(scan, len(rest)), zero)
		}
	}
	return arrangements, inputs
}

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
			b.addAtom(literal)
		case *program.Negation:
			op, fault := b.lookup(Exists, &literal.Atom)
			if op.View == Kept {
				op.View = Ever // the tuple must have been absent throughout
			}
			b.test(program.Equal, program.Unsigned, b.add(op, 1)[0], zero, fault)
		case *program.Compare:
			b.addCompare(literal)
		case *program.Assign:
			b.match(literal.Var, b.evaluate(literal.Value))
		case *program.Match:
			record := b.bound[literal.Record]
			b.planner.Services[Unpack] = true
			results := b.add(&Op{Kind: Call, Service: Unpack, Shape: literal.Shape, Args: []Operand{record.Operand}}, 1+len(literal.Fields))
			b.test(program.NotEqual, program.Unsigned, results[0], zero, record.fault)
			b.matchAll(literal.Fields, results[1:], record.fault)
		case *program.Aggregate:
			b.addAggregate(literal)
		}
	}
}

func (b *builder) addAtom(atom *program.Atom) {
	mustBeOlder := b.supports && b.stratum.holds(atom.Relation)
	if b.onlyTests(atom) && !mustBeOlder {
		op, fault := b.lookup(Exists, atom)
		b.test(program.NotEqual, program.Unsigned, b.add(op, 1)[0], zero, fault)
		return
	}
	op, _ := b.lookup(Probe, atom)
	b.matchAll(withoutColumns(atom.Args, op.Key), b.add(op, len(atom.Args)), zero)
	if mustBeOlder {
		b.test(program.Less, program.Unsigned, b.stampOf(op), b.driverStamp, zero)
	}
}

// lookup returns an operation that finds the rows of atom by its known columns.
func (b *builder) lookup(kind OpKind, atom *program.Atom) (op *Op, fault Operand) {
	op = &Op{Kind: kind, Relation: atom.Relation, View: b.view, Key: b.keyOf(atom)}
	if slices.Contains(b.earlier, atom) {
		op.View = Earlier
	}
	if len(op.Key) < len(atom.Args) {
		op.Arrangement = b.planner.arrangement(atom.Relation, op.Key, false)
	}
	var key []program.Expr
	for _, column := range op.Key {
		key = append(key, atom.Args[column])
	}
	op.Args, fault = b.evaluateAll(key)
	return op, fault
}

func (b *builder) addCompare(compare *program.Compare) {
	sides, fault := b.evaluateAll([]program.Expr{compare.Left, compare.Right})
	operands := b.rule.TypeOf(compare.Left)
	if operands == program.Symbol && compare.Op != program.Equal && compare.Op != program.NotEqual {
		operands, sides = program.Number, []Operand{b.call(Order, nil, sides)[1], zero}
	}
	b.test(compare.Op, operands, sides[0], sides[1], fault)
}

func (b *builder) addAggregate(aggregate *program.Aggregate) {
	b.planner.Aggregates = true
	outer := b.scope
	b.scope = scope{bound: maps.Clone(outer.bound), aggregateDepth: outer.aggregateDepth + 1}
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
		b.test(program.NotEqual, program.Unsigned, results[1], zero, result.fault)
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
