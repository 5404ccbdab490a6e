package cgra

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/internal/lone"
	"github.com/weft/weft/sim/memory"
)

var seeds = flag.Uint64("seeds", 150, "how many random netlists to try")

// variant is a way to run an engine.
type variant struct {
	name         string
	policy       *policy // nil for the wheel alone
	pollInterval uint64  // zero for the usual one
	ported       bool
	delayed      bool // its port makes some accesses retire late
	unprofiled   bool
}

const unlimited = math.MaxInt32

// The odd variants force the paths on which the memo and the wheel hand over.
var variants = []variant{
	{name: "wheel"},
	{name: "wheel, paused every cycle", pollInterval: 1},
	{name: "wheel with a port", ported: true, pollInterval: 5},
	{name: "memo with a port", ported: true, policy: &policy{maxBytes: unlimited, maxVersions: 4, warmUp: 20, grant: unlimited}},
	{name: "memo with a slow memory", ported: true, delayed: true, policy: &defaultPolicy},
	{name: "memo", policy: &defaultPolicy},
	{name: "memo without a profile", policy: &defaultPolicy, unprofiled: true},
	{name: "memo, paused often", policy: &policy{maxBytes: unlimited, maxVersions: 4, grant: unlimited}, pollInterval: 7},
	{name: "memo with one version", policy: &policy{maxBytes: unlimited, maxVersions: 1, grant: unlimited}},
	{name: "memo with a tiny cache", policy: &policy{maxBytes: 20 << 10, maxVersions: 4, grant: unlimited}},
	{name: "memo with a tiny grant", policy: &policy{maxBytes: unlimited, maxVersions: 4, grant: 2000, rest: 50}},
}

// trial is a series of launches on one allocation.
type trial struct {
	fabric    *fabric.Fabric
	netlist   *configabi.Netlist
	data      []byte
	maxCycles uint64
	launches  int
	// windowFrom is the cycle at which every other launch starts to record.
	windowFrom uint64
	params     func(launch int, base uint64) []uint64
}

// check compares every variant with the reference, and returns the last verdict.
func (tr trial) check(t *testing.T) verdict {
	t.Helper()
	prompt := tr.expect(t, false)
	for _, variant := range variants {
		expected := prompt
		if variant.delayed {
			expected = tr.expect(t, true)
		}
		space, base := newSpace(t, tr.data)
		e := tr.engine(t, space, variant)
		for launch, want := range expected.verdicts {
			if variant.unprofiled {
				want.usage = nil
			}
			got := observe(t, e, tr.params(launch, base), tr.conditions(launch))
			if difference := differenceOf(got, want); difference != "" {
				t.Fatalf("%s, launch %d: %s", variant.name, launch, difference)
			}
			if !bytes.Equal(space.Readable(base), expected.memories[launch]) {
				t.Fatalf("%s, launch %d: memory differs", variant.name, launch)
			}
		}
	}
	tr.checkAmongRivals(t)
	return prompt.verdicts[len(prompt.verdicts)-1]
}

func (tr trial) conditions(launch int) conditions {
	const windowLength = 30
	under := conditions{maxCycles: tr.maxCycles, from: math.MaxUint64, to: math.MaxUint64}
	if launch%2 == 1 {
		under.from, under.to = tr.windowFrom, tr.windowFrom+windowLength
	}
	return under
}

// expectation is what the reference makes of each launch.
type expectation struct {
	verdicts []verdict
	memories [][]byte
}

func (tr trial) expect(t *testing.T, delayed bool) (want expectation) {
	space, base := newSpace(t, tr.data)
	// Which edges order and which words matter are not timing rules, so the engine says.
	slots := tr.engine(t, space, variant{}).slots
	orders := map[sim.Edge]bool{}
	for i := range slots {
		if order := slots[i].order; order != nil {
			orders[order.name()] = true
		}
	}
	for launch := 0; launch < tr.launches && (launch == 0 || want.verdicts[launch-1].ending == finished); launch++ {
		under := tr.conditions(launch)
		under.orders = orders
		if delayed {
			under.delay = lone.Delay
		}
		v := launchReference(tr.fabric, tr.netlist, space, tr.params(launch, base), under)
		for i, firing := range v.recording.Firings {
			if !slots[firing.Unit].wordUsed {
				v.recording.Firings[i].Word = 0
			}
		}
		for i := 0; launch > 0 && i < len(v.usage); i++ {
			v.usage[i].Add(want.verdicts[launch-1].usage[i])
		}
		want.verdicts = append(want.verdicts, v)
		want.memories = append(want.memories, bytes.Clone(space.Readable(base)))
	}
	return want
}

func differenceOf(got, want verdict) string {
	if reflect.DeepEqual(got, want) {
		return ""
	}
	if got.counts == want.counts && len(got.usage) == len(want.usage) {
		for i := range want.usage {
			if got.usage[i] != want.usage[i] {
				return fmt.Sprintf("slot %d:\n got %+v\nwant %+v", i, got.usage[i], want.usage[i])
			}
		}
	}
	got.usage, want.usage = nil, nil
	return fmt.Sprintf("\n got %+v\nwant %+v", got, want)
}

func (tr trial) engine(t *testing.T, space *memory.Space, v variant) *Engine {
	options := Options{MaxCycles: tr.maxCycles, noMemo: v.policy == nil, Profile: !v.unprofiled}
	if v.ported {
		options.Port = lone.NewPort(space)
	}
	if v.delayed {
		lone.Slow(options.Port)
	}
	e := newEngine(t, tr.fabric, tr.netlist, space, options)
	e.pollInterval = cmp.Or(v.pollInterval, e.pollInterval)
	if e.memo != nil {
		e.memo.policy, e.memo.balance = *v.policy, v.policy.grant
	}
	return e
}

func observe(t *testing.T, e *Engine, params []uint64, under conditions) verdict {
	results, recording := make([]uint64, len(e.results)), sim.Recording{From: under.from, To: under.to}
	e.Record(&recording, 0)
	var before uint64
	if e.ledger != nil {
		before = e.ledger.cycles
	}
	counts, err := e.Launch(t.Context(), params, results)
	if port := e.options.Port; port != nil {
		port.Start += counts.Cycles + 1
	}
	if err == nil {
		return verdict{ending: finished, counts: counts, results: results, recording: recording, usage: e.Usage()}
	}
	if slices.ContainsFunc(e.Usage(), func(u sim.Usage) bool { return u.Starved > before+counts.Cycles }) {
		t.Fatalf("after %v, more than %d cycles are accounted for", err, before+counts.Cycles)
	}
	var located *ir.Error
	if !errors.As(err, &located) {
		t.Fatalf("%v is not an *ir.Error", err)
	}
	v := verdict{counts: sim.Counts{Firings: counts.Firings}}
	switch message := located.Cause.Error(); {
	case strings.HasPrefix(message, "deadlock"), strings.HasPrefix(message, "the kernel stopped"):
		v.ending, v.counts.Cycles = stuck, counts.Cycles
	case strings.HasPrefix(message, "the kernel is still running"):
		v.ending = overran
	default:
		v.ending, v.pos = failed, located.Pos
	}
	return v
}

func TestRandomNetlistsMatchReference(t *testing.T) {
	endings := map[ending]uint64{}
	for seed := range *seeds {
		g, f := generate(t, seed)
		data := make([]byte, oneOf(g, dataBytes, dataBytes, dataBytes, dataBytes*3/4))
		for i := range data {
			data[i] = oneOf(g, byte(g.Uint32()), byte(g.Uint32()), 0xff, 1)
		}
		words := []uint64{g.Uint64(), g.Uint64N(5)}
		tr := trial{fabric: f, netlist: &g.netlist, data: data, maxCycles: 2000 + g.Uint64N(2500), launches: 6, windowFrom: g.Uint64N(1 << g.IntN(12))}
		tr.params = func(launch int, base uint64) []uint64 { return []uint64{base, words[launch/2%2]}[:g.netlist.Params] }
		t.Run("", func(t *testing.T) { endings[tr.check(t).ending]++ }) // numbered by seed
	}
	t.Log(endings)
	if len(endings) < 4 || endings[finished] < *seeds/3 {
		t.Errorf("the generator should reach every ending and mostly finish, but gave %v", endings)
	}
}
