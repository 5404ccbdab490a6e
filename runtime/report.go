package runtime

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/sim/rc11"
	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/runtime/internal/report"
	"github.com/weft/weft/sim/consistency"
)

// Window is the cycles of a run from From up to To, and at most 10,000 of them.
// The zero value leaves the choice to weft.
type Window struct{ From, To uint64 }

// MarshalText gives the spelling of the --report-window flag.
func (w Window) MarshalText() ([]byte, error) {
	if w == (Window{}) {
		return nil, nil
	}
	return fmt.Appendf(nil, "%d:%d", w.From, w.To), nil
}

// UnmarshalText reads "FROM:TO", or "FROM" for a window of the default length.
func (w *Window) UnmarshalText(text []byte) error {
	const bits = 63 // so that the default length cannot overflow
	first, second, hasEnd := strings.Cut(string(text), ":")
	from, err := strconv.ParseUint(first, 10, bits)
	to := from + report.DefaultWindow
	if hasEnd && err == nil {
		to, err = strconv.ParseUint(second, 10, bits)
	}
	if err != nil {
		return fmt.Errorf("%q is not a cycle or a range of cycles such as 1000:1500", text)
	}
	*w = Window{from, to}
	return w.check()
}

func (w Window) check() error {
	if w.To <= w.From || w.To-w.From > report.MaxWindow {
		return fmt.Errorf("a window has from 1 to %d cycles, which %d:%d does not", report.MaxWindow, w.From, w.To)
	}
	return nil
}

// recorder keeps what a report needs beyond the statistics.
type recorder struct {
	*session
	memoryLog *report.Log
	watches   map[*launch.Configuration]*report.Watch
}

// record attaches the report's observers to the kernels and to memory, ahead of any observer that memory has.
func (s *session) record(timing *process.Timing) *recorder {
	window := report.Window(s.options.ReportWindow)
	r := &recorder{s, report.NewLog(window, s.options.Fabric.Scopes.Local()), map[*launch.Configuration]*report.Watch{}}
	for _, k := range s.kernels {
		for _, c := range k.loaded.Configurations {
			r.watches[c] = report.NewWatch(window)
			c.OnLaunch = r.watches[c].Launch
		}
	}
	timing.Observe = func(model *rc11.Options) {
		r.memoryLog.PassOnTo(model.Observer)
		model.Observer = r.memoryLog
		model.OnRace = func(race consistency.Race) {
			r.memoryLog.Raced(race)
			if s.options.OnRace != nil {
				s.options.OnRace(race)
			}
		}
	}
	return r
}

func (r *recorder) write(stats *Stats, failure error) error {
	options := &r.options
	options.Progress("writing the report")
	run := report.Run{
		Program: options.Args[0], Failure: failure, Fabric: options.Fabric, Memory: r.memoryLog,
		Setting:    fmt.Sprintf("on %s, %s, %s memory, seed %d", options.On, options.Fabric.Name, options.Memory, options.Seed),
		ExitStatus: stats.ExitStatus, Cycles: stats.Cycles, Statistics: stats.forComparison(),
	}
	for _, t := range stats.Threads {
		queued := min(t.QueuedCycles, t.WaitingCycles)
		run.Threads = append(run.Threads, report.Thread{ID: t.ID, Start: t.Start, End: t.End, Time: report.Time{
			Host: t.HostCycles - t.SplitCycles, Split: t.SplitCycles,
			Configuration: t.ConfigurationCycles, Kernel: t.KernelCycles, Waiting: t.WaitingCycles - queued, Queued: queued,
		}})
	}
	for i, k := range stats.Kernels {
		run.Kernels = append(run.Kernels, r.reportKernel(r.kernels[i], k))
	}
	for _, lengths := range stats.Regions {
		region := report.Region{Name: lengths.Name, Count: lengths.Count, Max: lengths.Max}
		for _, percentile := range lengths.Percentiles {
			region.Percentiles = append(region.Percentiles, report.Percentile(percentile))
		}
		run.Regions = append(run.Regions, region)
	}
	if stats.Estimates != nil {
		run.Estimates = new(report.Estimates(*stats.Estimates))
	}
	if stats.Memory != nil {
		run.Hierarchy = stats.Memory.forReport()
	}
	if stats.Trial != nil {
		run.Trial = &report.Trial{EndedEarly: stats.Trial.EndedEarly}
		for _, c := range stats.Trial.Candidates {
			run.Trial.Candidates = append(run.Trial.Candidates, report.Candidate(*c))
		}
	}
	return report.WriteRun(options.Report, run)
}

func (m *MemoryStats) forReport() *report.Hierarchy {
	h := &report.Hierarchy{DRAMBytes: m.DRAM.Bytes, ScratchpadAccesses: m.Scratchpad.Accesses, DMABytes: m.Scratchpad.DMABytes}
	for _, cache := range m.Caches {
		h.Caches = append(h.Caches, report.Cache(cache))
	}
	for _, accesses := range m.Accesses {
		accesses.Source, accesses.Kernel = path.Base(accesses.Source), symbol.Readable(accesses.Kernel)
		h.Add(report.Accesses(accesses))
	}
	return h
}

func (r *recorder) reportKernel(k *kernel, stats *KernelStats) report.Kernel {
	reported := report.Kernel{
		Name: stats.ReadableName, On: stats.On.String(), FallbackReason: stats.FallbackReason,
		Actors: stats.Actors, Calls: stats.Calls, Launches: stats.Launches, Cycles: stats.Cycles,
		SplitCycles: stats.SplitCycles, Speedup: stats.Speedup, Loops: k.loops.Sources,
		HostCycles: stats.HostCycles, ConfigurationCycles: stats.ConfigurationCycles, HostTakesOver: stats.HostTakesOver,
	}
	for _, c := range stats.Configurations {
		reported.Loads += c.Loads
		reported.Preloads += c.Preloads
		reported.ContextSwitches += c.ContextSwitches
	}
	for _, version := range stats.Versions {
		reported.Versions = append(reported.Versions, report.Version(version))
	}
	for i, c := range k.loaded.Configurations {
		reported.Configurations = append(reported.Configurations, report.Configuration{
			Graph: c.Graph, Mapped: c.Mapped, Analysis: c.Analysis, Loops: k.loops.ByGraph[i],
			Launches: c.Counts.Launches, Cycles: c.Counts.Cycles, Usage: c.Usage, Watch: r.watches[c],
		})
	}
	return reported
}
