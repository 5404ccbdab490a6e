package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/build"
	"github.com/weft/weft/runtime/internal/outline"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/runtime/internal/trial"
)

const (
	// A candidate with long calls is measured over its first beginningCycles on the fabric. If
	// its speed-up there is below clearGain, it is measured again over longBeginningCycles.
	// Those are quick to simulate, as little fires in each cycle of a slow kernel.
	beginningCycles, longBeginningCycles = 100_000, 2_000_000
	clearGain                            = 3
	// slowestSampleCycles bounds the launches of a sample of short calls.
	slowestSampleCycles = 200_000_000
)

var errSampled = errors.New("the sample is complete")

// pace is a candidate's speed on the fabric, as a trial measured it.
type pace struct {
	// perHostCycle is its cycles on the fabric over those on the host core, without the first configuration load.
	perHostCycle float64
	load         float64 // cycles to load its largest configuration that ran
	refusal      error   // says why the fabric cannot run it
}

// trialled is a candidate that has been cut out, and timed on the host core.
type trialled struct {
	*outline.Candidate
	planned outline.Kernel
	timing  *trial.Timing
}

// measurePaces measures each candidate that is not in paces yet. whole is how the run that
// timed them on the host core ended.
func (t *trials) measurePaces(builder *build.Builder, candidates []trialled, whole trialEnd, paces map[*outline.Candidate]pace) error {
	isKnown := func(c trialled) bool {
		_, known := paces[c.Candidate]
		return known || c.timing.Calls == 0
	}
	short := slices.DeleteFunc(slices.Clone(candidates), func(c trialled) bool { return isKnown(c) || !c.timing.HasShortCalls() })
	if err := t.sampleCalls(builder, short, paces); err != nil {
		return err
	}
	for _, c := range slices.DeleteFunc(slices.Clone(candidates), isKnown) {
		found, err := t.sampleBeginning(builder, c, whole, beginningCycles)
		if err == nil && found.refusal == nil && clearGain*found.perHostCycle > 1 {
			found, err = t.sampleBeginning(builder, c, whole, longBeginningCycles)
		}
		if err != nil {
			return err
		}
		paces[c.Candidate] = found
	}
	return nil
}

type sampled struct {
	*trial.Sample
	candidate *outline.Candidate
	kernel    *kernel
}

// sampleCalls runs the program once, with some calls of each candidate on the fabric. It may leave candidates out of paces.
func (t *trials) sampleCalls(builder *build.Builder, candidates []trialled, paces map[*outline.Candidate]pace) error {
	s := t.newTrial(slowestSampleCycles)
	var samples []sampled
	isComplete := func() bool {
		return !slices.ContainsFunc(samples, func(sample sampled) bool { return !sample.IsComplete() })
	}
	var calls trial.Calls
	for _, c := range candidates {
		k, err := s.accelerateParts(t.ctx, builder, c.planned)
		if build.HostCanRunInstead(err) {
			paces[c.Candidate] = pace{refusal: err}
			continue
		} else if err != nil {
			return err
		}
		sample := trial.NewSample(c.timing)
		for _, part := range k.onFabric() {
			part.call = calls.Outermost(part.function, endingWhen(isComplete, sample.Call(part.function, part.loaded)))
		}
		s.kernels, samples = append(s.kernels, k.onFabric()...), append(samples, sampled{sample, c.Candidate, k})
	}
	if len(samples) == 0 {
		return nil
	}
	t.options.Progress("trying the hot loops")
	end, err := t.runTrial(s, builder.Program, nil)
	if err != nil {
		return err
	}
	for _, sample := range samples {
		load := sample.kernel.largestLoad()
		if sample.Fault != nil && errors.Is(end.fault, sample.Fault) {
			paces[sample.candidate] = pace{refusal: errFailsOnFabric(sample.Fault)}
		} else if sample.HostCycles > 0 {
			cycles := max(1, float64(sample.FabricCycles)-load*float64(sample.Tiles()))
			paces[sample.candidate] = pace{perHostCycle: cycles / float64(sample.HostCycles), load: load}
		}
	}
	return nil
}

func errFailsOnFabric(fault error) error { return fmt.Errorf("it fails on the fabric: %w", fault) }

// endingWhen wraps call so that it ends the trial if isComplete holds when it returns.
func endingWhen(isComplete func() bool, call process.Call) process.Call {
	return func(thread *process.Thread, args, results []uint64) error {
		err := call(thread, args, results)
		if err == nil && isComplete() {
			return errSampled
		}
		return err
	}
}

// sampleBeginning measures a candidate over its first cycles on the fabric, for calls too long to run whole.
func (t *trials) sampleBeginning(builder *build.Builder, c trialled, whole trialEnd, cycles uint64) (pace, error) {
	s := t.newTrial(cycles)
	k, err := s.accelerateParts(t.ctx, builder, c.planned)
	if build.HostCanRunInstead(err) {
		return pace{refusal: err}, nil
	} else if err != nil {
		return pace{}, err
	}
	t.options.Progress("trying " + k.loaded.Host.Name)
	var returns uint64
	for _, part := range k.onFabric() {
		part.call = endingWhen(func() bool { returns++; return returns == c.timing.Calls }, part.call)
	}
	s.kernels = k.onFabric()
	end, err := t.runTrial(s, builder.Program, nil)
	if err != nil {
		return pace{}, err
	}
	if end.fault != nil && !errors.Is(end.fault, errSampled) && whole.fault == nil {
		return pace{refusal: errFailsOnFabric(end.fault)}, nil
	}

	hostCycles := float64(c.timing.Cycles)
	if whole.early != nil {
		// The timing run was cut short, and Work.Done gives a fraction of the profile, so scale the profile's cycles.
		hostCycles = c.Cycles
	}
	if end.early != nil || whole.early != nil {
		hostCycles *= cmp.Or(c.Work.Done(s.iterationsOf(k)), float64(returns)/float64(c.timing.Calls))
	}
	if hostCycles == 0 {
		return pace{refusal: fmt.Errorf("it ends no iteration in %d cycles on the fabric", cycles)}, nil
	}
	counts, load := k.counts(), k.largestLoad()
	return pace{perHostCycle: (float64(counts.Cycles+counts.HostCycles+counts.ConfigurationCycles) - load) / hostCycles, load: load}, nil
}

// iterationsOf returns the iterations of each source loop in k. The run must have ended.
func (s *session) iterationsOf(k *kernel) map[ir.Position]float64 {
	iterations := map[ir.Position]float64{}
	for _, source := range s.measureLoops(k.loaded).Sources {
		if source.Iterations > 0 {
			iterations[source.Pos] += float64(source.Iterations)
		}
	}
	return iterations
}

// largestLoad returns the cycles of loading the largest configuration that has run.
func (k *kernel) largestLoad() (cycles float64) {
	for _, c := range k.loaded.Configurations {
		if c.Netlist != nil && c.Counts.Launches > 0 {
			cycles = max(cycles, float64(c.Netlist.LoadCycles))
		}
	}
	return cycles
}
