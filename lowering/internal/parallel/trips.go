package parallel

import (
	"math"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/loops"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/symbolic"
	"github.com/weft/weft/lowering/internal/tree"
)

// Guesses at the iterations of a loop whose bounds say nothing.
const (
	sparseTrips    = 10 // if they are loaded anew for each entry
	uncountedTrips = 16
)

// sizeIn returns the guess at an unknown size in a nest of so many loops.
// Deep nests have short loops, or they would never end.
func sizeIn(depth int) float64 {
	sizes := []float64{4096, 128, 48, 32}
	return sizes[min(depth, len(sizes))-1]
}

// guessTrips returns each loop's iterations from entry to exit.
// Scale multiplies the guess at the work of a nest whose sizes are unknown.
func (s *Study) guessTrips(scale float64) []float64 {
	depths := map[*tree.Loop]int{} // of the deepest nest in each outermost loop
	for _, loop := range s.Tree.Loops {
		nest := loop.Body.Nest()
		// Versions that differ in what they unroll whole must guess alike.
		long := slices.DeleteFunc(slices.Clone(nest), func(l *tree.Loop) bool { return loops.IsShort(l) || l.Trips != 0 })
		depths[nest[0]] = max(depths[nest[0]], len(long), 1)
	}
	trips := make([]float64, len(s.Tree.Loops))
	for i, loop := range s.Tree.Loops {
		depth := depths[loop.Body.Nest()[0]]
		size := math.Round(sizeIn(depth) * math.Pow(scale, 1/float64(min(depth, 3))))
		bounds, ranged := loop.Range()
		switch {
		case !ranged && loop.Outer() == nil && !loop.Body.HasLoops():
			trips[i] = size
		case !ranged:
			trips[i] = uncountedTrips
		default:
			trips[i] = s.guessCount(s.count(bounds), size)
		}
		if depth > 3 && loop.Outer() == nil {
			// The outermost loop of so deep a nest tends to be short: batches, channels or time steps.
			trips[i] /= 3
		}
		if loop.Trips != 0 {
			trips[i] = float64(loop.Trips)
		}
		if fixed, ok := loop.FixedTrips(); ok {
			trips[i] = float64(fixed)
		}
	}
	return trips
}

func (s *Study) count(bounds tree.Range) poly.Poly {
	return s.Raw(bounds.Last).Minus(s.Raw(bounds.First).Poly).Add(1)
}

func (s *Study) guessCount(count poly.Poly, size float64) float64 {
	if count.Any(func(v poly.Var) bool { return s.Node(v) == nil || s.isLoadedFromArray(s.Node(v), 3) }) {
		return sparseTrips
	}
	if guess := s.guessValue(count, size); guess >= 2 && guess <= size*size {
		return guess
	}
	return size / 4
}

func (s *Study) isLoadedFromArray(n *tree.Node, depth int) bool {
	if n == nil || depth == 0 || n.Kind == tree.Counter {
		return false
	}
	if n.HasAddress() {
		return s.Address(n.Args[0]).Offset.Any(func(v poly.Var) bool { return s.Region(v).Innermost() != nil })
	}
	return slices.ContainsFunc(n.Args, func(arg *tree.Node) bool { return s.isLoadedFromArray(arg, depth-1) })
}

// guessValue takes each outer loop to be half done.
func (s *Study) guessValue(p poly.Poly, size float64) float64 {
	return p.Evaluate(func(v poly.Var) float64 {
		switch n := s.Node(v); {
		case n == nil:
			return size / 2
		case n.Kind == tree.Counter:
			return s.guessValue(s.Raw(n.Args[0]).Plus(s.Raw(n.Args[1]).Poly), size) / 2
		case n.Kind == tree.Carried:
			// A carried bound tends to double or halve, so it is mostly small.
			return size / 8
		case n.Region.Innermost() != nil:
			return size / 2
		default:
			return s.Typical(poly.Variable(v), uint64(size))
		}
	})
}

// RequireWork has the host test that a call does at least about share times the work that the model
// assumed. It reports whether any call can fail that test.
func (m *Model) RequireWork(share float64) bool {
	t := m.Tree
	b := tree.Builder{Tree: t, Region: t.Top, Pos: t.Pos}
	heaviest := 0.0
	for _, loop := range t.Loops {
		heaviest = max(heaviest, m.iterations(loop))
	}
	enough, tried := b.Truth(false), map[*tree.Node]bool{}
	for _, loop := range t.Loops {
		if loop.Body.HasLoops() || loop.Body.IsCold() || m.iterations(loop) < heaviest/2 {
			continue
		}
		// The work may overflow: either version gives the right result.
		work, guessed := b.Int(1), 1.0
		for _, around := range loop.Body.Nest() {
			if most, ok := m.mostTrips(around); ok {
				work = b.Op(arith.Mul, work, m.Build(b, most))
				guessed *= m.trips[around.Index]
			}
		}
		if test := b.Op(arith.SGe, work, b.Int(int64(share*guessed))); !tried[work] {
			enough, tried[work] = b.Op(arith.Or, enough, test), true
		}
	}
	t.Guard.Require(enough)
	return !enough.IsWord(1)
}

// mostTrips returns a bound on loop's iterations that the host can compute.
func (m *Model) mostTrips(loop *tree.Loop) (poly.Poly, bool) {
	bounds, ranged := loop.Range()
	if !ranged {
		return poly.Poly{}, false
	}
	count := m.count(bounds)
	if count.Any(func(v poly.Var) bool {
		return m.Node(v) == nil || m.Node(v).Kind != tree.Counter && !m.Knows(m.Tree.Guard, m.Node(v))
	}) {
		return poly.Poly{}, false
	}
	var least symbolic.Form
	least, ranged = m.At(loop.Body.Parent).Least(count.Scale(-1), m.Tree.Guard)
	return least.Scale(-1), ranged
}

// iterations returns how often loop's body runs in a call.
func (m *Model) iterations(loop *tree.Loop) float64 {
	iterations := 1.0
	for _, around := range loop.Body.Nest() {
		iterations *= m.trips[around.Index]
	}
	return iterations
}
