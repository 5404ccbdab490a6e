package sweep

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/batch"
	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/tests/testenv"
)

func sweepOf(t testing.TB, axes ...string) Sweep {
	s := Sweep{Programs: []suite.Program{{Name: "a"}, {Name: "b"}}, Base: testenv.Must(fabric.Open("mesh4x4", nil))(t)}
	for _, axis := range axes {
		s.Axes = append(s.Axes, testenv.Must(ParseAxis(axis))(t))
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

func TestEachProgramRunsAtEachPointAndHasARow(t *testing.T) {
	s := sweepOf(t, "define.N=1,2", "rows=3", "seed=5", "flags=-O3 -w")
	s.Do = func(_ context.Context, runs []batch.Run, _ batch.Progress) ([]batch.Result, error) {
		const want = "[{0 {[rows=3] [-DN=1 -O3 -w] [seed=5]}} {1 {[rows=3] [-DN=1 -O3 -w] [seed=5]}} " +
			"{0 {[rows=3] [-DN=2 -O3 -w] [seed=5]}} {1 {[rows=3] [-DN=2 -O3 -w] [seed=5]}}]"
		if got := fmt.Sprint(runs); got != want {
			t.Errorf("got the runs %s", got)
		}
		return []batch.Result{
			{Cycles: 4, Nanojoules: 2, SquareMillimetres: 1}, {Cycles: 100, Nanojoules: 8, SquareMillimetres: 1},
			{Cycles: 3, Nanojoules: 2, SquareMillimetres: 1}, {Failure: "no room", SquareMillimetres: 1},
		}, nil
	}
	const want = `define.N,rows,seed,flags,program,status,cycles,host_cycles,configuration_cycles,kernel_cycles,configurations,pes_used,` +
		`estimated_area_mm2,estimated_energy_nj,pareto_area,pareto_energy,output,reason
1,3,5,'-O3 -w,a,ok,4,,,,,,1,2,false,false,,
1,3,5,'-O3 -w,b,ok,100,,,,,,1,8,true,true,,
1,3,5,'-O3 -w,geomean,ok,20,,,,,,1,4,true,true,,
2,3,5,'-O3 -w,a,ok,3,,,,,,1,2,true,true,,
2,3,5,'-O3 -w,b,failed,,,,,,,1,,false,false,,no room
2,3,5,'-O3 -w,geomean,failed,,,,,,,1,,false,false,,b: no room
`
	table := testenv.Must(s.Run(t.Context(), nil))(t)
	if got := string(testenv.Must(table.CSV())(t)); got != want {
		t.Errorf("got\n%s", got)
	}
	if plot := textOf(t, table); !strings.Contains(plot, "2 points, of which 1 failed") {
		t.Errorf("the plot says:\n%s", plot)
	}
}

func TestMistakesStopASweepAtOnce(t *testing.T) {
	ten := "0,1,2,3,4,5,6,7,8,9"
	for want, axes := range map[string][]string{
		`did you mean "rows"`: {"rowz=2,4"},
		`seed cannot be "x"`:  {"seed=1,x"},
		"set twice":           {"rows=2", "rows=4"},
		"same value twice":    {"rows=2,2"},
		"something to vary":   nil,
		"more than 100000":    {"a=" + ten, "b=" + ten, "c=" + ten, "d=" + ten, "e=" + ten, "f=" + ten},
	} {
		if _, err := sweepOf(t, axes...).Run(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", axes, err, want)
		}
	}
}

func TestTheFrontsAreWhatNothingBeatsAndAreLabelled(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	label := regexp.MustCompile(`class="label"[^>]*>\d+<`)
	for range 50 {
		table := &Table{Programs: []string{""}}
		var results []batch.Result
		for range 20 {
			r := batch.Result{Cycles: 1 + random.Uint64N(8), SquareMillimetres: float64(1 + random.IntN(8)), Nanojoules: float64(1 + random.IntN(8))}
			results, table.Points = append(results, r), append(table.Points, Point{Results: []batch.Result{r}})
		}
		isBeaten := func(r batch.Result, costs ...cost) bool {
			return slices.ContainsFunc(results, func(other batch.Result) bool {
				isBetter, isWorse := other.Cycles < r.Cycles, other.Cycles > r.Cycles
				for _, costOf := range costs {
					isBetter, isWorse = isBetter || costOf(&other) < costOf(&r), isWorse || costOf(&other) > costOf(&r)
				}
				return isBetter && !isWorse
			})
		}
		byArea, byAll, labelled := front(results, area), table.Front(), 0
		for point, r := range results {
			isListed := slices.ContainsFunc(byAll, func(listed int) bool { return fmt.Sprint(results[listed]) == fmt.Sprint(r) })
			if byArea[point] == isBeaten(r, area) || isListed == isBeaten(r, area, energy) {
				t.Fatalf("point %d of %+v", point, results)
			}
			if slices.Contains(byAll, point) || !isBeaten(r, area) || !isBeaten(r, energy) {
				labelled++
			}
		}
		if labels := label.FindAll(testenv.Must(table.Plot())(t), -1); len(labels) != 2*labelled {
			t.Fatalf("the two panels have %d labels for %d points", len(labels), labelled)
		}
	}
}

// textOf returns all the text of a table's plot, which must be well-formed.
func textOf(t *testing.T, table *Table) string {
	var text strings.Builder
	for plot := xml.NewDecoder(bytes.NewReader(testenv.Must(table.Plot())(t))); ; {
		token, err := plot.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		}
		if characters, ok := testenv.Must(token, err)(t).(xml.CharData); ok {
			text.Write(characters)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const awkward = `=1+1 </script></svg> "a" 'b' $(exit 3) ` + "`exit 4` %j \\"
	table := &Table{Keys: []string{"@" + awkward, "offset"}, Programs: []string{awkward}, CostSource: awkward, Points: []Point{
		{Values: []string{awkward, "-1"}, Results: []batch.Result{{Cycles: 5, SquareMillimetres: 1}}},
		{Values: []string{"b", "-x"}, Results: []batch.Result{{Failure: awkward}}},
	}}
	records := testenv.Must(csv.NewReader(bytes.NewReader(testenv.Must(table.CSV())(t))).ReadAll())(t)
	got := []string{records[0][0], records[1][0], records[1][1], records[1][2], records[3][1], records[3][len(records[3])-1]}
	if want := []string{"'@" + awkward, "'" + awkward, "-1", "'" + awkward, "'-x", "'" + awkward}; !slices.Equal(got, want) {
		t.Errorf("got cells %q", got)
	}
	// The key and its value, in the dot's title and in the plot's key, and the source.
	if text := textOf(t, table); strings.Count(text, awkward) != 5 {
		t.Errorf("the plot says:\n%s", text)
	}
}

func BenchmarkHundredPoints(b *testing.B) {
	for b.Loop() {
		s := sweepOf(b, "rows=2,3,4,6,8", "cols=2,3,4,6,8", "memory.banks=1,2,4,8")
		s.Programs = []suite.Program{{Files: []string{"../../../../examples/fir/fir.ll"}}}
		runner := &batch.Runner{Programs: s.Programs, Fabric: s.Base, Folder: b.TempDir()}
		s.Do = runner.Do
		testenv.Must(s.Run(b.Context(), func(int, int) {}))(b)
		runner.Close()
	}
}
