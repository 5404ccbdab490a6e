// Package sweep runs programs on every combination of some settings, and makes a table and a
// plot of the results.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/batch"
	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/fabric"
)

const (
	maxPoints = 100_000
	maxRuns   = 1_000_000
)

// Sweep describes the runs.
type Sweep struct {
	Programs []suite.Program
	Base     *fabric.Fabric // before the axes change it
	Axes     []Axis
	Do       batch.Do
}

// Run runs each program at every point.
func (s Sweep) Run(ctx context.Context, progress batch.Progress) (*Table, error) {
	points, err := CountPoints(s.Axes)
	switch {
	case err != nil:
		return nil, err
	case points > maxPoints:
		return nil, fmt.Errorf("the sweep has more than %d points; use fewer values", maxPoints)
	case points*len(s.Programs) > maxRuns:
		return nil, fmt.Errorf("the sweep has more than %d runs; use fewer values or programs", maxRuns)
	}
	table := NewTable(s.Axes, s.Programs, s.Base)
	settings := make([]batch.Settings, points)
	var runs []batch.Run
	for point := range points {
		values := valuesAt(s.Axes, point)
		for i, axis := range s.Axes {
			if err := settings[point].Add(axis.Key, values[i]); err != nil {
				return nil, err
			}
		}
		table.Points = append(table.Points, Point{Values: values})
		for program := range s.Programs {
			runs = append(runs, batch.Run{Program: program, Settings: settings[point]})
		}
	}
	if err := checkFabrics(s.Base, settings); err != nil {
		return nil, err
	}
	results, err := s.Do(ctx, runs, progress)
	for point, chunk := range slices.Collect(slices.Chunk(results, len(s.Programs))) {
		table.Points[point].Results = chunk
	}
	return table, err
}

// valuesAt returns each axis's value at a point. The last axis varies fastest.
func valuesAt(axes []Axis, point int) []string {
	values := make([]string, len(axes))
	for i, axis := range slices.Backward(axes) {
		values[i] = axis.Values[point%len(axis.Values)]
		point /= len(axis.Values)
	}
	return values
}

// checkFabrics catches a misspelt key before it fills a table with failures.
func checkFabrics(base *fabric.Fabric, points []batch.Settings) error {
	const tries = 64
	var first error
	for point := 0; point < len(points); point += max(1, len(points)/tries) {
		_, err := base.With(points[point].Fabric...)
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}
