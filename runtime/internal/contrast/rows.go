package contrast

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/weft/weft/runtime/internal/wording"
)

const unknown = "-"

// Row is a line of a comparison's tables, as both the text and the page show it.
type Row struct {
	Name   string `json:"name"`
	Before Cell   `json:"before"`
	After  Cell   `json:"after"`
	Change string `json:"change"`
	// Only for a loop: what the optimiser does to it now and did not before, and the reverse.
	Gained []string `json:"gained"`
	Lost   []string `json:"lost"`
}

// Cell is one run's side of a row. For a part of the whole run, it has only the cycles.
type Cell struct {
	Count        uint64 `json:"count"` // Cycles, as a number
	Cycles       string `json:"cycles"`
	Iterations   string `json:"iterations"`
	PerIteration string `json:"perIteration"`
	Cause        string `json:"cause"`
	Explanation  string `json:"explanation"`
}

// PartRows has the whole run, and each kind of time that either run has.
func (c *Comparison) PartRows() (rows []Row) {
	add := func(name string, before, after uint64) {
		if before > 0 || after > 0 {
			rows = append(rows, Row{Name: name, Before: cyclesCell(before), After: cyclesCell(after), Change: change(before, after)})
		}
	}
	add("whole run", c.Before.Cycles, c.After.Cycles)
	add("kernels", c.Before.KernelCycles, c.After.KernelCycles)
	add("host", c.Before.HostCycles, c.After.HostCycles)
	add("configuration", c.Before.ConfigurationCycles, c.After.ConfigurationCycles)
	add("waiting", c.Before.WaitingCycles, c.After.WaitingCycles)
	return rows
}

func cyclesCell(cycles uint64) Cell { return Cell{Count: cycles, Cycles: wording.Grouped(cycles)} }

// LoopRows has a row for each of c.Loops.
func (c *Comparison) LoopRows() (rows []Row) {
	for _, loop := range c.Loops {
		rows = append(rows, loop.row())
	}
	return rows
}

func (l *LoopChange) row() Row {
	row := Row{Before: l.Before.cell(), After: l.After.cell(), Change: unknown}
	switch {
	case l.Before == nil:
		row.Name, row.Change = l.After.Source, "only after"
	case l.After == nil:
		row.Name, row.Change = l.Before.Source, "only before"
	default:
		if row.Name = l.After.Source; l.Before.Source != l.After.Source {
			row.Name = l.Before.Source + " → " + l.After.Source
		}
		if l.Before.isTimed() && l.After.isTimed() {
			row.Change = change(l.Before.OwnCycles, l.After.OwnCycles)
		}
		row.Gained, row.Lost = without(l.After.Remarks, l.Before.Remarks), without(l.Before.Remarks, l.After.Remarks)
	}
	row.Name += " in " + l.Kernel
	return row
}

func without(remarks, others []string) []string {
	sorted := slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(remarks), func(remark string) bool {
		_, found := slices.BinarySearch(sorted, remark)
		return found
	})
}

func (l *Loop) cell() Cell {
	if l == nil || !l.isTimed() {
		return Cell{Cycles: unknown, Iterations: unknown, PerIteration: unknown, Cause: unknown}
	}
	cell := cyclesCell(l.OwnCycles)
	cell.Iterations, cell.PerIteration = wording.Grouped(l.Iterations), fmt.Sprintf("%.2f", l.CyclesPerIteration)
	cell.Cause, cell.Explanation = l.Cause, l.Explanation
	return cell
}

// WriteText writes the comparison for a terminal.
func (c *Comparison) WriteText(out io.Writer) error {
	lines := append([]string{c.Headline()}, c.Notes...)
	line := func(cells ...string) { lines = append(lines, strings.Join(cells, "\t")) }
	line()
	line("cycles", c.Before.File, c.After.File, "change")
	for _, row := range c.PartRows() {
		line("  "+row.Name, row.Before.Cycles, row.After.Cycles, row.Change)
	}
	for _, row := range c.LoopRows() {
		line()
		line("loop at " + row.Name)
		line("  own cycles", row.Before.Cycles, row.After.Cycles, row.Change)
		line("  iterations", row.Before.Iterations, row.After.Iterations)
		line("  per iteration", row.Before.PerIteration, row.After.PerIteration)
		line("  cause", row.Before.Cause, row.After.Cause)
		if len(row.Gained) > 0 {
			line("  now: " + strings.Join(row.Gained, "; "))
		}
		if len(row.Lost) > 0 {
			line("  no longer: " + strings.Join(row.Lost, "; "))
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintln(table, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return table.Flush()
}
