package contrast

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
)

func timed(source string, iterations, cycles uint64) Loop {
	return Loop{Source: source, Iterations: iterations, OwnCycles: cycles, CyclesPerIteration: float64(cycles) / float64(iterations)}
}

func kernel(name string, loops ...Loop) Kernel { return Kernel{Name: name, On: "cgra", Loops: loops} }

func TestLoopsArePairedAcrossAnEdit(t *testing.T) {
	first, second := timed("a.c:9", 100, 500), timed("a.c:12", 7000, 9000)
	cases := map[string]struct {
		before, after []Kernel
		want          []string
	}{
		"lines move and a loop takes the place of another": {
			[]Kernel{kernel("k", second, first)},
			[]Kernel{kernel("k", timed("a.c:9", 30, 30), timed("a.c:12", 100, 500), timed("a.c:15", 7000, 9000))},
			[]string{"a.c:12 → a.c:15 in k: no change", "a.c:9 in k: only after", "a.c:9 → a.c:12 in k: no change"},
		},
		"another file with other counts": {
			[]Kernel{kernel("k", second, first)},
			[]Kernel{kernel("k", timed("b.c:3", 25, 1000), timed("b.c:20", 1750, 3000))},
			[]string{"a.c:12 → b.c:20 in k: 3.00 times as fast", "a.c:9 → b.c:3 in k: 2.00 times as slow"},
		},
		"a loop is removed": {
			[]Kernel{kernel("k", second, first)},
			[]Kernel{kernel("k", timed("a.c:9", 7000, 9090))},
			[]string{"a.c:12 → a.c:9 in k: +1%", "a.c:9 in k: only before"},
		},
		"the only kernel is renamed": {
			[]Kernel{kernel("old", first)},
			[]Kernel{kernel("new", timed("b.c:3", 25, 250))},
			[]string{"a.c:9 → b.c:3 in new: 2.00 times as fast"},
		},
		"unrelated kernels pair only on evidence": {
			[]Kernel{kernel("p", first), kernel("q", second)},
			[]Kernel{kernel("r", timed("b.c:3", 25, 250)), kernel("s", second)},
			[]string{"a.c:12 in s: no change", "a.c:9 in p: only before", "b.c:3 in r: only after"},
		},
		"a loop without times": {
			[]Kernel{kernel("k", Loop{Source: "a.c:9"})},
			[]Kernel{kernel("k", first)},
			[]string{"a.c:9 in k: -"},
		},
	}
	for name, c := range cases {
		var got []string
		for _, row := range Compare("a", &Run{Kernels: c.before}, "b", &Run{Kernels: c.after}).LoopRows() {
			got = append(got, row.Name+": "+row.Change)
		}
		if slices.Sort(got); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheVersionsOfALoopAddUp(t *testing.T) {
	run := &Run{Kernels: []Kernel{kernel("k", timed("a.c:3", 100, 900), timed("a.c:3", 300, 100))}}
	loops := Compare("a", run, "b", run).Loops
	if got := loops[0].After; len(loops) != 1 || got.Iterations != 400 || got.OwnCycles != 1000 || got.CyclesPerIteration < 2.499 || got.CyclesPerIteration > 2.501 {
		t.Errorf("%d loops, and the first is %+v", len(loops), got)
	}
}

const sample = `{"fabric": "mesh8x8", "cycles": 9,
"kernels": [{"name": "k", "loops": [{"source": "a.c:3", "iterations": 2, "cycles_per_iteration": 4.5, "remarks": ["r"]}]}]}`

func pageOf(data string) string {
	return `<!DOCTYPE html><script type="application/json" id="data">` + data + `</script>`
}

func TestParse(t *testing.T) {
	for _, text := range []string{sample, "\ufeff\r\n" + strings.ReplaceAll(sample, "\n", "\r\n"), pageOf(`{"statistics":` + sample + `}`)} {
		if run, err := Parse("f", []byte(text)); err != nil || run.Cycles != 9 {
			t.Errorf("%q gives %+v, %v", text, run, err)
		}
	}
	refused := map[string]string{
		"":                         "not the JSON of a run",
		`{"verdict": "ok"}`:        "names no fabric",
		"<html>":                   "not a whole report",
		pageOf(`{"findings": []}`): "has no statistics",
		pageOf(`{"statistics": {"fabric": "f", "failed": true}}`):                              "that run failed",
		`{"fabric": "f", "kernels": [{"loops": [` + strings.Repeat("{},", maxLoops) + `{}]}]}`: "at most 4096",
	}
	for text, want := range refused {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gives %v, want %q", text, err, want)
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add([]byte(sample), []byte(pageOf(`{"statistics":`+sample+`}`)))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		before, err := Parse("before", first)
		if err != nil {
			return
		}
		after, err := Parse("after", second)
		if err != nil {
			return
		}
		c := Compare("before", before, "after", after)
		if _, err := json.Marshal(c); err != nil {
			t.Error(err)
		}
		if err := c.WriteText(io.Discard); err != nil {
			t.Error(err)
		}
	})
}
