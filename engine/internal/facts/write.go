package facts

import (
	"bufio"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/internal/draft"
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

// Write writes the output files of some relations with their lines sorted
// bytewise. Relative names start from dir. No file appears, or replaces an older
// one, until all have been written in full.
func Write(ctx context.Context, dir string, outputs []Output) error {
	var drafts []*draft.File
	for _, output := range outputs {
		for _, file := range output.Relation.Outputs {
			lines, err := sortedLines(ctx, output, file.Delimiter)
			if err != nil {
				return err
			}
			staged, err := createDraft(ctx, locate(dir, file))
			if err != nil {
				return err
			}
			defer staged.Discard()
			if err := writeLines(staged, lines); err != nil {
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

func writeLines(file *draft.File, lines iter.Seq[[]byte]) error {
	const bufferSize = 1 << 16
	buffered := bufio.NewWriterSize(file, bufferSize)
	// Close returns the first error.
	for text := range lines {
		_, _ = buffered.Write(text)
		_ = buffered.WriteByte('\n')
	}
	_ = buffered.Flush()
	return file.Close()
}

func sortedLines(ctx context.Context, output Output, delimiter string) (iter.Seq[[]byte], error) {
	if lines := rankedLines(ctx, output.Encoded, delimiter); lines != nil {
		return lines, nil
	}
	const usualFieldBytes = 8
	text, spans := make([]byte, 0, usualFieldBytes*len(output.Encoded.Words)), make([]span, 0, output.Encoded.Count)
	for tuple := range output.Tuples {
		if len(spans)%pollInterval == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		start := len(text)
		text = AppendLine(text, tuple, delimiter)
		spans = append(spans, span{keyOf(text[start:]), start, len(text)})
	}
	sortSpans(text, spans)
	return func(yield func([]byte) bool) {
		for _, s := range spans {
			if !yield(text[s.start:s.end]) {
				return
			}
		}
	}, nil
}
