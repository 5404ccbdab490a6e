package memo

import (
	"github.com/weft/weft/sim/cgra/internal/wheel"
	"github.com/weft/weft/sim/internal/code"
)

type move struct {
	to, from code.Register
}

// orderMoves lists moves that bring each live word to its target, in an order
// that overwrites no register before its last read.
func (c *cache) orderMoves(targets []code.Register, live []wheel.Datum) []move {
	pending := c.pending[:0]
	for i, to := range targets {
		if from := *live[i].Register; from != to && !c.sources[to].known {
			c.sources[to] = source{what: uint64(from), known: true}
			c.readers[from]++
			pending = append(pending, move{to: to, from: from})
		}
	}
	c.pending = pending
	ordered := c.ordered[:0]
	for _, m := range pending {
		ordered = c.appendChain(ordered, m.to)
	}
	// What is left forms rings. Saving one register of a ring makes it a chain.
	for _, m := range pending {
		if !c.sources[m.to].known {
			continue
		}
		ordered = append(ordered, move{to: c.registers.scratch, from: m.from})
		c.sources[m.to].what = uint64(c.registers.scratch)
		c.readers[m.from]--
		c.readers[c.registers.scratch]++
		ordered = c.appendChain(ordered, m.from)
	}
	c.ordered = ordered
	return ordered
}

// appendChain fills to if nothing has yet to read it, then the register that it
// was filled from, and so on.
func (c *cache) appendChain(ordered []move, to code.Register) []move {
	for c.sources[to].known && c.readers[to] == 0 {
		from := code.Register(c.sources[to].what)
		ordered = append(ordered, move{to: to, from: from})
		c.sources[to] = source{}
		c.readers[from]--
		to = from
	}
	return ordered
}
