package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/engine/internal/program"
)

type planner struct {
	*Plan
	ctx context.Context
	// unit holds one empty tuple, and drives the rules that no atom can.
	unit         *program.Relation
	symbols      map[string]int
	faults       map[*program.Call]int
	arrangements map[string]*Arrangement
	statistics   map[string]*Statistic
	stores       map[storeKey]*program.Relation
	// mostOrders bounds the orders of each branch, so that a large program's plan stays small.
	mostOrders int
	current    *Stratum
}

// numberedRule is a rule, or one that the planner made for it, and its place in Plan.Rules.
type numberedRule struct {
	*program.Rule
	number int
}

// New plans p. Only an incremental plan can take updates after its first step.
func New(ctx context.Context, p *program.Program, incremental bool) (*Plan, error) {
	literals, err := countPlannedLiterals(p, incremental)
	if err != nil {
		return nil, err
	}
	pl := &planner{
		ctx:          ctx,
		Plan:         &Plan{Shapes: p.Shapes, Incremental: incremental, Services: map[Service]bool{}},
		symbols:      map[string]int{},
		faults:       map[*program.Call]int{},
		arrangements: map[string]*Arrangement{},
		statistics:   map[string]*Statistic{},
		stores:       map[storeKey]*program.Relation{},
		mostOrders:   literalsOfAllOrders / max(literals, 1),
	}
	for _, text := range append([]string{""}, p.Symbols...) {
		pl.symbol(text)
	}
	for _, r := range p.Relations {
		pl.register(r)
	}
	pl.unit = pl.addRelation("#true", nil)
	pl.unit.Facts, pl.Changing[pl.unit.ID] = []program.Tuple{{}}, false

	for _, stratum := range p.Strata {
		rules := pl.number(stratum.Rules)
		switch {
		case stratum.DependsOnRounds():
			pl.planByRounds(stratum, rules)
		case stratum.Relations[0].Best != nil:
			pl.planBestOnce(stratum.Relations[0], rules)
		default:
			pl.planTraceable(stratum.Relations, rules, stratum.Recursive)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return pl.Plan, nil
}

func (pl *planner) number(rules []*program.Rule) []numberedRule {
	var numbered []numberedRule
	for _, rule := range rules {
		numbered = append(numbered, numberedRule{rule, len(pl.Rules)})
		pl.Rules = append(pl.Rules, rule)
	}
	return numbered
}

func (pl *planner) register(r *program.Relation) *program.Relation {
	pl.Relations, pl.Changing, pl.Scratch = append(pl.Relations, r), append(pl.Changing, pl.Incremental), append(pl.Scratch, false)
	return r
}

func (pl *planner) addRelation(name string, columns []program.Column) *program.Relation {
	return pl.register(&program.Relation{ID: program.RelationID(len(pl.Relations)), Name: name, Columns: columns})
}

func (pl *planner) addScratch(name string, columns []program.Column) *program.Relation {
	return pl.makeScratch(pl.addRelation(name, columns))
}

func (pl *planner) makeScratch(r *program.Relation) *program.Relation {
	pl.Changing[r.ID], pl.Scratch[r.ID] = false, true
	pl.current.Scratch = append(pl.current.Scratch, r)
	return r
}

func (pl *planner) symbol(text string) Operand {
	if _, ok := pl.symbols[text]; !ok {
		pl.symbols[text] = len(pl.Symbols)
		pl.Symbols = append(pl.Symbols, text)
	}
	return Operand{Bits: uint64(pl.symbols[text])}
}

func (pl *planner) faultWord(call *program.Call) Operand {
	if _, ok := pl.faults[call]; !ok {
		pl.Faults = append(pl.Faults, call)
		pl.faults[call] = len(pl.Faults)
	}
	return Operand{Bits: uint64(pl.faults[call])}
}

// arrangement returns the one with a key and a form. An ordered one ascends by the column first.
func (pl *planner) arrangement(r *program.Relation, key []int, form Form, first int) *Arrangement {
	a := &Arrangement{ID: len(pl.Arrangements), Relation: r, Key: key, Form: form}
	if form == OrderedForm {
		a.Stored = []int{first}
	}
	for column := range r.Columns {
		if !slices.Contains(key, column) && !slices.Contains(a.Stored, column) {
			a.Stored = append(a.Stored, column)
		}
	}
	a.EntryWords = pl.rowWords(r) - len(key)
	name := fmt.Sprint(r.ID, key, form, a.Stored)
	if pl.arrangements[name] == nil {
		pl.arrangements[name], pl.Arrangements = a, append(pl.Arrangements, a)
	}
	return pl.arrangements[name]
}

// planFirstStep begins a stratum with the tasks that evaluate it from scratch.
func (pl *planner) planFirstStep(relations []*program.Relation, rules []numberedRule) *Stratum {
	s := &Stratum{Relations: relations}
	pl.Strata, pl.current = append(pl.Strata, s), s
	for _, rule := range rules {
		s.noteReads(rule.Body)
		switch recursive := s.recursiveAtoms(rule.Body); {
		case rule.Selection != nil && len(recursive) > 0:
			s.Rounds = append(s.Rounds, pl.selection(s, rule))
		case rule.Selection != nil:
			s.Initial = append(s.Initial, pl.selection(s, rule))
		case len(recursive) > 0:
			s.Rounds = append(s.Rounds, pl.round(s, rule, recursive, Insert))
		default:
			s.Initial = append(s.Initial, pl.task(rule, Insert, pl.fromScratch(rule.Rule)))
		}
	}
	return s
}

func (pl *planner) planStratum(relations []*program.Relation, rules []numberedRule) {
	s := pl.planFirstStep(relations, rules)
	for _, rule := range rules {
		if pl.Incremental {
			pl.planUpdates(s, rule)
		}
	}
}

// planByRounds plans a stratum whose rounds must be exactly those that its rules say.
func (pl *planner) planByRounds(stratum *program.Stratum, rules []numberedRule) {
	subsumptions := pl.number(stratum.Subsumptions)
	for _, r := range stratum.Relations {
		isSubsumed := slices.ContainsFunc(subsumptions, func(rule numberedRule) bool { return rule.Head.Relation == r })
		pl.Changing[r.ID] = pl.Changing[r.ID] || r.Best != nil || isSubsumed
	}
	s := pl.planFirstStep(stratum.Relations, rules)
	for _, r := range stratum.Relations {
		if r.Best != nil {
			// The cost of pruning goes to the last rule for r.
			tasks := slices.DeleteFunc(slices.Concat(s.Initial, s.Rounds), func(task *Task) bool { return task.Head != r })
			s.Pruning = append(s.Pruning, pl.pruning(r, tasks[len(tasks)-1].Rule)...)
		}
	}
	s.Pruning = append(s.Pruning, pl.subsumption(s, subsumptions)...)
	for _, rule := range subsumptions {
		s.noteReads(rule.Body)
	}
	switch {
	case !pl.Incremental:
	case s.improvesStrictly(rules):
		for _, rule := range rules {
			pl.planUpdates(s, rule)
		}
	default:
		pl.planRecomputation(s, len(pl.Rules)-1)
	}
}

func (s *Stratum) holds(r *program.Relation) bool { return slices.Contains(s.Relations, r) }

func (s *Stratum) noteReads(body []program.Literal) {
	for atom := range program.Atoms(body) {
		if !s.holds(atom.Relation) && !slices.Contains(s.Reads, atom.Relation) {
			s.Reads = append(s.Reads, atom.Relation)
		}
	}
}

func (s *Stratum) recursiveAtoms(body []program.Literal) []*program.Atom {
	return slices.DeleteFunc(program.PositiveAtoms(body), func(atom *program.Atom) bool { return !s.holds(atom.Relation) })
}

// round plans one branch for each recursive atom. When inserting, the atoms after the
// delta see only earlier rows, so that no two branches make the same derivation.
func (pl *planner) round(s *Stratum, rule numberedRule, recursive []*program.Atom, effect Effect) *Task {
	var branches []*Branch
	for i, atom := range recursive {
		v, most := variant{rule: rule.Rule, stratum: s, driver: atom, rows: JustRemovedRows, view: Old}, ordersOfUpdate
		if effect == Insert {
			v.rows, v.view, v.earlier, most = JustAddedRows, Current, recursive[i+1:], ordersOfRound
		}
		starts := []variant{v}
		if order := rule.Orders[i]; effect == Insert && order != nil {
			starts[0].obey(order)
		} else if effect == Insert {
			starts = append(starts, pl.startsBeforeDelta(v)...)
		}
		branches = append(branches, pl.branch(most, starts...))
	}
	return pl.task(rule, effect, branches...)
}

// startsBeforeDelta returns the variants that start from an earlier stratum's relation, and look the delta up later. That
// pays where a small relation rules out most of what the delta would join with first.
func (pl *planner) startsBeforeDelta(v variant) (starts []variant) {
	if pl.Changing[v.driver.Relation.ID] || len(program.PositiveAtoms(v.rule.Body)) < 3 {
		return nil
	}
	sharesWithDelta := func(x program.Var) bool { return slices.Contains(variablesOf(v.driver.Args), x) }
	for _, atom := range possibleDrivers(v.rule) {
		if !v.stratum.holds(atom.Relation) && !slices.ContainsFunc(variablesOf(atom.Args), sharesWithDelta) && len(starts) < ordersOfRound/3 {
			other := v
			other.delta, other.driver, other.rows = v.driver, atom, AllRows
			starts = append(starts, other)
		}
	}
	return starts
}

// obey makes a variant join its atoms in an order from .plan, unless that is nil.
func (v *variant) obey(order []int) {
	atoms := program.PositiveAtoms(v.rule.Body)
	for _, index := range order {
		v.order = append(v.order, atoms[index])
	}
	if v.order[0] == v.driver {
		return
	}
	v.delta, v.driver, v.rows = v.driver, v.order[0], CurrentRows
	if slices.Contains(v.earlier, v.driver) {
		v.rows = EarlierRows
	}
}

func (pl *planner) task(rule numberedRule, effect Effect, branches ...*Branch) *Task {
	return &Task{Rule: rule.number, Head: rule.Head.Relation, Effect: effect, Branches: branches}
}

// fromScratch plans a rule that reads only complete relations.
func (pl *planner) fromScratch(rule *program.Rule) *Branch {
	if order := rule.Orders[0]; order != nil {
		v := variant{rule: rule}
		v.obey(order)
		return pl.branch(1, v)
	}
	var starts []variant
	if star := findStar(rule); star != nil {
		starts = append(starts, variant{rule: rule, star: star})
	}
	for _, driver := range possibleDrivers(rule) {
		starts = append(starts, variant{rule: rule, driver: driver})
	}
	if starts == nil {
		starts = append(starts, variant{rule: rule, driver: &program.Atom{Relation: pl.unit}})
	}
	return pl.branch(ordersFromScratch, starts...)
}
