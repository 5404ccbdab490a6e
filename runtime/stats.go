package runtime

import (
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim"
)

// Stats describes a finished run. All but Seconds are the same on every run with
// the same input and seed.
type Stats struct {
	ExitStatus int    `json:"exit_status"`
	Fabric     string `json:"fabric"`
	Races      int    `json:"races"`
	// Cycles is the length of the run. The other counts add up all threads, so with one
	// thread it is the sum of HostCycles, ConfigurationCycles, WaitingCycles and the
	// kernels' cycles.
	Cycles              uint64         `json:"cycles"`
	HostCycles          uint64         `json:"host_cycles"`
	ConfigurationCycles uint64         `json:"configuration_cycles"`
	WaitingCycles       uint64         `json:"waiting_cycles"`
	HostInstructions    uint64         `json:"host_instructions"`
	Seconds             Seconds        `json:"seconds"`
	Kernels             []*KernelStats `json:"kernels"`
	Threads             []*ThreadStats `json:"threads"`
	Regions             []*RegionStats `json:"regions,omitempty"`
	// Memory is nil unless the fabric has DRAM behind its banks.
	Memory *MemoryStats `json:"memory,omitempty"`
	// Trial is nil unless weft has chosen the kernels itself.
	Trial *TrialStats `json:"trial,omitempty"`
	// Estimates is nil unless the run was profiled on a fabric that has costs.
	Estimates *Estimates `json:"estimates,omitempty"`
}

// ThreadStats describes one thread. Its four kinds of cycles fill the time from Start to End.
type ThreadStats struct {
	ID    sim.ThreadID `json:"id"`
	Start uint64       `json:"start"`
	End   uint64       `json:"end"`

	HostCycles          uint64 `json:"host_cycles"`
	ConfigurationCycles uint64 `json:"configuration_cycles"`
	KernelCycles        uint64 `json:"kernel_cycles"`
	WaitingCycles       uint64 `json:"waiting_cycles"` // asleep, blocked or queued
	// SplitCycles is the part of HostCycles in which it ran the code between the parts of a split kernel.
	SplitCycles uint64 `json:"split_cycles,omitempty"`
	// QueuedCycles is the part of WaitingCycles in which it only lacked a tile.
	QueuedCycles uint64 `json:"queued_cycles,omitempty"`

	HostInstructions uint64 `json:"host_instructions"`
	// HostBankStalls is the cycles in which its host core lost a bank to another thread.
	HostBankStalls uint64 `json:"host_bank_stalls"`
	Firings        uint64 `json:"firings"`
}

// Seconds is the wall time of each stage.
type Seconds struct {
	Frontend float64 `json:"frontend"` // left to whoever loads the program
	Trial    float64 `json:"trial,omitempty"`
	Lower    float64 `json:"lower"`
	Map      float64 `json:"map"`
	Simulate float64 `json:"simulate"`
}

// TrialStats says what weft found in its own runs of a program that names no kernel.
type TrialStats struct {
	// EndedEarly says why they did not see the program's end, if they did not.
	EndedEarly string            `json:"ended_early,omitempty"`
	Candidates []*CandidateStats `json:"candidates"` // the hottest first
}

// CandidateStats describes a hot loop, or several that follow each other.
type CandidateStats struct {
	Loops    []string `json:"loops"` // each as FILE:LINE
	Function string   `json:"function"`
	// Share is its part of a run on the host core, from 0 to 1. It is estimated from counts unless it was tried.
	Share  float64 `json:"share"`
	Taken  bool    `json:"taken"`
	Reason string  `json:"reason"`
	// Speedup is what a trial on the fabric promised, if there was one.
	Speedup float64 `json:"speedup,omitempty"`
	// Kernel is its name among the kernels, if it was taken.
	Kernel string `json:"kernel,omitempty"`
}

// KernelStats describes all calls to one kernel.
type KernelStats struct {
	Name string `json:"name"`
	// ReadableName is Name as the source has it, if that is a symbol of C++ or Rust.
	ReadableName string `json:"readable_name"`
	On           Target `json:"on"` // where it really ran
	// FallbackReason says why a kernel stayed on the host core.
	FallbackReason string `json:"fallback_reason,omitempty"`
	// HostTakesOver lists what it leaves to the host core, such as "printf at main.c:7".
	HostTakesOver []string `json:"host_takes_over,omitempty"`

	Actors   int    `json:"actors"`
	Calls    uint64 `json:"calls"`
	Launches uint64 `json:"launches"`
	// Cycles sums the launches, each from its start to its last retirement.
	Cycles  uint64 `json:"cycles"`
	Firings uint64 `json:"firings"`
	// Its calls also take cycles to load configurations, and for the host core to launch them or to take over.
	ConfigurationCycles uint64 `json:"configuration_cycles"`
	HostCycles          uint64 `json:"host_cycles"`
	// SplitCycles is the part of HostCycles in calls that launched more than once.
	SplitCycles uint64 `json:"split_cycles,omitempty"`

	// On a fabric: what its largest configuration that ran uses, and the PEs there are.
	SlotsUsed int `json:"slots_used,omitempty"`
	PEsUsed   int `json:"pes_used,omitempty"`
	PEs       int `json:"pes,omitempty"`
	// Speedup is the cycles of all its calls on the host core, over Cycles + ConfigurationCycles +
	// HostCycles. It is 0 unless every call was measured, which for more than one needs Options.Profile.
	Speedup float64 `json:"speedup,omitempty"`
	// VerifiedCalls did the same on the host core.
	VerifiedCalls uint64 `json:"verified_calls,omitempty"`

	// Versions is empty unless the host chooses among several forms of the kernel for each call.
	Versions []VersionStats `json:"versions,omitempty"`
	// Loops has each loop of the source in each version that ran, the busiest first.
	Loops          []SourceLoopStats     `json:"loops,omitempty"`
	Configurations []*ConfigurationStats `json:"configurations,omitempty"`
}

// VersionStats describes the calls that took one form of a kernel.
type VersionStats struct {
	Name   string `json:"name"`
	Calls  uint64 `json:"calls"`
	Cycles uint64 `json:"cycles"`
}

// SourceLoopStats says what the optimiser made of a loop, and how fast that ran.
type SourceLoopStats struct {
	Source          string           `json:"source"`
	Version         string           `json:"version,omitempty"`
	Transformations []Transformation `json:"transformations,omitempty"`
	// SerialAccesses are the places of two accesses that keep its iterations in order, if any do.
	SerialAccesses []string `json:"serial_accesses,omitempty"`

	// The rest needs Options.Profile. It counts iterations as the source has them.
	Iterations uint64 `json:"iterations"`
	// CautiousIterations ran in a cautious copy, as a test for overlapping memory failed.
	CautiousIterations uint64 `json:"cautious_iterations,omitempty"`
	// Collisions are the iterations that waited for the one before, as their addresses may have overlapped
	// a recent one's. Forwardings are those whose load took its value from the store of the one before.
	Collisions  uint64 `json:"collisions,omitempty"`
	Forwardings uint64 `json:"forwardings,omitempty"`
	// WastedIterations were started past the loop's exit. Iterations leaves them out.
	WastedIterations uint64 `json:"wasted_iterations,omitempty"`
	// CyclesPerIteration is 0 unless it was measured on a fabric. The other three are as in [LoopStats].
	CyclesPerIteration float64 `json:"cycles_per_iteration,omitempty"`
	OwnCycles          uint64  `json:"own_cycles,omitempty"`
	Cause              string  `json:"cause,omitempty"`
	Explanation        string  `json:"explanation,omitempty"`
	// Remarks says the transformations and the serial accesses in words.
	Remarks []string `json:"remarks,omitempty"`
}

// Transformation is one thing that the optimiser did to a loop. docs/reference/graph.md lists the kinds.
type Transformation struct {
	Kind   string `json:"kind"`
	Factor int    `json:"factor,omitempty"`
}

// ConfigurationStats describes all launches of one of a kernel's configurations.
type ConfigurationStats struct {
	Version string `json:"version,omitempty"`
	// Lines is the source that it holds, as a "file:first-last" for each file.
	Lines    []string `json:"lines,omitempty"`
	Actors   int      `json:"actors,omitempty"`
	Launches uint64   `json:"launches"`
	Cycles   uint64   `json:"cycles"`
	Firings  uint64   `json:"firings"`
	// Loads is how often it went through the configuration port, and Preloads how many of
	// those began during an earlier launch.
	Loads    uint64 `json:"loads,omitempty"`
	Preloads uint64 `json:"preloads,omitempty"`
	// PortCycles is the length of those loads, whether or not a thread waited for them.
	PortCycles uint64 `json:"port_cycles,omitempty"`
	// ContextSwitches is how often its context was made the active one.
	ContextSwitches uint64 `json:"context_switches,omitempty"`

	// Only with Options.Profile:
	Loops  []LoopStats  `json:"loops,omitempty"`
	Stalls []ActorStats `json:"stalls,omitempty"`
}

// LoopStats describes a loop on a fabric. Intervals are cycles per iteration.
type LoopStats struct {
	Source     string `json:"source"`
	Depth      int    `json:"depth"`
	Innermost  bool   `json:"innermost"`
	Width      int    `json:"width"` // iterations of the source in each of its own
	Iterations uint64 `json:"iterations"`
	// Achieved leaves out its waits for loops beside it. It is 0 if no iteration followed
	// another, or nothing in the loop counts them.
	Achieved float64 `json:"achieved_interval"`
	// OwnCycles is its time without its inner loops.
	OwnCycles uint64 `json:"own_cycles"`
	// Cause is one of the labels in docs/guides/report.md, and Explanation says the same in words.
	Cause       string `json:"cause,omitempty"`
	Explanation string `json:"explanation,omitempty"`

	ResourceBound   float64 `json:"resource_bound"`
	RecurrenceBound float64 `json:"recurrence_bound"`
	// Mapped is what its routes and queues allow, and Limit says why no less.
	Mapped float64 `json:"mapped_interval"`
	Limit  string  `json:"limit"`
	// Critical lists the source lines of its slowest recurrence.
	Critical []string `json:"critical_recurrence,omitempty"`
}

// ActorStats splits a configuration's cycles for one actor or, on a fabric, one slot.
// The six counts are those of [sim.Usage], and add up to the configuration's cycles.
type ActorStats struct {
	Actor   string   `json:"actor"`
	Absorbs []string `json:"absorbs,omitempty"` // actors that have no slot of their own
	Source  string   `json:"source,omitempty"`
	PE      string   `json:"pe,omitempty"`

	Firing        uint64 `json:"firing"`
	Starved       uint64 `json:"starved"`
	BackPressured uint64 `json:"back_pressured"`
	PEConflict    uint64 `json:"pe_conflict"`
	BankConflict  uint64 `json:"bank_conflict"`
	OrderingWait  uint64 `json:"ordering_wait"`
}

// RegionStats gives the lengths, in cycles, of the regions of one name that ended.
type RegionStats struct {
	Name  string `json:"name"`
	Count uint64 `json:"count"`
	// Percentiles has the median, and each higher one that ten regions lie beyond.
	Percentiles []Percentile `json:"percentiles"`
	Max         uint64       `json:"max"`
	Total       uint64       `json:"total"`
}

// Percentile is the least length that at least Percent of the regions keep within.
type Percentile struct {
	Percent float64 `json:"percent"`
	Cycles  uint64  `json:"cycles"`
}

// Estimates multiplies what a run counted with the costs in the fabric's description.
type Estimates struct {
	// Source says where those costs come from.
	Source            string  `json:"source"`
	SquareMillimetres float64 `json:"area_mm2"`
	Nanojoules        float64 `json:"energy_nj"`
	// NanojoulesByEvent adds up to Nanojoules.
	NanojoulesByEvent map[fabric.Event]float64 `json:"energy_nj_by_event"`
}
