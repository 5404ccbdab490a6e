package rc11_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

type clock map[sim.ThreadID]int

func (c clock) join(other clock) {
	for thread, count := range other {
		c[thread] = max(c[thread], count)
	}
}

type referenceThread struct{ now, atReleaseFence, atAcquireFence clock }

type referenceAccess struct {
	thread       sim.ThreadID
	time         int
	start, end   memory.Address
	write, whole bool // whole: atomic for all threads
	site         *sim.Site
}

// referenceRace is an access and all the earlier ones that it races with.
type referenceRace struct {
	referenceAccess
	earlier []referenceAccess
}

// reference finds races the slow way: with a full clock for every action, and by comparing
// every pair of accesses. It takes from the engine only what each read read from.
type reference struct {
	*recording
	threads   map[sim.ThreadID]*referenceThread
	published map[sim.Occurrence]clock
	accesses  []referenceAccess
	races     []referenceRace
}

func (r *reference) WantsPlain() bool { return true }

func (r *reference) Spawned(parent, child sim.ThreadID, cycle uint64, site *sim.Site) {
	r.threads[child] = &referenceThread{now: maps.Clone(r.threads[parent].now), atAcquireFence: clock{}}
	r.recording.Spawned(parent, child, cycle, site)
}

func (r *reference) Joined(thread, joined sim.ThreadID, cycle uint64, site *sim.Site) {
	r.threads[thread].now.join(r.threads[joined].now)
	r.recording.Joined(thread, joined, cycle, site)
}

func (r *reference) Touched(thread sim.ThreadID, _ uint64, bytes sim.Range, write bool, site *sim.Site) {
	r.threads[thread].now[thread]++
	r.access(thread, bytes, write, false, site)
}

func (r *reference) Linearized(l *sim.Linearization) sim.Occurrence {
	name := r.recording.Linearized(l)
	t, kind := r.threads[l.Thread], l.Action.Kind
	t.now[l.Thread]++
	ordering := effectiveOrdering(l.Action, l.Outcome)
	if scopeOf(l.Action).Kind == ir.SingleThreadScope {
		ordering = plain
	}
	if kind == ir.Fence {
		if ordering.Acquires() {
			t.now.join(t.atAcquireFence)
		}
		if ordering.Releases() {
			t.atReleaseFence = maps.Clone(t.now)
		}
		return name
	}

	published := clock{}
	if kind != ir.Store {
		published.join(r.published[l.Source])
	}
	if ordering.Acquires() {
		t.now.join(published)
	} else if ordering >= ir.Monotonic {
		t.atAcquireFence.join(published)
	}
	if ordering.Releases() {
		published.join(t.now)
	} else if ordering >= ir.Monotonic {
		published.join(t.atReleaseFence)
	}
	r.published[name] = published
	r.access(l.Thread, l.Bytes, kind == ir.Store || kind == ir.AtomicRMW || l.Outcome.Success, ordering != plain, l.Action.Site)
	return name
}

func (r *reference) access(thread sim.ThreadID, bytes sim.Range, write, whole bool, site *sim.Site) {
	now := r.threads[thread].now
	b := referenceAccess{thread, now[thread], bytes.Address, bytes.Address + bytes.Size, write, whole, site}
	race := referenceRace{referenceAccess: b}
	for _, a := range r.accesses {
		overlap := a.start < b.end && b.start < a.end
		oneObject := a.whole && b.whole && a.start == b.start && a.end == b.end
		if overlap && (a.write || b.write) && !oneObject && a.time > now[a.thread] {
			race.earlier = append(race.earlier, a)
		}
	}
	if race.earlier != nil {
		r.races = append(r.races, race)
	}
	r.accesses = append(r.accesses, b)
}

func (a referenceAccess) is(reported consistency.Access, address memory.Address) bool {
	return a.site == reported.Site && a.thread == reported.By.Thread && a.write == reported.Write &&
		a.start <= address && address < a.end
}

// confirms reports whether a reported race is real.
func (r *reference) confirms(reported consistency.Race) bool {
	return slices.ContainsFunc(r.races, func(race referenceRace) bool {
		return race.is(reported.Current, reported.Address) &&
			slices.ContainsFunc(race.earlier, func(a referenceAccess) bool { return a.is(reported.Previous, reported.Address) })
	})
}

// missed returns how many racing accesses have none of their pairs of sites reported.
func (r *reference) missed(reports []consistency.Race) (count int) {
	reported := map[[2]*sim.Site]bool{}
	for _, race := range reports {
		reported[[2]*sim.Site{race.Current.Site, race.Previous.Site}] = true
		reported[[2]*sim.Site{race.Previous.Site, race.Current.Site}] = true
	}
	for _, race := range r.races {
		if !slices.ContainsFunc(race.earlier, func(a referenceAccess) bool { return reported[[2]*sim.Site{race.site, a.site}] }) {
			count++
		}
	}
	return count
}

func effectiveOrdering(action *sim.Action, outcome sim.Outcome) ir.Ordering {
	switch contract := action.Contract.(type) {
	case ir.Atomic:
		return contract.Ordering
	case ir.RMW:
		return contract.Access.Ordering
	case ir.CompareExchange:
		if outcome.Success {
			return contract.Success
		}
		return contract.Failure
	case ir.FenceContract:
		return contract.Ordering
	default:
		return plain
	}
}

// scopeOf knows the contracts to which the generator gives a scope.
func scopeOf(action *sim.Action) ir.Scope {
	switch contract := action.Contract.(type) {
	case ir.Atomic:
		return contract.Scope
	case ir.FenceContract:
		return contract.Scope
	default:
		return ir.Scope{}
	}
}

const (
	flagCount = 3
	dataBytes = 40
)

// generator makes random programs that synchronize through a few flags and abuse some data.
type generator struct {
	*rand.Rand
	m           *machine
	flags, data memory.Address
	running     []sim.ThreadID
	lastPlain   map[sim.ThreadID]*sim.Action
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) step() {
	thread := pick(g, g.running...)
	switch choice := g.IntN(48); {
	case choice < 4 && len(g.running) < 5:
		g.running = append(g.running, g.m.spawn(thread))
	case choice == 4 && thread != 0:
		g.running = slices.DeleteFunc(g.running, func(other sim.ThreadID) bool { return other == thread })
		g.m.Finish(thread, 0)
		if g.IntN(4) > 0 {
			g.m.Join(pick(g, g.running...), thread, 0, nil)
		}
	case choice == 5:
		start := g.Uint64N(dataBytes)
		g.m.Touch(thread, 0, g.data+start, 1+g.Uint64N(dataBytes-start), g.IntN(2) == 0, new(sim.Site))
	case choice < 12:
		t, address := pick(g, arith.I8, arith.I16, arith.Int(24), arith.I64), g.data+g.Uint64N(dataBytes-7)
		g.lastPlain[thread] = typed(t, pick(g, load(address, plain), store(address, g.Uint64N(3), plain)))
		g.m.do(thread, g.lastPlain[thread])
	case choice >= 40 && g.lastPlain[thread] != nil: // as a loop does
		again := g.lastPlain[thread]
		again.Address = min(again.Address+g.Uint64N(2), g.data+dataBytes-8)
		g.m.do(thread, again)
	case choice < 15:
		t := pick(g, arith.I8, arith.I32, arith.I64)
		g.m.do(thread, typed(t, g.atomic(g.data+g.Uint64N(16)&-uint64(t.Bytes()))))
	default:
		g.m.do(thread, g.atomic(g.flags+4*g.Uint64N(flagCount)))
	}
}

func (g *generator) atomic(address memory.Address) *sim.Action {
	var scope ir.Scope
	if g.IntN(20) == 0 {
		scope = pick(g, ir.Scope{Kind: ir.SingleThreadScope}, deviceScope)
	}
	loading := ir.Atomic{Ordering: pick(g, ir.Unordered, ir.Monotonic, ir.Acquire, ir.SeqCst), Scope: scope, Alignment: 1}
	storing := ir.Atomic{Ordering: pick(g, ir.Unordered, ir.Monotonic, ir.Release, ir.SeqCst), Scope: scope, Alignment: 1}
	both := pick(g, ir.Monotonic, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst)
	contract := ir.CompareExchange{Success: both, Failure: pick(g, ir.Monotonic, ir.Acquire, ir.SeqCst), Weak: g.IntN(2) == 0}
	return pick(g,
		access(ir.Load, loading, address, 0),
		access(ir.Store, storing, address, g.Uint64N(3)),
		update(pick(g, ir.RMWXchg, ir.RMWXor), address, g.Uint64N(3), both),
		exchange(contract, address, g.Uint64N(3), g.Uint64N(3)),
		access(ir.Fence, ir.FenceContract{Ordering: pick(g, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst), Scope: scope}, 0, 0),
	)
}

func TestRandomProgramsMatchTheReferenceAndValidate(t *testing.T) {
	racing, accesses := 0, 0
	for seed := range 300 {
		options := rc11.Options{Model: consistency.Model(min(seed%4, 1)), Seed: uint64(seed)}
		r := &reference{
			recording: record(options),
			threads:   map[sim.ThreadID]*referenceThread{0: {now: clock{}, atAcquireFence: clock{}}},
			published: map[sim.Occurrence]clock{},
		}
		options.Observer = r
		m := newMachine(t, options)
		g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 2)), m: m}
		g.running, g.lastPlain = []sim.ThreadID{0}, map[sim.ThreadID]*sim.Action{}
		g.flags, g.data = m.global("flags", 4*flagCount), m.global("data", dataBytes)
		for range 200 {
			g.step()
		}

		for _, race := range m.Races() {
			if !r.confirms(race) {
				t.Fatalf("seed %d invents a race:\n%s", seed, race)
			}
		}
		if missed := r.missed(m.Races()); missed > 0 {
			t.Fatalf("seed %d misses the races of %d accesses", seed, missed)
		}
		if err := r.validate(t); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		racing, accesses = racing+len(r.races), accesses+len(r.accesses)
	}
	if racing < accesses/20 || racing > accesses/2 {
		t.Errorf("%d of %d accesses race, so the programs test little", racing, accesses)
	}
}
