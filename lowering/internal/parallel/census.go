package parallel

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering/internal/loops"
	"github.com/weft/weft/lowering/internal/poly"
	"github.com/weft/weft/lowering/internal/traffic"
	"github.com/weft/weft/lowering/internal/tree"
)

// levels is a set of the loops around something, by their depth from 0.
type levels uint64

func (l levels) has(depth int) bool { return l>>depth&1 != 0 }

// item is something that takes slots.
type item struct {
	slots float64
	// share is how often it fires in an iteration of its loop.
	share float64
	// own are the loops in which each lane needs its own copy of the item.
	own   levels
	unit  arith.Unit
	bytes int // of an access, and otherwise 0
	// nextBank are the loops whose next iteration is known to reach another bank, and
	// sameBank those whose next is known not to.
	nextBank, sameBank levels
	// adjacent are the loops whose next iteration accesses the very next bytes.
	adjacent levels
}

// census counts what takes slots and time in one loop, or in the tree outside its loops.
type census struct {
	items []item
	// imports are the values that enter the loop from other loops, and its own start.
	imports []item
	inner   []*census
	*freedom
	depth int // how many loops lie around the items
	// apart are the outer loops in which each lane needs its own copy of this loop.
	apart levels
	// latency is the cycles through the body, with one iteration of each inner loop.
	latency float64
	// recurrence is the cycles between iterations that values need, and chain the part of
	// it that each lane adds. A serial loop's iterations wait for the inner loops of the last.
	recurrence, chain float64
	serial            bool
	// laneGap is the cycles that each lane adds if the loop makes an update in a bank. One lane needs no
	// ring for that, but several must wait for each other.
	laneGap float64
}

// takeCensus adds region's contents to c. Apart are the loops whose lanes do not share region.
func (m *Model) takeCensus(c *census, region *tree.Region, apart levels, share float64) {
	nest := region.Nest()
	add := func(n *tree.Node, slots float64) {
		it := item{slots: slots, share: share, own: apart | m.levelsWhere(nest, func(f *freedom) bool { return f.varying[n] })}
		if n.Kind == tree.Compute {
			it.unit = n.Operation.Op.Unit()
		}
		if n.HasAddress() {
			m.describeAccess(&it, n, apart)
		}
		c.items = append(c.items, it)
	}
	for _, n := range m.uses.In(region) {
		if slots := m.slotsOf(n); slots > 0 {
			add(n, slots)
		}
	}
	for _, step := range region.Steps {
		if step.Effect != nil {
			add(step.Effect, 1)
			continue
		}
		own := apart | m.levelsWhere(nest, func(f *freedom) bool { return controlVaries(step, f.varying) })
		if step.Loop != nil {
			inner := &census{freedom: m.freedoms[step.Loop.Index], depth: len(nest) + 1, apart: own}
			m.takeCensus(inner, step.Loop.Body, own, 1)
			m.timeLoop(inner)
			inner.imports = m.importsOf(step.Loop, own)
			c.inner = append(c.inner, inner)
			continue
		}
		// Each value that enters or leaves an arm is steered by a slot.
		const steering = 2
		for _, merge := range m.uses.Products(step) {
			add(merge, steering)
		}
		c.items = append(c.items, item{slots: steering, share: share, own: own})
		for _, arm := range step.Branch.Arms {
			m.takeCensus(c, arm, own, share*likelihood(arm))
		}
	}
}

func (m *Model) importsOf(loop *tree.Loop, apart levels) []item {
	const start = 3 // a test, a first index and a trigger
	imports, seen := []item{{slots: start, share: 1, own: apart}}, map[*tree.Node]bool{}
	nest := loop.Body.Parent.Nest()
	m.uses.Each(tree.Step{Loop: loop}, func(n *tree.Node) {
		if !seen[n] && !loop.Varies(n) && n.Region.Innermost() != nil {
			own := apart | m.levelsWhere(nest, func(f *freedom) bool { return f.varying[n] })
			imports, seen[n] = append(imports, item{slots: 1, share: 1, own: own}), true
		}
	})
	return imports
}

func likelihood(arm *tree.Region) float64 {
	switch {
	case arm.IsCold():
		return 0
	case len(arm.Branch.Arms[1-arm.Side()].Steps) > 0 && !arm.HasLoops():
		return 0.5
	default:
		return 1
	}
}

func (m *Model) levelsWhere(nest []*tree.Loop, test func(*freedom) bool) (found levels) {
	for depth, loop := range nest {
		if test(m.freedoms[loop.Index]) {
			found |= 1 << depth
		}
	}
	return found
}

// slotsOf guesses what mapping makes of a node that is no effect.
func (m *Model) slotsOf(n *tree.Node) float64 {
	readers := m.uses.Readers(n)
	absorbs := func(reader *tree.Node) bool {
		switch {
		case n.Is(arith.Index):
			constant := func(index *tree.Node) bool { return index.Args[1].Kind == tree.Constant }
			return constant(n) || (reader.Region == n.Region && (reader.HasAddress() || (reader.Is(arith.Index) && constant(reader))))
		case n.Is(arith.FMul), n.Is(arith.Mul):
			return len(readers) == 1 && (reader.Is(arith.FAdd) || reader.Is(arith.Add) || reader.Is(arith.Index))
		default:
			return n.Kind == tree.Carried && len(readers) == 1 && reader == n.Args[1]
		}
	}
	switch {
	case n.Kind == tree.Constant, n.Kind == tree.External, n.Kind == tree.Phase, isCast(n), n.Region.Innermost() == nil:
		return 0
	case len(readers) > 0 && !slices.ContainsFunc(readers, func(reader *tree.Node) bool { return !absorbs(reader) }):
		return 0.3
	default:
		return 1
	}
}

func (m *Model) describeAccess(it *item, access *tree.Node, apart levels) {
	it.bytes = access.Type.Bytes()
	address, nest := m.Address(access.Args[0]), access.Region.Nest()
	bankCycle := int64(m.target.Banks * m.target.Interleave)
	for depth, loop := range nest {
		if !m.freedoms[loop.Index].varying[access.Args[0]] {
			// The lanes pass the value on among themselves.
			it.own &^= 1 << depth &^ apart
			it.sameBank |= 1 << depth
			continue
		}
		stride, rest := address.Offset.Split(m.Iteration(loop).Vars()[0])
		bytes, fixed := stride.Constant()
		indirect := loop.Varies(address.Base) || rest.Any(func(v poly.Var) bool {
			return m.Node(v) != nil && m.Node(v).Kind != tree.Counter && loop.Varies(m.Node(v))
		})
		if !indirect && fixed && max(bytes, -bytes) == int64(it.bytes) && access.IsPlain() && access.Region == nest[len(nest)-1].Body {
			it.adjacent |= 1 << depth
		}
		if indirect || (fixed && bytes%bankCycle != 0) {
			it.nextBank |= 1 << depth
		} else if fixed {
			it.sameBank |= 1 << depth
		}
		if !indirect && access.IsLoad() && !stride.IsZero() && m.hasNeighbour(access, stride, nest[depth+1:]) {
			it.own &^= 1 << depth &^ apart
		}
	}
}

// hasNeighbour reports whether another access of the region lies a stride past load, give or take
// an iteration of each inner loop. The next lane then shares the value.
func (m *Model) hasNeighbour(load *tree.Node, stride poly.Poly, inner []*tree.Loop) bool {
	own := m.Address(load.Args[0])
	if len(inner) > 0 && len(inner) <= 2 {
		step, _ := own.Offset.Split(m.Iteration(inner[0]).Vars()[0])
		near := []poly.Poly{stride, stride.Plus(step), stride.Minus(step)}
		return slices.ContainsFunc(near, func(distance poly.Poly) bool { return !distance.IsZero() && m.hasNeighbour(load, distance, inner[1:]) })
	}
	return slices.ContainsFunc(load.Region.Steps, func(step tree.Step) bool {
		if step.Effect == nil || !step.Effect.IsPlain() {
			return false
		}
		other := m.Address(step.Effect.Args[0])
		return other.Base == own.Base && other.Offset.Minus(own.Offset.Poly).Equal(stride)
	})
}

// routing is what routes add to the latencies of a path.
const routing = 1.2

func (m *Model) timeLoop(c *census) {
	loop := c.loop
	all := m.newTimer(loop, nil)
	for _, effect := range m.Tree.EffectsIn(loop.Body.Effects) {
		if !effect.Region.IsCold() {
			c.latency = max(c.latency, routing*all.arrival(effect))
		}
	}
	for _, n := range m.uses.Carried(loop) {
		c.latency = max(c.latency, routing*all.arrival(n.Args[1]))
		own := m.newTimer(loop, n)
		cycle := own.arrival(n.Args[1])
		if n.Args[1] != nil && !slices.Contains(n.Args[1].Args, n) && cycle > 0 {
			cycle = routing * (cycle + 1)
		}
		if !loops.Composes(m.Tree, m.uses, n) {
			c.chain = max(c.chain, cycle)
		}
		if loop.Counter == nil {
			cycle = max(cycle, routing*(own.arrival(loop.Repeat)+1))
		}
		c.recurrence, c.serial = max(c.recurrence, cycle), c.serial || own.crossesLoop
	}
	switch updates := m.onlyUpdates(loop); {
	case !c.backwards, len(updates) > 0 && commute(updates):
	case len(updates) == 1:
		c.laneGap = float64(m.target.UpdateLatency + 1)
	default:
		// The ring has a carry, and a join or two.
		c.recurrence, c.serial = max(c.recurrence, c.latency+2), true
		c.chain = max(c.chain, c.recurrence)
	}
}

// onlyUpdates returns the updates of a loop, if nothing else in it waits for a later access of an earlier iteration.
func (m *Model) onlyUpdates(loop *tree.Loop) (updates []traffic.Update) {
	effects := m.Tree.EffectsIn(loop.Body.Effects)
	var members []*tree.Node
	for _, update := range m.updates {
		if loop.Varies(update.Store) {
			updates, members = append(updates, update), append(members, update.Load, update.Store)
		}
	}
	if updates == nil || loop.Body.IsCold() || !m.Tree.AllPlain(loop.Body.Effects) {
		return nil
	}
	for i, later := range effects {
		for _, earlier := range effects[:i] {
			bothMembers := slices.Contains(members, later) && slices.Contains(members, earlier)
			if !bothMembers && m.Across(loop, later, earlier) {
				return nil
			}
		}
	}
	return updates
}

func commute(updates []traffic.Update) bool {
	return !slices.ContainsFunc(updates, func(other traffic.Update) bool { return !updates[0].Commute(other) })
}

// timer finds the longest paths in a loop that begin at one carried value, or anywhere.
type timer struct {
	target      *Target
	loop        *tree.Loop
	from        *tree.Node
	arms        Arms
	arrivals    map[*tree.Node]float64
	crossesLoop bool
}

const never = -1e9

func (m *Model) newTimer(loop *tree.Loop, from *tree.Node) *timer {
	return &timer{target: m.target, loop: loop, from: from, arrivals: map[*tree.Node]float64{}}
}

func (t *timer) arrival(n *tree.Node) float64 {
	begins := 0.0
	if t.from != nil {
		begins = never
	}
	switch {
	case n != nil && n == t.from:
		return 0
	case n == nil || !t.loop.Varies(n) || (n.Kind == tree.Carried && n.Loop == t.loop):
		return begins
	}
	if _, known := t.arrivals[n]; known {
		return t.arrivals[n]
	}
	operands := n.Args
	switch n.Kind {
	case tree.Carried:
		operands = n.Args[:1]
	case tree.Merge:
		operands = append(slices.Clone(operands), n.Branch.Condition)
		if t.arms == QuickestArms && !slices.Contains(operands, nil) {
			slower := arith.Bool(t.arrival(operands[1]) > t.arrival(operands[0]))
			operands[slower] = nil
		}
	case tree.Exit:
		operands = append(slices.Clone(operands), n.Loop.Repeat)
	}
	latest := begins
	for _, operand := range operands {
		latest = max(latest, t.arrival(operand))
	}
	t.crossesLoop = t.crossesLoop || (n.Kind == tree.Exit && latest >= 0)
	t.arrivals[n] = latest + t.target.latency(n)
	return t.arrivals[n]
}
