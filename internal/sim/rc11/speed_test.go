package rc11_test

import (
	"runtime"
	"testing"

	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
)

type turn struct {
	thread sim.ThreadID
	action *sim.Action
}

// plainTurns has each of four threads read a shared array and write its part of another.
// If they then release, no access repeats one of the same epoch.
func plainTurns(m *machine, release bool) (turns []turn) {
	const elements = 256
	input, output := m.global("input", 4*elements), m.global("output", 4*4*elements)
	workers := []sim.ThreadID{m.spawn(0), m.spawn(0), m.spawn(0), m.spawn(0)}
	read, write := new(sim.Site), new(sim.Site)
	for i := range uint64(elements) {
		for part, worker := range workers {
			loading, storing := load(input+4*i, plain), store(output+4*(uint64(part)*elements+i), i, plain)
			loading.Site, storing.Site = read, write
			turns = append(turns, turn{worker, loading}, turn{worker, storing})
			if release && i == elements-1 {
				turns = append(turns, turn{worker, fence(ir.Release)})
			}
		}
	}
	return turns
}

// atomicTurns has threads contend for a few objects with every kind of atomic.
func atomicTurns(m *machine, threads int) (turns []turn) {
	counter, flag := m.global("counter", 4), m.global("flag", 4)
	for i := range uint64(threads) {
		worker := m.spawn(0)
		for _, action := range []*sim.Action{
			update(ir.RMWAdd, counter, 1, ir.Monotonic),
			load(flag, ir.Acquire),
			exchange(ir.CompareExchange{Success: ir.SeqCst, Failure: ir.SeqCst}, flag, i-1, i),
			store(flag, i, ir.Release),
			update(ir.RMWAdd, counter, 1, ir.AcqRel),
		} {
			turns = append(turns, turn{worker, action})
		}
	}
	return turns
}

func (m *machine) play(turns []turn, actions int) {
	for ; actions > 0; actions -= len(turns) {
		for _, turn := range turns[:min(actions, len(turns))] {
			if _, err := m.Perform(turn.thread, 0, turn.action); err != nil {
				m.tb.Fatal(err)
			}
		}
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	for _, options := range []rc11.Options{{}, weak(1)} {
		m := newMachine(t, options)
		turns := append(atomicTurns(m, 4), plainTurns(m, true)...)
		m.play(turns, 100_000)
		if allocations := testing.AllocsPerRun(5, func() { m.play(turns, 100_000) }); allocations != 0 {
			t.Errorf("%s: %g allocations", options.Model, allocations)
		}
	}
}

func BenchmarkPerform(b *testing.B) {
	measure := func(name string, options rc11.Options, workload func(*machine) []turn) {
		b.Run(name, func(b *testing.B) {
			m := newMachine(b, options)
			turns := workload(m)
			m.play(turns, 100_000)
			b.ReportAllocs()
			b.ResetTimer()
			m.play(turns, b.N)
		})
	}
	measure("plain/repeated", rc11.Options{}, func(m *machine) []turn { return plainTurns(m, false) })
	measure("plain/fresh", rc11.Options{}, func(m *machine) []turn { return plainTurns(m, true) })
	for _, options := range []rc11.Options{{}, weak(1)} {
		measure("atomic/"+options.Model.String(), options, func(m *machine) []turn { return atomicTurns(m, 4) })
		measure("atomic128/"+options.Model.String(), options, func(m *machine) []turn { return atomicTurns(m, 128) })
	}
}

func BenchmarkFiftyMillionAtomics(b *testing.B) {
	liveBytes := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	m := newMachine(b, weak(1))
	turns := atomicTurns(m, 4)
	m.play(turns, 100_000)
	before := liveBytes()
	for b.Loop() {
		m.play(turns, 50_000_000)
	}
	b.ReportMetric(liveBytes()-before, "bytes-grown")
	runtime.KeepAlive(m)
}
