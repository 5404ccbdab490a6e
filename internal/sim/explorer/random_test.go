package explorer

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/explore"
)

var (
	randomPrograms = flag.Uint64("programs", 250, "how many random programs of each kind to compare with brute force")
	firstSeed      = flag.Uint64("seed", 0, "of the first random program")
)

// keyOf describes an execution as bruteForce does.
func keyOf(g *graph, firstThread sim.ThreadID) string {
	names := map[eventID]string{none: "-"}
	var reads, order []string
	var writes []eventID
	counts := map[sim.ThreadID]int{}
	for id := range eventID(len(g.events)) {
		e := &g.events[id]
		if e.isHidden() || e.kind > fenceEvent {
			continue
		}
		names[id] = eventName(int(e.thread-firstThread), counts[e.thread])
		counts[e.thread]++
		source := none
		switch e.kind {
		case readEvent:
			source = e.from
		case writeEvent:
			writes = append(writes, id)
		default:
		}
		reads = append(reads, readName(names[id], names[source], e.spurious))
	}
	slices.SortFunc(writes, func(a, b eventID) int {
		first, second := &g.events[a], &g.events[b]
		return slices.Compare([]uint64{first.step.Address, uint64(first.rank)}, []uint64{second.step.Address, uint64(second.rank)})
	})
	for _, id := range writes {
		order = append(order, names[id])
	}
	return executionKey(reads, order)
}

// setting is a way to explore a test program.
type setting struct{ whole, uncached, symmetry, keepGoing bool }

// executionsOf returns those in which every thread ends.
func executionsOf(t *testing.T, p testProgram, s setting) (*explore.Result, []string) {
	t.Helper()
	var executions []string
	var mutex sync.Mutex
	x := &exploration{load: p.whole, threads: 1, options: Options{NoSymmetry: !s.symmetry, KeepGoing: s.keepGoing}}
	if s.uncached {
		x.cacheBudget = -1
	}
	firstThread := sim.ThreadID(1)
	if !s.whole {
		x.load, x.threads, x.words, firstThread = p.isolated, len(p), map[memory.Address]int{}, 0
	}
	x.observe = func(g *graph, end ending) {
		mutex.Lock()
		defer mutex.Unlock()
		if end.isClean() {
			executions = append(executions, keyOf(g, firstThread))
		}
	}
	if err := x.run(t.Context()); err != nil || x.options.NoSymmetry == s.symmetry {
		t.Fatalf("%v, or symmetry went off\n%+v", err, p)
	}
	slices.Sort(executions)
	return &x.total.Result, executions
}

func hasVerdict(r *explore.Result, verdict explore.Verdict) bool {
	return slices.ContainsFunc(r.Faults, func(f *explore.Fault) bool { return f.Verdict == verdict })
}

// compare holds one exploration to brute force, and returns its verdict and executions.
func compare(t *testing.T, p testProgram, want *reference, s setting) (explore.Verdict, []string) {
	t.Helper()
	result, got := executionsOf(t, p, s)
	verdict, goesOn := result.Verdict(), s.keepGoing || !s.whole
	allowed := map[explore.Verdict]bool{explore.OK: !want.race && !want.deadlock, explore.Race: want.race, explore.Deadlock: want.deadlock && (!goesOn || !want.race)}
	if !allowed[verdict] || (goesOn && !want.race && want.deadlock != hasVerdict(result, explore.Deadlock)) {
		t.Fatalf("%+v: verdict %s, want one of %v\n%+v", s, verdict, allowed, p)
	}
	if s.whole && (verdict == explore.Race || (verdict == explore.Deadlock && !goesOn)) {
		return verdict, nil
	}
	// The graphs of a whole program lack its plain accesses.
	exact := !s.whole || !p.hasPlainAccess()
	switch {
	case !s.symmetry && (len(got) != len(want.executions) || (exact && !slices.Equal(got, want.executions))),
		s.symmetry && exact && (!slices.Equal(p.withTwinsSwapped(got), want.executions) || len(slices.Compact(slices.Clone(got))) < len(got)):
		t.Fatalf("%+v: %d executions, want %d\n%+v\n%q\n%q", s, len(got), len(want.executions), p, got, want.executions)
	}
	return verdict, got
}

// withTwinsSwapped adds all that swapping neighbours with the same code makes of some executions.
func (p testProgram) withTwinsSwapped(executions []string) []string {
	all := slices.Clone(executions)
	for i := 0; i < len(all); i++ {
		for thread := 1; thread < len(p); thread++ {
			if !slices.Equal(p[thread-1], p[thread]) {
				continue
			}
			elder, younger := eventName(thread-1, 0)[:1], eventName(thread, 0)[:1]
			reads, order, _ := strings.Cut(strings.NewReplacer(elder, younger, younger, elder).Replace(all[i]), " | ")
			if swapped := executionKey(strings.Fields(reads), strings.Fields(order)); !slices.Contains(all, swapped) {
				all = append(all, swapped)
			}
		}
	}
	slices.Sort(all)
	return all
}

func TestRandomProgramsHaveTheExecutionsOfBruteForce(t *testing.T) {
	for name, generate := range map[string]func(seed uint64) testProgram{
		"atomics": func(seed uint64) testProgram { return randomProgram(seed, seed%3 == 0) },
		"locks":   randomLockingProgram,
		"twins":   randomTwins,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			verdicts, executions, reduced := map[explore.Verdict]int{}, 0, 0
			for seed := *firstSeed; seed < *firstSeed+*randomPrograms; seed++ {
				p := generate(seed)
				want := bruteForce(p)
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					compare(t, p, want, setting{uncached: seed%2 == 0})
					compare(t, p, want, setting{whole: true, uncached: seed%2 == 1})
					verdict, got := compare(t, p, want, setting{whole: true, keepGoing: true})
					_, fewer := compare(t, p, want, setting{whole: true, keepGoing: true, symmetry: true})
					verdicts[verdict]++
					executions, reduced = executions+len(got), reduced+len(fewer)
				})
			}
			t.Logf("%d executions, %d with symmetry; verdicts %v", executions, reduced, verdicts)
			if verdicts[explore.OK] == 0 || verdicts[explore.Race] == 0 || verdicts[explore.Deadlock] == 0 || (name == "twins" && reduced > executions*4/5) {
				t.Errorf("the programs do not cover every verdict and reduction")
			}
		})
	}
}
