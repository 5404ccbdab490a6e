package facts

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/engine/internal/program"
)

// maxRecordDepth bounds the nesting of records in a file.
const maxRecordDepth = 10_000

// field is the text of one value, and where it starts in its line.
type field struct {
	text   string
	offset int
}

// tupleReader parses the lines of one file.
type tupleReader struct {
	relation *program.Relation
	file     program.File
	fields   []field
}

// read parses a line from offset on.
func (t *tupleReader) read(tuple program.Tuple, l line, offset int) (program.Tuple, error) {
	r := t.relation
	if len(r.Columns) == 0 {
		return tuple, nil
	}
	if err := t.split(l, offset); err != nil {
		return nil, err
	}
	if wanted := len(r.Columns); t.file.Fields == nil && len(t.fields) != wanted {
		last := t.fields[min(wanted, len(t.fields))-1]
		return nil, l.errorAt(last.offset+len(last.text), "%s has %d columns, but the line has %d: %.60q",
			r.SourceName(), wanted, len(t.fields), l.text).WithRemedy("the delimiter is %q", t.file.Delimiter)
	}
	for i, column := range r.Columns {
		if t.file.Fields != nil {
			i = t.file.Fields[i]
		}
		if i >= len(t.fields) {
			return nil, l.errorAt(len(l.text), "column %s of %s is field %d, counting from 0, but the line has only %d",
				column.Name, r.SourceName(), i, len(t.fields)).WithRemedy("the delimiter is %q", t.file.Delimiter)
		}
		value, err := parseField(t.fields[i].text, column)
		if err != nil {
			return nil, l.errorAt(t.fields[i].offset, "column %s of %s: %w", column.Name, r.SourceName(), err).
				WithRemedy("numbers have 64 bits and no padding; for a header add headers=true, and for quotes rfc4180=true")
		}
		tuple = append(tuple, value)
	}
	return tuple, nil
}

func (t *tupleReader) split(l line, offset int) error {
	for t.fields = t.fields[:0]; offset <= len(l.text); offset += len(t.file.Delimiter) {
		rest := l.text[offset:]
		text, _, _ := strings.Cut(rest, t.file.Delimiter)
		length := len(text)
		switch {
		case t.file.IsQuoted && strings.HasPrefix(rest, `"`):
			text, length = unquoteField(rest)
			if length < 0 || length < len(rest) && !strings.HasPrefix(rest[length:], t.file.Delimiter) {
				return l.errorAt(offset, "this field's quotes must end just before a delimiter or the end of a line").
					WithRemedy(`write a quote inside a field as ""`)
			}
		case t.holdsRecord(len(t.fields)):
			length = lengthOfRecord(rest, t.file.Delimiter)
			text = rest[:length]
		}
		t.fields, offset = append(t.fields, field{text, offset}), offset+length
	}
	return nil
}

func (t *tupleReader) holdsRecord(column int) bool {
	if t.file.Fields != nil {
		column = slices.Index(t.file.Fields, column)
	}
	return column >= 0 && column < len(t.relation.Columns) && t.relation.Columns[column].Type == program.Record
}

// unquoteField returns the length -1 if the quotes do not end.
func unquoteField(quoted string) (text string, length int) {
	for length = 1; ; length++ {
		end := strings.IndexByte(quoted[length:], '"')
		if end < 0 {
			return "", -1
		}
		if length += end + 1; !strings.HasPrefix(quoted[length:], `"`) {
			return strings.ReplaceAll(quoted[1:length-1], `""`, `"`), length
		}
	}
}

// lengthOfRecord finds the first delimiter outside all brackets.
func lengthOfRecord(text, delimiter string) int {
	if !strings.ContainsAny(delimiter, ", ") {
		record, _, _ := strings.Cut(text, delimiter)
		return len(record)
	}
	depth := 0
	for i := range len(text) {
		switch {
		case depth == 0 && strings.HasPrefix(text[i:], delimiter):
			return i
		case text[i] == '[' || text[i] == '(':
			depth++
		case text[i] == ']' || text[i] == ')':
			depth--
		}
	}
	return len(text)
}

func parseField(text string, column program.Column) (program.Value, error) {
	if column.Type != program.Record {
		return parseScalar(text, column.Type)
	}
	if isCompound(column) {
		return program.Value{}, errors.New("a side compound cannot be read from a file")
	}
	p := recordParser{rest: text}
	value := p.structure(column.Shapes, 1)
	if p.skipSpace(); p.rest != "" {
		p.fail("the end of the field")
	}
	return value, p.err
}

func isCompound(column program.Column) bool {
	return column.Type == program.Record && (column.Shapes == nil || column.Shapes[0].Form == program.CompoundForm)
}

func parseScalar(text string, t program.Type) (program.Value, error) {
	if t == program.Symbol {
		return program.SymbolValue(text), nil
	}
	value, err := program.ParseNumeral(text, t)
	if errors.Is(err, strconv.ErrSyntax) && t == program.Float && !strings.Contains(text, "_") {
		// Files come from many tools, which also write Infinity, NaN and 0x1p-3.
		var f float64
		f, err = strconv.ParseFloat(text, 64)
		value = program.FloatValue(f)
	}
	switch {
	case err == nil:
		return value, nil
	case errors.Is(err, strconv.ErrRange):
		return value, fmt.Errorf("%.40q is out of range for type %s", text, t)
	default:
		return value, fmt.Errorf("%.40q is not of type %s", text, t)
	}
}

// recordParser reads records and branches as they are written out. A symbol inside one may be in double quotes.
type recordParser struct {
	rest string
	err  error
}

func (p *recordParser) fail(expected string) {
	if p.err == nil {
		p.err = fmt.Errorf("expected %s at %.40q", expected, p.rest)
	}
}

func (p *recordParser) skipSpace() { p.rest = strings.TrimLeft(p.rest, " \t") }

func (p *recordParser) accept(text string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, text)
	return found
}

func (p *recordParser) expect(text string) {
	if !p.accept(text) {
		p.fail("'" + text + "'")
	}
}

// until takes the text before the first of some characters.
func (p *recordParser) until(stops string) (text string) {
	end := strings.IndexAny(p.rest, stops)
	if end < 0 {
		end = len(p.rest)
	}
	text, p.rest = p.rest[:end], p.rest[end:]
	return text
}

func (p *recordParser) structure(shapes []*program.Shape, depth int) program.Value {
	if depth > maxRecordDepth {
		p.fail(fmt.Sprintf("at most %d levels of records", maxRecordDepth))
	}
	if shapes[0].Form == program.RecordForm {
		if p.accept("nil") {
			return program.RecordValue(nil, nil)
		}
		p.expect("[")
		return p.fields(shapes[0], "]", depth)
	}
	p.expect("$")
	name := p.until("(),] \t")
	at := slices.IndexFunc(shapes, func(s *program.Shape) bool { return s.Name == name })
	switch {
	case at < 0:
		p.rest = name + p.rest
		p.fail("a branch such as " + shapes[0].Name)
		return program.Value{}
	case p.accept("("):
		return p.fields(shapes[at], ")", depth)
	case len(shapes[at].Fields) > 0:
		p.fail("'('")
	}
	return program.RecordValue(shapes[at], nil)
}

func (p *recordParser) fields(shape *program.Shape, closing string, depth int) program.Value {
	fields := make(program.Tuple, len(shape.Fields))
	for i, t := range shape.Fields {
		if i > 0 {
			p.expect(",")
		}
		switch p.skipSpace(); {
		case p.err != nil:
		case t == program.Record:
			fields[i] = p.structure(shape.Nested[i], depth+1)
		case t == program.Symbol && strings.HasPrefix(p.rest, `"`):
			fields[i] = program.SymbolValue(p.quoted())
		case t == program.Symbol:
			fields[i] = program.SymbolValue(p.until("," + closing))
		default:
			fields[i], p.err = parseScalar(p.until(", \t"+closing), t)
		}
	}
	p.expect(closing)
	return program.RecordValue(shape, fields)
}

// quoted reads a symbol in which a backslash escapes a quote or a backslash.
func (p *recordParser) quoted() string {
	var text strings.Builder
	for p.rest = p.rest[1:]; ; {
		text.WriteString(p.until(`"\`))
		if len(p.rest) < 2 || p.rest[0] == '"' {
			p.expect(`"`)
			return text.String()
		}
		if p.rest[1] == '"' || p.rest[1] == '\\' {
			p.rest = p.rest[1:]
		}
		text.WriteByte(p.rest[0])
		p.rest = p.rest[1:]
	}
}
