package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/build"
	"github.com/weft/weft/runtime/internal/outline"
	"github.com/weft/weft/runtime/internal/trial"
)

const (
	// maxRounds bounds the rounds of trials. Each replaces the rejected candidates by smaller ones.
	maxRounds = 4
	// launchCycles is about the least that a call of a kernel takes.
	launchCycles = 24
)

// offloader chooses the loops of a program that names no kernel.
type offloader struct {
	trials
	profile    *outline.Profile
	profileEnd trialEnd
	paces      map[*outline.Candidate]pace
	verdicts   map[*outline.Candidate]*CandidateStats
	judged     []*outline.Candidate
}

// chooseLoops returns a program in which the loops that run faster on the fabric are
// kernels. It records the verdict on each candidate in s.trial.
func (s *session) chooseLoops(ctx context.Context, program *ssa.Program) (*ssa.Program, []outline.Kernel, error) {
	start := time.Now()
	s.built = map[string]built{}
	o := &offloader{
		trials: trials{session: s, ctx: ctx, input: trial.Input{Source: s.options.Stdin, Typed: s.options.StdinIsTyped}},
		paces:  map[*outline.Candidate]pace{}, verdicts: map[*outline.Candidate]*CandidateStats{},
	}
	taken, err := o.choose(program)
	if err != nil {
		return nil, nil, err
	}
	program, kernels := o.profile.Cut(taken)
	s.options.Stdin, s.trial = o.input.ForRun(), &TrialStats{Candidates: []*CandidateStats{}}
	if o.profileEnd.early != nil {
		s.trial.EndedEarly = o.profileEnd.early.Error()
	}
	for _, c := range o.judged {
		if at := slices.Index(taken, c); at >= 0 {
			o.verdicts[c].Kernel = program.Funcs[kernels[at].Function].Name
		} else if o.verdicts[c].Taken {
			continue // it has become part of another
		}
		s.trial.Candidates = append(s.trial.Candidates, o.verdicts[c])
	}
	slices.SortStableFunc(s.trial.Candidates, func(a, b *CandidateStats) int { return cmp.Compare(b.Share, a.Share) })
	s.seconds.Trial = time.Since(start).Seconds() - s.seconds.Lower - s.seconds.Map
	return program, kernels, nil
}

func (o *offloader) choose(program *ssa.Program) (taken []*outline.Candidate, err error) {
	if o.profile, o.profileEnd, err = o.trials.profile(program); err != nil {
		return nil, err
	}
	for round := 0; ; round++ {
		live := o.plausible()
		isNew := func(c *outline.Candidate) bool { return o.verdicts[c] == nil || !o.verdicts[c].Taken }
		if round == maxRounds || !slices.ContainsFunc(live, isNew) {
			for _, c := range live {
				if isNew(c) {
					o.judge(c, false, "the larger loops around it have used up the trials")
				}
			}
			return slices.DeleteFunc(live, isNew), nil
		}
		if err := o.try(live); err != nil {
			return nil, err
		}
	}
}

func (o *offloader) judge(c *outline.Candidate, taken bool, reason string, args ...any) {
	if o.verdicts[c] == nil {
		o.judged = append(o.judged, c)
	}
	o.verdicts[c] = &CandidateStats{Loops: c.Lines, Function: c.Function, Share: c.Share, Taken: taken, Reason: fmt.Sprintf(reason, args...)}
}

func (o *offloader) reject(c *outline.Candidate, reason string, args ...any) {
	o.judge(c, false, reason, args...)
	c.Reject()
}

// plausible returns the candidates that are worth a trial.
func (o *offloader) plausible() []*outline.Candidate {
	var live []*outline.Candidate
	for _, c := range o.profile.Candidates() {
		switch {
		case c.Obstacle != nil && c.Obstacle.UnlessNamed:
			o.judge(c, false, "it may wait for another thread or a device, with %s (--kernel takes it anyway)", c.Obstacle)
		case c.Obstacle != nil:
			o.judge(c, false, "each iteration needs the host core, for %s", c.Obstacle)
		case c.Cycles < launchCycles*c.Entries:
			// The loops in it are shorter still.
			o.judge(c, false, "it runs for only about %.0f cycles at a time, less than a launch takes", c.Cycles/c.Entries)
		case len(live) == trial.MaxCandidates:
			o.judge(c, false, "only the %d hottest are tried", trial.MaxCandidates)
		default:
			live = append(live, c)
		}
	}
	return live
}

// try judges each candidate.
func (o *offloader) try(live []*outline.Candidate) error {
	program, kernels := o.profile.Cut(live)
	candidates := make([]trialled, len(live))
	for i, c := range live {
		candidates[i] = trialled{c, kernels[i], trial.NewTiming(c.Cycles)}
	}
	turns, end, err := o.takeTurns(program, candidates)
	if err != nil {
		return err
	}
	builder, err := o.options.builderOf(program, kernels)
	if err != nil {
		return err
	}
	defer o.countSeconds(builder)
	if err := o.measurePaces(builder, candidates, end, o.paces); err != nil {
		return err
	}
	costs, measured := make([]trial.Cost, len(live)), trial.Set(0)
	for i, c := range candidates {
		host, found := float64(c.timing.Cycles), o.paces[c.Candidate]
		switch c.Share = min(1, host/float64(max(1, end.busyCycles))); {
		case c.timing.Calls == 0:
			o.reject(c.Candidate, "only other candidates have called it")
		case found.refusal != nil:
			o.reject(c.Candidate, "%v", found.refusal)
		default:
			costs[i], measured = trial.Cost{Host: host, Fabric: host * found.perHostCycle, Load: found.load}, measured|1<<i
		}
	}
	for i, verdict := range turns.Choose(costs, measured) {
		if measured&(1<<i) != 0 {
			o.explain(live[i], costs[i], verdict)
		}
	}
	return nil
}

func (o *offloader) explain(c *outline.Candidate, cost trial.Cost, verdict trial.Verdict) {
	speedup := cost.Host / verdict.Cycles
	switch {
	case verdict.Taken && c.IsInterrupted():
		o.judge(c, true, "a trial gives a speed-up of about %.1fx where it needs no host", speedup)
	case verdict.Taken:
		o.judge(c, true, "a trial gives a speed-up of about %.1fx", speedup)
	case verdict.Loading > cost.Fabric:
		o.reject(c, "a trial gives a speed-up of only %.2fx, as loading configurations takes most of the time", speedup)
	default:
		o.reject(c, "a trial gives a speed-up of only %.2fx", speedup)
	}
	o.verdicts[c].Speedup = speedup
}

// hottestLoop returns a program with a kernel for the first candidate that a fabric can run, whether or not it gains.
func (s *session) hottestLoop(ctx context.Context, program *ssa.Program) (*ssa.Program, []outline.Kernel, error) {
	t := &trials{session: s, ctx: ctx, input: trial.Input{Source: s.options.Stdin, Typed: s.options.StdinIsTyped}}
	profile, _, err := t.profile(program)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range profile.Candidates() {
		if c.Obstacle == nil {
			s.options.notice("no kernel is named, so this is the hottest of a trial run: %s", describeLoops(c.Lines, c.Function, c.Share))
			program, kernels := profile.Cut([]*outline.Candidate{c})
			return program, kernels, nil
		}
	}
	return nil, nil, build.ErrNoKernel(program)
}
