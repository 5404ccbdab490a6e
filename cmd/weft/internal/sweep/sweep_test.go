package sweep

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func firSweep(t testing.TB, axes ...string) Sweep {
	s := Sweep{
		Program: must(clang.Texts(t.Context(), []string{"../../../../examples/fir/fir.ll"}, clang.Options{}))(t),
		Fabric:  must(fabric.Open("mesh4x4", nil))(t),
		Folder:  filepath.Join(t.TempDir(), "parts"),
	}
	for _, axis := range axes {
		s.Axes = append(s.Axes, must(ParseAxis(axis))(t))
	}
	return s
}

func TestParseAxis(t *testing.T) {
	for text, want := range map[string][]string{
		"rows=4, 8":                      {"4", "8"},
		"ports={edges: [left, top]},all": {"{edges: [left, top]}", "all"},
		`name="a,b",it's,c`:              {`"a,b"`, "it's", "c"},
		"rows=4,":                        nil,
		"rows":                           nil,
		"rows=4,memory.banks=2":          nil,
		"=4":                             nil,
	} {
		if axis, err := ParseAxis(text); !slices.Equal(axis.Values, want) || (err == nil) != (want != nil) {
			t.Errorf("%s gives %q, %v", text, axis.Values, err)
		}
	}
}

func TestRowsAreThoseOfSingleRuns(t *testing.T) {
	s := firSweep(t, "ops.multiply=0,3", "memory.banks=1,3,4")
	table := must(s.Run(t.Context()))(t)
	program := must(clang.Link(t.Context(), s.Program, clang.Options{}))(t)
	for i, row := range table.Rows {
		f, err := s.Fabric.With("ops.multiply="+row.Values[0], "memory.banks="+row.Values[1])
		var stats *runtime.Stats
		if err == nil {
			stats, err = runtime.Run(t.Context(), program, runtime.Options{Fabric: f})
		}
		if works := i == 3 || i == 5; works != (err == nil) {
			t.Fatalf("point %q: %v", row.Values, err)
		}
		if err != nil && row.Failure != err.Error() || err == nil && (row.Cycles != stats.Cycles || row.Nanojoules == 0) {
			t.Errorf("got %+v, want %+v or %v", row, stats, err)
		}
	}
}

func TestAStoppedSweepGoesOn(t *testing.T) {
	s := firSweep(t, "rows=2,3,4", "memory.banks=1,4")
	want := must(s.Run(t.Context()))(t)
	if err := s.Clean(); err != nil {
		t.Fatal(err)
	}

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s.Jobs = 1
	s.Progress = func(finished, _ int) {
		if finished == 3 {
			stop()
		}
	}
	if _, err := s.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	// As if the machine had lost what it was writing.
	kept := must(filepath.Glob(filepath.Join(s.Folder, "*.entry")))(t)
	if err := os.Truncate(kept[0], 10); err != nil {
		t.Fatal(err)
	}
	var counts []int
	s.Progress = func(finished, _ int) { counts = append(counts, finished) }
	if got := must(s.Run(t.Context()))(t); !reflect.DeepEqual(got, want) || !slices.Equal(counts, []int{2, 3, 4, 5, 6}) {
		t.Errorf("after counting %v: got %+v, want %+v", counts, got, want)
	}

	counts, s.Options.Unroll = nil, 2
	if must(s.Run(t.Context()))(t); counts[0] != 0 {
		t.Errorf("%d points with other options were taken over", counts[0])
	}
}

func TestMistakesStopASweepAtOnce(t *testing.T) {
	ten := "0,1,2,3,4,5,6,7,8,9"
	for want, axes := range map[string][]string{
		`did you mean "rows"`: {"rowz=2,4"},
		"set twice":           {"rows=2", "rows=4"},
		"same value twice":    {"rows=2,2"},
		"something to vary":   nil,
		"more than 100000":    {"a=" + ten, "b=" + ten, "c=" + ten, "d=" + ten, "e=" + ten, "f=" + ten},
	} {
		if _, err := firSweep(t, axes...).Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", axes, err, want)
		}
	}
}

func TestTheFrontIsWhatNothingDominates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 100 {
		var table Table
		for range 20 {
			table.Rows = append(table.Rows, Row{Cycles: random.Uint64N(8), SquareMillimetres: float64(1 + random.IntN(8))})
		}
		front := table.front(area)
		for i, row := range table.Rows {
			dominated := slices.ContainsFunc(table.Rows, func(other Row) bool {
				better := other.Cycles < row.Cycles || other.SquareMillimetres < row.SquareMillimetres
				return better && other.Cycles <= row.Cycles && other.SquareMillimetres <= row.SquareMillimetres
			})
			if front[&table.Rows[i]] == dominated {
				t.Fatalf("row %d of %+v", i, table.Rows)
			}
		}
	}
}

const hostile = `=1+1 </script></svg> "a" 'b' $(exit 3) ` + "`exit 4` %j \\"

func TestTextStaysText(t *testing.T) {
	table := &Table{Keys: []string{"@" + hostile, "offset"}, CostSource: hostile, Rows: []Row{
		{Values: []string{hostile, "-1"}, Cycles: 5, SquareMillimetres: 1},
		{Values: []string{"b", "-x"}, Failure: hostile},
	}}
	records := must(csv.NewReader(bytes.NewReader(must(table.CSV())(t))).ReadAll())(t)
	got := []string{records[0][0], records[1][0], records[1][1], records[2][1], records[2][len(records[2])-1]}
	if want := []string{"'@" + hostile, "'" + hostile, "-1", "'-x", "'" + hostile}; !slices.Equal(got, want) {
		t.Errorf("got cells %q", got)
	}

	var text strings.Builder
	for plot := xml.NewDecoder(bytes.NewReader(must(table.Plot())(t))); ; {
		token, err := plot.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if characters, ok := must(token, err)(t).(xml.CharData); ok {
			text.Write(characters)
		}
	}
	// The keys in the heading and in the dot's title, its value there and in its label, and the source.
	if count := strings.Count(text.String(), hostile); count != 5 {
		t.Errorf("the plot has the text %d times:\n%s", count, &text)
	}
}

func TestTheScriptPassesItsWordsOn(t *testing.T) {
	folder := filepath.Join(t.TempDir(), hostile+"\n#SBATCH --nodes=9")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	shell := exec.CommandContext(t.Context(), testenv.Tool(t, "sh"))
	shell.Stdin = strings.NewReader(script([]string{"printf", "%s|", hostile}, folder))
	shell.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=7")
	must(shell.Output())(t)
	if got := string(must(os.ReadFile(filepath.Join(folder, "task-7.log")))(t)); got != hostile+"|"+folder+"|7|" {
		t.Errorf("the task got %q", got)
	}
}

func BenchmarkHundredPoints(b *testing.B) {
	for b.Loop() {
		s := firSweep(b, "rows=2,3,4,6,8", "cols=2,3,4,6,8", "memory.banks=1,2,4,8")
		must(s.Run(b.Context()))(b)
	}
}

func TestStrayFilesStayAndDoNoHarm(t *testing.T) {
	s := firSweep(t, "rows=2,3")
	strays := []string{".DS_Store", "notes.entry", "task-list.txt", "old.entry/file"}
	for _, name := range strays {
		path := filepath.Join(s.Folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("mine"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	table := must(s.Run(t.Context()))(t)
	if err := s.Clean(); err != nil || len(table.Rows) != 2 {
		t.Fatalf("%d rows: %v", len(table.Rows), err)
	}
	for _, name := range strays {
		must(os.Stat(filepath.Join(s.Folder, name)))(t)
	}
	if left := must(os.ReadDir(s.Folder))(t); len(left) != len(strays) {
		t.Errorf("the folder holds %v", left)
	}
}

func TestASweepOutlivesAnIdenticalOne(t *testing.T) {
	quick := firSweep(t, "rows=2,3,4")
	slow := quick
	slow.Jobs = 1
	var want *Table
	slow.Progress = func(finished, _ int) {
		if finished == 2 {
			var err error
			if want, err = quick.Run(t.Context()); errors.Join(err, quick.Clean()) != nil {
				t.Error("the quick sweep failed: ", err)
			}
		}
	}
	if got := must(slow.Run(t.Context()))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if err := errors.Join(slow.Clean(), quick.Clean()); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(slow.Folder); err == nil {
		t.Error("the folder is still there")
	}
}
