package runtime

import (
	"cmp"
	"slices"
	"time"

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

// addUpThreads completes the statistics once Cycles and the threads' clocks are in.
func (s *Stats) addUpThreads() {
	slices.SortFunc(s.Threads, func(a, b *ThreadStats) int { return cmp.Compare(a.ID, b.ID) })
	for _, t := range s.Threads {
		// A thread that the program's end cut short may have run ahead of it.
		t.End = min(t.End, s.Cycles)
		left := t.End - t.Start
		for _, part := range []*uint64{&t.ConfigurationCycles, &t.KernelCycles, &t.WaitingCycles} {
			*part = min(*part, left)
			left -= *part
		}
		t.HostCycles, t.SplitCycles = left, min(t.SplitCycles, left)
		s.HostCycles += t.HostCycles
		s.ConfigurationCycles += t.ConfigurationCycles
		s.WaitingCycles += t.WaitingCycles
		s.HostInstructions += t.HostInstructions
	}
}

// Seconds is the wall time of each stage.
type Seconds struct {
	Frontend float64 `json:"frontend"` // left to whoever loads the program
	Lower    float64 `json:"lower"`
	Map      float64 `json:"map"`
	Simulate float64 `json:"simulate"`
}

// KernelStats describes all calls to one kernel.
type KernelStats struct {
	Name string `json:"name"`
	On   Target `json:"on"` // where it really ran
	// FallbackReason says why a kernel stayed on the host core.
	FallbackReason string `json:"fallback_reason,omitempty"`

	Actors   int    `json:"actors"`
	Calls    uint64 `json:"calls"`
	Launches uint64 `json:"launches"`
	// Cycles sums the launches, each from its start to its last retirement.
	Cycles  uint64 `json:"cycles"`
	Firings uint64 `json:"firings"`
	// Its calls also take cycles to load configurations, and for the host code that launches them.
	ConfigurationCycles uint64 `json:"configuration_cycles"`
	HostCycles          uint64 `json:"host_cycles"`
	// SplitCycles is the part of HostCycles in calls that launched more than once.
	SplitCycles uint64 `json:"split_cycles,omitempty"`

	// On a fabric: what its largest configuration uses, and the PEs there are.
	SlotsUsed int `json:"slots_used,omitempty"`
	PEsUsed   int `json:"pes_used,omitempty"`
	PEs       int `json:"pes,omitempty"`
	// Speedup is the cycles of all its calls on the host core, over those three kinds of cycles.
	// It is 0 unless every call was measured, which for more than one needs Options.Profile.
	Speedup float64 `json:"speedup,omitempty"`
	// VerifiedCalls did the same on the host core.
	VerifiedCalls uint64 `json:"verified_calls,omitempty"`

	Configurations []*ConfigurationStats `json:"configurations,omitempty"`
}

// timed adds the time until its result is called to seconds.
func timed(seconds *float64) (stop func()) {
	start := time.Now()
	return func() { *seconds += time.Since(start).Seconds() }
}
