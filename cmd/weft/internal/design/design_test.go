package design

import (
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"math"
	"os"
	"reflect"
	goruntime "runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/batch"
	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/cmd/weft/internal/sweep"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/tests/testenv"
)

var seeds = flag.Uint64("seeds", 3, "how many searches to compare with the whole sweep")

func axesOf(texts ...string) []sweep.Axis {
	var axes []sweep.Axis
	for _, text := range texts {
		axes = append(axes, testenv.OrPanic(sweep.ParseAxis(text)))
	}
	return axes
}

// searchOf has three programs, whose results come from measure.
func searchOf(measure func(run batch.Run) batch.Result) *Search {
	return &Search{
		Programs: []suite.Program{{Name: "a"}, {Name: "b"}, {Name: "c"}},
		Base:     testenv.OrPanic(fabric.Open("mesh8x8", nil)), SquareMillimetres: 1000, Runs: 90, RoundSize: 2,
		Progress: func(int, int) {},
		Do: func(_ context.Context, runs []batch.Run, _ batch.Progress) (results []batch.Result, _ error) {
			for _, run := range runs {
				results = append(results, measure(run))
			}
			return results, nil
		},
	}
}

// sweptSearch answers from a recorded sweep.
func sweptSearch() *Search {
	reader := csv.NewReader(strings.NewReader(string(testenv.OrPanic(os.ReadFile("testdata/swept.csv")))))
	reader.Comment = '#'
	base, swept := testenv.OrPanic(fabric.Open("mesh8x8", nil)), map[string][]batch.Result{}
	for _, record := range testenv.OrPanic(reader.ReadAll()) {
		area := testenv.OrPanic(base.With(strings.Fields(record[0])...)).SquareMillimetres()
		for pair := range slices.Chunk(record[1:], 2) {
			swept[record[0]] = append(swept[record[0]], batch.Result{
				Cycles: testenv.OrPanic(strconv.ParseUint(pair[0], 10, 64)), Nanojoules: testenv.OrPanic(strconv.ParseFloat(pair[1], 64)), SquareMillimetres: area,
			})
		}
	}
	swept[""] = swept["rows=8 slots=32 queue_depth=16 links=8 memory.banks=8"]
	s := searchOf(func(run batch.Run) batch.Result { return swept[strings.Join(run.Settings.Fabric, " ")][run.Program] })
	s.Axes, s.OnlyAxes = axesOf("rows=2,4,8", "slots=8,16,32", "queue_depth=4,8,16", "links=2,4,8", "memory.banks=2,8,32"), true
	return s
}

// shortfall is how much worse, in its worst figure, the best match for a point of the true front is.
// A single point can owe its place to a lucky mapping, which no model foresees, so the mean says more than the worst.
func shortfall(found, truth *sweep.Table) (mean, worst float64) {
	front := truth.Front()
	for _, point := range front {
		want, best := truth.Mean(point), math.Inf(1)
		for _, match := range found.Front() {
			got := found.Mean(match)
			best = min(best, max(float64(got.Cycles)/float64(want.Cycles),
				got.SquareMillimetres/want.SquareMillimetres, got.Nanojoules/want.Nanojoules))
		}
		mean += (best - 1) / float64(len(front))
		worst = max(worst, best-1)
	}
	return mean, worst
}

func TestAFifthOfTheRunsComesCloseToTheTrueFront(t *testing.T) {
	s := sweptSearch()
	truth := testenv.OrPanic(sweep.Sweep{Programs: s.Programs, Base: s.Base, Axes: s.Axes, Do: s.Do}.Run(t.Context(), nil))
	s.Runs = len(truth.Points) * len(s.Programs) / 5
	for s.Seed = range *seeds {
		found := testenv.OrPanic(s.Run(t.Context()))
		mean, worst := shortfall(found.Table, truth)
		t.Logf("seed %d: %.1f%% from the %d points of the front on average and %.1f%% at worst, in %d runs",
			s.Seed, 100*mean, len(truth.Front()), 100*worst, found.Runs)
		if mean > 0.02 || worst > 0.15 || found.Runs > s.Runs {
			t.Fail()
		}
	}
}

func TestTheSeedAloneDecides(t *testing.T) {
	defer goruntime.GOMAXPROCS(goruntime.GOMAXPROCS(1))
	s := sweptSearch()
	first := testenv.OrPanic(s.Run(t.Context()))
	goruntime.GOMAXPROCS(5)
	if again := testenv.OrPanic(s.Run(t.Context())); !reflect.DeepEqual(first, again) {
		t.Errorf("first %+v, then %+v", first, again)
	}
	if s.Seed++; reflect.DeepEqual(first, testenv.OrPanic(s.Run(t.Context()))) {
		t.Error("another seed gave the same search")
	}
}

func TestATinySpaceIsSearchedWholeAndNothingRunsTwice(t *testing.T) {
	ran := map[string]bool{}
	s := searchOf(func(run batch.Run) batch.Result {
		if ran[fmt.Sprint(run)] {
			t.Errorf("%v ran twice", run)
		}
		ran[fmt.Sprint(run)] = true
		if slices.Contains(run.Settings.Fabric, "rows=2") && run.Program == 1 {
			return batch.Result{Failure: "too small"}
		}
		return batch.Result{Cycles: 100, Nanojoules: 1, SquareMillimetres: 1}
	})
	s.Axes, s.OnlyAxes = axesOf("rows=2,3,64", "memory.banks=2,3,4"), true
	if found := testenv.OrPanic(s.Run(t.Context())); len(found.Table.Points) != 2 || found.Failed != 2 || found.Dropped != 0 {
		t.Errorf("got %+v", found)
	}
}

func TestTheUsualSpaceKeepsToTheAreaAndTheUnitsInUse(t *testing.T) {
	base := testenv.OrPanic(fabric.Open("mesh8x8", nil))
	s := searchOf(func(run batch.Run) batch.Result {
		f := testenv.OrPanic(base.With(run.Settings.Fabric...))
		parts := f.CountParts()
		if run.Settings.Fabric != nil && (f.SquareMillimetres() > 20 || parts["float"] == 0 || parts["elementary"] > 1 || f.Nodes[0].Slots != 4) {
			t.Errorf("%q has %.0f mm² and %v", run.Settings.Fabric, f.SquareMillimetres(), parts)
		}
		return batch.Result{Cycles: 1e6 / uint64(parts["float"]), Nanojoules: 1, SquareMillimetres: f.SquareMillimetres(), Events: []fabric.Event{"float"}}
	})
	s.SquareMillimetres, s.Axes, s.Runs = 20, axesOf("slots=4"), 40
	if found := testenv.OrPanic(s.Run(t.Context())); len(found.Table.Front()) < 3 {
		t.Errorf("got %+v", found)
	}
}

func TestTheUsualSpaceStartsAtTheBase(t *testing.T) {
	for _, preset := range []string{"mesh8x8", "mesh4x4", "dynamic8x8"} {
		s := &Search{Base: testenv.OrPanic(fabric.Open(preset, nil))}
		sp := testenv.OrPanic(s.newSpace([]fabric.Event{"multiply", "divide", "float", "float_divide", "elementary"}))
		if overrides := testenv.OrPanic(sp.overrides(sp.start())); testenv.OrPanic(s.Base.With(overrides...)).Digest() != s.Base.Digest() {
			t.Errorf("from %s, it starts at %q", preset, overrides)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, change := range map[string]func(*Search){
		"--area 100":                  func(s *Search) { s.SquareMillimetres = math.NaN() },
		"no fabric fits in 0.01":      func(s *Search) { s.SquareMillimetres = 0.01 },
		"5 runs are too few":          func(s *Search) { s.Runs = 5 },
		"something to vary":           func(s *Search) { s.OnlyAxes = true },
		`did you mean "rows"`:         func(s *Search) { s.Axes = axesOf("rowz=2,4") },
		`did you mean "half"`:         func(s *Search) { s.Axes = axesOf("mix.float=halt") },
		`mix.flaot names no unit`:     func(s *Search) { s.Axes = axesOf("mix.flaot=half") },
		"has no costs of area":        func(s *Search) { s.Base = testenv.OrPanic(s.Base.With("costs={source: none}")) },
		"starts from, but b: no room": func(s *Search) { s.Programs[1].Region = "failing" },
	} {
		var s *Search
		s = searchOf(func(run batch.Run) batch.Result {
			if s.Programs[run.Program].Region != "" {
				return batch.Result{Failure: "no room"}
			}
			return batch.Result{Cycles: 1, Nanojoules: 1}
		})
		change(s)
		if _, err := s.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
