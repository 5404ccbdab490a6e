package litmus

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Quantifier says in which final states a test expects its proposition to hold.
type Quantifier uint8

// The quantifiers.
const (
	ForAll Quantifier = iota
	Exists
	NotExists
)

var quantifierNames = []string{"forall", "exists", "~exists"}

func (q Quantifier) String() string { return quantifierNames[q] }

// State is a final state as far as a test observes it.
type State struct {
	Text  string // such as "0:r0=1; [x]=2;"
	Holds bool   // the test's proposition
}

// State takes the results of each thread in turn and then the value of each
// location. ok is false if the test's filter leaves the state out.
func (t *Test) State(values []uint64) (state State, ok bool) {
	valueOf := func(v variable) int32 { return int32(values[t.positions[v]]) }
	var parts []string
	for _, v := range t.shown {
		parts = append(parts, fmt.Sprintf("%s=%s;", v, t.formatValue(valueOf(v))))
	}
	return State{strings.Join(parts, " "), t.holds.test(valueOf)}, t.filter.test(valueOf)
}

// variable is a register or a location.
type variable struct {
	thread int
	name   string
}

// shared is the thread of a location. It sorts after all others.
const shared = math.MaxInt

func (v variable) compare(other variable) int {
	return cmp.Or(cmp.Compare(v.thread, other.thread), cmp.Compare(v.name, other.name))
}

func (v variable) String() string {
	if v.thread == shared {
		return "[" + v.name + "]"
	}
	return fmt.Sprintf("%d:%s", v.thread, v.name)
}

type valuation func(variable) int32

// formula is a proposition about a final state.
type formula struct {
	text string
	test func(valuation) bool
}

func truth(value bool) formula {
	return formula{fmt.Sprint(value), func(valuation) bool { return value }}
}

func (f formula) negated() formula {
	return formula{"not (" + f.text + ")", func(v valuation) bool { return !f.test(v) }}
}

// joined returns a formula that has the value decisive if any part has.
func joined(parts []formula, connective string, decisive bool) formula {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.text)
	}
	return formula{strings.Join(texts, connective), func(v valuation) bool {
		return slices.ContainsFunc(parts, func(part formula) bool { return part.test(v) == decisive }) == decisive
	}}
}

func (r *reader) readCondition(tree *file) {
	t := r.test
	t.filter, t.holds = truth(true), truth(true)
	// What only the filter mentions is not shown, so it comes first.
	if tree.Filter != nil {
		t.filter = r.implication(tree.Filter, false)
	}
	for _, p := range tree.Locations {
		r.observed[r.variable(p)] = true
	}
	if tree.Condition != nil {
		t.Quantifier = Quantifier(slices.Index(quantifierNames, tree.Condition.Quantifier))
		t.holds = r.implication(tree.Condition.Proposition, true)
	}
	t.Proposition = t.holds.text
}

func (r *reader) implication(node *implication, shown bool) formula {
	if only := node.Any[0].All[0]; node.Then == nil && len(node.Any) == 1 && len(node.Any[0].All) == 1 &&
		only.Inner != nil && only.Nots == nil {
		return r.implication(only.Inner, shown)
	}
	var alternatives []formula
	for _, conjunction := range node.Any {
		var parts []formula
		for _, part := range conjunction.All {
			parts = append(parts, r.atom(part, shown))
		}
		alternatives = append(alternatives, joined(parts, ` /\ `, false))
	}
	premise := joined(alternatives, ` \/ `, true)
	if node.Then == nil {
		return premise
	}
	conclusion := r.implication(node.Then, shown)
	return formula{premise.text + " => " + conclusion.text, func(v valuation) bool { return !premise.test(v) || conclusion.test(v) }}
}

func (r *reader) atom(node *atom, shown bool) formula {
	negate := len(node.Nots)%2 == 1
	var f formula
	switch {
	case node.Inner != nil:
		if f = r.implication(node.Inner, shown); !negate {
			f.text = "(" + f.text + ")"
		}
	case node.Place != nil:
		observed, value := r.variable(node.Place), r.literal(node.Value)
		r.observed[observed] = shown
		f = formula{fmt.Sprintf("%s=%s", observed, r.test.formatValue(value)), func(v valuation) bool { return v(observed) == value }}
		negate = negate != (node.Relation == "!=" || node.Relation == "<>")
	default:
		f = truth(node.Constant == "true")
	}
	if negate {
		return f.negated()
	}
	return f
}
