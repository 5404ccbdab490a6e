package sweep

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
)

// Table is the result of a sweep.
type Table struct {
	Keys []string
	Rows []Row // the last key varies fastest
	// CostSource says where the figures behind area and energy come from.
	CostSource string
}

// Row is one point. Its counts are those of runtime.Stats, over all kernels.
type Row struct {
	Values  []string // by key
	Failure string   // empty if the program ran and exited with 0
	Note    string

	Cycles, HostCycles, ConfigurationCycles, KernelCycles uint64
	Configurations, PEsUsed                               int
	// Both are estimates, and 0 if there is none.
	SquareMillimetres, Nanojoules float64
	// OutputDigest shows whether two points printed the same.
	OutputDigest string
}

// cost is what a design spends to save cycles. It is 0 if unknown.
type cost func(*Row) float64

func area(r *Row) float64   { return r.SquareMillimetres }
func energy(r *Row) float64 { return r.Nanojoules }

// measured returns the rows that ran and have a cost, cheapest first and then fastest.
func (t *Table) measured(costOf cost) []*Row {
	var rows []*Row
	for i := range t.Rows {
		if row := &t.Rows[i]; row.Failure == "" && costOf(row) > 0 {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(costOf(a), costOf(b)), cmp.Compare(a.Cycles, b.Cycles))
	})
	return rows
}

// front returns the rows that no other beats in cost or cycles without losing in the other.
func (t *Table) front(costOf cost) map[*Row]bool {
	front := map[*Row]bool{}
	var best *Row
	for _, row := range t.measured(costOf) {
		if best == nil || row.Cycles < best.Cycles || row.Cycles == best.Cycles && costOf(row) == costOf(best) {
			best, front[row] = row, true
		}
	}
	return front
}

// CSV returns the table with a header. A spreadsheet takes none of its text for a formula.
func (t *Table) CSV() ([]byte, error) {
	records := [][]string{append(slices.Clone(t.Keys), "status", "cycles", "host_cycles", "configuration_cycles",
		"kernel_cycles", "configurations", "pes_used", "estimated_area_mm2", "estimated_energy_nj",
		"pareto_area", "pareto_energy", "output", "reason")}
	byArea, byEnergy := t.front(area), t.front(energy)
	for i := range t.Rows {
		row := &t.Rows[i]
		status := "ok"
		if row.Failure != "" {
			status = "failed"
		}
		record := append(append(slices.Clone(row.Values), status), row.counts()...)
		records = append(records, append(record, formatEstimate(row.SquareMillimetres), formatEstimate(row.Nanojoules),
			strconv.FormatBool(byArea[row]), strconv.FormatBool(byEnergy[row]), row.OutputDigest, row.reason()))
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

// counts leaves the cells empty if the program did not end.
func (r *Row) counts() []string {
	counts := []uint64{r.Cycles, r.HostCycles, r.ConfigurationCycles, r.KernelCycles, uint64(r.Configurations), uint64(r.PEsUsed)}
	cells := make([]string, len(counts))
	for i, count := range counts {
		if r.OutputDigest != "" {
			cells[i] = strconv.FormatUint(count, 10)
		}
	}
	return cells
}

// reason is one line, so that a row is one too.
func (r *Row) reason() string { return strings.Join(strings.Fields(r.Note+r.Failure), " ") }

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
