package design

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/weft/weft/cmd/weft/internal/batch"
)

// results has a fabric's result for each program, or nil for one that has not run there.
type results []*batch.Result

// figure is the logarithm of something that a run should take little of.
type figure func(*batch.Result) float64

func logCycles(r *batch.Result) float64 { return math.Log(float64(max(r.Cycles, 1))) }
func logEnergy(r *batch.Result) float64 { return math.Log(r.Nanojoules) }

// ran lists the programs that have run.
func (r results) ran() []int {
	var programs []int
	for program, result := range r {
		if result != nil {
			programs = append(programs, program)
		}
	}
	return programs
}

// failure returns the first reason for which a program failed.
func (r results) failure() string {
	for _, result := range r {
		if result != nil && result.Failure != "" {
			return result.Failure
		}
	}
	return ""
}

func (r results) failed() bool { return r.failure() != "" }

// values needs every program to have run.
func (r results) values() []batch.Result {
	values := make([]batch.Result, len(r))
	for program, result := range r {
		values[program] = *result
	}
	return values
}

func (r results) complete() bool { return !slices.Contains(r, nil) && !r.failed() }

func (r results) meanOver(programs []int, figureOf figure) float64 {
	sum := 0.0
	for _, program := range programs {
		sum += figureOf(r[program])
	}
	return sum / float64(len(programs))
}

func (r results) mean(figureOf figure) float64 { return r.meanOver(r.ran(), figureOf) }

// evidence is the complete results so far. It tells what a few programs say of the whole suite.
type evidence []results

// line predicts the mean over the suite from that over some programs.
type line struct {
	intercept, slope, deviation float64
}

// lineFor is a regression that leans towards a slope of 1 and a wide error while there is little evidence.
func (e evidence) lineFor(programs []int, figureOf figure) line {
	const stiffness, usualDeviation = 0.05, 0.1
	var part, whole []float64
	for _, r := range e {
		part, whole = append(part, r.meanOver(programs, figureOf)), append(whole, r.mean(figureOf))
	}
	partMean, wholeMean := stat.Mean(part, nil), stat.Mean(whole, nil)
	together, spread := stiffness, stiffness
	for i := range part {
		together += (part[i] - partMean) * (whole[i] - wholeMean)
		spread += (part[i] - partMean) * (part[i] - partMean)
	}
	l := line{slope: together / spread}
	l.intercept = wholeMean - l.slope*partMean
	squares := usualDeviation * usualDeviation
	for i := range part {
		miss := whole[i] - l.intercept - l.slope*part[i]
		squares += miss * miss
	}
	l.deviation = math.Sqrt(squares / float64(max(len(e)-2, 1)))
	return l
}

// extrapolate returns what the mean over the whole suite would be.
func (e evidence) extrapolate(r results, figureOf figure) estimate {
	if r.complete() {
		return estimate{mean: r.mean(figureOf)}
	}
	l := e.lineFor(r.ran(), figureOf)
	return estimate{l.intercept + l.slope*r.mean(figureOf), l.deviation}
}

// mostTelling returns count programs whose cycles together follow the suite's closely, the best first.
func (e evidence) mostTelling(count int) []int {
	var chosen []int
	for len(chosen) < count {
		best, least := 0, math.Inf(1)
		for program := range e[0] {
			if slices.Contains(chosen, program) {
				continue
			}
			if l := e.lineFor(append(chosen, program), logCycles); l.deviation < least {
				best, least = program, l.deviation
			}
		}
		chosen = append(chosen, best)
	}
	return chosen
}
