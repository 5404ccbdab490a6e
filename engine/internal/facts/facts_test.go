package facts_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/engine/internal/enginetest"
	"github.com/weft/weft/engine/internal/facts"
	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/ir"
)

func relation(name, delimiter string, types ...program.Type) *program.Relation {
	files := []program.File{{Name: name + ".txt", Delimiter: delimiter, Pos: ir.Position{File: "test.dl", Line: 3, Column: 8}}}
	r := &program.Relation{Name: name, Inputs: files, Outputs: files}
	for i, t := range types {
		r.Columns = append(r.Columns, program.Column{Name: fmt.Sprint("c", i), Type: t})
	}
	return r
}

// read returns the tuples of a file, each as "[a|b]", or the error without its folder.
func read(t *testing.T, r *program.Relation, text string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, r.Inputs[0].Name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	tuples := ""
	err := facts.Read(t.Context(), dir, nil, r, func(tuple program.Tuple) error {
		tuples += "[" + string(tuple.Append(nil, "|")) + "]"
		return nil
	})
	if err != nil {
		return strings.TrimPrefix(err.Error(), dir+string(filepath.Separator))
	}
	return tuples
}

func TestUntidyFilesReadLikeCleanOnes(t *testing.T) {
	r := relation("r", "\t", program.Number, program.Symbol)
	for _, text := range []string{
		"1\t a \n-2\t\n3\t\"é\"\n",
		"1\t a \n-2\t\n3\t\"é\"",
		"1\t a \r\n-2\t\r\n3\t\"é\"\r\n",
		"\uFEFF1\t a \n-2\t\n3\t\"é\"\n",
		"\uFEFF\r\n\n1\t a \r\n\r\n-2\t\n3\t\"é\"\r\n\n",
	} {
		if got, want := read(t, r, text), `[1| a ][-2|][3|"é"]`; got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestFieldsAndFaults(t *testing.T) {
	mixed := relation("r", "\t", program.Symbol, program.Number)
	wide := relation("r", "::", program.Unsigned, program.Float)
	for _, test := range []struct {
		relation   *program.Relation
		text, want string
	}{
		{wide, "18446744073709551615::1e-5\n0::-0\n1::-inf", "[18446744073709551615|1.0000000000000001e-05][0|0][1|-inf]"},
		{relation("r", "\t"), "()\n", "[]"},
		{relation("r", "\t"), "\n", "[]"},
		{wide, "0xff::1\r0b101::2\r", "[255|1][5|2]"},
		{mixed, "a\t1\n\r\né\tx\n", `r.txt:3:3: column c1 of r: "x" is not of type number`},
		{mixed, "\uFEFFa\t 1\n", `r.txt:1:3: column c1 of r: " 1" is not of type number`},
		{mixed, "a\t9223372036854775808", "r.txt:1:3: column c1 of r: \"9223372036854775808\" is out of range"},
		{mixed, "a 1\n", `r.txt:1:4: r has 2 columns, but the line has 1: "a 1"`},
		{relation("r", "\t", program.Symbol), "\xff\xfea\x00\n\x00", "r.txt:1: the file is in UTF-16"},
		{relation("r", "\t", program.Symbol), "\x1f\x8b\x08\x00", "r.txt:1: cannot unpack the file"},
		{mixed, "a\t1\t2\t3\n", "r.txt:1:4: r has 2 columns, but the line has 4"},
		{wide, "-1::0", `r.txt:1:1: column c0 of r: "-1" is not of type unsigned`},
		{wide, "1::1_0", `r.txt:1:4: column c1 of r: "1_0" is not of type float`},
		{mixed, "a\t1\n" + strings.Repeat("a", 16<<20+1), "r.txt:2: the line is longer than"},
	} {
		if got := read(t, test.relation, test.text); !strings.HasPrefix(got, test.want) {
			t.Errorf("%.40q gives %s, want %s", test.text, got, test.want)
		}
	}
}

func TestMissingFilePointsAtItsDirective(t *testing.T) {
	err := facts.Read(t.Context(), t.TempDir(), nil, relation("r", "\t"), nil)
	if !errors.Is(err, os.ErrNotExist) || !strings.HasPrefix(err.Error(), "test.dl:3:8: ") || !strings.Contains(err.Error(), "r.txt") {
		t.Errorf("got %v", err)
	}
}

func readUpdates(t *testing.T, text string) string {
	inputs := map[string]*program.Relation{"edge": relation("edge", ",", program.Number, program.Symbol), "on": relation("on", ",")}
	steps, err := facts.ReadUpdates(t.Context(), "u.txt", strings.NewReader(text), inputs)
	if err != nil {
		return err.Error()
	}
	result := ""
	for _, step := range steps {
		for _, c := range step {
			result += map[bool]string{false: "+", true: "-"}[c.Retract] + c.Relation.Name + "[" + string(c.Tuple.Append(nil, "|")) + "]"
		}
		result += ";"
	}
	return result
}

func TestUpdatesVersion1StaysReadable(t *testing.T) {
	sample, err := os.ReadFile("testdata/updates-1.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{string(sample), "\uFEFF" + strings.ReplaceAll(string(sample), "\n", "\r\n")} {
		if got, want := readUpdates(t, text), "+edge[1|a b]-edge[-2|];;+on[];"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFaultsInUpdates(t *testing.T) {
	for text, want := range map[string]string{
		"version 2":         "u.txt:1:1: this weft reads only version 1",
		"step\nedge\t1\ta":  "u.txt:2:1: a line must be a change",
		"+path\t1\ta":       `u.txt:1:2: "path" is not an input relation`,
		"+edge":             "u.txt:1:6: the tuple is missing",
		"-edge\t1":          "u.txt:1:8: edge has 2 columns, but the line has 1",
		"\n\n+edge\tone\ta": "u.txt:3:7: column c0 of edge",
	} {
		if got := readUpdates(t, text); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func numbers(name string, values ...int64) facts.Output {
	var tuples []program.Tuple
	for _, n := range values {
		tuples = append(tuples, program.Tuple{program.NumberValue(n), program.NumberValue(0)})
	}
	return facts.Output{Relation: relation(name, ",", program.Number, program.Number), Tuples: slices.Values(tuples)}
}

func TestOutputIsSortedBytewiseAndWrittenWhole(t *testing.T) {
	dir := t.TempDir()
	if err := facts.Write(t.Context(), facts.Destination{Dir: dir}, []facts.Output{numbers("a", 9, 1234567891, -1, 1234567890, 1), numbers("b")}); err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"a.txt": "-1,0\n1,0\n1234567890,0\n1234567891,0\n9,0\n", "b.txt": ""}
	if got := enginetest.ReadFolder(t, dir); !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := facts.Write(t.Context(), facts.Destination{Dir: dir}, []facts.Output{numbers("a", 5), numbers("b.txt/c", 5)}); err == nil {
		t.Error("wrote a file under a file")
	}
	if got := enginetest.ReadFolder(t, dir); !maps.Equal(got, want) {
		t.Errorf("a failed write left %q", got)
	}
}

func TestOutputGoesThroughALink(t *testing.T) {
	dir, target := t.TempDir(), filepath.Join(t.TempDir(), "kept.txt")
	if err := os.WriteFile(target, []byte("old\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, filepath.Join(dir, "a.txt")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	if err := facts.Write(t.Context(), facts.Destination{Dir: dir}, []facts.Output{numbers("a", 5)}); err != nil {
		t.Fatal(err)
	}
	if text, err := os.ReadFile(target); string(text) != "5,0\n" {
		t.Errorf("the link's target holds %q, %v", text, err)
	}
}

func TestFormatsRoundTrip(t *testing.T) {
	list := &program.Shape{Name: "List", Fields: []program.Type{program.Symbol, program.Record}}
	list.Nested = [][]*program.Shape{nil, {list}}
	none := &program.Shape{ID: 1, Name: "None", Form: program.BranchForm}
	some := &program.Shape{ID: 2, Name: "Some", Form: program.BranchForm, Fields: []program.Type{program.Float}, Nested: [][]*program.Shape{nil}}
	tupleWith := func(text string, option program.Value) program.Tuple {
		symbol := program.SymbolValue(text)
		return program.Tuple{symbol, program.RecordValue(list, program.Tuple{symbol, program.RecordValue(nil, nil)}), option}
	}
	plain, awkward := tupleWith("a b", program.RecordValue(none, nil)), tupleWith("x,\"]\\\ny", program.RecordValue(some, program.Tuple{program.FloatValue(0.5)}))
	for _, test := range []struct {
		file  program.File
		tuple program.Tuple
		text  string
	}{
		{program.File{Delimiter: "\t"}, plain, "a b\t[a b, nil]\t$None\n"},
		{program.File{Delimiter: ",", HasHeader: true}, plain, "c0,c1,c2\na b,[a b, nil],$None\n"},
		{program.File{Delimiter: ",", IsQuoted: true}, awkward, `"x,""]\` + "\n" + `y","[""x,\""]\\` + "\n" + `y"", nil]","$Some(0.5)"` + "\n"},
		{program.File{Delimiter: "\t", IsCompressed: true}, plain, "\x1f\x8b"},
	} {
		r, dir := relation("r", "", program.Symbol, program.Record, program.Record), t.TempDir()
		test.file.Name, r.Columns[1].Shapes, r.Columns[2].Shapes = "r.txt", []*program.Shape{list}, []*program.Shape{none, some}
		r.Inputs[0] = test.file
		if err := facts.Write(t.Context(), facts.Destination{Dir: dir}, []facts.Output{{Relation: r, Tuples: slices.Values([]program.Tuple{test.tuple})}}); err != nil {
			t.Fatal(err)
		}
		written := enginetest.ReadFolder(t, dir)["r.txt"]
		if !strings.HasPrefix(written, test.text) {
			t.Errorf("wrote %q, want %q", written, test.text)
		}
		if got, want := read(t, r, written), "["+string(test.tuple.Append(nil, "|"))+"]"; got != want {
			t.Errorf("%q reads as %q, want %q", written, got, want)
		}
	}
}

func TestChosenColumns(t *testing.T) {
	r := relation("r", ",", program.Number, program.Symbol)
	r.Inputs[0].Fields = []int{2, 0}
	if got, want := read(t, r, "a,b,1,d\nc,,2\n"), "[1|a][2|c]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := read(t, r, "a,b\n"), "r.txt:1:4: column c0 of r is field 2"; !strings.HasPrefix(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}
