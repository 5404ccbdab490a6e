package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/engine"
	checker "github.com/weft/weft/engine/internal/check"
	"github.com/weft/weft/engine/internal/codegen"
	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/tests/testenv"
)

// longRule has a chain of atoms, and two alternatives for each disjunction.
func longRule(atoms, disjunctions int) string {
	var body []string
	for i := range atoms {
		body = append(body, fmt.Sprintf("e(x%d, x%d)", i, i+1))
	}
	for i := range disjunctions {
		body = append(body, fmt.Sprintf("(x%d < 3 ; x%[1]d > 9)", i))
	}
	return ".decl e(x: number, y: number) .input e .decl p(x: number) .output p\np(x0) :- " + strings.Join(body, ", ") + "."
}

func TestPlansAreBounded(t *testing.T) {
	source := longRule(100, 4)
	_, err := engine.Compile(t.Context(), "test.dl", []byte(source), engine.CompileOptions{})
	requireError(t, err, "test.dl:2:1: the plans of the rules up to this one have more than")
	compile(t, source, engine.CompileOptions{SingleStep: true})
}

// fuse is a context that ends once it has been asked so many times.
type fuse struct {
	context.Context
	left int
}

func (f *fuse) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

// stopsWhereverItsContextEnds ends work's context at each of its asks in turn, of which there must be at least fewest.
func stopsWhereverItsContextEnds(t *testing.T, fewest int, work func(context.Context) error) {
	t.Helper()
	for asks := 0; ; asks++ {
		ctx := &fuse{t.Context(), asks}
		err := work(ctx)
		if ctx.left >= 0 {
			if succeed(t, err); asks < fewest {
				t.Errorf("the context was asked only %d times", asks)
			}
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("after %d asks: got %v", asks, err)
		}
	}
}

func TestCompileStopsWhereverItsContextEnds(t *testing.T) {
	source := []byte(closure + " .decl far(x: number, d: number) .output far far(y, min(d + 1)) :- far(x, d), edge(x, y).")
	stopsWhereverItsContextEnds(t, 50, func(ctx context.Context) error {
		p, err := engine.Compile(ctx, "test.dl", source, engine.CompileOptions{})
		if err != nil && p != nil {
			t.Fatalf("a program comes with the error %v", err)
		}
		return err
	})
}

func TestGeneratingCodeStopsWhereverItsContextEnds(t *testing.T) {
	checked := testenv.Must(checker.Source(t.Context(), "test.dl", []byte(closure), checker.Options{}))(t)
	planned := testenv.Must(plan.New(t.Context(), checked, true))(t)
	stopsWhereverItsContextEnds(t, 10, func(ctx context.Context) error {
		_, err := codegen.Generate(ctx, planned, codegen.Simulated)
		return err
	})
}
