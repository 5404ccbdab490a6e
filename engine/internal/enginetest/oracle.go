package enginetest

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/engine/internal/check"
	"github.com/weft/weft/engine/internal/facts"
	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/reference"
)

// Oracle follows updates to a program's inputs with the reference evaluator.
type Oracle struct {
	program *program.Program
	inputs  reference.Database
}

// NewOracle returns an oracle whose inputs are empty.
func NewOracle(t testing.TB, source string) *Oracle {
	t.Helper()
	// What these qualifiers do happens before the reference sees a program, so it goes without them.
	source = strings.NewReplacer(") magic\n", ")\n", ") inline\n", ")\n").Replace(source)
	p, err := check.Source(t.Context(), "test.dl", []byte(source), check.Options{})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return &Oracle{p, reference.Database{}}
}

// ReadFacts returns the insertions that the input files in dir stand for.
func (o *Oracle) ReadFacts(t testing.TB, dir string) []Update {
	t.Helper()
	var insertions []Update
	for _, r := range o.program.Relations {
		err := facts.Read(t.Context(), dir, nil, r, func(tuple program.Tuple) error {
			insertions = append(insertions, Update{Relation: r.SourceName(), Tuple: slices.Clone(tuple)})
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return insertions
}

// Step applies updates and evaluates from scratch. It returns the tuples of each
// output relation by its name.
func (o *Oracle) Step(t testing.TB, updates []Update) (map[string][]program.Tuple, error) {
	for _, u := range updates {
		r := o.program.Relations[slices.IndexFunc(o.program.Relations, func(r *program.Relation) bool {
			return r.IsInput() && r.SourceName() == u.Relation
		})]
		o.inputs[r] = slices.DeleteFunc(o.inputs[r], func(tuple program.Tuple) bool { return tuple.Compare(u.Tuple) == 0 })
		if !u.Retract {
			o.inputs[r] = append(o.inputs[r], u.Tuple)
		}
	}
	all, err := reference.Evaluate(t.Context(), o.program, o.inputs)
	outputs := map[string][]program.Tuple{}
	for r, tuples := range all {
		if len(r.Outputs) > 0 {
			outputs[r.Name] = tuples
		}
	}
	return outputs, err
}
