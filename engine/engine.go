// Package engine compiles Datalog programs to LLVM IR and runs them, on the
// simulated fabric or on real threads. docs/guides/datalog.md defines the language.
//
// [Compile] gives a [Program], from which any number of independent instances
// can be made. An [Instance] queues insertions and retractions, and each step
// reports the net changes of the output relations.
package engine

import (
	"context"
	"io"

	"github.com/weft/weft/engine/internal/check"
	"github.com/weft/weft/engine/internal/codegen"
	"github.com/weft/weft/engine/internal/facts"
	"github.com/weft/weft/engine/internal/machine"
	"github.com/weft/weft/engine/internal/plan"
	"github.com/weft/weft/engine/internal/program"
)

// CompileOptions controls compilation. The zero value is ready to use.
type CompileOptions struct {
	// SingleStep leaves out the kernels for updates. The program is then quicker
	// to map or build, but each instance takes only one step.
	SingleStep bool
	// Includes are the folders in which #include looks after that of the including file.
	Includes []string
	// Macros are defined before the program is read, each as NAME or NAME=VALUE.
	Macros []string
}

// Program is a compiled Datalog program. It is safe for concurrent use.
type Program struct {
	checked    *program.Program
	plan       *plan.Plan
	singleStep bool
	inputs     map[string]*program.Relation
}

// Compile checks and plans a program. A fault in the
// source is an *ir.Error, whose position carries filename.
func Compile(ctx context.Context, filename string, source []byte, options CompileOptions) (*Program, error) {
	checked, err := check.Source(ctx, filename, source, check.Options{Includes: options.Includes, Macros: options.Macros})
	if err != nil {
		return nil, err
	}
	planned, err := plan.New(ctx, checked, !options.SingleStep)
	if err != nil {
		return nil, err
	}
	p := &Program{checked: checked, plan: planned, singleStep: options.SingleStep, inputs: map[string]*program.Relation{}}
	for _, r := range checked.Relations {
		if r.IsInput() {
			p.inputs[r.SourceName()] = r
		}
	}
	return p, nil
}

// Warnings returns a line, with its position, for each part of the program that
// may not mean what its author expects, such as a relation that is always empty.
func (p *Program) Warnings() []string {
	var lines []string
	for _, warning := range p.checked.Warnings {
		lines = append(lines, warning.Error())
	}
	return lines
}

// Explain describes the strata and the plan of each rule, for a person to read.
func (p *Program) Explain() string { return p.plan.Explain() }

// LLVM returns the whole program as one module of LLVM text.
func (p *Program) LLVM() string {
	compiled, _ := machine.Compile(context.Background(), p.plan, codegen.Simulated) // fails only when it is cancelled
	return compiled.LLVM()
}

// ReadUpdates reads an updates file, and returns the changes of each step.
func (p *Program) ReadUpdates(ctx context.Context, filename string, source io.Reader) ([][]Change, error) {
	steps, err := facts.ReadUpdates(ctx, filename, source, p.inputs)
	if err != nil {
		return nil, err
	}
	result := make([][]Change, len(steps))
	for i, step := range steps {
		for _, change := range step {
			result[i] = append(result[i], Change{change.Relation.SourceName(), wrap(change.Tuple), change.Retract})
		}
	}
	return result, nil
}
