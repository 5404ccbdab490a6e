package libc

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// This file is libatomic: the atomics that are wider than a word. An aligned object of 16 bytes
// is an atomic object like any other. All others take turns under one lock.

const wideBytes = 16

// wideAccess is an atomic access of any size.
type wideAccess struct {
	kind              ir.Kind
	update            ir.RMWKind
	address           memory.Address
	size              uint64
	operand, expected []byte
	order, failure    uint64 // as C numbers them
}

func wideFunctions() functions {
	table := functions{
		"__atomic_is_lock_free": func(c *call) uint64 { return arith.Bool(c.arg(0) <= wordSize && bits.OnesCount64(c.arg(0)) == 1) },
		"__atomic_load": procedure(func(c *call) {
			old, _ := c.accessWide(&wideAccess{kind: ir.Load, size: c.arg(0), address: c.arg(1), order: c.arg(3)})
			c.write(c.arg(2), old)
		}),
		"__atomic_store": procedure(func(c *call) {
			c.accessWide(&wideAccess{kind: ir.Store, size: c.arg(0), address: c.arg(1), operand: c.valueArg(2), order: c.arg(3)})
		}),
		"__atomic_exchange": procedure(func(c *call) {
			old, _ := c.accessWide(&wideAccess{kind: ir.AtomicRMW, size: c.arg(0), address: c.arg(1), operand: c.valueArg(2), order: c.arg(4)})
			c.write(c.arg(3), old)
		}),
		"__atomic_compare_exchange": func(c *call) uint64 {
			return c.compareExchangeWide(&wideAccess{size: c.arg(0), address: c.arg(1), operand: c.valueArg(3), order: c.arg(4), failure: c.arg(5)}, c.arg(2))
		},
		"__atomic_load_16":     func(c *call) uint64 { return c.accessPair(ir.Load, nil, c.arg(1)) },
		"__atomic_store_16":    func(c *call) uint64 { return c.accessPair(ir.Store, words(c.arg(1), c.arg(2)), c.arg(3)) },
		"__atomic_exchange_16": func(c *call) uint64 { return c.accessPair(ir.AtomicRMW, words(c.arg(1), c.arg(2)), c.arg(3)) },
		"__atomic_compare_exchange_16": func(c *call) uint64 {
			access := &wideAccess{size: wideBytes, address: c.arg(0), operand: words(c.arg(2), c.arg(3)), order: c.arg(4), failure: c.arg(5)}
			return c.compareExchangeWide(access, c.arg(1))
		},
	}
	for _, kind := range []ir.RMWKind{ir.RMWAdd, ir.RMWSub, ir.RMWAnd, ir.RMWOr, ir.RMWXor, ir.RMWNand} {
		table["__atomic_fetch_"+kind.String()+"_16"] = func(c *call) uint64 {
			old, _ := c.accessWhole(&wideAccess{kind: ir.AtomicRMW, update: kind, address: c.arg(0), operand: words(c.arg(1), c.arg(2)), order: c.arg(3)})
			return c.returnPair(old)
		}
	}
	return table
}

// valueArg reads as many bytes as the first argument says.
func (c *call) valueArg(i int) []byte { return slices.Clone(c.read(c.arg(i), c.arg(0))) }

func (c *call) returnPair(pair []byte) (low uint64) {
	halves := sim.Lanes(pair).Pair()
	c.secondResult = halves[1]
	return halves[0]
}

func (c *call) accessPair(kind ir.Kind, operand []byte, order uint64) uint64 {
	old, _ := c.accessWide(&wideAccess{kind: kind, size: wideBytes, address: c.arg(0), operand: operand, order: order})
	return c.returnPair(old)
}

func (c *call) compareExchangeWide(a *wideAccess, expected memory.Address) uint64 {
	a.kind, a.expected = ir.CmpXchg, slices.Clone(c.read(expected, a.size))
	old, success := c.accessWide(a)
	if !success {
		c.write(expected, old)
	}
	return arith.Bool(success)
}

func (c *call) accessWide(a *wideAccess) (old []byte, wrote bool) {
	if a.size == wideBytes && a.address%wideBytes == 0 {
		return c.accessWhole(a)
	}
	lock := c.atomic32(c.globalLocks)
	lock.takeLock(untimed)
	defer lock.giveBack(lock.releasing(0))
	if a.kind != ir.Store {
		old = slices.Clone(c.read(a.address, a.size))
	}
	if wrote = a.kind != ir.Load && (a.kind != ir.CmpXchg || bytes.Equal(old, a.expected)); wrote {
		c.write(a.address, a.operand)
	}
	return old, wrote
}

// accessWhole makes an access of 16 bytes as the instruction does.
func (c *call) accessWhole(a *wideAccess) (old []byte, wrote bool) {
	access := ir.Atomic{Ordering: orderingOf(a.order), Alignment: wideBytes}
	action := sim.Action{Kind: a.kind, Contract: access, Type: arith.I64, Address: a.address, Payload: sim.NewPayload(ir.AtomicPair())}
	switch a.kind {
	case ir.AtomicRMW:
		action.Contract = ir.RMW{Kind: a.update, Access: access}
	case ir.CmpXchg:
		action.Contract = ir.CompareExchange{Success: access.Ordering, Failure: orderingOf(a.failure), Alignment: wideBytes}
	default:
	}
	copy(action.Payload.Operand, a.operand)
	copy(action.Payload.Expected, a.expected)
	outcome := c.perform(action)
	return action.Payload.Read, outcome.Success
}

// orderingOf takes C's memory_order. Consume is acquire, as in clang.
func orderingOf(order uint64) ir.Ordering {
	orderings := [...]ir.Ordering{ir.Monotonic, ir.Acquire, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst}
	return orderings[min(int(uint16(order)), len(orderings)-1)]
}
