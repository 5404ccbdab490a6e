package design

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/fabric"
)

// candidate is a fabric of the space, with all that is known or predicted of it.
type candidate struct {
	at        point
	overrides []string
	invalid   error // if its description is refused; the rest is then empty

	squareMillimetres float64
	features          []float64
	results           results // nil until it is chosen

	cycles, energy estimate // of their logarithms
	risk           float64  // that a program fails on it
	promise        float64
}

// candidatesAt builds each fabric once, and on all cores.
func (s *searcher) candidatesAt(points ...point) []*candidate {
	var found []*candidate
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range points {
		name := fmt.Sprint(p)
		if s.candidates[name] == nil {
			c := &candidate{at: p}
			s.candidates[name] = c
			group.Go(func() error {
				c.invalid = c.build(s.space)
				return nil
			})
		}
		found = append(found, s.candidates[name])
	}
	_ = group.Wait() // each candidate keeps its own error
	return found
}

func (s *searcher) candidateAt(p point) *candidate { return s.candidatesAt(p)[0] }

func (c *candidate) build(sp *space) (err error) {
	if c.overrides, err = sp.overrides(c.at); err != nil {
		return err
	}
	f, err := fabric.Parse(sp.base.Name, sp.description, c.overrides)
	if err == nil {
		c.squareMillimetres, c.features = f.SquareMillimetres(), sp.features(c.at, f)
	}
	return err
}

func (s *searcher) fits(c *candidate) bool {
	return c.invalid == nil && c.squareMillimetres <= s.SquareMillimetres
}

// isOpen reports whether more programs could run on a candidate.
func (c *candidate) isOpen() bool {
	return c.results == nil || !c.results.failed() && !c.results.complete()
}

// near returns a point that is a few steps from p.
func (s *searcher) near(p point, steps int) point {
	p = slices.Clone(p)
	for range steps {
		i := s.random.IntN(len(p))
		p[i] = min(max(p[i]+2*s.random.IntN(2)-1, 0), len(s.space.axes[i].Values)-1)
	}
	return p
}

func (s *searcher) anywhere() point {
	var p point
	for _, a := range s.space.axes {
		p = append(p, s.random.IntN(len(a.Values)))
	}
	return p
}

// walkTowards takes random steps from the start, and keeps those that bring the area closer
// to a target from below. All axes shrink or grow alike, so the fabric stays in proportion.
func (s *searcher) walkTowards(target float64) *candidate {
	const triesPerAxis, closeEnough = 40, 0.15
	distance := func(c *candidate) float64 {
		const farthest = 1000
		switch ratio := math.Log(c.squareMillimetres / target); {
		case c.invalid != nil:
			return math.Inf(1)
		case ratio > 0:
			return farthest + ratio
		default:
			return -ratio
		}
	}
	best := s.candidateAt(s.space.start())
	for range triesPerAxis * len(s.space.axes) {
		if distance(best) <= closeEnough {
			break
		}
		at := s.near(best.at, 1)
		if best.invalid != nil {
			at = s.anywhere()
		}
		if next := s.candidateAt(at); distance(next) < distance(best) {
			best = next
		}
	}
	return best
}

// firstFabrics are spread evenly over the areas that are worth a look.
func (s *searcher) firstFabrics() ([]*candidate, error) {
	const count, widestRange = 5, 16
	largest, smallest := s.walkTowards(s.SquareMillimetres), s.walkTowards(math.SmallestNonzeroFloat32)
	switch {
	case largest.invalid != nil:
		return nil, largest.invalid
	case !s.fits(smallest) && !s.fits(largest):
		return nil, fmt.Errorf("no fabric fits in %g mm²: the smallest takes %.4g; raise --area", s.SquareMillimetres, smallest.squareMillimetres)
	case !s.fits(largest):
		largest = smallest
	}
	first := []*candidate{largest}
	shrinkage := max(smallest.squareMillimetres/largest.squareMillimetres, 1.0/widestRange)
	for i := 1; i < count; i++ {
		c := s.walkTowards(largest.squareMillimetres * math.Pow(shrinkage, float64(i)/(count-1)))
		if s.fits(c) && !slices.Contains(first, c) {
			first = append(first, c)
		}
	}
	return first, nil
}

// refillPool keeps the most promising candidates, and adds their neighbours, those of the front and a few others.
func (s *searcher) refillPool(front []*candidate) {
	const kept, leaders, longestStep = 600, 12, 4
	slices.SortStableFunc(s.pool, func(a, b *candidate) int { return cmp.Compare(b.promise, a.promise) })
	pool := slices.Concat(s.pool[:min(len(s.pool), kept)], s.tried)
	parents := slices.Concat(front, pool[:min(len(pool), leaders)])
	var fresh []point
	for i := range s.roundSize() * candidatesPerChoice {
		if i%10 == 0 {
			fresh = append(fresh, s.anywhere())
		} else {
			fresh = append(fresh, s.near(parents[s.random.IntN(len(parents))].at, 1+s.random.IntN(longestStep)))
		}
	}
	s.pool = nil
	added := map[*candidate]bool{}
	for _, c := range append(pool, s.candidatesAt(fresh...)...) {
		if !added[c] && s.fits(c) && c.isOpen() {
			added[c], s.pool = true, append(s.pool, c)
		}
	}
}
