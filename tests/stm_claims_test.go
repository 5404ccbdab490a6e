package tests

import (
	"flag"
	"fmt"
	"math"
	"os"
	goruntime "runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

var stmClaims = flag.Bool("stm-claims", false, "measure the transactional memory, and write the tables in testdata/stm_claims.md again")

// claimSchedules is how many seeds each experiment runs with.
const claimSchedules = 3

type claimVerdict int

// A claim has the highest verdict of its parts.
const (
	confirmed claimVerdict = iota
	inconclusive
	refuted
)

func (v claimVerdict) String() string { return [...]string{"confirmed", "inconclusive", "refuted"}[v] }

// series is a figure in each schedule. It is NaN where the harness had too few samples.
type series []float64

func (s series) with(other series, combine func(a, b float64) float64) series {
	combined := make(series, len(s))
	for i := range s {
		combined[i] = combine(s[i], other[i])
	}
	return combined
}

func (s series) over(other series) series {
	return s.with(other, func(a, b float64) float64 { return a / b })
}

func (s series) times(factor float64) series {
	return s.with(s, func(a, _ float64) float64 { return a * factor })
}

func (s series) percentBelow(base series) series {
	return s.with(base, func(a, b float64) float64 { return 100 * (1 - a/b) })
}

func (s series) String() string {
	if slices.ContainsFunc(s, math.IsNaN) {
		return "too few samples"
	}
	low, high := roundFigure(slices.Min(s)), roundFigure(slices.Max(s))
	if low == high {
		return low
	}
	return low + " to " + high
}

func roundFigure(value float64) string {
	if math.Abs(value) >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

// claimPart is one figure of a claim, with the range in which it would agree.
type claimPart struct {
	what      string
	figure    series
	low, high float64
	// fired, if set, is the counter that shows that the mechanism under test has acted.
	fired     series
	firedName string
}

func (p claimPart) creditedBy(name string, counter series) claimPart {
	p.fired, p.firedName = counter, name
	return p
}

func (p claimPart) verdict() claimVerdict {
	switch {
	case slices.ContainsFunc(p.figure, math.IsNaN) || slices.Contains(p.fired, 0):
		return inconclusive
	case slices.Max(p.figure) < p.low || slices.Min(p.figure) > p.high:
		return refuted
	case slices.Min(p.figure) >= p.low && slices.Max(p.figure) <= p.high:
		return confirmed
	}
	return inconclusive
}

func (p claimPart) row() string {
	bounds := series{p.low, p.high}.String()
	if math.IsInf(p.high, 1) {
		bounds = roundFigure(p.low) + " or more"
	}
	counter := ""
	if p.fired != nil {
		counter = fmt.Sprintf("%s: %s", p.firedName, p.fired)
	}
	return fmt.Sprintf("%s | %s | %s | %s | %s", p.what, bounds, p.figure, counter, p.verdict())
}

func within(what string, figure series, low, high float64) claimPart {
	return claimPart{what: what, figure: figure, low: low, high: high}
}

// near agrees within a factor of two.
func near(what string, figure series, claimed float64) claimPart {
	return within(what, figure, claimed/2, claimed*2)
}

type claim struct {
	text  string
	parts []claimPart
}

func (c claim) verdict() (highest claimVerdict) {
	for _, part := range c.parts {
		highest = max(highest, part.verdict())
	}
	return highest
}

// experiment is one command line of the harness, and its report in each schedule.
type experiment struct {
	name, args string
	reports    [claimSchedules][]stmFigures
}

// all returns a figure of all threads together.
func (e *experiment) all(name string) series { return e.group(len(e.reports[0])-1, name) }

func (e *experiment) group(index int, name string) (figures series) {
	for _, report := range e.reports {
		value, printed := report[index][name]
		if !printed {
			value = math.NaN()
		}
		figures = append(figures, value)
	}
	return figures
}

func runExperiments(t *testing.T, experiments []*experiment) {
	program := loadSTM(t, stmDir, "")
	options := runtime.Options{Fabric: openFabric(t, "mesh8x8", "tiles=8"), CacheDir: t.TempDir()}
	runSTM(t, program, options, "--commits 1") // maps the kernel once for all

	var group errgroup.Group
	group.SetLimit(goruntime.GOMAXPROCS(0))
	order := slices.Clone(experiments)
	for schedule := range claimSchedules {
		for _, e := range order {
			group.Go(func() error {
				t.Run(fmt.Sprint(e.name, "/", schedule), func(t *testing.T) {
					report, _ := runSTM(t, program, options, fmt.Sprint(e.args, " --cpus 8 --seed ", schedule))
					e.reports[schedule] = parseSTMReport(report)
					t.Log(report)
				})
				return nil
			})
		}
		slices.Reverse(order) // ABBA
	}
	if err := group.Wait(); err != nil || t.Failed() {
		t.FailNow()
	}
}

func verdictTable(claims []claim) string {
	var out strings.Builder
	out.WriteString("| | Claim | Verdict |\n|---|---|---|\n")
	for i, c := range claims {
		fmt.Fprintf(&out, "| %d | %s | **%s** |\n", i+1, c.text, c.verdict())
	}
	return out.String()
}

func evidenceTables(claims []claim, experiments []*experiment) string {
	var out strings.Builder
	out.WriteString("| | Figure | Agrees at | Measured | Counter | Verdict |\n|---|---|---|---|---|---|\n")
	for i, c := range claims {
		for _, part := range c.parts {
			fmt.Fprintf(&out, "| %d | %s |\n", i+1, part.row())
		}
	}
	out.WriteString("\n| Experiment | Options | n | Commits/ms | p50, µs | Max, µs |\n|---|---|---|---|---|---|\n")
	for _, e := range experiments {
		fmt.Fprintf(&out, "| %s | `%s` | %s | %s | %s | %s |\n", e.name, e.args,
			e.all("n"), e.all("throughput").times(1e-3), e.all("p50").times(1e-3), e.all("max").times(1e-3))
	}
	return out.String()
}

func TestSTMClaims(t *testing.T) {
	if !*stmClaims {
		t.Skip("takes minutes; run it with -stm-claims")
	}
	experiments, judge := planSTMClaims()
	runExperiments(t, experiments)

	claims := judge()
	replaceTables(t, "testdata/stm_claims.md", verdictTable(claims)+"\n"+evidenceTables(claims, experiments))
}

func replaceTables(t *testing.T, path, tables string) {
	const opening, closing = "<!-- claims -->\n", "<!-- end of claims -->\n"
	before, rest, _ := strings.Cut(string(testenv.Must(os.ReadFile(path))(t)), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		t.Fatalf("%s has no place for the tables", path)
	}
	text := before + opening + tables + closing + after
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestSTMClaimVerdicts(t *testing.T) {
	agrees, differs := near("", series{5, 20}, 10), near("", series{21, 30}, 10)
	lacking := near("", series{10, math.NaN()}, 10)
	for i, c := range []struct {
		parts []claimPart
		want  claimVerdict
	}{
		{[]claimPart{agrees, agrees.creditedBy("", series{1, 2})}, confirmed},
		{[]claimPart{agrees, lacking}, inconclusive},
		{[]claimPart{near("", series{4, 10}, 10)}, inconclusive},
		{[]claimPart{near("", series{4, 21}, 10)}, inconclusive},
		{[]claimPart{differs.creditedBy("", series{1, 0})}, inconclusive},
		{[]claimPart{agrees, differs, lacking}, refuted},
	} {
		if got := (claim{parts: c.parts}).verdict(); got != c.want {
			t.Errorf("case %d is %s, want %s", i, got, c.want)
		}
	}
}
