package cgra

import (
	"fmt"
	"testing"
	"time"

	"github.com/weft/weft/fabric"
)

// indices adds a loop of as many iterations as parameter 1 says, plus one.
func indices(b *builder) int {
	return b.add("stream ult i64 a=0 b=$1 c=1 trigger=queue", b.add("start"))
}

// coin adds a bit that depends on an index and on parameter 2 in no pattern.
func coin(b *builder, index, lane int) int {
	mixed := b.add(fmt.Sprintf("compute muladd i64 a=queue b=%d c=$2", 0x9e3779b97f4a7c15+uint64(lane)*0x2545f4914f6cdd1e), index)
	return b.add("compute lshr i64 a=queue b=63", b.add("compute mul i64 a=queue b=queue", mixed, mixed))
}

// branches has lanes that each take a slow way or a quick one at random.
func branches(lanes int) func(*builder) {
	return func(b *builder) {
		index := indices(b)
		for lane := range lanes {
			taken := coin(b, index, lane)
			split := b.add("compute copy i64 a=queue gate=queue", index, taken)
			slow := b.add("compute mul i64 a=queue,if_true b=3", split)
			b.add("store i8 a=$0 c=queue [plain]", b.add("mux a=queue b=queue,if_false c=queue", taken, split, slow))
		}
	}
}

// backlog keeps hundreds of words waiting behind a slow store that is made at random,
// so that replay has many to move wherever paths meet.
func backlog(b *builder) {
	index := indices(b)
	word := index
	for range 40 {
		word = b.add("compute add i64 a=queue b=1", word)
	}
	taken := coin(b, word, 0)
	split := b.add("compute copy i64 a=queue gate=queue", word, taken)
	store := b.add("store i8 a=$0 c=queue,if_true [plain]", split)
	b.edge(store, fabric.C).Credits, b.edge(store, fabric.C).Registers = 1, 4
}

// divisions gives replay nothing that it can do inline.
func divisions(b *builder) {
	word := indices(b)
	for range 10 {
		word = b.add("compute udiv i64 a=queue b=1", word)
	}
	b.add("store i8 a=$0 c=queue [plain]", word)
}

// mostlyIdle adds many slots that never fire.
func mostlyIdle(build func(*builder)) func(*builder) {
	return func(b *builder) {
		build(b)
		word := b.add("compute add i64 a=queue,if_true b=1", 0)
		for range 500 {
			word = b.add("compute add i64 a=queue b=$0", word)
		}
	}
}

// BenchmarkOverheads gives the time with all engines over that on the wheel alone, the same without
// machine code, and the time with a profile over that without, on kernels that are meant to be hard.
// Each engine starts cold, and they
// take turns, so that a busy machine slows them alike.
func BenchmarkOverheads(b *testing.B) {
	const firings = 10_000_000
	kernels := []struct {
		name  string
		build func(*builder)
		trips uint64
	}{
		{"regular", matrixVector, 0},
		{"bank-conflicts", gather, 0},
		{"one-branch", branches(1), 5000},
		{"three-branches", branches(3), 5000},
		{"eight-branches", branches(8), 5000},
		{"backlog", backlog, 5000},
		{"divisions", divisions, 5000},
		{"idle-slots", mostlyIdle(branches(2)), 5000},
		{"tiny-launches", tiny, 0},
		{"short-launches", branches(3), 3},
		{"short-launches-idle-slots", mostlyIdle(branches(1)), 1},
		{"medium-launches-idle-slots", mostlyIdle(branches(2)), 40},
	}
	for _, k := range kernels {
		b.Run(k.name, func(b *testing.B) {
			options := [...]Options{{}, {}, {Interpret: true}, {Profile: true}}
			var spent [len(options)]time.Duration
			for b.Loop() {
				var runs [len(options)]*kernel
				for i := range runs {
					runs[i] = newKernel(b, k.build, options[i])
				}
				wheelAlone.apply(runs[0].engine)
				const turns = 50
				for turn := range uint64(turns) {
					for i, run := range runs {
						spent[i] += run.launchUntil(b, (turn+1)*firings/turns, k.trips)
					}
				}
				for i, run := range runs {
					start := time.Now()
					run.engine.Usage()
					spent[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "all/wheel")
			b.ReportMetric(float64(spent[2])/float64(spent[0]), "interpreted/wheel")
			b.ReportMetric(float64(spent[3])/float64(spent[1]), "profiled/all")
			b.ReportMetric(float64(b.N)*firings/1e6/spent[0].Seconds(), "wheel-Mfirings/s")
		})
	}
}

// launchUntil launches with ever new data until the kernel has made so many firings in all.
func (k *kernel) launchUntil(b *testing.B, firings, trips uint64) time.Duration {
	start, ctx := time.Now(), b.Context()
	for k.firings < firings {
		copy(k.params[1:], []uint64{trips, k.firings * 0xd6e8feb86659fd93})
		counts, err := k.engine.Launch(ctx, k.params, k.results)
		if err != nil {
			b.Fatal(err)
		}
		k.firings += counts.Firings
	}
	return time.Since(start)
}
