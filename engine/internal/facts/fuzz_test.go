package facts

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

func relationOf(name string, types ...program.Type) *program.Relation {
	r := &program.Relation{Name: name}
	for _, t := range types {
		r.Columns = append(r.Columns, program.Column{Type: t})
	}
	return r
}

func requirePosition(t *testing.T, err error) {
	if fault, ok := errors.AsType[*ir.Error](err); err != nil && (!ok || fault.Pos.Line == 0) {
		t.Fatalf("%v has no position", err)
	}
}

func FuzzFacts(f *testing.F) {
	f.Add("-1\t2\t0.5\ta b\n", "\t")
	f.Add("\uFEFF9223372036854775807, 18446744073709551615, -inf, é\r\n\r\n+0, 0, 0x1p-1074, ", ", ")
	f.Add("1|2|nan|x|y\n()", "|")
	r := relationOf("r", program.Number, program.Unsigned, program.Float, program.Symbol)
	f.Fuzz(func(t *testing.T, text, delimiter string) {
		if delimiter == "" {
			t.Skip("the checker refuses an empty delimiter")
		}
		requirePosition(t, eachLine(t.Context(), "r.facts", strings.NewReader(text), len(text)%2 == 0, func(l line) error {
			reader := tupleReader{relation: r, file: program.File{Delimiter: delimiter, IsQuoted: len(text)%2 == 0}}
			tuple, err := reader.read(nil, l, 0)
			if err != nil {
				return err
			}
			const absent = "\n\x00\n" // from every field
			reader.file = program.File{Delimiter: absent}
			printed := line{text: string(tuple.Append(nil, absent))}
			if again, err := reader.read(nil, printed, 0); err != nil || again.Compare(tuple) != 0 {
				t.Fatalf("%v prints as %q, which reads as %v, %v", tuple, printed.text, again, err)
			}
			return nil
		}))
	})
}

func FuzzUpdates(f *testing.F) {
	sample, err := os.ReadFile("testdata/updates-1.txt")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	f.Add("\uFEFF+weight\t1e3\t7\r\nstep\r\nversion 2\n-side\tf(1)")
	inputs := map[string]*program.Relation{
		"edge": relationOf("edge", program.Number, program.Symbol), "on": relationOf("on"),
		"weight": relationOf("weight", program.Float, program.Unsigned), "side": relationOf("side", program.Record),
	}
	f.Fuzz(func(t *testing.T, text string) {
		steps, err := ReadUpdates(t.Context(), "updates", strings.NewReader(text), inputs)
		requirePosition(t, err)
		for _, step := range steps {
			for _, change := range step {
				if len(change.Tuple) != len(change.Relation.Columns) {
					t.Fatalf("%v does not fit %s", change.Tuple, change.Relation.Name)
				}
			}
		}
	})
}
