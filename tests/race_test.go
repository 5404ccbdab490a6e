package tests

import (
	"flag"
	"runtime/debug"
	"slices"
)

var everyCase = flag.Bool("every-case", false, "run all cases under the race detector too")

// thinned returns the cases, or every fifth under the race detector. It makes simulations
// so much slower that all of them would outlast go test's default timeout.
func thinned[T any](cases []T) []T {
	build, ok := debug.ReadBuildInfo()
	if *everyCase || !ok || !slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return cases
	}
	var kept []T
	for group := range slices.Chunk(cases, 5) {
		kept = append(kept, group[0])
	}
	return kept
}
