package facts

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/internal/draft"
	"github.com/weft/weft/ir"
)

// AppendLine appends a tuple as a line of a file, without its end.
func AppendLine(text []byte, tuple program.Tuple, delimiter string) []byte {
	if len(tuple) == 0 {
		return append(text, emptyTuple...)
	}
	return tuple.Append(text, delimiter)
}

// Output is the content of one relation.
type Output struct {
	Relation *program.Relation
	// Tuples may reuse one tuple for all that it yields.
	Tuples iter.Seq[program.Tuple]
	// Encoded, if set, holds the same tuples, and makes writing quicker.
	Encoded Encoded
}

// Destination says where output goes.
type Destination struct {
	// Dir is where relative names start. If it is "-", all output goes to Stdout.
	Dir    string
	Stdout io.Writer
}

// Write writes the outputs of some relations with their lines sorted bytewise. No file
// appears, or replaces an older one, until all have been written in full.
func Write(ctx context.Context, to Destination, outputs []Output) error {
	var drafts []*draft.File
	for _, output := range outputs {
		for _, file := range output.Relation.Outputs {
			if file.Name == "" || to.Dir == "-" {
				if err := output.print(ctx, to.Stdout, file); err != nil {
					return err
				}
				continue
			}
			staged, err := createDraft(ctx, locate(to.Dir, file))
			if err != nil {
				return err
			}
			defer staged.Discard()
			if err := cmp.Or(output.write(ctx, staged, file), staged.Close()); err != nil {
				return err
			}
			drafts = append(drafts, staged)
		}
	}
	return draft.CommitAll(ctx, drafts)
}

func createDraft(ctx context.Context, path string) (*draft.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return draft.Create(ctx, path)
}

// print frames a relation as Souffle does.
func (o Output) print(ctx context.Context, stdout io.Writer, file program.File) error {
	if stdout == nil {
		return ir.Errorf(file.Pos, "%s is written to standard output, but there is none", o.Relation.Name)
	}
	const rule = "===============\n"
	if _, err := fmt.Fprintf(stdout, "---------------\n%s\n%s%s", o.Relation.Name, o.header(file), rule); err != nil {
		return err
	}
	if err := o.writeLines(ctx, stdout, file); err != nil {
		return err
	}
	_, err := io.WriteString(stdout, rule)
	return err
}

func (o Output) write(ctx context.Context, out io.Writer, file program.File) (err error) {
	if file.IsCompressed {
		packer := gzip.NewWriter(out)
		defer func() { err = cmp.Or(err, packer.Close()) }()
		out = packer
	}
	if _, err := io.WriteString(out, o.header(file)); err != nil {
		return err
	}
	return o.writeLines(ctx, out, file)
}

func (o Output) header(file program.File) string {
	if !file.HasHeader {
		return ""
	}
	var names []string
	for _, column := range o.Relation.Columns {
		names = append(names, column.Name)
	}
	return strings.Join(names, file.Delimiter) + "\n"
}

func (o Output) writeLines(ctx context.Context, out io.Writer, file program.File) error {
	pieces, err := sortedText(ctx, o, file)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(out, bufferBytes)
	for text := range pieces {
		if _, err := buffered.Write(text); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// appendQuoted appends a line in the manner of RFC 4180, with quotes around all but numbers.
func appendQuoted(text []byte, tuple program.Tuple, delimiter string) []byte {
	for i, value := range tuple {
		if i > 0 {
			text = append(text, delimiter...)
		}
		if value.Type < program.Symbol {
			text = value.Append(text)
			continue
		}
		if value.Type == program.Record {
			value = withQuotedSymbols(value)
		}
		text = append(text, `"`+strings.ReplaceAll(value.String(), `"`, `""`)+`"`...)
	}
	return text
}

func withQuotedSymbols(v program.Value) program.Value {
	if v.Type == program.Symbol {
		v.Text = `"` + strings.ReplaceAll(strings.ReplaceAll(v.Text, `\`, `\\`), `"`, `\"`) + `"`
	}
	v.Fields = slices.Clone(v.Fields)
	for i, field := range v.Fields {
		v.Fields[i] = withQuotedSymbols(field)
	}
	return v
}

// sortedText yields the sorted lines of an output, in pieces.
func sortedText(ctx context.Context, output Output, file program.File) (iter.Seq[[]byte], error) {
	appendLine := AppendLine
	if file.IsQuoted && len(output.Relation.Columns) > 0 {
		appendLine = appendQuoted
	} else if pieces := rankedText(ctx, output.Encoded, file.Delimiter); pieces != nil {
		return pieces, nil
	}
	const usualFieldBytes = 8
	text, spans := make([]byte, 0, usualFieldBytes*output.Encoded.Count*output.Encoded.Arity), make([]span, 0, output.Encoded.Count)
	for tuple := range output.Tuples {
		if len(spans)%pollInterval == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		start := len(text)
		text = appendLine(text, tuple, file.Delimiter)
		spans = append(spans, span{keyOf(text[start:]), start, len(text)})
		text = append(text, '\n')
	}
	sortSpans(text, spans)
	return func(yield func([]byte) bool) {
		for _, s := range spans {
			if !yield(text[s.start : s.end+1]) {
				return
			}
		}
	}, nil
}
