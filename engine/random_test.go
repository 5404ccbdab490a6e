package engine_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/engine"
	"github.com/weft/weft/engine/internal/enginetest"
	"github.com/weft/weft/engine/internal/facts"
	"github.com/weft/weft/engine/internal/program"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/tests/testenv"
)

var seeds = flag.Uint64("seeds", 1, "try this many times as many random programs")

func TestRandomPrograms(t *testing.T) {
	targets := []struct {
		name     string
		programs uint64
		options  engine.Options
	}{
		{"core", 10, onCore},
		{"dfg", 4, engine.Options{Simulation: runtime.Options{On: runtime.DFG, Memory: consistency.Weak}}},
		{"cgra", 1, engine.Options{Simulation: runtime.Options{On: runtime.CGRA, Memory: consistency.Weak, Effort: 0.1}}},
		{"native", 1, engine.Options{Native: true, Simulation: runtime.Options{CacheDir: t.TempDir()}}},
	}
	for i, target := range targets {
		first := uint64(i) * 1_000_000
		for seed := first; seed < first+target.programs**seeds; seed++ {
			t.Run(fmt.Sprintf("%s/%d", target.name, seed), func(t *testing.T) {
				t.Parallel()
				options := target.options
				options.Workers, options.Simulation.Seed = []int{3, 4, 1, 2, 8}[seed%5], seed
				if seed%3 != 2 {
					options = options.WithTinyBatches()
				}
				if options.Native {
					options.Clang = testenv.Clang(t)
				}
				random := enginetest.NewRandom(seed, enginetest.Full)
				// A program for a single step is planned differently.
				if seed%7 >= 5 {
					random.Steps = random.Steps[:1]
				}
				agreeWithReference(t, random.Source, random.Steps, options)
			})
		}
	}
}

// These programs have enough tuples for their storage to grow.
func TestRandomUpdatesToTheCases(t *testing.T) {
	if *seeds == 1 {
		t.Skip("slow; runs with -seeds above 1")
	}
	enginetest.EachCase(t, "testdata", func(t *testing.T, c enginetest.Case) {
		all := enginetest.NewOracle(t, string(c.Source)).ReadFacts(t, c.Facts)
		random, steps := rand.New(rand.NewPCG(*seeds, 0)), [][]enginetest.Update{all}
		for _, size := range []int{1, 3, len(all) / 4, 1, len(all), 2} {
			updates := make([]enginetest.Update, size)
			for i := range updates {
				updates[i] = all[random.IntN(len(all))]
				updates[i].Retract = random.IntN(3) > 0
			}
			steps = append(steps, updates)
		}
		options := onCore
		options.Workers = 3
		agreeWithReference(t, string(c.Source), append(steps, all), options.WithTinyBatches())
	})
}

// agreeWithReference requires that each step reports the difference between two
// evaluations from scratch, or fails as the later one does.
func agreeWithReference(t *testing.T, source string, steps [][]enginetest.Update, options engine.Options) {
	t.Helper()
	oracle := enginetest.NewOracle(t, source)
	options.Simulation.OnRace = func(race consistency.Race) { t.Errorf("%v", race) }
	instance := start(t, compile(t, source, engine.CompileOptions{SingleStep: len(steps) == 1}), options)
	history := source
	var before []string
	for _, updates := range steps {
		for _, u := range updates {
			change := engine.Change{Relation: u.Relation, Tuple: publicTuple(u.Tuple), Retract: u.Retract}
			succeed(t, instance.Queue(change))
			history += change.String() + "\n"
		}
		history += "step\n"
		outputs, wantErr := oracle.Step(t, updates)
		changes, err := instance.Step(t.Context())
		if wantErr != nil && err != nil && strings.Contains(err.Error(), "division by zero") {
			return
		}
		if wantErr != nil || err != nil {
			t.Fatalf("got error %v, want %v\n%s", err, wantErr, history)
		}
		after := sortedRows(outputs)
		want := slices.Concat(signed("+", without(after, before)), signed("-", without(before, after)))
		if got := slices.Sorted(slices.Values(lines(changes))); !slices.Equal(got, want) {
			t.Fatalf("wrong changes %q, missing changes %q\n%s", without(got, want), without(want, got), history)
		}
		before = after
	}
}

func publicTuple(tuple program.Tuple) []engine.Value {
	values := make([]engine.Value, len(tuple))
	for i, v := range tuple {
		values[i] = map[program.Type]engine.Value{
			program.Number: engine.Number(v.Int()), program.Unsigned: engine.Unsigned(v.Bits),
			program.Float: engine.Float(v.Float()), program.Symbol: engine.Symbol(v.Text),
		}[v.Type]
	}
	return values
}

func sortedRows(relations map[string][]program.Tuple) []string {
	var rows []string
	for name, tuples := range relations {
		for _, tuple := range tuples {
			rows = append(rows, name+"\t"+string(facts.AppendLine(nil, tuple, "\t")))
		}
	}
	slices.Sort(rows)
	return rows
}

func without(rows, sortedOthers []string) []string {
	return slices.DeleteFunc(slices.Clone(rows), func(row string) bool {
		_, found := slices.BinarySearch(sortedOthers, row)
		return found
	})
}

func signed(sign string, rows []string) []string {
	for i, row := range rows {
		rows[i] = sign + row
	}
	return rows
}
