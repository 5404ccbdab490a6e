package cgra

// version is a control state together with the registers that hold its live data.
//
// A new state adopts the registers that the path to it happened to use, so words
// are moved only where paths meet. This is lazy basic block versioning
// (Chevalier-Boisvert and Feeley, ECOOP 2015), with a cycle as the block and the
// placement of data as the context.
type version struct {
	id        int32 // indexes cache.versions
	key       string
	registers []register // parallel to snapshot.live
	entry     address
	counts             // since the start of its tree of traces
	sibling   *version // the previous one with this key
	siblings  int      // how many came before
	// ends says that a launch ends cleanly here. Its registers are then those of the results,
	// and the last of them retires after so many more cycles.
	ends      bool
	retiresIn uint64

	// For a profile; see [cache.post].
	parent  *version      // whose cycle runs into this one without a link; may be nil
	tallies packedTallies // of that cycle
	surplus uint64        // how much more often replay has left here than come in; wraps round
}

// origin says where an op was recorded.
type origin struct {
	version  int32 // the one whose cycle it is part of
	position int32 // among the ops of that cycle
}

const (
	// opsPerMove is how much work a loop is unrolled to for each move that closes it.
	opsPerMove = 2
	// maxTreeCycles bounds the cycles between links, where replay can pause.
	maxTreeCycles = 1 << 10
	// overshoot bounds how far replay runs past the cycle at which it should pause.
	overshoot = maxTreeCycles + wheelSize
)

// The bytes that the cache is charged, which allow for slices and maps that have
// just grown and for the garbage that they left.
const (
	bytesPerOp      = 96
	bytesPerVersion = 240
	bytesPerLink    = 200
	bytesPerMove    = 6
)

// cache holds the recorded code.
type cache struct {
	player
	policy    policy
	registers registers
	newest    map[string]*version
	versions  []*version
	first     *version // that of a launch's first cycle; may be nil
	origins   []origin // parallel to the code
	bytes     int

	ledger       *ledger       // nil without a profile
	cycleTallies packedTallies // of the cycle that has just been recorded

	// Work space, by register. Every entry is zero between uses.
	sources []source
	readers []int32
	moves   []move
}

// source is what a register of a version would have to be filled with.
type source struct {
	what  uint64
	known bool
}

func (c *cache) flush() {
	c.post()
	c.newest, c.first = map[string]*version{}, nil
	c.code, c.links, c.versions, c.origins, c.bytes = nil, nil, nil, nil, 0
}

// add makes a version of the snapshot as its registers stand. Its code comes next.
func (c *cache) add(snap *snapshot, sibling *version, at counts) *version {
	v := &version{id: int32(len(c.versions)), entry: address(len(c.code)), counts: at, sibling: sibling}
	if sibling != nil {
		v.key, v.siblings = sibling.key, sibling.siblings+1
	} else {
		v.key = string(snap.key)
		c.bytes += len(v.key)
	}
	v.registers = make([]register, len(snap.live))
	for i, d := range snap.live {
		v.registers[i] = *d.register
	}
	c.newest[v.key] = v
	c.versions = append(c.versions, v)
	c.bytes += bytesPerVersion + 2*len(v.registers)
	return v
}

// spread gives each live word a register of its own. Such a version fits any path.
func (c *cache) spread(snap *snapshot) {
	for i, d := range snap.live {
		*d.register = c.registers.firstVariable + register(i)
	}
}

// write appends the ops of a cycle of v, from position on.
func (c *cache) write(v *version, ops []op, position int) {
	for ; position < len(ops); position++ {
		c.code = append(c.code, ops[position])
		c.origins = append(c.origins, origin{version: v.id, position: int32(position)})
		c.bytes += bytesPerOp
	}
}

// fits reports whether v can hold live: the words that it keeps in one register
// must be the same by identity, and its constants must be what they say.
func (c *cache) fits(v *version, live []datum, identity func(datum) uint64, constant func(register) uint64) bool {
	fit := 0
	for i, to := range v.registers {
		what, filled := identity(live[i]), &c.sources[to]
		if c.registers.isConstant(to) && what != constant(to) || filled.known && filled.what != what {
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
func (c *cache) admit(snap *snapshot) (v *version, isNew bool) {
	word := func(d datum) uint64 { return *d.word }
	constant := func(r register) uint64 { return c.file[r] }
	newest := c.newest[string(snap.key)]
	for v = newest; v != nil && !c.fits(v, snap.live, word, constant); {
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
func (c *cache) follow(from *version, snap *snapshot, at counts, traceStart address) (v *version, isNew bool) {
	newest := c.newest[string(snap.key)]
	hasRoom := newest == nil || newest.siblings+1 < c.policy.maxVersions
	best, moves := c.closest(newest, snap.live)
	if best != nil && (!hasRoom || best.entry < traceStart || moves*opsPerMove <= len(c.code)-int(best.entry)) {
		c.link(from, best, snap.live, at)
		return best, false
	}
	if hasRoom && at.cycles < maxTreeCycles {
		v = c.add(snap, newest, at)
		v.parent, v.tallies = from, c.keepTallies()
		return v, true
	}
	live := make([]datum, len(snap.live))
	for i, d := range snap.live {
		live[i].register = new(*d.register)
	}
	if !hasRoom {
		c.spread(snap)
	}
	v = c.add(snap, newest, counts{})
	v.entry++ // past the link
	c.link(from, v, live, at)
	return v, true
}

// closest returns the version that fits live with the fewest moves. Of those in
// one trace it prefers the first, as that makes the longest loop.
func (c *cache) closest(newest *version, live []datum) (best *version, moves int) {
	name := func(d datum) uint64 { return uint64(*d.register) }
	constant := func(r register) uint64 { return uint64(r) }
	for v := newest; v != nil; v = v.sibling {
		misplaced := 0
		for i, d := range live {
			if *d.register != v.registers[i] {
				misplaced++
			}
		}
		if (best == nil || misplaced <= moves) && c.fits(v, live, name, constant) {
			best, moves = v, misplaced
		}
	}
	return best, moves
}

func (c *cache) link(from, to *version, live []datum, at counts) {
	l := link{
		counts: counts{cycles: at.cycles - to.cycles, firings: at.firings - to.firings},
		moves:  c.orderMoves(to.registers, live),
		entry:  to.entry,
		to:     to,

		from:    from,
		tallies: c.keepTallies(),
	}
	c.write(from, []op{{code: opLink, exit: address(len(c.links))}}, 0)
	c.links = append(c.links, l)
	c.bytes += bytesPerLink + bytesPerMove*len(l.moves)
}

// orderMoves lists moves that bring each live word to its target, in an order
// that overwrites no register before its last read.
func (c *cache) orderMoves(targets []register, live []datum) []move {
	pending := c.moves[:0]
	for i, to := range targets {
		if from := *live[i].register; from != to && !c.sources[to].known {
			c.sources[to] = source{what: uint64(from), known: true}
			c.readers[from]++
			pending = append(pending, move{to: to, from: from})
		}
	}
	c.moves = pending
	ordered := make([]move, 0, len(pending))
	for _, m := range pending {
		ordered = c.appendChain(ordered, m.to)
	}
	// What is left forms rings. Saving one register of a ring makes it a chain.
	for _, m := range pending {
		if !c.sources[m.to].known {
			continue
		}
		ordered = append(ordered, move{to: scratch, from: m.from})
		c.sources[m.to].what = uint64(scratch)
		c.readers[m.from]--
		c.readers[scratch]++
		ordered = c.appendChain(ordered, m.from)
	}
	return ordered
}

// appendChain fills to if nothing has yet to read it, then the register that it
// was filled from, and so on.
func (c *cache) appendChain(ordered []move, to register) []move {
	for c.sources[to].known && c.readers[to] == 0 {
		from := register(c.sources[to].what)
		ordered = append(ordered, move{to: to, from: from})
		c.sources[to] = source{}
		c.readers[from]--
		to = from
	}
	return ordered
}
