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
}

// numberedRule is a rule, or one that the planner made for it, and its place in Plan.Rules.
type numberedRule struct {
	*program.Rule
	number int
}

// New plans p. Only an incremental plan can take updates after its first step.
func New(ctx context.Context, p *program.Program, incremental bool) (*Plan, error) {
	if err := checkSize(p, incremental); err != nil {
		return nil, err
	}
	pl := &planner{
		ctx:          ctx,
		Plan:         &Plan{Relations: slices.Clone(p.Relations), Shapes: p.Shapes, Incremental: incremental, Services: map[Service]bool{}},
		symbols:      map[string]int{},
		faults:       map[*program.Call]int{},
		arrangements: map[string]*Arrangement{},
	}
	pl.symbol("")
	pl.unit = pl.addRelation("#true", nil)
	pl.unit.Facts = []program.Tuple{{}}

	for _, stratum := range p.Strata {
		var rules []numberedRule
		for _, rule := range stratum.Rules {
			rules = append(rules, numberedRule{rule, len(pl.Rules)})
			pl.Rules = append(pl.Rules, rule)
		}
		if !stratum.Recursive && len(rules) > 0 && stratum.Relations[0].Best != nil {
			pl.planBestOnce(stratum.Relations[0], rules)
		} else {
			pl.planTraceable(stratum.Relations, rules, stratum.Recursive)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return pl.Plan, nil
}

func (pl *planner) addRelation(name string, columns []program.Column) *program.Relation {
	r := &program.Relation{ID: program.RelationID(len(pl.Relations)), Name: name, Columns: columns}
	pl.Relations = append(pl.Relations, r)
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

func (pl *planner) arrangement(r *program.Relation, key []int, sorted bool) *Arrangement {
	name := fmt.Sprint(r.ID, key, sorted)
	if pl.arrangements[name] == nil {
		pl.arrangements[name] = &Arrangement{ID: len(pl.Arrangements), Relation: r, Key: key, Sorted: sorted}
		pl.Arrangements = append(pl.Arrangements, pl.arrangements[name])
	}
	return pl.arrangements[name]
}

func (pl *planner) planStratum(relations []*program.Relation, rules []numberedRule) {
	s := &Stratum{Relations: relations}
	pl.Strata = append(pl.Strata, s)
	for _, rule := range rules {
		s.noteReads(rule.Body)
		if recursive := s.recursiveAtoms(rule.Body); len(recursive) > 0 {
			s.Rounds = append(s.Rounds, pl.round(s, rule, recursive, Insert))
		} else {
			s.Initial = append(s.Initial, pl.task(rule, Insert, pl.fromScratch(rule.Rule)))
		}
	}
	for _, r := range relations {
		// The cost of pruning goes to the first recursive rule for r.
		derives := slices.IndexFunc(s.Rounds, func(task *Task) bool { return task.Head == r })
		if r.Best != nil && derives >= 0 {
			s.Pruning = append(s.Pruning, pl.pruning(r, s.Rounds[derives].Rule)...)
		}
	}
	switch {
	case !pl.Incremental:
	case len(s.Pruning) > 0 && !s.improvesStrictly(rules):
		pl.planRecomputation(s, rules[0].number)
	default:
		for _, rule := range rules {
			pl.planUpdates(s, rule)
		}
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
	return slices.DeleteFunc(positiveAtoms(body), func(atom *program.Atom) bool { return !s.holds(atom.Relation) })
}

// round plans one branch for each recursive atom. When inserting, the atoms after the
// delta see only earlier rows, so that no two branches make the same derivation.
func (pl *planner) round(s *Stratum, rule numberedRule, recursive []*program.Atom, effect Effect) *Task {
	var branches []*Pipeline
	for i, atom := range recursive {
		v := variant{rule: rule.Rule, stratum: s, driver: atom, rows: JustRemovedRows, view: Old}
		if effect == Insert {
			v.rows, v.view, v.earlier = JustAddedRows, Current, recursive[i+1:]
		}
		branches = append(branches, pl.pipeline(v))
	}
	return pl.task(rule, effect, branches...)
}

func (pl *planner) task(rule numberedRule, effect Effect, branches ...*Pipeline) *Task {
	return &Task{Rule: rule.number, Head: rule.Head.Relation, Effect: effect, Branches: branches}
}

// fromScratch plans a rule that reads only complete relations.
func (pl *planner) fromScratch(rule *program.Rule) *Pipeline {
	v := variant{rule: rule}
	if v.star = findStar(rule); v.star == nil {
		v.driver = chooseDriver(rule)
	}
	if v.star == nil && v.driver == nil {
		v.driver = &program.Atom{Relation: pl.unit}
	}
	return pl.pipeline(v)
}
