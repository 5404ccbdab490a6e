package sweep

import (
	"bytes"
	"encoding/csv"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/batch"
	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/fabric"
)

// Table is the results of some programs at some points.
type Table struct {
	Keys []string
	// Programs has their names. A lone program that came from no suite has an empty one.
	Programs []string
	Points   []Point
	// CostSource says where the figures behind area and energy come from.
	CostSource string
	// Omitted says what was tried and is not among the points, if anything.
	Omitted string
}

// Point is one combination of settings.
type Point struct {
	Values  []string       // by key
	Results []batch.Result // by program
}

// NewTable returns a table that has no points yet.
func NewTable(axes []Axis, programs []suite.Program, f *fabric.Fabric) *Table {
	t := &Table{CostSource: f.Costs.Source}
	for _, axis := range axes {
		t.Keys = append(t.Keys, axis.Key)
	}
	for _, program := range programs {
		t.Programs = append(t.Programs, program.Name)
	}
	return t
}

func (t *Table) isOfSuite() bool { return len(t.Programs) > 0 && t.Programs[0] != "" }

// Mean returns a point's area, the geometric means of its cycles and energy, and its first failure.
func (t *Table) Mean(point int) batch.Result {
	results := t.Points[point].Results
	if !t.isOfSuite() {
		return results[0]
	}
	var mean batch.Result
	var logCycles, logEnergy float64
	for i, result := range results {
		mean.SquareMillimetres = max(mean.SquareMillimetres, result.SquareMillimetres)
		if result.Failure != "" && mean.Failure == "" {
			mean.Failure = t.Programs[i] + ": " + result.Failure
		}
		logCycles += math.Log(float64(result.Cycles))
		logEnergy += math.Log(result.Nanojoules)
	}
	if programs := float64(len(results)); mean.Failure == "" {
		mean.Cycles, mean.Nanojoules = uint64(math.Round(math.Exp(logCycles/programs))), math.Exp(logEnergy/programs)
	}
	return mean
}

func (t *Table) means() []batch.Result {
	means := make([]batch.Result, len(t.Points))
	for point := range t.Points {
		means[point] = t.Mean(point)
	}
	return means
}

// Failures returns the first failure of each point that has one.
func (t *Table) Failures() []string {
	var failures []string
	for _, mean := range t.means() {
		if mean.Failure != "" {
			failures = append(failures, mean.Failure)
		}
	}
	return failures
}

// PrintsTheSame reports whether each program printed the same wherever it did not fail.
func (t *Table) PrintsTheSame() bool {
	digests := map[int]string{}
	for _, point := range t.Points {
		for program, result := range point.Results {
			if result.Failure != "" {
				continue
			}
			if earlier, ran := digests[program]; ran && earlier != result.OutputDigest {
				return false
			}
			digests[program] = result.OutputDigest
		}
	}
	return true
}

// CSV returns the table with a header. A spreadsheet takes none of its text for a formula.
func (t *Table) CSV() ([]byte, error) {
	header, names := slices.Clone(t.Keys), t.Programs
	var cells [][][]string // by program and point
	for program := range t.Programs {
		results := make([]batch.Result, len(t.Points))
		for i, point := range t.Points {
			results[i] = point.Results[program]
		}
		cells = append(cells, cellsOf(results))
	}
	if t.isOfSuite() {
		header, names = append(header, "program"), append(slices.Clone(names), suite.Mean)
		cells = append(cells, cellsOf(t.means()))
	}
	records := [][]string{append(header, "status", "cycles", "host_cycles", "configuration_cycles",
		"kernel_cycles", "configurations", "pes_used", "estimated_area_mm2", "estimated_energy_nj",
		"pareto_area", "pareto_energy", "output", "reason")}
	for i, point := range t.Points {
		for program, name := range names {
			record := slices.Clone(point.Values)
			if t.isOfSuite() {
				record = append(record, name)
			}
			records = append(records, append(record, cells[program][i]...))
		}
	}
	for _, record := range records {
		for i, cell := range record {
			record[i] = asText(cell)
		}
	}
	var out bytes.Buffer
	err := csv.NewWriter(&out).WriteAll(records)
	return out.Bytes(), err
}

// cellsOf takes one program's result at each point.
func cellsOf(results []batch.Result) [][]string {
	byArea, byEnergy := front(results, area), front(results, energy)
	cells := make([][]string, len(results))
	for i, r := range results {
		status := "ok"
		if r.Failure != "" {
			status = "failed"
		}
		// The reason is one line, so that a row is one too.
		reason := strings.Join(strings.Fields(r.Note+r.Failure), " ")
		cells[i] = slices.Concat([]string{status}, counts(r), []string{
			formatEstimate(r.SquareMillimetres), formatEstimate(r.Nanojoules),
			strconv.FormatBool(byArea[i]), strconv.FormatBool(byEnergy[i]), r.OutputDigest, reason,
		})
	}
	return cells
}

// counts leaves the cells empty if the program did not end. A mean has only cycles.
func counts(r batch.Result) []string {
	counts := []uint64{r.Cycles, r.HostCycles, r.ConfigurationCycles, r.KernelCycles, uint64(r.Configurations), uint64(r.PEsUsed)}
	cells := make([]string, len(counts))
	for i, count := range counts {
		if r.OutputDigest != "" || count > 0 {
			cells[i] = strconv.FormatUint(count, 10)
		}
	}
	return cells
}

func formatEstimate(value float64) string {
	if value == 0 {
		return ""
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

func asText(cell string) string {
	if _, err := strconv.Atoi(cell); err != nil && cell != "" && strings.ContainsAny(cell[:1], "=+-@\t\r") {
		return "'" + cell
	}
	return cell
}
