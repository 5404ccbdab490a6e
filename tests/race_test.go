package tests

import (
	"flag"
	"runtime/debug"
	"slices"
	"testing"
)

var everyCase = flag.Bool("every-case", false, "run all cases under the race detector too")

// isThinning reports whether the race detector is on. It makes simulations so much
// slower that all cases would outlast go test's default timeout.
func isThinning() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && !*everyCase && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// skipIfThinning is for a test that is one slow case.
func skipIfThinning(t *testing.T) {
	if isThinning() {
		t.Skip("too slow under the race detector; run it with -every-case")
	}
}

// thinned returns the cases, or every fifth under the race detector.
func thinned[T any](cases []T) []T {
	if !isThinning() {
		return cases
	}
	var kept []T
	for group := range slices.Chunk(cases, 5) {
		kept = append(kept, group[0])
	}
	return kept
}

func seedsBelow(limit uint64) (seeds []uint64) {
	for seed := range limit {
		seeds = append(seeds, seed)
	}
	return seeds
}
