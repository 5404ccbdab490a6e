package runtime

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/runtime/internal/report"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/explore"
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

func (p *process) prepareReport() {
	window := report.Window(p.options.ReportWindow)
	p.memoryLog = report.NewLog(window, p.options.Fabric.Scopes.Local())
	for _, k := range p.kernels {
		for _, c := range k.configurations {
			c.watch = report.NewWatch(window)
		}
	}
}

// logMemory puts the report's observer in front of any other.
func (p *process) logMemory(model *consistency.Options) {
	p.memoryLog.PassOnTo(model.Observer)
	model.Observer = p.memoryLog
	model.OnRace = func(race consistency.Race) {
		p.memoryLog.Raced(race)
		if p.options.OnRace != nil {
			p.options.OnRace(race)
		}
	}
}

// reportFailure writes the report of a run that failed, unless it was cancelled, and returns its error.
func (p *process) reportFailure(ctx context.Context, failure error) error {
	if p.options.Report == nil || ctx.Err() != nil {
		return failure
	}
	for _, thread := range p.stats.Threads {
		p.stats.Cycles = max(p.stats.Cycles, thread.End)
	}
	p.finishStats()
	return errors.Join(failure, p.writeReport(failure))
}

// writeReport needs finished statistics.
func (p *process) writeReport(failure error) error {
	if p.options.Report == nil {
		return nil
	}
	options, stats := &p.options, p.stats
	options.Progress("writing the report")
	run := report.Run{
		Program: options.Args[0], Failure: failure, Fabric: options.Fabric, Memory: p.memoryLog,
		Setting:    fmt.Sprintf("on %s, %s, %s memory, seed %d", options.On, options.Fabric.Name, options.Memory, options.Seed),
		ExitStatus: stats.ExitStatus, Cycles: stats.Cycles,
	}
	for _, t := range stats.Threads {
		queued := min(t.QueuedCycles, t.WaitingCycles)
		run.Threads = append(run.Threads, report.Thread{ID: t.ID, Start: t.Start, End: t.End, Time: report.Time{
			Host: t.HostCycles - t.SplitCycles, Split: t.SplitCycles,
			Configuration: t.ConfigurationCycles, Kernel: t.KernelCycles, Waiting: t.WaitingCycles - queued, Queued: queued,
		}})
	}
	for _, k := range stats.Kernels {
		run.Kernels = append(run.Kernels, p.reportKernel(k))
	}
	for _, r := range stats.Regions {
		region := report.Region{Name: r.Name, Count: r.Count, Max: r.Max}
		for _, percentile := range r.Percentiles {
			region.Percentiles = append(region.Percentiles, report.Percentile(percentile))
		}
		run.Regions = append(run.Regions, region)
	}
	if stats.Estimates != nil {
		run.Estimates = new(report.Estimates(*stats.Estimates))
	}
	return report.WriteRun(options.Report, run)
}

func (p *process) reportKernel(stats *KernelStats) report.Kernel {
	reported := report.Kernel{
		Name: stats.Name, On: stats.On.String(), FallbackReason: stats.FallbackReason,
		Actors: stats.Actors, Calls: stats.Calls, Launches: stats.Launches, Cycles: stats.Cycles,
		SplitCycles: stats.SplitCycles, Speedup: stats.Speedup,
	}
	for _, k := range p.kernels {
		if k.stats != stats {
			continue
		}
		for _, c := range k.configurations {
			reported.Configurations = append(reported.Configurations, c.report())
		}
	}
	return reported
}

func (c *configuration) report() report.Configuration {
	return report.Configuration{
		Graph: c.graph, Mapped: c.mapped, Analysis: c.analysis, Loops: c.loops,
		Launches: c.stats.Launches, Cycles: c.stats.Cycles, Usage: c.usage, Watch: c.watch,
	}
}

func (o CheckOptions) writeReport(program string, result *explore.Result) error {
	if o.Report == nil {
		return nil
	}
	return report.WriteCheck(o.Report, program, result)
}
