package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/runtime/internal/wording"
)

// Trial is what weft found when it chose the kernels of a program that names none.
type Trial struct {
	EndedEarly string      `json:"endedEarly"`
	Candidates []Candidate `json:"candidates"` // the hottest first
}

// Candidate is a hot loop, or several that follow each other.
type Candidate struct {
	Loops    []string `json:"loops"` // each as FILE:LINE
	Function string   `json:"function"`
	Share    float64  `json:"share"` // of a run on the host core
	Taken    bool     `json:"taken"`
	Reason   string   `json:"reason"`
	Speedup  float64  `json:"speedup"`
	Kernel   string   `json:"kernel"`
}

// hostAdvice says why so much is left to the host core, if the run shows that.
func hostAdvice(run *Run) string {
	var hostCycles uint64
	for _, t := range run.Threads {
		hostCycles += t.Time.Host
	}
	for _, k := range run.Kernels {
		if k.HostTakesOver != nil && 2*k.HostCycles > hostCycles {
			return fmt.Sprintf("Most of that is within %s, where the host core takes over for %s. Move those calls out of its loops.",
				k.Name, wording.Listed(k.HostTakesOver))
		}
	}
	if run.Trial != nil {
		return run.Trial.advice()
	}
	if !slices.ContainsFunc(run.Kernels, func(k Kernel) bool { return k.Launches > 0 }) {
		return "No kernel was called. Name one that the program calls with --kernel."
	}
	return "Move more of the work into a kernel (--kernel names one), or give each call more to do."
}

func (t *Trial) advice() string {
	for _, c := range t.Candidates {
		if !c.Taken {
			return fmt.Sprintf("The hottest loop that stayed there is at %s in %s, since %s. The Summary lists every candidate.",
				strings.Join(c.Loops, " and "), c.Function, c.Reason)
		}
	}
	if len(t.Candidates) == 0 {
		return "No kernel is named, and a trial run found no hot loop to put on the fabric."
	}
	return "Every hot loop that a trial run found is on the fabric. The rest is spread over colder code and the C library."
}
