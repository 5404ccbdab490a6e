package tests

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

var csmithRange = flag.String("csmith", "", "run csmith's seeds FIRST-LAST instead of a fixed few")

// fixedCsmithSeeds pair each compiler with each level.
var fixedCsmithSeeds = []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}

const (
	csmithHeaders = "/usr/include/csmith"
	// csmithCycleLimit is far more than a program needs that ends natively within the timer.
	csmithCycleLimit = 4_000_000_000
)

// nativeTimer kills a native build after 20 ms of its own CPU time, however busy the machine is.
const nativeTimer = `#include <sys/time.h>
__attribute__((constructor)) static void start(void) {
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 20000}, 0);
}`

var csmithEntry = regexp.MustCompile(`(?m)^static (.* func_1\(void\))`)

// TestCsmith compares the checksums of csmith's programs, with func_1 as the kernel,
// to those of native builds.
func TestCsmith(t *testing.T) {
	csmith := testenv.Tool(t, "csmith")
	timer := filepath.Join(t.TempDir(), "timer.o")
	tool(t, nativeTimer, testenv.Clang(t), "-c", "-x", "c", "-o", timer, "-")

	tally := csmithTally{outcomes: map[string]int{}}
	for _, seed := range csmithSeeds(t) {
		c := csmithCase(seed)
		t.Run(c.String(), func(t *testing.T) {
			text := c.generate(t, csmith)
			want, ends := nativeChecksum(t, c.compiler(), text, timer)
			if !ends {
				tally.outcomes["skipped: the native build does not end"]++
				t.Skip("the native build does not end")
			}
			program := link(t, text)
			for _, options := range c.runs() {
				tally.run(t, program, options, want)
			}
		})
	}
	tally.report(t)
}

func csmithSeeds(t *testing.T) []uint64 {
	t.Helper()
	if *csmithRange == "" {
		return fixedCsmithSeeds
	}
	var first, last uint64
	if _, err := fmt.Sscanf(*csmithRange, "%d-%d", &first, &last); err != nil || first > last {
		t.Fatalf("-csmith %s is not a range such as 1-1000", *csmithRange)
	}
	var seeds []uint64
	for seed := first; seed <= last; seed++ {
		seeds = append(seeds, seed)
	}
	return seeds
}

// csmithCase is a seed. Its remainders by coprime numbers choose how it is compiled and
// run, so that a range of seeds meets every combination.
type csmithCase uint64

func (c csmithCase) compiler() string { return []string{"clang-14", "clang-19", "clang-22"}[c%3] }

func (c csmithCase) level() string { return fmt.Sprintf("-O%d", uint64(c%4)) }

func (c csmithCase) String() string { return fmt.Sprint(uint64(c), "_", c.compiler(), c.level()) }

func (c csmithCase) runs() []runtime.Options {
	shuffled := runtime.Options{On: runtime.DFG, Seed: uint64(c)}
	switch c % 7 {
	case 1:
		shuffled.Unroll = 3
	case 2:
		shuffled.MaxActors = 60
	}
	runs := []runtime.Options{{On: runtime.Core}, shuffled}
	if c%5 == 0 {
		runs = append(runs, runtime.Options{On: runtime.CGRA})
	}
	return runs
}

// generate returns the program as LLVM text.
func (c csmithCase) generate(t *testing.T, csmith string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), csmith, "--seed", fmt.Sprint(uint64(c)))
	command.Dir = t.TempDir() // it leaves a file there
	// A weak function is neither inlined nor found to have no effect.
	source := csmithEntry.ReplaceAllString(string(testenv.Must(command.Output())(t)), "__attribute__((weak)) $1")
	compiler := testenv.Tool(t, c.compiler())
	// Otherwise clang may turn an endless loop into undefined behaviour.
	const keepEndlessLoops = "-fno-finite-loops"
	return tool(t, source, compiler, c.level(), keepEndlessLoops, "-w", "-I", csmithHeaders, "-S", "-emit-llvm", "-x", "c", "-o", "-", "-")
}

func nativeChecksum(t *testing.T, compiler, text, timer string) (output string, ends bool) {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "native")
	tool(t, text, compiler, "-o", binary, timer, "-x", "ir", "-")
	printed, err := exec.CommandContext(t.Context(), binary).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && wasKilledBy(exit.ProcessState, syscall.SIGVTALRM) {
		return "", false
	}
	return string(testenv.Must(printed, err)(t)), true
}

func wasKilledBy(state *os.ProcessState, signal syscall.Signal) bool {
	status, ok := state.Sys().(syscall.WaitStatus)
	return ok && status.Signal() == signal
}

// csmithTally counts runs by their outcome.
type csmithTally struct {
	outcomes      map[string]int
	runs, refused int
}

func (tally *csmithTally) run(t *testing.T, program *ssa.Program, options runtime.Options, want string) {
	t.Helper()
	var stdout bytes.Buffer
	options.Kernels, options.Stdout, options.MaxCycles = []string{"func_1"}, &stdout, csmithCycleLimit
	stats, err := runtime.Run(t.Context(), program, options)

	outcome := "right"
	switch reason := refusalReason(err); {
	case reason != nil:
		outcome = "refused: " + reason.Error()
		tally.refused++
	case err != nil:
		outcome = "failed"
		t.Errorf("on %s: %v", options.On, err)
	case stdout.String() != want || stats.Kernels[0].On != options.On || stats.Kernels[0].Launches == 0:
		outcome = "wrong"
		t.Errorf("on %s the program printed %q, want %q; its kernel: %+v", options.On, &stdout, want, stats.Kernels[0])
	}
	t.Logf("on %s: %s", options.On, outcome)
	tally.runs++
	tally.outcomes[fmt.Sprintf("on %s: %s", options.On, outcome)]++
}

// refusalReason returns why weft declined a program, without the position, or nil.
func refusalReason(err error) error {
	_, refused := errors.AsType[*lowering.Refusal](err)
	if placed, ok := errors.AsType[*ir.Error](err); ok && (refused || errors.Is(err, errors.ErrUnsupported)) {
		return placed.Cause
	}
	return nil
}

func (tally *csmithTally) report(t *testing.T) {
	t.Helper()
	for _, outcome := range slices.Sorted(maps.Keys(tally.outcomes)) {
		t.Logf("%5d %s", tally.outcomes[outcome], outcome)
	}
	const percentRefusedAtMost = 2
	if tally.refused*100 > tally.runs*percentRefusedAtMost {
		t.Errorf("%d of %d runs were refused", tally.refused, tally.runs)
	}
}
