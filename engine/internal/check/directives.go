package check

import (
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/engine/internal/syntax"
	"github.com/weft/weft/ir"
)

func (c *checker) applyDirectives(directives []syntax.Directive) {
	writers := map[string]*relation{}
	for _, d := range directives {
		r := c.lookUp(d.Relation)
		if r == nil {
			return
		}
		switch d.Kind {
		case syntax.PrintSize:
			r.PrintSize = true
		case syntax.LimitSize:
			r.Limit = c.limitOf(d)
		case syntax.Input:
			r.Inputs = append(r.Inputs, c.fileOf(d, r))
		case syntax.Output:
			file := c.fileOf(d, r)
			switch earlier := writers[file.Name]; {
			case slices.ContainsFunc(r.Outputs, func(other program.File) bool { return isSameFile(file, other) }):
			case earlier != nil && file.Name != "":
				c.fail(file.Pos, "%s is already the output file of %s", file.Name, earlier.Name)
			default:
				writers[file.Name], r.Outputs = r, append(r.Outputs, file)
			}
		}
	}
}

func isSameFile(a, b program.File) bool {
	a.Pos, b.Pos = ir.Position{}, ir.Position{}
	return reflect.DeepEqual(a, b)
}

func (c *checker) limitOf(d syntax.Directive) int {
	if len(d.Parameters) == 1 && d.Parameters[0].Key.Text == "n" {
		if limit, err := strconv.Atoi(d.Parameters[0].Value); err == nil && limit >= 0 {
			return max(limit, 1)
		}
	}
	c.refuse(d.Relation.Pos, "write it as in: .limitsize r(n=1000)", ".limitsize needs a number of tuples")
	return 0
}

func (c *checker) fileOf(d syntax.Directive, r *relation) program.File {
	file, isStandard := program.File{Pos: d.Relation.Pos}, false
	stream, extension := "stdout", ".csv"
	if d.Kind == syntax.Input {
		stream, extension = "stdin", ".facts"
	}
	for _, p := range d.Parameters {
		switch key := p.Key.Text; key {
		case "IO":
			if isStandard = p.Value == stream; !isStandard && p.Value != "file" {
				c.refuse(p.Key.Pos, "use IO=file or IO="+stream, "IO=%s is not supported", p.Value)
			}
		case "filename":
			file.Name = filepath.Clean(c.oneLine(p))
		case "delimiter":
			file.Delimiter = c.oneLine(p)
		case "headers":
			file.HasHeader = c.isSet(p)
		case "rfc4180":
			file.IsQuoted = c.isSet(p)
		case "compress":
			file.IsCompressed = d.Kind == syntax.Output && p.Value != "false"
		case "columns":
			file.Fields = c.fieldsOf(p, len(r.Columns))
		default:
			c.refuse(p.Key.Pos, "the parameters are IO, filename, delimiter, headers, rfc4180, columns and compress", "unknown parameter %s", key)
		}
	}
	switch {
	case isStandard:
		file.Name, file.IsCompressed = "", false
	case file.Name == "" && file.IsCompressed:
		file.Name = r.Name + extension + ".gz"
	case file.Name == "":
		file.Name = r.Name + extension
	}
	switch {
	case file.IsQuoted && strings.Contains(file.Delimiter, `"`):
		c.fail(file.Pos, "with rfc4180 the delimiter cannot hold a double quote")
	case file.Delimiter == "" && file.IsQuoted:
		file.Delimiter = ","
	case file.Delimiter == "":
		file.Delimiter = "\t"
	}
	return file
}

func (c *checker) oneLine(p syntax.Parameter) string {
	if p.Value == "" || strings.ContainsAny(p.Value, "\r\n") {
		c.fail(p.Key.Pos, "a %s can neither be empty nor hold a line break", p.Key.Text)
	}
	return p.Value
}

func (c *checker) isSet(p syntax.Parameter) bool {
	if p.Value != "true" && p.Value != "false" {
		c.fail(p.Key.Pos, "%s must be true or false", p.Key.Text)
	}
	return p.Value == "true"
}

func (c *checker) fieldsOf(p syntax.Parameter, columns int) []int {
	var fields []int
	for text := range strings.SplitSeq(p.Value, ":") {
		if field, err := strconv.ParseUint(text, 10, 16); err == nil {
			fields = append(fields, int(field))
		}
	}
	if len(fields) < columns || len(fields) != 1+strings.Count(p.Value, ":") {
		c.refuse(p.Key.Pos, `count from 0, as in columns="2:0"`, "columns must list a field for each of the relation's %d columns", columns)
		return nil
	}
	return fields[:columns]
}
