package parallel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/tree"
)

// loopWork builds the loops that stand for one run of an old loop, for a bundle of lanes.
type loopWork struct {
	*widener
	bundle
	*freedom
	b      tree.Builder // ahead of the loops
	family int
	// carried and exits are the old loop's. A state holds a value for each, for each lane in turn.
	carried, exits []*tree.Node
}

// piece is one of the new loops.
type piece struct {
	lanes  int
	stride int64
	trips  float64
	// count gives the loop its stream. It is nil for one that repeats as the old loop does.
	count func(loop *tree.Loop)
}

func (w *widener) loop(old *tree.Loop, b bundle) {
	k := loopWork{
		widener: w, bundle: b, freedom: w.freedoms[old.Index], b: b.lanes[0].Builder, family: w.stamp(),
		carried: w.uses.Carried(old), exits: w.uses.Products(tree.Step{Loop: old}),
	}
	k.b.Pos = old.Pos
	var state []*tree.Node
	for _, l := range b.lanes {
		state = slices.Concat(state, l.Operands(k.carried, 0), make([]*tree.Node, len(k.exits)))
	}
	skewing := slices.IndexFunc(b.jammed, func(f *freedom) bool { return f.skewed == old })
	switch factors := w.plan[old.Index]; {
	case skewing >= 0:
		state = k.skew(b.jammed[skewing], state)
	case factors == Factors{1, 1}:
		state = k.build(k.b, piece{lanes: 1, stride: 1, trips: k.guess()}, state)
	default:
		state = k.divide(factors, state)
	}
	for i, l := range b.lanes {
		l.SetAll(k.exits, k.stateOf(state, i)[len(k.carried):])
	}
}

func (k loopWork) guess() float64 {
	if k.trips == nil {
		return 0
	}
	return k.trips[k.freedom.loop.Index]
}

func (k loopWork) stateOf(state []*tree.Node, lane int) []*tree.Node {
	size := len(k.carried) + len(k.exits)
	return state[lane*size : (lane+1)*size]
}

// divide deals whole groups of iterations out among the copies, and leaves the rest to a loop of one lane.
func (k loopWork) divide(factors Factors, state []*tree.Node) []*tree.Node {
	bounds, _ := k.freedom.loop.Range()
	b, first, last := k.b, k.lanes[0].Node(bounds.First), k.lanes[0].Node(bounds.Last)
	lanes, stride := int64(factors.Lanes), int64(factors.Lanes*factors.Copies)
	// No run lasts for more iterations than this, and with fewer the arithmetic cannot overflow.
	const endless = 1 << 60
	trips := b.Op(arith.Add, b.Op(arith.UMin, b.Op(arith.Sub, last, first), b.Int(endless)), b.Int(1))
	rest := b.Op(arith.And, trips, b.Int(lanes-1))
	if lanes&(lanes-1) != 0 {
		rest = b.Op(arith.URem, trips, b.Int(lanes))
	}
	span := b.Op(arith.Sub, trips, rest)
	end := b.Op(arith.Add, first, span)

	results := make([][]*tree.Node, factors.Copies)
	for number := range results {
		own, offset := state, b.Int(int64(number)*lanes)
		if number > 0 {
			own = k.identities()
		}
		main := piece{lanes: factors.Lanes, stride: stride, trips: k.guess() / float64(stride), count: func(loop *tree.Loop) {
			b.Count(loop, arith.SLt, b.Op(arith.Add, first, offset), b.Op(arith.Add, end, b.Int(-stride)), b.Int(stride))
		}}
		runs := b.Truth(true)
		if lanes > 1 || number > 0 {
			runs = b.Op(arith.SGt, span, offset)
		}
		results[number] = k.buildIf(runs, main, own)
	}
	state = k.combine(results)

	for _, fewer := range k.leftoverLanes(factors.Lanes) {
		from, some := end, b.Op(arith.And, rest, b.Int(-int64(fewer)))
		end, rest = b.Op(arith.Add, end, some), b.Op(arith.And, rest, b.Int(int64(fewer)-1))
		limit := b.Op(arith.Add, end, b.Int(-int64(fewer)))
		if fewer == 1 {
			// This is the same, unless the loop is endless.
			limit = last
		}
		guess := min(k.guess(), float64(lanes)/2) / float64(fewer)
		remainder := piece{lanes: fewer, stride: int64(fewer), trips: guess, count: func(loop *tree.Loop) {
			b.Count(loop, arith.Ne, from, limit, b.Int(int64(fewer)))
		}}
		state, lanes = k.buildIf(b.Op(arith.Ne, some, b.Int(0)), remainder, state), int64(fewer)
	}
	return state
}

// leftoverLanes returns the lanes of the loops that follow the main one. Where they cannot
// run beside it and each iteration is long, a second step down pays for its slots.
func (f *freedom) leftoverLanes(lanes int) []int {
	switch {
	case lanes == 1:
		return nil
	case lanes >= 8 && !f.independent && f.loop.Body.HasLoops() && f.skewed == nil:
		return []int{1 << (bits.Len(uint(lanes)) / 2), 1}
	default:
		return []int{1}
	}
}

func (k loopWork) buildIf(runs *tree.Node, p piece, state []*tree.Node) []*tree.Node {
	state = k.withExits(state)
	return k.b.If(runs, state, func(arm *tree.Region) []*tree.Node { return k.build(k.b.In(arm), p, state) })
}

// withExits returns a copy of state. An exit that is a carried value's next value shares that
// carried value's entry in it, so that the exit needs no merge of its own.
func (k loopWork) withExits(state []*tree.Node) []*tree.Node {
	state = slices.Clone(state)
	for lane := range k.lanes {
		own := k.stateOf(state, lane)
		for i, exit := range k.exits {
			if at := slices.IndexFunc(k.carried, func(n *tree.Node) bool { return n.Args[1] == exit.Args[0] }); at >= 0 {
				own[len(k.carried)+i] = own[at]
			}
		}
	}
	return state
}

// identities returns the state with which each copy but the first starts.
func (k loopWork) identities() []*tree.Node {
	var own []*tree.Node
	for _, n := range k.carried {
		own = append(own, k.reductions[n].Identity(k.b))
	}
	return slices.Repeat(append(own, make([]*tree.Node, len(k.exits))...), len(k.lanes))
}

// combine returns the state after all the copies.
func (k loopWork) combine(results [][]*tree.Node) []*tree.Node {
	if len(results) == 1 {
		return results[0]
	}
	state := make([]*tree.Node, len(results[0]))
	for lane := range k.lanes {
		for i, n := range k.carried {
			var parts []*tree.Node
			for _, result := range results {
				parts = append(parts, k.stateOf(result, lane)[i])
			}
			k.stateOf(state, lane)[i] = k.reductions[n].CombineAll(k.b, parts)
		}
	}
	return k.withExits(state)
}

// start appends a new loop, and returns it with the state inside.
func (k loopWork) start(b tree.Builder, p piece, state []*tree.Node) (*tree.Loop, []*tree.Node) {
	var loop *tree.Loop
	if p.count == nil {
		loop = k.lanes[0].In(b.Region).LoopLike(k.freedom.loop)
	} else {
		loop = b.Loop(k.freedom.loop.Label)
		p.count(loop)
	}
	loop.Stamp, loop.Trips = k.stamp(), int(math.Ceil(min(p.trips, math.MaxInt32)))
	if width := max(loop.Width, 1) * len(k.lanes) * p.lanes; width > 1 {
		loop.Width = width
	}
	inside := make([]*tree.Node, len(state))
	for lane := range k.lanes {
		for i, n := range k.carried {
			k.stateOf(inside, lane)[i] = b.Carry(loop, n.Type, k.stateOf(state, lane)[i])
		}
	}
	k.shareUniform(inside)
	return loop, inside
}

// shareUniform gives the lanes one carried value where theirs would be equal.
func (k loopWork) shareUniform(inside []*tree.Node) {
	for i, n := range k.carried {
		for at, l := range k.lanes {
			twin := slices.IndexFunc(k.lanes, func(other lane) bool {
				return !slices.ContainsFunc(k.jammed, func(f *freedom) bool {
					return (f.varying[n] || f.skewed == n.Loop) && other.number(f) != l.number(f)
				})
			})
			k.stateOf(inside, at)[i] = k.stateOf(inside, twin)[i]
		}
	}
}

// finish feeds next back, and returns it as it leaves the loop.
func (k loopWork) finish(b tree.Builder, loop *tree.Loop, inside, next []*tree.Node) []*tree.Node {
	exits, after := map[*tree.Node]*tree.Node{}, make([]*tree.Node, len(next))
	for i, value := range slices.Backward(next) {
		if inside[i] != nil {
			inside[i].Args[1] = value
		}
		if exits[value] == nil {
			exits[value] = b.Exit(loop, value)
		}
		after[i] = exits[value]
	}
	return after
}

// build appends one new loop, and returns the state after it.
func (k loopWork) build(b tree.Builder, p piece, state []*tree.Node) []*tree.Node {
	old := k.freedom.loop
	loop, inside := k.start(b, p, state)
	body := bundle{jammed: k.jammed}
	if p.lanes > 1 {
		body.jammed = append(slices.Clip(k.jammed), k.freedom)
	}
	next := slices.Clone(inside)
	for i, l := range k.lanes {
		for number := range int64(p.lanes) {
			l.Copier = l.Fork().In(loop.Body)
			l.Pos = old.Pos
			if old.Counter != nil {
				l.Set(old.Counter, l.Op(arith.Add, loop.Counter, l.Int(number)))
				l.Set(old.Repeat, loop.Repeat)
			}
			if p.count != nil {
				bounds, _ := old.Range()
				l.Set(old.Repeat, l.Op(arith.Ne, l.Node(old.Counter), l.Node(bounds.Last)))
			}
			l.SetAll(k.carried, k.stateOf(inside, i))
			body.lanes = append(body.lanes, l.entering(tree.Place{Family: k.family, Stamp: loop.Stamp, Stride: p.stride, Offset: number}))
		}
	}
	b.Tree.Fill(loop.Body, func() {
		k.region(old.Body, body, func(at int, tail func()) {
			l, own := body.lanes[at], k.stateOf(next, at/p.lanes)
			l.SetAll(k.carried, own)
			tail()
			copy(own, k.after(l.Copier))
		})
	})
	if loop.Counter == nil {
		loop.Repeat = body.lanes[0].Node(old.Repeat)
	}
	return k.finish(b, loop, inside, next)
}

// after returns a lane's state at the end of an iteration.
func (k loopWork) after(c tree.Copier) []*tree.Node {
	return append(c.Operands(k.carried, 1), c.Operands(k.exits, 0)...)
}

// skew runs each of outer's lanes some iterations behind the one before, so that it finds
// what that one writes ahead of it. A lane rests while its index is out of range.
func (k loopWork) skew(outer *freedom, state []*tree.Node) []*tree.Node {
	old := k.freedom.loop
	bounds, _ := old.Range()
	first, last := k.lanes[0].Node(bounds.First), k.lanes[0].Node(bounds.Last)
	behind := outer.lag * int64(k.plan[outer.loop.Index].Lanes-1)
	loop, inside := k.start(k.b, piece{lanes: 1, trips: k.guess(), count: func(loop *tree.Loop) {
		k.b.Count(loop, arith.Ne, first, k.b.Op(arith.Add, last, k.b.Int(behind)), k.b.Int(1))
	}}, state)
	next := make([]*tree.Node, len(inside))
	k.b.Tree.Fill(loop.Body, func() {
		for i, l := range k.lanes {
			lag, before := outer.lag*l.number(outer), k.stateOf(inside, i)
			for at, exit := range k.exits {
				before[len(k.carried)+at] = k.b.Carry(loop, exit.Type, nil)
			}
			c := l.entering(tree.Place{Family: k.family, Stamp: loop.Stamp, Stride: 1, Offset: -lag}).Fork().In(loop.Body)
			c.Pos = old.Pos
			index := c.Op(arith.Add, loop.Counter, c.Int(-lag))
			inRange := c.Op(arith.ULe, c.Op(arith.Sub, index, first), c.Op(arith.Sub, last, first))
			copy(k.stateOf(next, i), c.If(inRange, before, func(arm *tree.Region) []*tree.Node {
				c.Set(old.Counter, index)
				c.Set(old.Repeat, c.Op(arith.Ne, index, last))
				c.SetAll(k.carried, before)
				c.In(arm).Steps(old.Body)
				return k.after(c)
			}))
		}
	})
	return k.finish(k.b, loop, inside, next)
}
