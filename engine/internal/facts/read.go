package facts

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

// Read passes each tuple in the input files of r to visit, which must copy it to
// keep it. Relative names start from dir.
func Read(ctx context.Context, dir string, r *program.Relation, visit func(program.Tuple) error) error {
	for _, file := range r.Inputs {
		if slices.ContainsFunc(r.Columns, func(c program.Column) bool { return c.Type == program.Record }) {
			return ir.Errorf(file.Pos, "%s has a side compound, which cannot be read from a file", r.SourceName()).
				WithRemedy("declare it inline, or insert the tuples from Go")
		}
		if err := readFile(ctx, locate(dir, file), file, r, visit); err != nil {
			return err
		}
	}
	return nil
}

func locate(dir string, file program.File) string {
	if filepath.IsAbs(file.Name) {
		return file.Name
	}
	return filepath.Join(dir, file.Name)
}

func readFile(ctx context.Context, path string, file program.File, r *program.Relation, visit func(program.Tuple) error) error {
	source, err := os.Open(path)
	if err != nil {
		return ir.Errorf(file.Pos, "no facts for %s: %w", r.SourceName(), err).
			WithRemedy("choose their folder with -F, or make an empty file for an empty relation")
	}
	defer func() { _ = source.Close() }() // it was only read
	var tuple program.Tuple
	return eachLine(ctx, path, source, func(l line) error {
		if tuple, err = l.appendTuple(tuple[:0], 0, r, file.Delimiter); err != nil {
			return err
		}
		return visit(tuple)
	})
}

// updatesVersion is a line that an updates file may have.
const updatesVersion = "version 1"

// ReadUpdates reads the steps of an updates file. Each line is a change, as
// "+edge<TAB>1<TAB>2" or the same with "-", a comment that starts with "#", or
// the word "step", which ends a step as the end of the file does. inputs holds
// the input relations by name.
func ReadUpdates(ctx context.Context, filename string, source io.Reader, inputs map[string]*program.Relation) ([][]program.Change, error) {
	var steps [][]program.Change
	var current []program.Change
	err := eachLine(ctx, filename, source, func(l line) error {
		switch {
		case l.text[0] == '#':
			return nil
		case l.text == "step":
			steps, current = append(steps, current), nil
			return nil
		case l.text == updatesVersion:
			return nil
		case strings.HasPrefix(l.text, "version "):
			return l.errorAt(0, "this weft reads only %s of the updates format", updatesVersion)
		}
		change, err := l.change(inputs)
		current = append(current, change)
		return err
	})
	if err != nil {
		return nil, err
	}
	if current != nil {
		steps = append(steps, current)
	}
	return steps, nil
}

func (l line) change(inputs map[string]*program.Relation) (change program.Change, err error) {
	if l.text[0] != '+' && l.text[0] != '-' {
		return change, l.errorAt(0, "a line must be a change that starts with + or -, a comment or the word step")
	}
	name, _, hasFields := strings.Cut(l.text[1:], "\t")
	change = program.Change{Relation: inputs[name], Retract: l.text[0] == '-'}
	switch {
	case change.Relation == nil:
		err = l.errorAt(1, "%.40q is not an input relation", name).WithRemedy("name one with .input, and put a tab after the name")
	case !hasFields:
		err = l.errorAt(len(l.text), "the tuple is missing").WithRemedy("put a tab after the name")
	default:
		change.Tuple, err = l.appendTuple(nil, len("+\t")+len(name), change.Relation, "\t")
	}
	return change, err
}
