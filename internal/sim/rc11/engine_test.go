package rc11_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

var (
	deviceScope = ir.Scope{Kind: ir.TargetScope, Key: ir.ScopeKey{Target: "cgra", Name: "device"}}
	tileScope   = ir.Scope{Kind: ir.TargetScope, Key: ir.ScopeKey{Target: "cgra", Name: "tile"}}

	weakExchange = ir.CompareExchange{Success: ir.Monotonic, Failure: ir.Monotonic, Weak: true}
)

func at(line int32, action *sim.Action) *sim.Action {
	action.Site = &sim.Site{Kernel: "kernel", Actor: fmt.Sprint(action.Kind, "_", line), Pos: ir.Position{File: "a.c", Line: line}}
	return action
}

func TestRaceIsReportedOnceAsItHappens(t *testing.T) {
	var reports []string
	m := newMachine(t, rc11.Options{OnRace: func(race consistency.Race) { reports = append(reports, race.String()) }})
	counts := m.global("counts", 16)
	worker, _ := m.Spawn(0, 0, &sim.Site{Actor: "main", Pos: ir.Position{File: "a.c", Line: 20}})
	write, read := at(5, store(counts+4, 1, plain)), at(9, load(counts+4, ir.Acquire))
	for range 3 {
		m.do(0, write)
		m.do(worker, read)
	}
	const want = `==================
WARNING: weft: data race
  Atomic read of size 4 at 0x100400004 by thread T1:
    #0 kernel a.c:9 (load_9)

  Previous write of size 4 at 0x100400004 by main thread:
    #0 kernel a.c:5 (store_5)

  Location is offset 4 of global "counts" (16 bytes)

  Thread T1 created by main thread at:
    #0 main a.c:20

SUMMARY: weft: data race in kernel a.c:9 (load_9)
==================
`
	if !slices.Equal(reports, []string{want}) {
		t.Errorf("got:\n%s", strings.Join(reports, ""))
	}
}

func TestScopes(t *testing.T) {
	for scope, races := range map[ir.Scope]int{{}: 0, deviceScope: 0, tileScope: 2, {Kind: ir.SingleThreadScope}: 2} {
		m := newMachine(t, rc11.Options{LocalScopes: []ir.ScopeKey{tileScope.Key}})
		data, flag, worker := m.global("data", 4), m.global("flag", 4), m.spawn(0)
		m.do(0, store(data, 42, plain))
		m.do(0, access(ir.Store, ir.Atomic{Ordering: ir.Release, Scope: scope}, flag, 1))
		m.do(worker, load(flag, ir.Acquire))
		m.do(worker, load(data, plain))
		if len(m.Races()) != races {
			t.Errorf("a release in scope %s leaves %d races, want %d", scope, len(m.Races()), races)
		}
	}
}

func TestOrderedMixedAccessesSeeEachOther(t *testing.T) {
	for seed := range 50 {
		m := newMachine(t, weak(seed))
		word := m.global("word", 8)
		for _, step := range []struct {
			action *sim.Action
			want   uint64
		}{
			{typed(arith.I64, store(word, 0x1111111122222222, ir.Monotonic)), 0},
			{update(ir.RMWAdd, word+4, 1, ir.Monotonic), 0x11111111},
			{typed(arith.I8, store(word, 0x33, plain)), 0},
			{typed(arith.I64, load(word, ir.Monotonic)), 0x1111111222222233},
			{typed(arith.I64, store(word, 0x4400000000, ir.Monotonic)), 0},
			{load(word+4, ir.Monotonic), 0x44},
			{typed(arith.I16, load(word+3, plain)), 0x4400},
		} {
			worker := m.spawn(0)
			if got := m.do(worker, step.action).Value; got != step.want {
				t.Fatalf("seed %d: read %#x, want %#x", seed, got, step.want)
			}
			m.finishAndJoin(0, worker)
		}
		if len(m.Races()) > 0 {
			t.Fatal(m.Races()[0])
		}
	}
}

func TestUpdatesAreNeverLost(t *testing.T) {
	m := newMachine(t, weak(1))
	sum, count := m.global("sum", 8), m.global("count", 4)
	workers := []sim.ThreadID{m.spawn(0), m.spawn(0), m.spawn(0), m.spawn(0)}
	spurious := 0
	for i := range 1000 {
		worker := workers[i%len(workers)]
		m.do(worker, typed(arith.F64, update(ir.RMWFAdd, sum, math.Float64bits(0.5), ir.Monotonic)))
		for seen, done := m.do(worker, load(count, ir.Monotonic)).Value, false; !done; {
			outcome := m.do(worker, exchange(weakExchange, count, seen, seen+1))
			spurious += int(truth(!outcome.Success && outcome.Value == seen))
			seen, done = outcome.Value, outcome.Success
		}
	}
	sumBits, _ := m.space.Load(sum, 8)
	counted, _ := m.space.Load(count, 4)
	if math.Float64frombits(sumBits) != 500 || counted != 1000 || spurious == 0 {
		t.Errorf("sum %g, count %d, %d spurious failures", math.Float64frombits(sumBits), counted, spurious)
	}
}

func TestWakeNeitherSpinsNorSleepsThrough(t *testing.T) {
	woken := 0
	for seed := range 200 {
		m := newMachine(t, weak(seed))
		lock, waiter := m.global("lock", 4), m.spawn(0)
		take := exchange(weakExchange, lock, 0, 1)
		m.do(0, store(lock, 1, ir.Monotonic))
		m.do(0, store(lock, 2, ir.Monotonic))
		if m.do(waiter, load(lock, ir.Monotonic)).Value != 2 {
			woken++
			if !m.Wake(waiter) || m.do(waiter, take).Value != 2 {
				t.Fatalf("seed %d: a stale read is not followed by a fresh one", seed)
			}
		}
		if m.Wake(waiter) {
			t.Fatalf("seed %d: woken with nothing new to read", seed)
		}
		m.do(0, update(ir.RMWXchg, lock, 0, ir.Monotonic))
		for tries := 0; !m.do(waiter, take).Success; tries++ {
			if tries > 0 || !m.Wake(waiter) {
				t.Fatalf("seed %d: the free lock is not taken", seed)
			}
		}
		if m.Wake(waiter) {
			t.Fatalf("seed %d: woken by its own write", seed)
		}
		m.do(0, store(lock, 7, plain))
		if !m.Wake(waiter) {
			t.Fatalf("seed %d: not woken by a plain write", seed)
		}
	}
	if woken == 0 {
		t.Error("no read was stale")
	}
}

func TestSeedsReplay(t *testing.T) {
	reads := func(seed int) (values []uint64) {
		m := newMachine(t, weak(seed))
		x, reader := m.global("x", 4), m.spawn(0)
		for i := range uint64(100) {
			m.do(0, store(x, i, ir.Monotonic))
			values = append(values, m.do(reader, load(x, ir.Monotonic)).Value)
		}
		return values
	}
	if first := reads(1); !slices.Equal(first, reads(1)) || slices.Equal(first, reads(2)) || !slices.IsSorted(first) {
		t.Errorf("seed 1 reads %v", first)
	}
}

func TestFaults(t *testing.T) {
	m := newMachine(t, rc11.Options{})
	x, constant := m.global("x", 16), m.global("constant", 4)
	m.space.Protect(constant)
	for want, action := range map[string]*sim.Action{
		"misaligned 4-byte atomic access at offset 2": load(x+2, ir.Monotonic),
		"it needs an alignment of 8":                  access(ir.Load, ir.Atomic{Ordering: ir.SeqCst, Alignment: 8}, x+4, 0),
		"not a power of two":                          typed(arith.Int(24), load(x, ir.Monotonic)),
		"out-of-bounds 4-byte write":                  store(x+16, 0, ir.Release),
		"read through a null pointer":                 load(0, plain),
		"write to read-only":                          update(ir.RMWAdd, constant, 1, ir.SeqCst),
		"has no memory contract":                      access(ir.Load, nil, x, 0),
	} {
		_, err := m.Perform(0, 0, at(7, action))
		if fault, ok := errors.AsType[*ir.Error](err); !ok || fault.Pos.Line != 7 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q at line 7", err, want)
		}
	}
}

func TestForgetEndsOneAllocation(t *testing.T) {
	const size = 5000
	m := newMachine(t, rc11.Options{})
	block, other, worker := m.global("block", size), m.global("other", size), m.spawn(0)
	m.Touch(0, 0, block, math.MaxUint64, true, nil)
	m.Touch(0, 0, other, math.MaxUint64, true, nil)
	m.Forget(block, size)
	for races, base := range []memory.Address{block, other} {
		m.do(worker, typed(arith.I8, load(base+size-1, plain)))
		if len(m.Races()) != races {
			t.Errorf("%d races, want %d", len(m.Races()), races)
		}
	}
}

func TestForgottenObjectsHaveNoPast(t *testing.T) {
	for seed := range 50 {
		m := newMachine(t, weak(seed))
		x, worker := m.global("x", 4), m.spawn(0)
		m.do(0, store(x, 5, ir.Monotonic))
		m.do(0, store(x, 0, ir.Monotonic))
		m.Forget(x, 4)
		if got := m.do(worker, load(x, ir.Monotonic)).Value; got != 0 {
			t.Fatalf("seed %d reads %d", seed, got)
		}
	}
}

func TestThousandsOfThreads(t *testing.T) {
	const waves, width = 30, 128
	m := newMachine(t, weak(1))
	cells, last := m.global("cells", 4*width), m.global("last", 4)
	var workers [width]sim.ThreadID
	for wave := range waves {
		for i := range workers {
			workers[i] = m.spawn(0)
			m.do(workers[i], store(cells+memory.Address((i+wave)%width*4), 1, plain))
		}
		if wave == waves-1 {
			m.do(workers[3], store(last, 1, plain))
			m.do(workers[90], store(last, 2, plain))
		}
		for _, worker := range workers {
			m.finishAndJoin(0, worker)
		}
		m.Finish(m.spawn(0), 0) // never joined
	}
	races := m.Races()
	if len(races) != 1 || races[0].Previous.By.Thread != workers[3] || races[0].Current.By.Thread != workers[90] {
		t.Errorf("want one race between T%d and T%d, got %v", workers[3], workers[90], races)
	}
}

func TestOnlyRunningThreadsCountTowardsTheLimit(t *testing.T) {
	m := newMachine(t, rc11.Options{})
	for range 3000 {
		m.Finish(m.spawn(0), 0)
	}
	for range 1023 {
		m.spawn(0)
	}
	if _, err := m.Spawn(0, 0, nil); err == nil || !strings.Contains(err.Error(), "1024 threads") {
		t.Errorf("got %v", err)
	}
}

func TestModelText(t *testing.T) {
	var model consistency.Model
	if err := model.UnmarshalText([]byte("weak")); err != nil || model != consistency.Weak {
		t.Errorf("got %s, %v", model, err)
	}
	if text, _ := consistency.Strong.MarshalText(); string(text) != "strong" {
		t.Errorf("got %s", text)
	}
	if err := model.UnmarshalText([]byte("tso")); err == nil {
		t.Error("tso is accepted")
	}
}
