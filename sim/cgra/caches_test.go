package cgra

import (
	"reflect"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/internal/lone"
	"github.com/weft/weft/sim/internal/native"
)

// tinyHierarchies miss often on a trial's data. The DRAM of the last is slower than the tick has rows.
var tinyHierarchies = []fabric.Hierarchy{
	{
		Caches: [...]fabric.Cache{
			{Size: 128, Ways: 2, Line: 16, Misses: 2, Prefetch: 1},
			{Size: 256, Ways: 2, Line: 32, Misses: 4, Latency: 3, BytesPerCycle: 16},
			{},
		},
		DRAM: fabric.DRAM{Latency: 9, RowMiss: 2, BytesPerCycle: 8, Banks: 2, Row: 64},
	},
	{
		Caches:     [...]fabric.Cache{{Size: 64, Ways: 2, Line: 8, Misses: 1, Write: fabric.WriteThrough}, {}, {}},
		DRAM:       fabric.DRAM{Latency: 5, BytesPerCycle: 4, Banks: 1, Row: 64},
		Scratchpad: fabric.Scratchpad{Size: 512, Automatic: true, DMABytesPerCycle: 8},
	},
	{
		Caches: [...]fabric.Cache{{Size: 512, Ways: 1, Line: 128, Misses: 4, Replacement: fabric.FirstInFirstOut}, {}, {}},
		DRAM:   fabric.DRAM{Latency: 250, RowMiss: 12, BytesPerCycle: 64, Banks: 1, Row: 128},
	},
}

var cachedVariants = []variant{
	wheelAlone, memoOnly,
	{name: "tick, paused", ticks: true, mode: native.AtOnce, pollInterval: 90},
	{name: "tick with a port", ticks: true, mode: native.AtOnce, ported: true},
	{name: "memo and tick in turn", policy: poorPolicy, ticks: true, mode: native.AtOnce},
}

// checkWithCaches compares the engines with the reference, and their counts of accesses with the wheel's.
func (tr trial) checkWithCaches(t *testing.T, config fabric.Hierarchy) {
	t.Helper()
	want := tr.expectWithCaches(t, config)
	var wheelTallies []*caches.Tally
	for i, v := range cachedVariants {
		space, base := newSpace(t, tr.data)
		hierarchy := caches.New(&fabric.Fabric{Hierarchy: config}, space)
		options := Options{MaxCycles: tr.maxCycles, Profile: true, Caches: hierarchy.NewClient()}
		if v.ported {
			options.Port = lone.NewPort(space)
		}
		e, start := v.apply(newEngine(t, tr.fabric, tr.netlist, space, options)), uint64(0)
		for launch := range want {
			options.Caches.BeginLaunch(start, tr.params(launch, base))
			got := observe(t, e, tr.params(launch, base), tr.conditions(0))
			start, got.usage = start+got.counts.Cycles+1, nil
			if difference := differenceOf(got, want[launch]); difference != "" {
				t.Fatalf("%s with caches, launch %d: %s", v.name, launch, difference)
			}
		}
		if tallies := options.Caches.Tallies(); i == 0 {
			wheelTallies = tallies
		} else if want[len(want)-1].ending == finished && !reflect.DeepEqual(tallies, wheelTallies) {
			t.Fatalf("the %s counts other hits, misses or stalls than the wheel", v.name)
		}
	}
}

func (tr trial) expectWithCaches(t *testing.T, config fabric.Hierarchy) (verdicts []verdict) {
	const launches = 3
	space, base := newSpace(t, tr.data)
	hierarchy := caches.New(&fabric.Fabric{Hierarchy: config}, space)
	sites, start := map[*configabi.Slot]*caches.Site{}, uint64(0)
	under := tr.conditions(0)
	under.cached = func(cycle int, s *configabi.Slot, address memory.Address) int {
		kinds := map[fabric.Kind]caches.Kind{
			fabric.Load: caches.Read, fabric.Store: caches.Write, fabric.AtomicRMW: caches.Update, fabric.CmpXchg: caches.Update,
		}
		if sites[s] == nil {
			sites[s] = hierarchy.Host().NewSite(ir.Position{}, kinds[s.Instruction.Kind], 0)
		}
		return int(sites[s].Move(start+uint64(cycle), address, uint32(s.Instruction.Access.Bytes())))
	}
	for launch := 0; launch < launches && (launch == 0 || verdicts[launch-1].ending == finished); launch++ {
		hierarchy.Host().BeginLaunch(start, tr.params(launch, base))
		v := launchReference(tr.fabric, tr.netlist, space, tr.params(launch, base), under)
		start, v.usage = start+v.counts.Cycles+1, nil
		verdicts = append(verdicts, v)
	}
	return verdicts
}
