// Package design searches a space of fabrics for the Pareto front of a suite's cycles, area and energy.
//
// Runs are what costs time, so the search goes in rounds and thinks between them. Models predict
// cycles and energy from the fabrics so far, and a round takes those that promise to move the
// front the most. A new fabric runs only the few programs that say most about the whole suite,
// and the others only while it still looks good.
//
// The search depends on nothing but its seed and the results. It resumes by starting again,
// with the earlier results at hand.
package design

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/batch"
	"github.com/weft/weft/cmd/weft/internal/suite"
	"github.com/weft/weft/cmd/weft/internal/sweep"
	"github.com/weft/weft/fabric"
)

const (
	// candidatesPerChoice is how many new fabrics the models judge for each that a round runs.
	candidatesPerChoice = 40
	// mostChosenPrograms bounds the programs that are ranked by how well they predict the
	// whole suite. The others follow in the suite's order.
	mostChosenPrograms = 12
)

// Search describes what to look for.
type Search struct {
	Programs []suite.Program
	// Base is the fabric to compare with. It also gives every key that is no axis.
	Base *fabric.Fabric
	// Axes add to the usual ones and replace those with their keys or, with OnlyAxes, all.
	Axes     []sweep.Axis
	OnlyAxes bool
	// SquareMillimetres is the largest area.
	SquareMillimetres float64
	// Runs is the budget. One program on one fabric is a run.
	Runs int
	// RoundSize is the least number of new fabrics in a round.
	RoundSize int
	Seed      uint64

	Do batch.Do
	// Progress hears how many runs are finished, and how many fabrics are on the front.
	Progress func(runs, front int)
}

// Outcome is what a search has found.
type Outcome struct {
	// Table has the fabrics on which all programs ran, the smallest first.
	Table *sweep.Table
	// Overrides turn the base into the fabric of each of its points.
	Overrides [][]string
	// Base is the mean result there.
	Base                  batch.Result
	Runs, Dropped, Failed int
}

type searcher struct {
	*Search
	space  *space
	random *rand.Rand
	runs   int

	candidates map[string]*candidate // all that were ever built, by point
	pool       []*candidate          // those to choose from
	tried      []*candidate          // those that were chosen, in that order
	frontSize  int

	evidence                 evidence
	cycles, energy, failures model
}

// Run searches until the budget or the space is used up.
func (s *Search) Run(ctx context.Context) (*Outcome, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	state := &searcher{Search: s, random: rand.New(rand.NewPCG(s.Seed, 0)), candidates: map[string]*candidate{}}
	base, err := state.begin(ctx)
	if err != nil {
		return nil, err
	}
	first, err := state.firstFabrics()
	if err != nil {
		return nil, err
	}
	// The first fabrics run every program, to show which programs tell the most.
	for round := state.plan(first, len(s.Programs)); len(round) > 0; round = state.plan(state.choose(), 0) {
		if err := state.run(ctx, round); err != nil {
			return nil, err
		}
	}
	return state.outcome(base)
}

func (s *Search) check() error {
	switch least := 2 * len(s.Programs); {
	case !(s.SquareMillimetres > 0):
		return errors.New("a design needs the largest area in mm², as in --area 100")
	case s.Base.SquareMillimetres() == 0 || len(s.Base.Costs.Picojoules) == 0:
		return fmt.Errorf("fabric %s has no costs of area and energy; copy those that weft fabric print mesh8x8 shows", s.Base.Name)
	case s.Runs < least:
		return fmt.Errorf("%d runs are too few: the base and one other fabric take %d", s.Runs, least)
	case s.RoundSize < 1:
		return fmt.Errorf("a round cannot have %d fabrics; choose at least 1", s.RoundSize)
	case s.OnlyAxes || len(s.Axes) > 0:
		_, err := sweep.CountPoints(s.Axes)
		return err
	default:
		return nil
	}
}

// begin runs the suite on the base, whose statistics shape the space, and returns the mean there.
func (s *searcher) begin(ctx context.Context) (mean batch.Result, err error) {
	base := &candidate{results: make(results, len(s.Programs))}
	var round []step
	for program := range s.Programs {
		round = append(round, step{base, program})
	}
	if err := s.run(ctx, round); err != nil {
		return mean, err
	}
	table := sweep.NewTable(nil, s.Programs, s.Base)
	table.Points = []sweep.Point{{Results: base.results.values()}}
	if mean = table.Mean(0); mean.Failure != "" {
		return mean, fmt.Errorf("every program must run on %s, which the search starts from, but %s", s.Base.Name, mean.Failure)
	}
	if mean.Nanojoules == 0 {
		return mean, errors.New("a design needs estimates of energy, which only --on cgra gives")
	}
	var events []fabric.Event
	for _, result := range base.results {
		events = append(events, result.Events...)
	}
	s.space, err = s.newSpace(events)
	return mean, err
}

// roundSize grows with the search, so that a long one needs few rounds and fills many cores.
func (s *searcher) roundSize() int {
	const triedPerChoice, largest = 12, 32
	return max(s.RoundSize, min(len(s.tried)/triedPerChoice, largest))
}

// step is one program on one fabric.
type step struct {
	on      *candidate
	program int
}

// plan takes each fabric to its next stage, or to at least so many programs, as far as the budget goes.
// The stages are a sixth of the programs, half of them and all.
func (s *searcher) plan(chosen []*candidate, least int) []step {
	programs := len(s.Programs)
	stages := []int{(programs + 5) / 6, (programs + 1) / 2, programs}
	order := s.evidence.mostTelling(min(stages[1], mostChosenPrograms))
	for program := range programs {
		if !slices.Contains(order, program) {
			order = append(order, program)
		}
	}
	var round []step
	for _, c := range chosen {
		ran := c.results.ran()
		// Nothing is begun that the budget could not finish.
		if s.runs+len(round)+programs-len(ran) > s.Runs {
			continue
		}
		if c.results == nil {
			c.results, s.tried = make(results, programs), append(s.tried, c)
		}
		goal := stages[slices.IndexFunc(stages, func(stage int) bool { return stage > len(ran) && stage >= least })]
		missing := slices.DeleteFunc(slices.Clone(order), func(program int) bool { return c.results[program] != nil })
		for _, program := range missing[:goal-len(ran)] {
			round = append(round, step{c, program})
		}
	}
	return round
}

func (s *searcher) run(ctx context.Context, round []step) error {
	var runs []batch.Run
	for _, next := range round {
		runs = append(runs, batch.Run{Program: next.program, Settings: batch.Settings{Fabric: next.on.overrides}})
	}
	finished, err := s.Do(ctx, runs, func(finished, _ int) { s.Progress(s.runs+finished, s.frontSize) })
	if err != nil {
		return err
	}
	for i, next := range round {
		next.on.results[next.program] = &finished[i]
		if next.on.results.complete() {
			s.evidence = append(s.evidence, next.on.results)
		}
	}
	s.runs, s.frontSize = s.runs+len(round), len(s.front())
	return nil
}

func (s *searcher) outcome(base batch.Result) (*Outcome, error) {
	found := &Outcome{Table: sweep.NewTable(s.space.plainAxes(), s.Programs, s.Base), Base: base, Runs: s.runs}
	var failure string
	slices.SortStableFunc(s.tried, func(a, b *candidate) int { return cmp.Compare(a.squareMillimetres, b.squareMillimetres) })
	for _, c := range s.tried {
		switch {
		case c.results.complete():
			found.Table.Points = append(found.Table.Points, sweep.Point{Values: s.space.values(c.at), Results: c.results.values()})
			found.Overrides = append(found.Overrides, c.overrides)
		case c.results.failed():
			found.Failed, failure = found.Failed+1, c.results.failure()
		default:
			found.Dropped++
		}
	}
	if len(found.Overrides) == 0 {
		return nil, fmt.Errorf("none of the %d fabrics that were tried ran every program; raise --area or --runs. The largest failed with: %s",
			len(s.tried), failure)
	}
	found.Table.Omitted = fmt.Sprintf("Another %d were dropped early, and %d failed", found.Dropped, found.Failed)
	return found, nil
}
