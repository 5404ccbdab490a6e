package libc

import "math"

func randomFunctions() functions {
	random := func(c *call) uint64 { return uint64(c.additive.next()) }
	table := functions{
		"rand": random, "random": random,
		"srand": (*call).srandom, "srandom": (*call).srandom,
		"rand_r":  (*call).randR,
		"srand48": (*call).srand48,
		"seed48":  (*call).seed48,
	}
	for _, form := range []struct {
		shared, private string
		result          func(state uint64) uint64
	}{
		{"drand48", "erand48", func(state uint64) uint64 { return math.Float64bits(float64(state) * 0x1p-48) }},
		{"lrand48", "nrand48", func(state uint64) uint64 { return state >> 17 }},
		{"mrand48", "jrand48", func(state uint64) uint64 { return uint64(int32(state >> 16)) }},
	} {
		table[form.shared] = func(c *call) uint64 { return form.result(c.advanceShared48()) }
		table[form.private] = func(c *call) uint64 { return form.result(c.advancePrivate48()) }
	}
	return table
}

// additiveGenerator is random's default: each word is the sum of those 3 and 31 before it.
type additiveGenerator struct {
	ring   [31]uint32
	oldest int
}

const additiveLag = 3

func (g *additiveGenerator) seed(seed uint32) {
	const multiplier, modulus = 16807, 1<<31 - 1
	word := int64(int32(max(seed, 1)))
	for i := range g.ring {
		g.ring[i] = uint32(word)
		word = (word*multiplier%modulus + modulus) % modulus
	}
	g.oldest = additiveLag
	for range 10 * len(g.ring) {
		g.next()
	}
}

func (g *additiveGenerator) next() uint32 {
	sum := g.ring[g.oldest] + g.ring[(g.oldest+len(g.ring)-additiveLag)%len(g.ring)]
	g.ring[g.oldest] = sum
	g.oldest = (g.oldest + 1) % len(g.ring)
	return sum >> 1
}

func (c *call) srandom() uint64 {
	c.additive.seed(uint32(c.arg(0)))
	return 0
}

// randR joins the better bits of three steps of the C standard's sample generator.
func (c *call) randR() uint64 {
	state := uint32(c.load(c.arg(0), intSize))
	var result uint32
	for _, width := range []int{11, 10, 10} {
		state = state*1103515245 + 12345
		result = result<<width | state>>16&(1<<width-1)
	}
	c.store(c.arg(0), intSize, uint64(state))
	return uint64(result)
}

const state48Bytes = 6

// step48 is the generator that POSIX prescribes for drand48.
func step48(state uint64) uint64 { return (state*0x5deece66d + 0xb) & (1<<48 - 1) }

func (c *call) shared48() *uint64 {
	c.useHiddenState("the state of drand48")
	return &c.congruential
}

func (c *call) srand48() uint64 {
	*c.shared48() = uint64(uint32(c.arg(0)))<<16 | 0x330e
	return 0
}

// seed48 returns the address of a copy of the old state.
func (c *call) seed48() uint64 {
	old, state := c.staticData("old state of drand48", make([]byte, state48Bytes)), c.load(c.arg(0), state48Bytes)
	c.store(old, state48Bytes, c.congruential)
	*c.shared48() = state
	return old
}

func (c *call) advanceShared48() uint64 {
	state := c.shared48()
	*state = step48(*state)
	return *state
}

func (c *call) advancePrivate48() uint64 {
	state := step48(c.load(c.arg(0), state48Bytes))
	c.store(c.arg(0), state48Bytes, state)
	return state
}
