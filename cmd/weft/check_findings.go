package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/explore"
)

// findings is what a check says of one program or test.
type findings struct {
	*explore.Result
	file      string
	keptGoing bool
	litmus    *litmusFields // only for JSON

	// changes weaken a correct program, or else remove its race.
	changes          []runtime.OrderingChange
	weakened, unsure bool
}

// checkLine is the JSON for one program or test.
type checkLine struct {
	Name       string          `json:"name"`
	Verdict    explore.Verdict `json:"verdict"`
	Complete   bool            `json:"complete"`
	Executions uint64          `json:"executions"`
	Abandoned  uint64          `json:"abandoned"`
	Blocked    uint64          `json:"blocked,omitempty"`
	Statuses   map[int]uint64  `json:"statuses,omitempty"`
	Limits     []string        `json:"limits,omitempty"`
	Fault      string          `json:"fault,omitempty"`
	Faults     []string        `json:"faults,omitempty"`
	Weaken     []changeFields  `json:"weaken,omitzero"`
	Strengthen []changeFields  `json:"strengthen,omitempty"`
	*litmusFields
}

// litmusFields is what a litmus test adds to a checkLine.
type litmusFields struct {
	States      []string `json:"states"`
	Race        bool     `json:"race"`
	Observation string   `json:"observation"`
}

type changeFields struct {
	File      string `json:"file"`
	Line      int32  `json:"line"`
	Column    int32  `json:"column"`
	Operation string `json:"operation"`
	From      string `json:"from"`
	To        string `json:"to"`
}

// limitsReached names the limits that cut an exploration short.
func limitsReached(bounds explore.Bound) (names []string) {
	limits := []struct {
		bound explore.Bound
		name  string
	}{
		{explore.EventBound, "--max-events"},
		{explore.ExecutionBound, "--max-executions"},
		{explore.ThreadBound, fmt.Sprint(explorer.MaxThreads, " threads")},
		{explore.WorkBound, "--max-steps"},
		{explore.IterationBound, "--max-iterations"},
		{explore.TimeBound, "--max-time"},
		{explore.SampleBound, "the values tried for __VERIFIER_nondet"},
		{explore.PollBound, "one poll under a lock that another thread only tries"},
		{explore.MemoryBound, "16 MiB touched by threads"},
	}
	for _, limit := range limits {
		if bounds&limit.bound != 0 {
			names = append(names, limit.name)
		}
	}
	return names
}

func (f findings) json() (string, error) {
	line := checkLine{
		Name: stem(f.file), Verdict: f.Verdict(), Complete: f.Complete, Executions: f.Executions, Abandoned: f.Abandoned,
		Blocked: f.Blocked, Statuses: f.Statuses, Limits: limitsReached(f.Bounds), litmusFields: f.litmus,
	}
	if f.Fault != nil {
		line.Fault = f.Fault.String()
	}
	if f.keptGoing {
		for _, fault := range f.Faults {
			line.Faults = append(line.Faults, fault.String())
		}
	}
	changes := []changeFields{}
	for _, c := range f.changes {
		changes = append(changes, changeFields{c.Pos.File, c.Pos.Line, c.Pos.Column, c.Operation, c.From, c.To})
	}
	if f.weakened {
		line.Weaken = changes
	} else {
		line.Strengthen = changes
	}
	text, err := json.Marshal(line)
	return string(text) + "\n", err
}

func (f findings) String() string {
	var text strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&text, "%s: %s\n", f.file, fmt.Sprintf(format, args...)) }
	for _, fault := range f.Faults {
		if f.keptGoing || fault == f.Fault {
			say("%s", strings.TrimSuffix(fault.String(), "\n"))
		}
		if fault == f.Fault && f.changes != nil {
			say("that race goes away with these memory orders:%s", f.listChanges())
		}
	}
	for _, status := range slices.Sorted(maps.Keys(f.Statuses)) {
		say("the exit status is %d in %d of the executions", status, f.Statuses[status])
	}
	switch {
	case f.weakened && f.changes == nil:
		say("no memory order can be relaxed")
	case f.weakened:
		say("this program stays correct with all of these memory orders:%s", f.listChanges())
	}
	if f.unsure {
		say("a limit cut some trials short, so it may allow more")
	}
	counts := fmt.Sprint("executions: ", f.Executions)
	if f.Blocked > 0 {
		counts += fmt.Sprint("; blocked by an assumption: ", f.Blocked)
	}
	say("%s; %s; %s", f.Verdict(), counts, f.extent())
	return text.String()
}

func (f findings) listChanges() (lines string) {
	for _, change := range f.changes {
		lines += "\n  " + change.String()
	}
	return lines
}

func (f findings) extent() string {
	switch limits := limitsReached(f.Bounds); {
	case limits != nil:
		return "the exploration is incomplete: it reached the limit of " + strings.Join(limits, " and ")
	case f.Complete:
		return "the exploration is complete"
	case f.keptGoing:
		return fmt.Sprint("distinct faults: ", len(f.Faults))
	default:
		return "the exploration stopped at this fault"
	}
}
