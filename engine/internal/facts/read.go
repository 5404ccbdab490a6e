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

// Read passes each tuple in the inputs of r to visit, which must copy it to
// keep it. Relative names start from dir.
func Read(ctx context.Context, dir string, stdin io.Reader, r *program.Relation, visit func(program.Tuple) error) (err error) {
	for _, file := range r.Inputs {
		switch {
		case slices.ContainsFunc(r.Columns, isCompound):
			err = ir.Errorf(file.Pos, "%s has a side compound, which cannot be read from a file", r.SourceName()).
				WithRemedy("declare it inline, or insert the tuples from Go")
		case file.Name != "":
			err = readFile(ctx, locate(dir, file), file, r, visit)
		case stdin == nil:
			err = ir.Errorf(file.Pos, "%s is read from standard input, but there is none", r.SourceName())
		default:
			err = readTuples(ctx, "standard input", stdin, file, r, visit)
		}
		if err != nil {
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
	return readTuples(ctx, path, source, file, r, visit)
}

func readTuples(ctx context.Context, name string, source io.Reader, file program.File, r *program.Relation, visit func(program.Tuple) error) error {
	source, err := unpacked(source)
	if err != nil {
		return ir.Errorf(ir.Position{File: name, Line: 1}, "cannot unpack the file: %w", err)
	}
	var tuple program.Tuple
	reader, awaitsHeader := tupleReader{relation: r, file: file}, file.HasHeader
	return eachLine(ctx, name, source, file.IsQuoted, func(l line) error {
		switch {
		case l.text == "" && len(r.Columns) > 0:
			return nil
		case awaitsHeader:
			awaitsHeader = false
			return nil
		}
		if tuple, err = reader.read(tuple[:0], l, 0); err != nil {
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
	err := eachLine(ctx, filename, source, false, func(l line) error {
		switch {
		case l.text == "" || l.text[0] == '#':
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
		reader := tupleReader{relation: change.Relation, file: program.File{Delimiter: "\t"}}
		change.Tuple, err = reader.read(nil, l, len("+\t")+len(name))
	}
	return change, err
}
