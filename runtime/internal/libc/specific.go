package libc

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/core"
)

const (
	keysPerThread    = 1 << 10
	destructorRounds = 4
)

// key is a pthread_key_t. Each thread numbers those that it makes in a range of its own.
type key uint32

// keyUse is one life of a key, from its creation to its deletion.
type keyUse struct{ destructor memory.Address }

// specific is a thread's value for a key, which lasts only as long as that use of it.
type specific struct {
	use   *keyUse
	value uint64
}

func specificFunctions() functions {
	return functions{
		"pthread_key_create":  (*call).createKey,
		"pthread_key_delete":  (*call).deleteKey,
		"pthread_getspecific": func(c *call) uint64 { return c.specificValue(key(c.arg(0))) },
		"pthread_setspecific": (*call).setSpecific,
		"pthread_once":        (*call).callOnce,
	}
}

// createKey goes round the thread's range, so it comes back to a deleted number late.
func (c *call) createKey() uint64 {
	self := c.self()
	for range keysPerThread {
		made := key(uint64(c.thread.ID())*keysPerThread + self.keysMade%keysPerThread)
		self.keysMade++
		if c.keys[made] == nil {
			c.keys[made] = &keyUse{destructor: c.arg(1)}
			c.store(c.arg(0), intSize, uint64(made))
			return 0
		}
	}
	return uint64(eAgain)
}

func (c *call) deleteKey() uint64 {
	if c.keys[key(c.arg(0))] == nil {
		return uint64(eInvalid)
	}
	delete(c.keys, key(c.arg(0)))
	return 0
}

func (c *call) setSpecific() uint64 {
	use := c.keys[key(c.arg(0))]
	if use == nil {
		return uint64(eInvalid)
	}
	c.self().specifics[key(c.arg(0))] = specific{use, c.arg(1)}
	return 0
}

func (c *call) specificValue(k key) uint64 {
	if s := c.self().specifics[k]; s.use == c.keys[k] {
		return s.value
	}
	return null
}

// destroySpecifics goes round several times, as a destructor may set new values.
func (c *call) destroySpecifics() {
	specifics := c.self().specifics
	for round := 0; round < destructorRounds && len(specifics) > 0; round++ {
		for _, k := range slices.Sorted(maps.Keys(specifics)) {
			value := c.specificValue(k)
			delete(specifics, k)
			if value != null && c.keys[k].destructor != null {
				c.callBack(c.keys[k].destructor, value)
			}
		}
	}
}

// The states of something that is done once.
const (
	notBegun = iota
	begun
	finished
)

// beginOnce reports whether the caller is the one to do the work, and then to
// release the state as finished. Other callers wait for that.
func (c *call) beginOnce(state object) (chosen bool) {
	if c.config.Explored {
		begin := sim.Action{Kind: ir.CmpXchg, Contract: ir.CompareExchange{Success: ir.Acquire, Failure: ir.Acquire}, Operand: begun}
		return state.operateWhen(func(value uint64) bool { return value != begun }, begin, explorer.NoRole, untimed).Success
	}
	c.retry(untimed, func() bool {
		outcome := state.compareExchange(notBegun, begun, ir.Acquire, ir.Acquire)
		chosen = outcome.Success
		return chosen || outcome.Value == finished
	})
	return chosen
}

func (c *call) callOnce() uint64 {
	if state := c.atomic32(c.arg(0)); c.beginOnce(state) {
		c.callBack(c.arg(1))
		if thrown := c.err; core.IsJump(thrown) { // so the next caller tries again
			c.err = nil
			state.release(notBegun)
			c.stop(thrown)
		}
		state.release(finished)
	}
	return 0
}

// guardState follows the byte of a static local's guard that compiled code tests itself.
func (c *call) guardState(guard memory.Address) object { return c.atomic8(guard + 1) }

// guardAcquire reports whether a static local variable has yet to be initialised.
func (c *call) guardAcquire() uint64 { return arith.Bool(c.beginOnce(c.guardState(c.arg(0)))) }

func (c *call) guardRelease() uint64 {
	c.atomic8(c.arg(0)).release(1)
	c.guardState(c.arg(0)).release(finished)
	return 0
}
