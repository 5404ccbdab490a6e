package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/runtime"
)

// The strand rules are tested by a race between two accesses of one thread. The first,
// to a, gets its address late. The second, to b, overtakes it unless an edge holds it back.
const (
	orderGlobals = "@a = global i32 0; @b = global i32 0; @zero = global i64 0; @trips = global i32 3"

	plainLoadA     = "%x = load i32, ptr %late"
	plainStoreA    = "store i32 1, ptr %late"
	volatileStoreA = "store volatile i32 1, ptr %late"
	relaxedLoadA   = "%x = load atomic i32, ptr %late monotonic, align 4"
	acquireLoadA   = "%x = load atomic i32, ptr %late acquire, align 4"
	releaseStoreA  = "store atomic i32 1, ptr %late release, align 4"

	plainStoreB    = "store i32 1, ptr @b"
	volatileStoreB = "store volatile i32 1, ptr @b"
	relaxedStoreB  = "store atomic i32 1, ptr @b monotonic, align 4"
	releaseStoreB  = "store atomic i32 1, ptr @b release, align 4"
	acquireLoadB   = "%y = load atomic i32, ptr @b acquire, align 4"
)

// lateAddress computes the address of a, slowly.
func lateAddress() string {
	const squarings = 24
	text := "%n = load i32, ptr @trips; %taken = icmp ne i32 %n, 0; %z0 = load i64, ptr @zero; "
	for i := range squarings {
		text += fmt.Sprintf("%%z%d = mul i64 %%z%d, %%z%[2]d; ", i+1, i)
	}
	return text + fmt.Sprintf("%%late = getelementptr i32, ptr @a, i64 %%z%d; ", squarings)
}

// shape is control flow around both accesses, with the order in which the source makes them.
type shape struct{ name, body, sequence string }

func shapes() []shape {
	branch := func(body string) string {
		return "br i1 %taken, label %arm, label %after; arm:; " + body + "; br label %after; after:"
	}
	loop := func(body string) string {
		return "br label %loop; loop:; %i = phi i32 [0, %entry], [%next, %loop]; " + body +
			"; %next = add i32 %i, 1; %more = icmp slt i32 %next, %n; br i1 %more, label %loop, label %after; after:"
	}
	return []shape{
		{"in a row", "FIRST; SECOND", "ab"},
		{"out of a branch", branch("FIRST") + "; SECOND", "ab"},
		{"into a branch", "FIRST; " + branch("SECOND"), "ab"},
		{"out of a loop", loop("FIRST") + "; SECOND", "aaab"},
		{"into a loop", "FIRST; " + loop("SECOND"), "abbb"},
		{"into the next iteration", loop("SECOND; FIRST"), "bababa"},
	}
}

// overtakes reports whether an access to b took effect before an earlier one to a had retired.
func overtakes(t *testing.T, options runtime.Options, s shape, first, second string) bool {
	body := lateAddress() + strings.NewReplacer("FIRST", first, "SECOND", second).Replace(s.body)
	// The optimiser would store only once from a loop.
	options.NoOptimise = true
	events, _ := record(t, loneKernel(t, orderGlobals, body), options)
	a, b := events.of("a"), events.of("b")
	if len(a) != strings.Count(s.sequence, "a") || len(b) != strings.Count(s.sequence, "b") {
		t.Fatalf("%s: %d accesses to a and %d to b, want %s", s.name, len(a), len(b), s.sequence)
	}
	var retired uint64
	for _, next := range s.sequence {
		if next == 'a' {
			retired, a = *a[0].Retires, a[1:]
			continue
		}
		if b[0].Cycle < retired {
			return true
		}
		b = b[1:]
	}
	return false
}

func expectOrdered(t *testing.T, options runtime.Options, first, second string) {
	t.Helper()
	for _, s := range shapes() {
		if overtakes(t, options, s, first, second) {
			t.Errorf("%s, %q overtakes %q", s.name, second, first)
		}
	}
}

// expectUnordered leaves out the last shape, where the reverse order may have a rule.
func expectUnordered(t *testing.T, options runtime.Options, first, second string) {
	t.Helper()
	all := shapes()
	for _, s := range all[:len(all)-1] {
		if !overtakes(t, options, s, first, second) {
			t.Errorf("%s, %q waits for %q", s.name, second, first)
		}
	}
}

func TestStrandRuleAtomicsKeepTheirOrder(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		expectOrdered(t, options, relaxedLoadA, relaxedStoreB)
		expectUnordered(t, options, relaxedLoadA, plainStoreB)
		expectUnordered(t, options, plainStoreA, relaxedStoreB)
	})
}

func TestAnchorVolatilesKeepTheirOrderAndOrderNothingElse(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		expectOrdered(t, options, volatileStoreA, volatileStoreB)
		expectUnordered(t, options, volatileStoreA, plainStoreB)
		expectUnordered(t, options, plainStoreA, volatileStoreB)
		expectUnordered(t, options, plainStoreA, plainStoreB)
	})
}

func TestStrandRuleAReleaseWaitsForEarlierEffects(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		expectOrdered(t, options, plainStoreA, releaseStoreB)
		expectOrdered(t, options, plainLoadA, "fence release; "+relaxedStoreB)
		expectUnordered(t, options, releaseStoreA, plainStoreB)
	})
}

func TestStrandRuleEffectsWaitForAnEarlierAcquire(t *testing.T) {
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		expectOrdered(t, options, acquireLoadA, plainStoreB)
		expectOrdered(t, options, relaxedLoadA+"; fence acquire", plainStoreB)
		expectUnordered(t, options, plainStoreA, acquireLoadB)
	})
}

func TestStrandRulesOfCombinedContracts(t *testing.T) {
	const atomicVolatileB = "store atomic volatile i32 1, ptr @b monotonic, align 4"
	onBothSimulators(t, func(t *testing.T, options runtime.Options) {
		for _, pair := range [][2]string{
			{plainStoreA, "%y = atomicrmw add ptr @b, i32 1 acq_rel"},
			{"%x = atomicrmw add ptr %late, i32 1 acq_rel", plainStoreB},
			{plainStoreA, "%y = load atomic i32, ptr @b seq_cst, align 4"},
			{"store atomic i32 1, ptr %late seq_cst, align 4", plainStoreB},
			{plainStoreA, "%y = cmpxchg ptr @b, i32 0, i32 1 release monotonic"},
			{"%x = cmpxchg ptr %late, i32 1, i32 2 monotonic acquire", plainStoreB},
			{volatileStoreA, atomicVolatileB},
			{relaxedLoadA, atomicVolatileB},
			{"%x = cmpxchg volatile ptr %late, i32 1, i32 2 monotonic monotonic", volatileStoreB},
		} {
			if overtakes(t, options, shapes()[0], pair[0], pair[1]) {
				t.Errorf("%q overtakes %q", pair[1], pair[0])
			}
		}
	})
}
