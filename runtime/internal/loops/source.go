package loops

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/wording"
)

// Kernel is the loops of all of a kernel's graphs.
type Kernel struct {
	ByGraph [][]Loop // loop N of a graph is at N-1
	Sources []Source // those with the most cycles of their own come first
}

// Source is a loop of the source, in one version of a kernel. The optimiser may have made
// any number of a graph's loops from it: copies, a remainder, or none.
type Source struct {
	Pos     ir.Position
	Version string
	Remarks []ir.Remark

	// Iterations counts those of the source, and Cautious the ones that a failed test sent to a cautious copy.
	Iterations, Cautious uint64
	Events
	Cycles, OwnCycles float64
	// Measured says that Cycles rests on a run, and not only on what was foreseen.
	Measured bool
	// AtATime is how many iterations run as one, or side by side.
	AtATime int

	// Diagnosis is that of its heaviest loop, which lies in graph number Graph.
	Diagnosis Diagnosis
	Graph     int
	heaviest  float64
}

// Interval is the cycles for each iteration of the source.
func (s *Source) Interval() float64 { return s.Cycles / float64(max(s.Iterations, 1)) }

// Explanation goes on from "it takes N cycles per iteration, ".
func (s *Source) Explanation() string {
	if s.AtATime > 1 && s.Diagnosis.Cause != InnerLoops {
		return fmt.Sprintf("with up to %d at a time, %s", s.AtATime, s.Diagnosis.Clause)
	}
	return s.Diagnosis.Clause
}

// Phrases says what the optimiser did to the loop, and what held it back: first a phrase for each remark.
func (s *Source) Phrases() []string {
	var phrases []string
	for _, remark := range s.Remarks {
		phrases = append(phrases, phraseOf(remark))
	}
	phrases = append(phrases, s.phrases(s.Iterations)...)
	if s.Cautious > 0 {
		phrases = append(phrases, fmt.Sprintf("%s of its iterations took the cautious copy", wording.Percent(s.Cautious, s.Iterations)))
	}
	return phrases
}

// phraseOf names files without their folders.
func phraseOf(remark ir.Remark) string {
	if remark.Kind != ir.Serial {
		return remark.String()
	}
	place := func(pos ir.Position) string {
		if pos.Column > 0 && pos.Line > 0 {
			return fmt.Sprintf("%s:%d", wording.Line(pos), pos.Column)
		}
		return wording.Line(pos)
	}
	return fmt.Sprintf("serial, since the accesses at %s and %s may touch the same bytes", place(remark.Accesses[0]), place(remark.Accesses[1]))
}

// sourceKey names a [Source].
type sourceKey struct {
	version string
	pos     ir.Position
	// nesting tells apart loops that lie in each other at one position, as those of a macro do.
	nesting int
}

// gatherer adds a kernel's loops up by their source.
type gatherer struct {
	sources []*Source
	byKey   map[sourceKey]*Source
}

// Measure takes a profile for each of a kernel's graphs.
func Measure(profiles []Profile) Kernel {
	var k Kernel
	g := gatherer{byKey: map[sourceKey]*Source{}}
	for _, p := range profiles {
		for _, remark := range p.Graph.Remarks {
			source := g.source(sourceKey{version: p.Graph.Version, pos: remark.Loop})
			if !slices.Contains(source.Remarks, remark) {
				source.Remarks = append(source.Remarks, remark)
			}
		}
	}
	for index, p := range profiles {
		measured := measureGraph(p)
		k.ByGraph = append(k.ByGraph, measured)
		g.addGraph(index, p, measured)
	}
	for _, source := range g.sources {
		k.Sources = append(k.Sources, *source)
	}
	slices.SortStableFunc(k.Sources, func(a, b Source) int {
		return cmp.Or(cmp.Compare(b.OwnCycles, a.OwnCycles), cmp.Compare(b.Cycles, a.Cycles), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return k
}

func (g *gatherer) source(key sourceKey) *Source {
	if g.byKey[key] == nil {
		g.byKey[key] = &Source{Pos: key.pos, Version: key.version}
		g.sources = append(g.sources, g.byKey[key])
	}
	return g.byKey[key]
}

func (g *gatherer) addGraph(index int, p Profile, measured []Loop) {
	// place is where a loop stands. Number 0 is the graph as a whole.
	type place struct {
		nest   *nest
		copies int // how many like it run side by side
		cold   bool
	}
	places := []place{{nest: &nest{foreseen: launchCycles * float64(p.Launches)}, copies: 1}}
	for i := range measured {
		loop := &measured[i]
		source := g.source(sourceKey{p.Graph.Version, loop.Pos, nestingOf(loop, measured)})
		outer := places[loop.Parent]
		at := place{nest: outer.nest.innerFor(source), copies: outer.copies, cold: outer.cold || loop.Cold}
		if !at.cold {
			at.copies *= source.copies() * lanesApart(loop, measured, source.copies())
		}
		at.nest.add(loop, at.copies)
		source.count(loop, at.cold)
		places = append(places, at)
	}
	places[0].nest.settle(float64(p.Cycles), index)
}

// lanesApart returns the width of the enclosing loop if each of its lanes has its own copies of loop, and else 1.
func lanesApart(loop *Loop, all []Loop, copies int) int {
	if loop.Parent == 0 {
		return 1
	}
	alike := 0
	for i := range all {
		if all[i].Loop == loop.Loop {
			alike++
		}
	}
	if lanes := all[loop.Parent-1].Width; lanes > 1 && alike >= lanes*copies {
		return lanes
	}
	return 1
}

func nestingOf(loop *Loop, all []Loop) (nesting int) {
	for outer := loop.Parent; outer != 0; outer = all[outer-1].Parent {
		if all[outer-1].Pos == loop.Pos {
			nesting++
		}
	}
	return nesting
}

func (s *Source) copies() int {
	for _, remark := range s.Remarks {
		if remark.Kind == ir.Copied {
			return remark.Factor
		}
	}
	return 1
}

// count adds the iterations of one of the loops that were made from s.
func (s *Source) count(loop *Loop, cold bool) {
	iterations := uint64(max(loop.Width, 1)) * (loop.Iterations - loop.Wasted)
	s.Events = s.plus(loop.Events)
	s.Iterations += iterations
	if cold {
		s.Cautious += iterations
	}
	s.Measured = s.Measured || loop.Achieved > 0
}
