// Package litmus reads litmus tests in herd's C format and turns them into programs.
//
// Each location becomes a global, and each thread a kernel without arguments that
// returns the registers that the test observes. All values are 32-bit integers, pointers too.
package litmus

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/ir/ssa"
)

// The limits on a test.
const (
	maxTextBytes = 64 << 10
	maxNesting   = 100
	maxThreads   = 64
)

// Test is a litmus test. It never changes.
type Test struct {
	Name      string
	Program   *ssa.Program
	Threads   []Thread
	Locations []Location // by name
	// Quantifier and Proposition are the final condition.
	Quantifier  Quantifier
	Proposition string

	objects     []object
	hasPointers bool
	shown       []variable
	positions   map[variable]int // among the values of a state
	filter      formula
	holds       formula
}

// Thread is one of a test's threads.
type Thread struct {
	Func      ssa.FuncID
	Registers []string // that Func returns
}

// Location is a word that threads share. It is the global of the same name.
type Location struct {
	Name    string
	Initial int32
}

// reader collects what a test's text says. It keeps its first error and goes on.
type reader struct {
	test       *Test
	initial    map[variable]int32
	observed   map[variable]bool           // and whether a state shows it
	mentions   map[variable]lexer.Position // of the registers that a state has
	threads    int
	selections int
	err        error
}

// Parse reads a test. A fault in it is an *ir.Error.
func Parse(filename string, text []byte) (*Test, error) {
	if len(text) > maxTextBytes {
		return nil, ir.Errorf(ir.Position{File: filename}, "the test is longer than the limit of %d bytes", maxTextBytes)
	}
	name, screened, err := screen(filename, text)
	if err != nil {
		return nil, err
	}
	tree, err := newParser().ParseBytes(filename, screened)
	if err != nil {
		return nil, syntaxError(err)
	}
	r := &reader{
		test:     &Test{Name: name, positions: map[variable]int{}},
		initial:  map[variable]int32{},
		observed: map[variable]bool{},
		mentions: map[variable]lexer.Position{},
		threads:  len(tree.Threads),
	}
	r.readThreads(tree.Threads)
	r.readInitial(tree.Initial)
	r.readCondition(tree)
	if r.err != nil {
		return nil, r.err
	}
	if r.layOutState(filename); r.err != nil {
		return nil, r.err
	}
	if err := r.link(filename, tree.Threads); err != nil {
		return nil, err
	}
	return r.test, nil
}

func syntaxError(err error) error {
	if unexpected, ok := errors.AsType[*participle.UnexpectedTokenError](err); ok {
		what := strconv.Quote(unexpected.Unexpected.Value)
		if unexpected.Unexpected.EOF() {
			what = "end of the test"
		}
		return ir.Errorf(position(unexpected.Position()), "unexpected %s", what).
			WithRemedy("docs/guides/checking.md says what a litmus test may hold")
	}
	if placed, ok := errors.AsType[participle.Error](err); ok {
		return ir.Errorf(position(placed.Position()), "%s", placed.Message())
	}
	return err
}

func position(pos lexer.Position) ir.Position {
	return ir.Position{File: pos.Filename, Line: int32(pos.Line), Column: int32(pos.Column)}
}

func (r *reader) fail(pos lexer.Position, format string, args ...any) {
	if r.err == nil {
		r.err = ir.Errorf(position(pos), format, args...)
	}
}

func (r *reader) readThreads(threads []*thread) {
	for i, t := range threads {
		if i == maxThreads {
			r.fail(t.Pos, "the test has more threads than the limit of %d", maxThreads)
		}
		if t.Name != "P"+strconv.Itoa(i) {
			r.fail(t.Pos, "thread %s is out of order; call it P%d", t.Name, i)
		}
		for _, p := range t.Params {
			r.checkType(p.Type)
			r.declareObject(p.Name, 0)
		}
	}
}

// readInitial declares all objects first, as one may point to a later one.
func (r *reader) readInitial(entries []*initial) {
	for _, entry := range entries {
		if entry.Type != nil {
			r.checkType(entry.Type)
		}
		if at := entry.Place.Location; at != nil && entry.Type != nil && at.Index != "" {
			r.declareObject(at.Name, r.index(entry.Place.Pos, at.Index, 1, maxElements))
			at.Index = "0"
		} else if at != nil {
			r.declareObject(at.Name, 0)
		}
		for _, l := range entry.Values {
			if l.Address != nil && l.Address.Name != nullName {
				r.declareObject(l.Address.Name, 0)
			}
		}
	}
	for _, entry := range entries {
		for i, l := range entry.Values {
			if i > 0 && entry.Place.Location == nil {
				r.fail(l.Pos, "a register holds one value")
			} else if i > 0 {
				entry.Place.Location.Index = strconv.Itoa(i)
			}
			r.initial[r.variable(entry.Place)] = r.literal(l)
		}
	}
}

func (r *reader) index(pos lexer.Position, text string, least, most int) int {
	index := int(r.number(pos, text))
	if index < least || index > most {
		r.fail(pos, "%s is not from %d to %d", text, least, most)
		return least
	}
	return index
}

// element returns the number of an object that the test has declared, and a place in it.
func (r *reader) element(pos lexer.Position, at *element) (number, index int) {
	if number = r.test.objectNumber(at.Name); number < 0 {
		var names []string
		for _, o := range r.test.objects {
			names = append(names, o.name)
		}
		r.refuseName(pos, "location", at.Name, names)
		return r.declareObject(at.Name, 0), 0
	}
	if at.Index != "" {
		index = r.index(pos, at.Index, 0, max(r.test.objects[number].elements-1, 0))
	}
	return number, index
}

func (r *reader) refuseName(pos lexer.Position, kind, name string, known []string) {
	if r.err == nil {
		r.err = ir.Errorf(position(pos), "there is no %s called %s", kind, name).WithRemedy("%s", suggest.Instead(name, known))
	}
}

const nullName = "NULL"

var intWords = []string{"int", "signed", "volatile", "const", "atomic_int", "int32_t"}

func (r *reader) checkType(t *typeName) {
	for _, word := range t.Words {
		if !slices.Contains(intWords, word) {
			r.fail(t.Pos, "type %s is not supported; use int or atomic_int", word)
		}
	}
}

func (r *reader) variable(p *place) variable {
	if p.Location != nil {
		number, index := r.element(p.Pos, p.Location)
		return variable{shared, r.test.objects[number].words()[index]}
	}
	thread, err := strconv.Atoi(strings.TrimPrefix(p.Thread, "P"))
	if err != nil || thread >= r.threads {
		r.fail(p.Pos, "there is no thread %s", p.Thread)
	}
	r.mentions[variable{thread, p.Register}] = p.Pos
	return variable{thread, p.Register}
}

func (r *reader) literal(l *literal) int32 {
	switch {
	case l.Address == nil:
		return r.number(l.Pos, l.Number)
	case l.Address.Name == nullName:
		return 0
	default:
		number, index := r.element(l.Pos, l.Address)
		r.test.hasPointers = true
		return handleOf(number, index)
	}
}

func (r *reader) number(pos lexer.Position, text string) int32 {
	value, err := strconv.ParseInt(text, 0, 64)
	if err != nil || value < math.MinInt32 || value > math.MaxUint32 {
		r.fail(pos, "%s is not a 32-bit integer", text)
	}
	return int32(value)
}

// layOutState decides which values make a state, and in what order.
func (r *reader) layOutState(filename string) {
	t := r.test
	t.Threads = make([]Thread, r.threads)
	for _, v := range slices.SortedFunc(maps.Keys(r.observed), variable.compare) {
		if r.observed[v] {
			t.shown = append(t.shown, v)
		}
		if v.thread != shared {
			t.positions[v] = len(t.positions)
			t.Threads[v.thread].Registers = append(t.Threads[v.thread].Registers, v.name)
		}
	}
	var names []string
	for _, o := range t.objects {
		names = append(names, o.words()...)
	}
	if len(names) > maxWords {
		r.fail(lexer.Position{Filename: filename}, "the test has more locations than the limit of %d", maxWords)
		return
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		v := variable{shared, name}
		t.positions[v] = len(t.positions)
		t.Locations = append(t.Locations, Location{name, r.initial[v]})
	}
}

func (r *reader) link(filename string, threads []*thread) error {
	built := r.build(filename, threads)
	if r.err != nil {
		return r.err
	}
	module, err := llvm.FromLLIR(built)
	if err != nil {
		return err
	}
	if r.test.Program, err = llvm.Link(module); err != nil {
		return err
	}
	for i, t := range threads {
		r.test.Threads[i].Func, _ = r.test.Program.Func(t.Name)
	}
	return nil
}
