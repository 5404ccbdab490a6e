package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/loops"
	"github.com/weft/weft/runtime/internal/wording"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
)

// cause is the kind of a finding, as the page labels it. Each [loops.Cause] is one too.
type cause string

const (
	failure  cause = "failure"
	dataRace cause = "race"
	deadlock cause = "deadlock"
	noFault  cause = "no fault"

	host            cause = "host"
	split           cause = "split"
	reconfiguration cause = "reconfiguration"
	waiting         cause = "waiting"
	tiles           cause = "tiles"

	latency    cause = "latency"
	unprofiled cause = "kernel"

	comparison cause = "comparison"
)

// finding is a sentence about the run, and one about what might help.
type finding struct {
	Cause   cause  `json:"cause"`
	IsFault bool   `json:"isFault"`
	Text    string `json:"text"`
	Detail  string `json:"detail"` // further lines of a message
	Advice  string `json:"advice"`

	// Where to look: some actors of the first configuration, or else a line.
	Actors []ir.ActorID `json:"actors"`
	Place  placeID      `json:"place"`
	Marks  []mark       `json:"marks"` // the lines of a fault
}

// mark is a few words beside a line of source.
type mark struct {
	Place placeID `json:"place"`
	Text  string  `json:"text"`
}

const failsHere = "the program fails here"

// mark notes a line of the fault. The last one is where to look.
func (f *finding) mark(place placeID, text string) {
	if place != nowhere {
		f.Place, f.Marks = place, append(f.Marks, mark{place, text})
	}
}

func (p *page) diagnose(run *Run) {
	if run.Failure != nil {
		p.Findings = append(p.Findings, p.failed("The run failed: ", run.Failure))
	}
	if log := run.Memory; log.raced > 0 {
		p.Findings = append(p.Findings, p.raced(&log.races[0].Race, log.raced))
	}
	kernel, ran := p.diagnoseKernels(run)
	if outside, wins := p.diagnoseOutsideKernels(run); wins || !ran {
		p.Findings = append(p.Findings, outside)
	}
	if ran {
		p.Findings = append(p.Findings, kernel)
	}
}

func (p *page) failed(opening string, err error) finding {
	text, detail, _ := strings.Cut(err.Error(), "\n")
	f := finding{Cause: failure, IsFault: true, Text: opening + text + ".", Detail: detail}
	if located, ok := errors.AsType[*ir.Error](err); ok {
		f.mark(p.places.of(located.Pos), failsHere)
	}
	return f
}

// raceSide is one access of a race, whoever found it.
type raceSide struct {
	thread sim.ThreadID
	writes bool
	site   *sim.Site
}

func (p *page) describeRace(location string, earlier, later raceSide) finding {
	describe := func(side raceSide) string {
		return fmt.Sprintf("thread %d's %s at %s", side.thread, readOrWrite(side.writes), p.places.name(p.places.ofSite(side.site)))
	}
	f := finding{
		Cause: dataRace, IsFault: true,
		Text:   fmt.Sprintf("There is a data race on %s: nothing orders %s and %s.", location, describe(earlier), describe(later)),
		Advice: "Order the two: let one thread release and the other acquire, hold a lock, or make both atomic.",
	}
	for _, side := range []raceSide{earlier, later} {
		f.mark(p.places.ofSite(side.site), fmt.Sprintf("thread %d's %s races", side.thread, readOrWrite(side.writes)))
	}
	return f
}

func (p *page) raced(first *consistency.Race, count uint64) finding {
	side := func(a consistency.Access) raceSide { return raceSide{a.By.Thread, a.Write, a.Site} }
	f := p.describeRace(earlierSide(first).bytes.String(), side(first.Previous), side(first.Current))
	if count > 1 {
		f.Text += fmt.Sprintf(" It is the first of %s.", wording.Grouped(count))
	}
	return f
}

func (t *Time) parts() []*uint64 {
	return []*uint64{&t.Host, &t.Split, &t.Configuration, &t.Kernel, &t.Waiting, &t.Queued}
}

func (t *Time) total() (cycles uint64) {
	for _, part := range t.parts() {
		cycles += *part
	}
	return cycles
}

// split divides the length of the run. That is main's time, but while main waits and other
// threads live, it counts as what those do.
func (r *Run) split() Time {
	if len(r.Threads) == 0 {
		return Time{}
	}
	var others Time
	var lived, livedUntil uint64
	for _, t := range r.Threads[1:] { // in the order of their starts
		for i, part := range t.Time.parts() {
			*others.parts()[i] += *part
		}
		lived += max(t.End, livedUntil) - max(t.Start, livedUntil)
		livedUntil = max(t.End, livedUntil)
	}
	whole := r.Threads[0].Time
	whole.Waiting += r.Cycles - r.Threads[0].End // another thread may end the run
	share := float64(min(whole.Waiting, lived)) / float64(max(others.total(), 1))
	for i, part := range others.parts() {
		moved := uint64(share * float64(*part))
		whole.Waiting -= moved
		*whole.parts()[i] += moved
	}
	return whole
}

// diagnoseOutsideKernels describes the largest part of the run but for the kernels', and
// reports whether it is larger than theirs.
func (p *page) diagnoseOutsideKernels(run *Run) (f finding, wins bool) {
	t := p.Time
	largest := max(t.Host, t.Split, t.Configuration, t.Waiting, t.Queued)
	share := wording.Percent(largest, t.total()) + " of the run's " + wording.Grouped(t.total()) + " cycles"
	switch largest {
	case t.Host:
		f = finding{Cause: host, Text: "The host core is the bottleneck: code outside the kernels, with their launches, takes " + share + "."}
		f.Advice = hostAdvice(run)
	case t.Split:
		f = diagnoseSplit(run, share)
	case t.Configuration:
		f = finding{Cause: reconfiguration, Text: "Reconfiguration is the bottleneck: loading configurations takes " + share + "."}
		f.Advice = reconfigurationAdvice(run)
	case t.Waiting:
		f = finding{Cause: waiting, Text: "Waiting is the bottleneck: threads are asleep or blocked for " + share + "."}
		f.Advice = "Hold locks for less time, share the work out more evenly, or sleep less."
	default:
		f = finding{Cause: tiles, Text: "There are too few tiles: threads that could run wait for one for " + share + "."}
		f.Advice = "Raise --set tiles=N, or start fewer threads."
	}
	return f, largest > t.Kernel
}

func diagnoseSplit(run *Run, share string) finding {
	k := slices.MaxFunc(run.Kernels, func(a, b Kernel) int { return cmp.Compare(a.SplitCycles, b.SplitCycles) })
	return finding{
		Cause: split,
		Text:  fmt.Sprintf("The split of %s is the bottleneck: the host code between the parts of kernels takes %s.", k.Name, share),
		Advice: fmt.Sprintf("%s makes %s launches in %s; a larger fabric or more slots may hold it whole.",
			k.Name, wording.Grouped(k.Launches), wording.Counted(k.Calls, "call", "calls")),
	}
}

func reconfigurationAdvice(run *Run) string {
	port := loadingAdvice(run)
	for _, k := range run.Kernels {
		if k.SplitCycles > 0 {
			return fmt.Sprintf("%s is split into %d configurations that take turns; a larger fabric or more slots may hold it whole. %s",
				k.Name, k.launched(), port)
		}
	}
	return "Give each call more to do, and merge kernels that take turns. " + port
}

// loadingAdvice says which keys of the fabric would make loading rarer or faster.
func loadingAdvice(run *Run) string {
	var used int
	var loads uint64
	for _, k := range run.Kernels {
		used, loads = used+k.launched(), loads+k.Loads
	}
	advice := "A wider port (--set config_bits_per_cycle=N) loads faster."
	contexts := run.Fabric.Contexts
	if contexts.Count() > 1 && !contexts.Preload && used > 1 {
		advice = "With --set preload=true, a load can overlap the launch before it. " + advice
	}
	// Each thread has a fabric of its own to load.
	if used > contexts.Count() && loads > uint64(used*len(run.Threads)) {
		advice = fmt.Sprintf("%d configurations are loaded %s times: --set contexts=%d keeps them resident. %s",
			used, wording.Grouped(loads), min(used, fabric.MaxContexts), advice)
	}
	return advice
}

// diagnoseKernels describes the busiest configuration or kernel, if any ran.
func (p *page) diagnoseKernels(run *Run) (f finding, ran bool) {
	var all uint64
	for _, k := range run.Kernels {
		all += k.Cycles
	}
	if all == 0 {
		return f, false
	}
	busiest := slices.MaxFunc(run.Kernels, func(a, b Kernel) int { return cmp.Compare(a.Cycles, b.Cycles) })
	shareOf := func(cycles uint64) string {
		return wording.Percent(uint64(float64(cycles)/float64(all)*float64(p.Time.Kernel)), p.Time.total())
	}
	if busiest.Configurations != nil {
		return p.diagnoseConfiguration(p.Configurations[0], shareOf), true
	}
	f = finding{Cause: host, Text: fmt.Sprintf("The function %s takes %s of the run, on the host core.", busiest.Name, shareOf(busiest.Cycles))}
	f.Advice = "Run it with --on cgra to see it on a fabric."
	if busiest.FallbackReason != "" {
		f.Advice = "It stayed there because " + busiest.FallbackReason + "."
	}
	return f, true
}

// diagnoseConfiguration finds what holds one configuration back.
func (p *page) diagnoseConfiguration(v *configurationView, shareOf func(cycles uint64) string) finding {
	// leastLoopShare is the part of a configuration's cycles from which its loops are to blame.
	const leastLoopShare = 0.5
	if !v.Profiled {
		return finding{
			Cause: unprofiled, Text: fmt.Sprintf("The launches of %s take %s of the run.", v.Name, shareOf(v.Cycles)),
			Advice: "This simulator counts no stalls; --on cgra takes the same cycles and does.",
		}
	}
	loop := v.heaviest
	if loop == nil || loops.TotalCycles(v.loops) < leastLoopShare*float64(v.Cycles) {
		return finding{
			Cause: latency, Advice: "Give each call a long loop, so that its operations overlap, or shorten the chain.",
			Text: fmt.Sprintf("The launches of %s, %s of the run, take %s on average, most of them in a chain of operations outside any loop.",
				v.Name, shareOf(v.Cycles), wording.Cycles(float64(v.Cycles)/float64(v.Launches))),
		}
	}
	why := loop.Diagnosis
	if phrases := loop.Phrases(); phrases != nil {
		why.Advice += " From the optimiser: " + strings.Join(phrases, "; ") + "."
	}
	return finding{
		Cause: cause(why.Cause), Advice: why.Advice, Actors: why.Actors, Place: p.places.of(loop.Pos),
		Text: fmt.Sprintf("The loop at %s in %s, %s of the run, takes %s per iteration, %s.",
			wording.Line(loop.Pos), v.Name, shareOf(uint64(loop.Cycles)), wording.Cycles(loop.Interval()), loop.Explanation()),
	}
}
