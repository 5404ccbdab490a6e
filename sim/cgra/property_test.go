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
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra/internal/memo"
	"github.com/weft/weft/sim/cgra/internal/tick"
	"github.com/weft/weft/sim/internal/lone"
	"github.com/weft/weft/sim/internal/native"
)

var seeds = flag.Uint64("seeds", 100, "how many random netlists to try")

// variant is a way to run an engine.
type variant struct {
	name         string
	policy       *memo.Policy // nil without a memo
	ticks        bool         // the tick runs instead of the wheel
	trails       tick.Policy
	mode         native.Mode
	pollInterval uint64 // zero for the usual one
	ported       bool
	delayed      bool // its port makes some accesses retire late
	leads        bool // its port lets it make plain accesses itself
	unprofiled   bool
}

const unlimited = math.MaxInt32

var (
	usualPolicy = new(memo.PolicyFor(false))
	richPolicy  = &memo.Policy{MaxBytes: unlimited, MaxVersions: 4, Grant: unlimited}
	poorPolicy  = &memo.Policy{MaxBytes: unlimited, MaxVersions: 4, Grant: 2000, Rest: 20}

	wheelAlone = variant{name: "wheel"}
	tickAlone  = variant{name: "tick", ticks: true, mode: native.AtOnce}
	trailsOnly = variant{name: "trails", ticks: true, mode: native.AtOnce, trails: tick.UsualPolicy()}
	memoOnly   = variant{name: "memo", policy: usualPolicy}
	// engines has each one, as it runs by itself.
	engines = []variant{wheelAlone, tickAlone, trailsOnly, memoOnly}
)

// The odd variants force the paths on which one engine hands over to another.
var variants = []variant{
	wheelAlone, tickAlone, trailsOnly, memoOnly,
	{name: "wheel, paused every cycle", pollInterval: 1},
	{name: "wheel with a port", ported: true, pollInterval: 5},
	{name: "wheel with a slow memory", ported: true, delayed: true},
	{name: "tick without a profile", ticks: true, mode: native.AtOnce, unprofiled: true, trails: tick.Policy{MaxBytes: unlimited, Grant: unlimited, Spacing: 8}},
	{name: "trails with little room and short rests", ticks: true, mode: native.AtOnce, pollInterval: 60, trails: tick.Policy{MaxBytes: 16 << 10, Grant: 1800, Spacing: 3}},
	{name: "tick, interpreted and paused often", ticks: true, mode: native.Never, pollInterval: 7, trails: tick.UsualPolicy()},
	{name: "tick with a slow memory", ticks: true, mode: native.AtOnce, ported: true, delayed: true, pollInterval: 40},
	{name: "memo with a port", ported: true, policy: &memo.Policy{MaxBytes: unlimited, MaxVersions: 4, WarmUp: 20, Grant: unlimited}},
	{name: "memo with a slow memory", ported: true, delayed: true, policy: usualPolicy},
	{name: "memo without a profile", policy: usualPolicy, unprofiled: true, mode: native.Never},
	{name: "memo, paused often", policy: richPolicy, pollInterval: 7},
	{name: "memo with one version", policy: &memo.Policy{MaxBytes: unlimited, MaxVersions: 1, Grant: unlimited}},
	{name: "memo with a tiny cache, compiled", policy: &memo.Policy{MaxBytes: 20 << 10, MaxVersions: 4, Grant: 20_000, Rest: 200}, mode: native.AtOnce},
	{name: "memo with a tiny grant", policy: poorPolicy},
	{name: "memo and tick in turn", policy: poorPolicy, ticks: true, mode: native.AtOnce, trails: tick.UsualPolicy()},
}

// apply replaces the choices that an engine has made for itself.
func (v variant) apply(e *Engine) *Engine {
	e.memo, e.ticker, e.pollInterval = nil, ticker{}, cmp.Or(v.pollInterval, e.pollInterval)
	if v.policy != nil {
		e.memo = memo.New(e.wheel, v.mode, *v.policy)
	}
	if v.ticks {
		e.tick = tick.New(e.wheel, v.mode, v.trails)
	}
	return e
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
	prompt, slow := tr.expect(t, false), tr.expect(t, true)
	// The reference has no profile of a launch that fails, so there the engines must agree with each other.
	profiles := map[bool][]sim.Usage{}
	for _, variant := range variants {
		expected := prompt
		if variant.delayed {
			expected = slow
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
		if usage, first := e.Usage(), profiles[variant.delayed]; first == nil {
			profiles[variant.delayed] = usage
		} else if difference := differenceOf(verdict{usage: usage}, verdict{usage: first}); usage != nil && difference != "" {
			t.Fatalf("%s, against the wheel's profile: %s", variant.name, difference)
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
	slots := tr.engine(t, space, variant{}).wheel.Slots
	orders := map[sim.Edge]bool{}
	for i := range slots {
		if order := slots[i].Order; order != nil {
			orders[order.Name()] = true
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
			if !slots[firing.Unit].WordUsed {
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
	options := Options{MaxCycles: tr.maxCycles, Profile: !v.unprofiled}
	if v.ported {
		options.Port = lone.NewPort(space)
	}
	if v.delayed {
		lone.Slow(options.Port)
	}
	return v.apply(newEngine(t, tr.fabric, tr.netlist, space, options))
}

func observe(t *testing.T, e *Engine, params []uint64, under conditions) verdict {
	results, recording := make([]uint64, len(e.wheel.Results)), sim.Recording{From: under.from, To: under.to}
	e.Record(&recording, 0)
	var before uint64
	if e.wheel.Ledger != nil {
		before = e.wheel.Ledger.Cycles
	}
	counts, err := e.Launch(t.Context(), params, results)
	if port := e.wheel.Port; port != nil {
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
		t.Run("", func(t *testing.T) { // numbered by seed
			endings[tr.check(t).ending]++
			tr.checkWithCaches(t, tinyHierarchies[int(seed)%len(tinyHierarchies)])
		})
	}
	t.Log(endings)
	if len(endings) < 4 || endings[finished] < *seeds/3 {
		t.Errorf("the generator should reach every ending and mostly finish, but gave %v", endings)
	}
}
