package memo

import (
	"slices"

	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim/cgra/internal/profile"
	"github.com/weft/weft/sim/cgra/internal/translate"
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
	"github.com/weft/weft/sim/internal/native"
)

// version is a control state together with the registers that hold its live data.
//
// A new state adopts the registers that the path to it happened to use, so words
// are moved only where paths meet. This is lazy basic block versioning
// (Chevalier-Boisvert and Feeley, ECOOP 2015), with a cycle as the block and the
// placement of data as the context.
type version struct {
	id        int32 // indexes cache.versions
	key       string
	registers []code.Register // parallel to snapshot.live
	entry     code.PC
	counts             // since the start of its tree of traces
	sibling   *version // the previous one with this key
	siblings  int      // how many came before
	// ends says that a launch ends cleanly here. registers then holds the results, the
	// last of which retires in retiresIn cycles.
	ends      bool
	retiresIn uint64

	// For a profile; see [cache.post].
	parent  *version       // whose cycle runs into this one without a link; may be nil
	tallies profile.Packed // of that cycle
	surplus uint64         // how much more often replay has left here than come in; wraps round
}

// counts holds totals or differences. A negative difference wraps round.
type counts struct {
	cycles, firings uint64
}

// origin says where an instruction was recorded.
type origin struct {
	version  int32 // the one whose cycle it is part of
	position int32 // among the instructions of that cycle
}

// link joins the end of a trace to a version that was recorded elsewhere. Only a profile keeps a list of them.
type link struct {
	from, to *version
	tallies  profile.Packed // of the cycle of from
	visits   code.Register
}

const (
	// A loop is unrolled until it has instrsPerMove instructions for each move in the
	// link that closes it. The link's other work counts as linkMoves moves.
	instrsPerMove, linkMoves = 6, 4
	// maxTreeCycles bounds the cycles between links, where replay can pause.
	maxTreeCycles = 1 << 10
	// overshoot bounds how far replay runs past the cycle at which it should pause. A link
	// looks only at the start of the tree that it leads to.
	overshoot = 2 * (maxTreeCycles + wheel.Reach)
)

// The bytes that the cache is charged, which allow for machine code, for slices and maps
// that have just grown and for the garbage that they left.
const (
	bytesPerInstr   = 128
	bytesPerVersion = 240
	bytesPerLink    = 100
)

// cache holds the recorded code.
type cache struct {
	wheel     *wheel.Wheel
	mode      native.Mode
	policy    Policy
	registers registers
	routine   *native.Routine // nil before the first run
	frame     []uint64
	origins   []origin // parallel to the code

	newest   map[string]*version
	versions []*version
	first    *version // that of a launch's first cycle; may be nil
	links    []link
	bytes    int

	cycleTallies profile.Packed // of the cycle that has just been recorded

	// Work space, by register. Every entry is zero between uses.
	sources []source
	readers []int32
	// Work space for orderMoves.
	pending, ordered []move
}

// source is what a register of a version would have to be filled with.
type source struct {
	what  uint64
	known bool
}

// startAfresh drops all recorded code.
func (c *cache) startAfresh() {
	if c.routine != nil {
		c.post()
		c.routine.Release()
	}
	*c = cache{wheel: c.wheel, mode: c.mode, policy: c.policy, registers: newRegisters(c.wheel), newest: map[string]*version{}}
	c.routine, c.frame = native.NewRoutine(c.registers.Program.Program, c.mode), c.registers.NewFrame()
	c.sources, c.readers = make([]source, c.registers.endData), make([]int32, c.registers.endData)
}

// add makes a version of the snapshot as its registers stand. Its code comes next.
func (c *cache) add(snap *wheel.Snapshot, sibling *version, at counts) *version {
	v := &version{id: int32(len(c.versions)), entry: c.registers.Next(), counts: at, sibling: sibling}
	if sibling != nil {
		v.key, v.siblings = sibling.key, sibling.siblings+1
	} else {
		v.key = string(snap.Key)
		c.bytes += len(v.key)
	}
	v.registers = make([]code.Register, len(snap.Live))
	for i, d := range snap.Live {
		v.registers[i] = *d.Register
	}
	c.newest[v.key] = v
	c.versions = append(c.versions, v)
	c.bytes += bytesPerVersion + 4*len(v.registers)
	return v
}

// spread gives each live word a register of its own. Such a version fits any path.
func (c *cache) spread(snap *wheel.Snapshot) {
	for i, d := range snap.Live {
		*d.Register = c.registers.firstData + code.Register(i)
	}
}

// write appends the instructions of a cycle of v that start at a position.
func (c *cache) write(v *version, position int, instrs ...code.Instr) {
	for i := range instrs {
		c.registers.Append(instrs[i])
		c.origins = append(c.origins, origin{version: v.id, position: int32(position + i)})
	}
	c.bytes += bytesPerInstr * len(instrs)
}

// fits reports whether v can hold live: the words that it keeps in one register
// must be the same by identity, and its constants must be what they say.
func (c *cache) fits(v *version, live []wheel.Datum, identity func(wheel.Datum) uint64, constant func(code.Register) uint64) bool {
	fit := 0
	for i, to := range v.registers {
		what, filled := identity(live[i]), &c.sources[to]
		if c.registers.isFixed(to) && what != constant(to) || filled.known && filled.what != what {
			break
		}
		*filled = source{what: what, known: true}
		fit++
	}
	for _, to := range v.registers[:fit] {
		c.sources[to] = source{}
	}
	return fit == len(live)
}

// admit finds or makes a version for the wheel's state, and fills its registers.
func (c *cache) admit(snap *wheel.Snapshot) (v *version, isNew bool) {
	word := func(d wheel.Datum) uint64 { return *d.Word }
	constant := func(r code.Register) uint64 { return c.frame[r] }
	newest := c.newest[string(snap.Key)]
	for v = newest; v != nil && !c.fits(v, snap.Live, word, constant); {
		v = v.sibling
	}
	if v == nil {
		c.spread(snap)
		return c.add(snap, newest, counts{}), true
	}
	return v, false
}

// follow ends a recorded cycle of from, which led to snap at the counts at. It
// links to a version that fits, or makes one for the code that comes next.
func (c *cache) follow(from *version, snap *wheel.Snapshot, at counts, traceStart code.PC) (v *version, isNew bool) {
	newest := c.newest[string(snap.Key)]
	hasRoom := newest == nil || newest.siblings+1 < c.policy.MaxVersions
	best, moves := c.closest(newest, snap.Live)
	if best != nil && (!hasRoom || best.entry < traceStart || (moves+linkMoves)*instrsPerMove <= int(c.registers.Next()-best.entry)) {
		c.link(from, best, snap.Live, at)
		return best, false
	}
	if hasRoom && at.cycles < maxTreeCycles {
		v = c.add(snap, newest, at)
		v.parent, v.tallies = from, c.keepTallies()
		return v, true
	}
	live := make([]wheel.Datum, len(snap.Live))
	for i, d := range snap.Live {
		live[i].Register = new(*d.Register)
	}
	if !hasRoom {
		c.spread(snap)
	}
	v = c.add(snap, newest, counts{})
	v.entry = code.Open
	c.link(from, v, live, at)
	return v, true
}

// closest returns the version that fits live with the fewest moves. Of those in
// one trace it prefers the first, as that makes the longest loop.
func (c *cache) closest(newest *version, live []wheel.Datum) (best *version, moves int) {
	name := func(d wheel.Datum) uint64 { return uint64(*d.Register) }
	constant := func(r code.Register) uint64 { return uint64(r) }
	for v := newest; v != nil; v = v.sibling {
		misplaced := 0
		for i, d := range live {
			if *d.Register != v.registers[i] {
				misplaced++
			}
		}
		if (best == nil || misplaced <= moves) && c.fits(v, live, name, constant) {
			best, moves = v, misplaced
		}
	}
	return best, moves
}

// link ends a trace. If the entry of to is open, its code comes right after the link.
func (c *cache) link(from, to *version, live []wheel.Datum, at counts) {
	r := &c.registers
	increase := func(counter code.Register, by uint64) {
		if by != 0 {
			c.write(from, 0, translate.Compute(counter, code.Word(arith.Add), counter, r.Constant(by)))
		}
	}
	moves := c.orderMoves(to.registers, live)
	for _, m := range moves {
		c.write(from, 0, translate.Compute(m.to, code.Word(arith.Copy), m.from, code.Zero))
	}
	if c.wheel.Ledger != nil {
		l := link{from: from, to: to, tallies: c.keepTallies(), visits: r.Cell()}
		c.links, c.bytes = append(c.links, l), c.bytes+bytesPerLink
		increase(l.visits, 1)
	}
	increase(r.cycles, at.cycles-to.cycles)
	increase(r.work, at.firings-to.firings+uint64(len(moves))<<movesShift)
	goOn := code.Instr{Kind: code.Branch, Operation: code.Word(arith.SLt), A: r.cycles, B: r.pause, Target: to.entry}
	if to.entry == code.Open {
		to.entry = r.Next() + 2
		goOn.Target = to.entry
	}
	c.write(from, 0, goOn)
	c.write(to, 0, code.Instr{Kind: code.Return})
}

func (c *cache) keepTallies() profile.Packed {
	c.bytes += 2 * len(c.cycleTallies)
	return slices.Clone(c.cycleTallies)
}
