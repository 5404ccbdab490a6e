package enginetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/weft/weft/engine/internal/program"
)

// Random is a stratified program that ends, and some steps of changes to its inputs.
type Random struct {
	Source string
	// Gringo is the same program in gringo's language, if it is portable.
	Gringo string
	Steps  [][]Update
}

// Update inserts or retracts a tuple of an input relation.
type Update struct {
	Relation string
	Tuple    program.Tuple
	Retract  bool
}

// Dialect says what a random program may use.
type Dialect uint8

// The dialects.
const (
	// Portable keeps to what gringo has too: small integers, symbols and records.
	Portable Dialect = iota
	// Full adds the other types, string functions, recursive aggregates, calls that fail, and the rest of the language.
	Full
)

type columnType string

const (
	number   columnType = "number"
	symbol   columnType = "symbol"
	unsigned columnType = "unsigned"
	float    columnType = "float"
	pair     columnType = "Pair"
	list     columnType = "List"
	figure   columnType = "Figure"
)

const recordTypes = ".type Pair = [n: number, s: symbol]\n.type List = [first: number, rest: List]\n" +
	".type Figure = Dot {} | Line {n: number} | Label {s: symbol, n: number}\n"

func (t columnType) isRecord() bool { return t == pair || t == list || t == figure }

type relation struct {
	name    string
	columns []columnType
}

type generator struct {
	*rand.Rand
	dialect        Dialect
	source, gringo strings.Builder
	inputs         []relation
	complete       []relation // those of earlier strata
	names          int
}

// NewRandom returns the program for a seed.
func NewRandom(seed uint64, dialect Dialect) Random {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(dialect))), dialect: dialect}
	g.source.WriteString(recordTypes)
	g.addInput(g.declare(number, number))
	for range 1 + g.IntN(2) {
		g.addInput(g.declare(g.columns(g.scalarType)...))
	}
	g.complete = slices.Clone(g.inputs)
	for range 2 + g.IntN(2) {
		g.complete = append(g.complete, g.stratum()...)
	}
	return Random{Source: g.source.String(), Gringo: g.gringo.String(), Steps: g.steps()}
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

// exotic is a chance that the portable dialect never takes.
func (g *generator) exotic(percent int) bool { return g.dialect == Full && g.chance(percent) }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) scalarType() columnType {
	if g.exotic(12) {
		return pick(g, unsigned, float)
	}
	return pick(g, number, number, number, symbol)
}

func (g *generator) anyType() columnType {
	if g.exotic(8) {
		return figure
	}
	if g.chance(15) {
		return pick(g, pair, list)
	}
	return g.scalarType()
}

func (g *generator) columns(next func() columnType) []columnType {
	columns := make([]columnType, pick(g, 0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 3, 3))
	for i := range columns {
		columns[i] = next()
	}
	return columns
}

func (g *generator) declare(columns ...columnType) relation { return g.declareAs("", columns...) }

func (g *generator) declareAs(qualifier string, columns ...columnType) relation {
	r := relation{g.name("r"), columns}
	attributes := make([]string, len(columns))
	for i, t := range columns {
		attributes[i] = fmt.Sprintf("c%d: %s", i, t)
	}
	fmt.Fprintf(&g.source, ".decl %s(%s)%s\n", r.name, strings.Join(attributes, ", "), qualifier)
	// These two take effect only where the relation is not output.
	if isHidden := qualifier == " magic" || qualifier == " inline"; !isHidden && g.chance(90) {
		fmt.Fprintf(&g.source, ".output %s\n", r.name)
	}
	return r
}

func (g *generator) addInput(r relation) {
	fmt.Fprintf(&g.source, ".input %s\n", r.name)
	g.inputs = append(g.inputs, r)
}

func (g *generator) write(rule text) {
	g.source.WriteString(rule.datalog + ".\n")
	g.gringo.WriteString(rule.gringo + ".\n")
}

func (g *generator) stratum() []relation {
	switch {
	case g.exotic(15):
		return g.recursiveBest()
	case g.exotic(25):
		return []relation{pick(g, g.equivalence, g.choice, g.subsumed, g.numbered, g.limited, g.component)()}
	case g.chance(15):
		return []relation{g.headAggregate()}
	}
	var members []relation
	for range pick(g, 1, 1, 2) {
		members = append(members, g.declareAs(g.qualifier(), g.columns(g.anyType)...))
	}
	for _, r := range members {
		g.rule(r, nil)
		for range g.IntN(3) {
			g.rule(r, members)
		}
		if g.chance(15) {
			g.write(apply(r.name, each(r.columns, g.constant)...))
		}
		if g.chance(15) && !slices.ContainsFunc(r.columns, columnType.isRecord) {
			g.addInput(r)
		}
	}
	return members
}

// value draws from so few values that joins match and updates collide.
func (g *generator) value(t columnType) program.Value {
	switch t {
	case symbol:
		return program.SymbolValue(pick(g, "", "a", "ab", "é b", "12"))
	case unsigned:
		return program.UnsignedValue(pick[uint64](g, 0, 1, 2, 65, math.MaxUint64))
	case float:
		return program.FloatValue(pick(g, 0, 0.1, -1.25, 3, 1e200))
	}
	if g.exotic(2) {
		return program.NumberValue(pick[int64](g, math.MinInt64, math.MaxInt64))
	}
	return program.NumberValue(g.Int64N(6) - 1)
}

func (g *generator) steps() [][]Update {
	var past []Update
	insertion := func(r relation) Update {
		past = append(past, Update{Relation: r.name, Tuple: each(r.columns, g.value)})
		return past[len(past)-1]
	}
	steps := make([][]Update, 6)
	for _, r := range g.inputs {
		for range 3 + g.IntN(12) {
			steps[0] = append(steps[0], insertion(r))
		}
	}
	for i := range steps[1:] {
		retractions := pick(g, 0, 50, 50, 100) // percent
		for range pick(g, 1, 1, 3, 6, 20) {
			update := pick(g, past...)
			if update.Retract = g.chance(retractions); !update.Retract {
				update = insertion(pick(g, g.inputs...))
			}
			steps[i+1] = append(steps[i+1], update)
		}
	}
	return steps
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
