// Package report writes the page that explains a run or a check: one HTML file with its
// data, style and scripts inside. The figures and sentences are worked out here, and the
// scripts under web only draw them. docs/guides/report.md is the manual.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/analysis"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime/internal/contrast"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/runtime/internal/wording"
	"github.com/weft/weft/sim"
)

// What one page holds, beyond its busiest configuration.
const (
	maxActors  = 20_000
	maxFirings = 100_000
	maxThreads = 256
)

// Run is a run that has ended, well or not. The exported fields of its parts go into
// the page under their JSON names.
type Run struct {
	Program    string         `json:"-"`
	Failure    error          `json:"-"`
	Fabric     *fabric.Fabric `json:"-"`
	Memory     *Log           `json:"-"`
	Setting    string         `json:"-"` // such as "on cgra, mesh8x8, strong memory, seed 0"
	Statistics *contrast.Run  `json:"-"`

	ExitStatus int        `json:"exitStatus"`
	Cycles     uint64     `json:"cycles"`
	Threads    []Thread   `json:"threads"` // main comes first
	Kernels    []Kernel   `json:"kernels"`
	Regions    []Region   `json:"regions"`
	Estimates  *Estimates `json:"estimates"`
	Hierarchy  *Hierarchy `json:"hierarchy"` // nil if memory is flat
	Trial      *Trial     `json:"trial"`     // nil if the program names its kernels
}

// Thread splits a thread's life.
type Thread struct {
	ID    sim.ThreadID `json:"id"`
	Start uint64       `json:"start"`
	End   uint64       `json:"end"`
	Time  Time         `json:"time"`
}

// Time is cycles by what they were spent on.
type Time struct {
	Host          uint64 `json:"host"`  // but not for a split
	Split         uint64 `json:"split"` // host code between the parts of a kernel
	Configuration uint64 `json:"configuration"`
	Kernel        uint64 `json:"kernel"`
	Waiting       uint64 `json:"waiting"` // but not for a tile
	Queued        uint64 `json:"queued"`
}

// Kernel is all calls to one kernel.
type Kernel struct {
	Name           string  `json:"name"`
	On             string  `json:"on"`
	FallbackReason string  `json:"fallbackReason"`
	Actors         int     `json:"actors"`
	Calls          uint64  `json:"calls"`
	Launches       uint64  `json:"launches"`
	SplitCycles    uint64  `json:"-"`
	Cycles         uint64  `json:"cycles"`
	Speedup        float64 `json:"speedup"`

	HostCycles          uint64   `json:"hostCycles"`
	ConfigurationCycles uint64   `json:"configurationCycles"`
	HostTakesOver       []string `json:"hostTakesOver"`
	// The rest of these add up its configurations. A preload is a load that began during an earlier launch.
	Loads           uint64 `json:"loads"`
	Preloads        uint64 `json:"preloads"`
	ContextSwitches uint64 `json:"contextSwitches"`

	Versions []Version `json:"versions"`

	Loops          []loops.Source  `json:"-"`
	Configurations []Configuration `json:"-"` // none if it stayed on the host core
}

// Version is the calls that took one form of a kernel.
type Version struct {
	Name   string `json:"name"`
	Calls  uint64 `json:"calls"`
	Cycles uint64 `json:"cycles"`
}

// nameOf names one of k's configurations.
func (k *Kernel) nameOf(index int) string {
	version := k.Configurations[index].Graph.Version
	var details []string
	if version != "" {
		details = append(details, version+" version")
	}
	for other, c := range k.Configurations {
		if other != index && c.Graph.Version == version {
			details = append(details, fmt.Sprint("configuration ", index))
			break
		}
	}
	if details == nil {
		return k.Name
	}
	return fmt.Sprintf("%s (%s)", k.Name, strings.Join(details, ", "))
}

// launched counts the configurations that ran.
func (k *Kernel) launched() (count int) {
	for _, c := range k.Configurations {
		if c.Launches > 0 {
			count++
		}
	}
	return count
}

// Configuration is all launches of one graph.
type Configuration struct {
	Graph    *ir.Graph
	Mapped   *witness.Configuration // nil on the graph simulator
	Analysis analysis.Configuration // of Mapped
	Loops    []loops.Loop

	Launches, Cycles uint64
	Usage            []sim.Usage // by unit; nil if the simulator does not count it
	Watch            *Watch
}

// Region gives the lengths of the regions of one name.
type Region struct {
	Name        string       `json:"name"`
	Count       uint64       `json:"count"`
	Percentiles []Percentile `json:"percentiles"`
	Max         uint64       `json:"max"`
}

// Percentile is the length that Percent of the regions keep within.
type Percentile struct {
	Percent float64 `json:"percent"`
	Cycles  uint64  `json:"cycles"`
}

// Estimates is energy and area, from the costs in a fabric's description.
type Estimates struct {
	Source            string                   `json:"source"`
	SquareMillimetres float64                  `json:"squareMillimetres"`
	Nanojoules        float64                  `json:"nanojoules"`
	NanojoulesByEvent map[fabric.Event]float64 `json:"nanojoulesByEvent"`
}

// WriteRun writes the page for run.
func WriteRun(out io.Writer, run Run) error {
	p := newPage(run.Program)
	p.Run, p.Setting, p.Time = &run, run.Setting, run.split()
	p.Statistics = run.Statistics
	p.Statistics.Failed = run.Failure != nil
	p.addConfigurations(&run)
	p.addSourceLoops(&run)
	p.Memory = run.Memory.execution(run.Failure != nil, p.places)
	p.diagnose(&run)
	if all := len(run.Threads); all > maxThreads {
		run.Threads = run.Threads[:maxThreads]
		p.Omissions = append(p.Omissions, fmt.Sprintf("The table of threads has the first %d of %s.", maxThreads, wording.Grouped(uint64(all))))
	}
	return p.write(out)
}

// addConfigurations draws those that ran, the busiest first, while there is room.
func (p *page) addConfigurations(run *Run) {
	type candidate struct {
		*Configuration
		kernel *Kernel
		index  int
	}
	var launched []candidate
	for _, k := range run.Kernels {
		for i := range k.Configurations {
			if c := &k.Configurations[i]; c.Launches > 0 {
				launched = append(launched, candidate{c, &k, i})
			}
		}
	}
	slices.SortStableFunc(launched, func(a, b candidate) int { return cmp.Compare(b.Cycles, a.Cycles) })

	actors, firings := 0, maxFirings
	for i, c := range launched {
		if actors += len(c.Graph.Actors); i > 0 && actors > maxActors {
			p.Omissions = append(p.Omissions, fmt.Sprintf("The page draws the %d busiest of %d configurations.", i, len(launched)))
			break
		}
		view := newConfigurationView(c.Configuration, run.Fabric, p.places)
		view.Name, view.Kernel = c.kernel.nameOf(c.index), c.kernel.Name
		if heaviest := slices.IndexFunc(c.kernel.Loops, func(l loops.Source) bool { return l.Graph == c.index && l.OwnCycles > 0 }); heaviest >= 0 {
			view.heaviest = &c.kernel.Loops[heaviest]
		}
		firings -= view.addFilms(c.Watch, firings)
		p.Configurations = append(p.Configurations, view)
		if c.Mapped != nil && p.Fabric == nil {
			p.Fabric = newFabricView(run.Fabric)
		}
	}
}
