// Package suite reads the file that lists the programs of a sweep or a design.
// docs/guides/sweeps.md describes it.
package suite

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/internal/yamltree"
	"github.com/weft/weft/ir"
)

const (
	formatVersion = "1"
	maxPrograms   = 1000
	// Mean stands in a table where a program's name would, for the geometric mean of all.
	Mean = "geomean"
)

// Program says how to build and run one program.
type Program struct {
	Name string // empty for a program that the command line gives
	Dir  string // where it runs
	// Files and Flags are as the suite has them. See [Program.Sources] and [Program.CompilerFlags].
	Files, Flags       []string
	Kernels, Args, Env []string
	Input              string // the file that is its standard input, if any
	Region             string // whose cycles count, if not those of the whole run
}

// IsFile reports whether a command's argument names a suite, and not a program's file.
func IsFile(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}

// sharedKeys may stand at the top, for all programs, and in each program.
var sharedKeys = []string{"flags", "kernels", "args", "env", "input", "region"}

// Parse returns the programs in the file's order. It opens none of the files that they name.
func Parse(filename string, text []byte) ([]Program, error) {
	root, err := yamltree.Parse(filename, text)
	if err != nil {
		return nil, err
	}
	if err := checkTop(root); err != nil {
		return nil, err
	}
	shared, err := refine(Program{Dir: filepath.Dir(filename)}, root)
	if err != nil {
		return nil, err
	}
	var programs []Program
	for _, field := range root.Get("programs").Fields {
		program, err := readProgram(shared, field)
		if err != nil {
			return nil, err
		}
		programs = append(programs, program)
	}
	return programs, nil
}

func checkTop(root *yamltree.Value) error {
	version, programs := root.Get("version"), root.Get("programs")
	switch {
	case programs == nil && root.Get("topology") != nil:
		return ir.Errorf(root.Pos, "this is a fabric, and not a suite").WithRemedy("give it with --fabric")
	case version == nil:
		return ir.Errorf(root.Pos, "the suite has no version").WithRemedy("begin it with \"version: %s\"", formatVersion)
	case version.Text != formatVersion:
		return ir.Errorf(version.Pos, "the suite has version %.70q, but this weft reads only %s", version.Text, formatVersion)
	}
	if err := allow(root, "version", "programs"); err != nil {
		return err
	}
	switch {
	case programs == nil || len(programs.Fields) == 0:
		return ir.Errorf(cmp.Or(programs, root).Pos, "the suite needs a map of programs by name").
			WithRemedy("write, for example, programs: {fir: fir.c}")
	case len(programs.Fields) > maxPrograms:
		return ir.Errorf(programs.Pos, "the suite has more than %d programs", maxPrograms).WithRemedy("split it")
	}
	return nil
}

func allow(v *yamltree.Value, own ...string) error {
	keys := slices.Concat(own, sharedKeys)
	for _, field := range v.Fields {
		if !slices.Contains(keys, field.Key) {
			return ir.Errorf(field.Pos, "unknown key %.70q", field.Key).WithRemedy("%s", suggest.Instead(field.Key, keys))
		}
	}
	return nil
}

// readProgram reads a map of keys, or else just the files.
func readProgram(shared Program, field yamltree.Field) (p Program, err error) {
	if field.Key == Mean || strings.TrimSpace(field.Key) == "" {
		return p, ir.Errorf(field.Pos, "a program cannot be called %q", field.Key).WithRemedy("choose another name")
	}
	if err := allow(field.Value, "files"); err != nil {
		return p, err
	}
	if p, err = refine(shared, field.Value); err != nil {
		return p, err
	}
	files := field.Value
	if files.Shape == yamltree.Map {
		files = files.Get("files")
	}
	if p.Files, err = words(files); err != nil {
		return p, err
	}
	if len(p.Files) == 0 {
		return p, ir.Errorf(field.Pos, "the program %.70q has no files", field.Key).WithRemedy("list them under files")
	}
	p.Name = field.Key
	return p, nil
}

// refine adds the flags and variables of v to those of p. Its other keys replace p's.
func refine(p Program, v *yamltree.Value) (Program, error) {
	for _, field := range v.Fields {
		if !slices.Contains(sharedKeys, field.Key) {
			continue
		}
		given, err := words(field.Value)
		if err != nil {
			return p, err
		}
		switch field.Key {
		case "flags":
			p.Flags = slices.Concat(p.Flags, given)
		case "kernels":
			p.Kernels = given
		case "args":
			p.Args = given
		case "env":
			p.Env, err = slices.Concat(p.Env, given), checkVariables(field.Value.Pos, given)
		case "region":
			p.Region, err = field.Value.Text, checkScalar(field)
		case "input":
			p.Input, err = within(p.Dir, field.Value.Text), checkScalar(field)
		}
		if err != nil {
			return p, err
		}
	}
	return p, nil
}

func checkVariables(pos ir.Position, entries []string) error {
	for _, entry := range entries {
		if strings.Index(entry, "=") < 1 {
			return ir.Errorf(pos, "the variable %.70q is not NAME=VALUE", entry)
		}
	}
	return nil
}

func checkScalar(field yamltree.Field) error {
	if field.Value.Shape != yamltree.Scalar {
		return ir.Errorf(field.Value.Pos, "%s is one name, and not a list", field.Key)
	}
	return nil
}

// words reads a list, or splits a line as a shell would.
func words(v *yamltree.Value) ([]string, error) {
	switch {
	case v == nil:
		return nil, nil
	case v.Shape == yamltree.Map:
		return nil, ir.Errorf(v.Pos, "expected a list, or a line of words")
	case v.Shape == yamltree.Scalar:
		split, err := shellquote.Split(v.Text)
		if err != nil {
			return nil, ir.Errorf(v.Pos, "%s", strings.ToLower(err.Error())).WithRemedy("write the words as a list")
		}
		return split, nil
	}
	var list []string
	for _, item := range v.Items {
		if item.Shape != yamltree.Scalar {
			return nil, ir.Errorf(item.Pos, "expected a word").WithRemedy("put it in quotes")
		}
		list = append(list, item.Text)
	}
	return list, nil
}
