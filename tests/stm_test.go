package tests

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/tests/testenv"
)

var stmFull = flag.Bool("stm-full", false, "run the transactional memory's whole matrix and its longer checks")

const stmDir = "../examples/stm"

// stmLivelockCycles is several times the length of any run of the matrix.
const stmLivelockCycles = 200_000_000

var stmArms = []string{"leaf", "grand", "mixed"}

// stmSources lists the library in dir with its harness, or with main in the harness's place.
func stmSources(t testing.TB, dir, main string) []string {
	t.Helper()
	paths := testenv.Must(filepath.Glob(dir + "/*.c"))(t)
	if main == "" {
		return paths
	}
	isHarness := func(path string) bool { return strings.HasPrefix(filepath.Base(path), "harness") }
	return append(slices.DeleteFunc(paths, isHarness), main)
}

func loadSTM(t testing.TB, dir, main string) *ssa.Program {
	t.Helper()
	options := clang.Options{Clang: testenv.Clang(t), Includes: []string{dir}}
	return testenv.Must(clang.Load(t.Context(), stmSources(t, dir, main), options))(t)
}

// plantInSTM returns a copy of the library in which one piece of a file is replaced.
func plantInSTM(t *testing.T, file, right, wrong string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(stmDir)); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, file)
	text := string(testenv.Must(os.ReadFile(path))(t))
	if strings.Count(text, right) != 1 {
		t.Fatalf("%s does not have exactly one %q", file, right)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(text, right, wrong, 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	return dir
}

// runSTM runs a program that must succeed without a race, and returns what it prints.
func runSTM(t testing.TB, program *ssa.Program, options runtime.Options, args string) (string, *runtime.Stats) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	options.Stdout, options.Stderr = &stdout, &stderr
	options.Args = strings.Fields("stm " + args)
	options.OnRace = func(race consistency.Race) { t.Errorf("%s: %v", args, race) }
	stats, err := runtime.Run(t.Context(), program, options)
	if err != nil || stats.ExitStatus != 0 {
		t.Fatalf("%s on %s with seed %d: error %v\n%s", args, options.On, options.Seed, err, &stderr)
	}
	return stdout.String(), stats
}

// stmFigures is one section of the harness's report. A counter's value in slow commits is
// under "slow NAME".
type stmFigures map[string]float64

// parseSTMReport returns a section for each group, and last the one for all threads.
func parseSTMReport(report string) (sections []stmFigures) {
	for line := range strings.Lines(report) {
		if strings.HasPrefix(line, "group ") || strings.HasPrefix(line, "all groups") {
			sections = append(sections, stmFigures{})
		}
		if !strings.HasPrefix(line, "  ") {
			continue
		}
		fields := strings.Fields(line)
		names := []string{fields[0], "slow " + fields[0]}
		for i, field := range fields[1:] {
			if value, err := strconv.ParseFloat(field, 64); err == nil {
				sections[len(sections)-1][names[i]] = value
			}
		}
	}
	return sections
}

type stmCase struct {
	on               runtime.Target
	arm              string
	threads, commits int
	more             string
}

func stmSample() []stmCase {
	return []stmCase{
		{runtime.DFG, "leaf", 8, 200, "--warmup 0"},
		{runtime.DFG, "grand", 2, 100, ""},
		{runtime.DFG, "mixed", 4, 400, ""},
		{runtime.DFG, "mixed", 8, 300, "--budget 2ms --group 2 --tier highest --group 2 --tier lowest"},
		{runtime.CGRA, "leaf", 1, 200, ""},
		{runtime.CGRA, "grand", 8, 100, ""},
		{runtime.CGRA, "mixed", 4, 400, ""},
		{runtime.CGRA, "mixed", 128, 128, "--warmup 0"},
	}
}

func stmMatrix() (cases []stmCase) {
	for _, on := range []runtime.Target{runtime.DFG, runtime.CGRA} {
		for _, arm := range stmArms {
			for _, threads := range []int{1, 2, 4, 8} {
				cases = append(cases, stmCase{on, arm, threads, 2000, ""})
			}
			cases = append(cases, stmCase{on, arm, 128, 512, "--warmup 1"})
		}
	}
	return cases
}

func TestSTMLosesNoUpdateAndHasNoRace(t *testing.T) {
	t.Parallel()
	program, cache := loadSTM(t, stmDir, ""), t.TempDir()
	cases := stmSample()
	if *stmFull {
		cases = append(cases, stmMatrix()...)
	}
	for i, c := range thinned(cases) {
		t.Run(fmt.Sprintf("%s/%s/%d", c.on, c.arm, c.threads), func(t *testing.T) {
			options := runtime.Options{On: c.on, Fabric: openFabric(t, "mesh8x8", "tiles=8"), CacheDir: cache, MaxCycles: stmLivelockCycles}
			if c.on == runtime.DFG {
				options.Memory, options.Seed = consistency.Weak, uint64(i)
			}
			args := fmt.Sprintf("--arm %s --threads %d --commits %d --scale 100 %s", c.arm, c.threads, c.commits, c.more)
			report, stats := runSTM(t, program, options, args)
			sections := parseSTMReport(report)
			if all := sections[len(sections)-1]; all["n"] != float64(c.commits) || !strings.HasSuffix(report, "invariants hold\n") {
				t.Errorf("the report is\n%s", report)
			}
			if kernel := stats.Kernels[0]; kernel.On != c.on || kernel.Launches < 2*uint64(c.commits) {
				t.Errorf("snapshots and commits did not all run on %s: %+v", c.on, kernel)
			}
		})
	}
}

func TestSTMHarness(t *testing.T) {
	t.Parallel()
	program := loadSTM(t, stmDir, "")
	onCore := runtime.Options{On: runtime.Core}

	t.Run("percentiles agree with weft's regions", func(t *testing.T) {
		report, stats := runSTM(t, program, onCore, "--arm grand --threads 2 --commits 1000 --warmup 0 --scale 20")
		figures, region := parseSTMReport(report)[0], stats.Regions[0]
		const clockReads = 20 // cycles that lie within the region only
		if gap := float64(region.Max) - figures["max"]; gap < 0 || gap > clockReads {
			t.Errorf("the maximum is %d for weft and %v for the harness", region.Max, figures["max"])
		}
		for _, p := range region.Percentiles {
			edge, printed := figures[fmt.Sprint("p", p.Percent)]
			if printed && (edge < float64(p.Cycles)*0.99-clockReads || edge > 1.25*float64(p.Cycles)) {
				t.Errorf("%v is not the upper edge of the bucket of %+v", edge, p)
			}
		}
		if figures["p99"] == 0 || figures["p99.9"] != 0 || figures["slow"] == 0 || figures["slow commits-meanwhile"] == 0 {
			t.Errorf("the report is\n%s", report)
		}
	})

	t.Run("a percentile needs ten samples beyond it", func(t *testing.T) {
		for commits, want := range map[int]int{19: 0, 20: 1, 999: 1} {
			report, _ := runSTM(t, program, onCore, fmt.Sprint("--commits ", commits))
			if strings.Count(report, "\n  p5")+strings.Count(report, "\n  p9") != want {
				t.Errorf("want %d percentiles in\n%s", want, report)
			}
		}
	})

	t.Run("bad arguments", func(t *testing.T) {
		for args, want := range map[string]string{
			"--arm twig":             `--arm cannot be "twig"`,
			"--threads 0":            "from 1 to 999",
			"--commits -1":           `not "-1"`,
			"--commits":              "--commits takes a number",
			"--budget 20":            "such as 20ms",
			"--threads 2 --group 3":  "the groups have 3 threads",
			"--threads 2 --leaves 1": "as many --leaves",
			"--mean 1":               "unknown option",
		} {
			expectSTMFailure(t, program, args, 2, want)
		}
	})

	t.Run("a lost update fails the run", func(t *testing.T) {
		dir := plantInSTM(t, "transaction.c", "return RUN_CONFLICTED;", "return RUN_WROTE;")
		expectSTMFailure(t, loadSTM(t, dir, ""), "--arm grand --threads 2 --commits 50", 1, "invariant broken")
	})
}

func expectSTMFailure(t *testing.T, program *ssa.Program, args string, status int, message string) {
	t.Helper()
	var stderr bytes.Buffer
	options := runtime.Options{On: runtime.Core, Args: strings.Fields("stm " + args), Stderr: &stderr}
	stats := testenv.Must(runtime.Run(t.Context(), program, options))(t)
	if stats.ExitStatus != status || !strings.Contains(stderr.String(), message) {
		t.Errorf("%s: got status %d and %q, want %d and %q", args, stats.ExitStatus, &stderr, status, message)
	}
}

func TestSTMFollowsEachRule(t *testing.T) {
	t.Parallel()
	program := loadSTM(t, stmDir, "testdata/stm/rules.c")
	options := runtime.Options{On: runtime.DFG}
	names, _ := runSTM(t, program, options, "")
	if names == "" {
		t.Fatal("there are no cases")
	}
	for _, name := range thinned(strings.Fields(names)) {
		t.Run(name, func(t *testing.T) { runSTM(t, program, options, name) })
	}
}

// buildSTM builds natively under a sanitizer, whose reports fail the program.
func buildSTM(t *testing.T, sanitizer, main string) (binary string) {
	t.Helper()
	binary = filepath.Join(t.TempDir(), "stm")
	flags := []string{"-std=c11", "-O1", "-pthread", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", stmDir, "-o", binary}
	// gcc warns that ThreadSanitizer ignores fences. No happens-before here rests on one.
	flags = append(flags, "-fsanitize="+sanitizer, "-fno-sanitize-recover=all", "-Wno-tsan")
	tool(t, "", testenv.Tool(t, "gcc"), append(flags, stmSources(t, stmDir, main)...)...)
	return binary
}

func TestSTMIsCleanUnderSanitizers(t *testing.T) {
	t.Parallel()
	for _, sanitizer := range []string{"thread", "address,undefined"} {
		binary := buildSTM(t, sanitizer, "")
		for _, arm := range stmArms {
			for _, more := range []string{"--threads 8 --group 1 --tier highest --group 2 --tier scripting", "--threads 32 --budget 20ms"} {
				args := strings.Fields("--commits 4000 --scale 20 --arm " + arm + " " + more)
				if report := tool(t, "", binary, args...); !strings.HasSuffix(report, "invariants hold\n") {
					t.Errorf("%v: the report is\n%s", args, report)
				}
			}
		}
	}
}

// BenchmarkSTMMillionLeafCommits gives the seconds of the whole run on cgra, mapping included.
func BenchmarkSTMMillionLeafCommits(b *testing.B) {
	program := loadSTM(b, stmDir, "")
	for _, threads := range []string{"1", "4", "8"} {
		b.Run("threads="+threads, func(b *testing.B) {
			for b.Loop() {
				runSTM(b, program, runtime.Options{}, "--arm leaf --commits 1000000 --threads "+threads)
			}
			b.ReportMetric(b.Elapsed().Seconds()/float64(b.N), "s/op")
		})
	}
}
