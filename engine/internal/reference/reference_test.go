package reference_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/engine/internal/check"
	"github.com/weft/weft/engine/internal/enginetest"
	"github.com/weft/weft/engine/internal/facts"
	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/reference"
)

func TestCases(t *testing.T) {
	enginetest.EachCase(t, "../../testdata", func(t *testing.T, c enginetest.Case) {
		p, err := check.Source(t.Context(), c.Path, c.Source, check.Options{})
		if err != nil {
			t.Fatal(err)
		}
		inputs := reference.Database{}
		for _, r := range p.Relations {
			err := facts.Read(t.Context(), c.Facts, nil, r, func(tuple program.Tuple) error {
				inputs[r] = append(inputs[r], slices.Clone(tuple))
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
		}
		result, err := reference.Evaluate(t.Context(), p, inputs)
		if err != nil {
			t.Fatal(err)
		}
		var outputs []facts.Output
		for r, tuples := range result {
			outputs = append(outputs, facts.Output{Relation: r, Tuples: slices.Values(tuples)})
		}
		dir := t.TempDir()
		if err := facts.Write(t.Context(), facts.Destination{Dir: dir}, outputs); err != nil {
			t.Fatal(err)
		}
		c.RequireOutput(t, dir)
	})
}
