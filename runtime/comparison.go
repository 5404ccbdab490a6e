package runtime

import (
	"encoding/json"
	"io"

	"github.com/weft/weft/runtime/internal/contrast"
	"github.com/weft/weft/runtime/internal/report"
)

// SavedRun is what a comparison needs to know of a run.
type SavedRun struct {
	name string
	run  *contrast.Run
}

// ParseSavedRun reads a run's [Stats] as JSON, or its report.
func ParseSavedRun(filename string, data []byte) (*SavedRun, error) {
	run, err := contrast.Parse(filename, data)
	if err != nil {
		return nil, err
	}
	return &SavedRun{filename, run}, nil
}

// Comparison is two runs side by side, loop by loop.
type Comparison struct{ runs *contrast.Comparison }

// Compare pairs the loops of two runs of a program, from before and after a change.
func Compare(before, after *SavedRun) *Comparison {
	return &Comparison{contrast.Compare(before.name, before.run, after.name, after.run)}
}

// WriteText writes tables for a person to read.
func (c *Comparison) WriteText(out io.Writer) error { return c.runs.WriteText(out) }

// WriteJSON writes the object that docs/guides/report.md describes.
func (c *Comparison) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(c.runs)
}

// WriteReport writes a page of HTML.
func (c *Comparison) WriteReport(out io.Writer) error { return report.WriteComparison(out, c.runs) }

// forComparison returns the part of s that a report keeps, so that two reports can be compared.
func (s *Stats) forComparison() *contrast.Run {
	run := &contrast.Run{
		Fabric: s.Fabric, ExitStatus: s.ExitStatus, Races: s.Races, Cycles: s.Cycles,
		HostCycles: s.HostCycles, ConfigurationCycles: s.ConfigurationCycles, WaitingCycles: s.WaitingCycles,
	}
	for _, k := range s.Kernels {
		kept := contrast.Kernel{Name: k.Name, ReadableName: k.ReadableName, On: k.On.String(), Cycles: k.Cycles}
		for _, loop := range k.Loops {
			kept.Loops = append(kept.Loops, contrast.Loop{
				Source: loop.Source, Iterations: loop.Iterations, CyclesPerIteration: loop.CyclesPerIteration,
				OwnCycles: loop.OwnCycles, Cause: loop.Cause, Explanation: loop.Explanation, Remarks: loop.Remarks,
			})
		}
		run.Kernels = append(run.Kernels, kept)
	}
	return run
}
