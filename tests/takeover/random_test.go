package takeover

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/internal/randprog"
	"github.com/weft/weft/tests/testenv"
)

var seeds = flag.Uint64("seeds", 24, "run this many random programs")

// withPrinting makes some of the blocks of a random program's kernel print a letter.
func withPrinting(text string, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 2))
	rarity := 2 + random.IntN(12)
	var edited strings.Builder
	inKernel := false
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "define ") {
			inKernel = strings.Contains(line, "@kernel(")
		}
		if inKernel && strings.HasPrefix(line, "  br ") && random.IntN(rarity) == 0 {
			fmt.Fprintf(&edited, "  call i32 @putchar(i32 %d)\n", 'a'+random.IntN(26))
		}
		edited.WriteString(line)
	}
	return edited.String() + "declare i32 @putchar(i32)\n"
}

// Cutting must keep every value that crosses a cut, whatever the control flow. The host core runs the uncut program.
func TestRandomProgramsSurviveCutting(t *testing.T) {
	// The programs use opaque pointers, which clang 14 does not read.
	compiler := testenv.Tool(t, "clang-19", "clang-22")
	var hosted, found int
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			// Optimising moves the variables from memory into values.
			optimise := exec.CommandContext(t.Context(), compiler, "-w", "-O1", "-x", "ir", "-S", "-emit-llvm", "-o", "-", "-")
			optimise.Stdin = strings.NewReader(withPrinting(randprog.Generate(seed, 8+int(seed%25)), seed))
			text := string(testenv.Must(optimise.Output())(t))
			want, _ := run(t, link(t, text), runtime.Options{On: runtime.Core})

			options := runtime.Options{On: runtime.DFG, Seed: seed % 3}
			if stats := expectOutput(t, link(t, text), options, want); launches(stats) > 0 && stats.Kernels[0].HostTakesOver != nil {
				hosted++
			}
			if stats := expectOutput(t, link(t, strings.ReplaceAll(text, "@kernel(", "@work(")), options, want); launches(stats) > 0 {
				found++
			}
		})
	}
	if least := int(*seeds / 5); hosted < least || found < least {
		t.Errorf("of %d programs, the host took over in %d kernels, and %d had loops taken", *seeds, hosted, found)
	}
}
