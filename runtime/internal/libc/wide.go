package libc

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/sim/explorer"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
)

// This file is libatomic: the atomics that are wider than a word. The checker knows objects of
// 16 bytes. All others, and those too in a run, take turns under one lock.

const wideBytes = 16

// wideAccess is an atomic access of any size.
type wideAccess struct {
	kind              ir.Kind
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
		// The reader of LLVM text calls this for the instruction, with the expected value in registers.
		"16-byte compare-exchange": func(c *call) uint64 {
			old, _ := c.accessWide(&wideAccess{
				kind: ir.CmpXchg, size: wideBytes, address: c.arg(0), expected: words(c.arg(1), c.arg(2)), operand: words(c.arg(3), c.arg(4)),
				order: c.arg(5), failure: c.arg(6),
			})
			return c.returnPair(old)
		},
	}
	for name, compute := range map[string]func(x, y, carry uint64) (uint64, uint64){
		"add": bits.Add64, "sub": bits.Sub64,
		"and":  func(x, y, _ uint64) (uint64, uint64) { return x & y, 0 },
		"or":   func(x, y, _ uint64) (uint64, uint64) { return x | y, 0 },
		"xor":  func(x, y, _ uint64) (uint64, uint64) { return x ^ y, 0 },
		"nand": func(x, y, _ uint64) (uint64, uint64) { return ^(x & y), 0 },
	} {
		table["__atomic_fetch_"+name+"_16"] = func(c *call) uint64 { return c.updatePair(compute) }
	}
	for _, name := range []string{"load", "store", "exchange"} {
		table["16-byte "+name] = table["__atomic_"+name+"_16"]
	}
	for _, name := range []string{"add", "sub", "and", "or", "xor", "nand"} {
		table["16-byte "+name] = table["__atomic_fetch_"+name+"_16"]
	}
	return table
}

// valueArg reads as many bytes as the first argument says.
func (c *call) valueArg(i int) []byte { return slices.Clone(c.read(c.arg(i), c.arg(0))) }

func halves(pair []byte) (low, high uint64) {
	if len(pair) < wideBytes {
		return 0, 0
	}
	return binary.LittleEndian.Uint64(pair), binary.LittleEndian.Uint64(pair[wordSize:])
}

func (c *call) returnPair(pair []byte) (low uint64) {
	low, c.secondResult = halves(pair)
	return low
}

func (c *call) accessPair(kind ir.Kind, operand []byte, order uint64) uint64 {
	old, _ := c.accessWide(&wideAccess{kind: kind, size: wideBytes, address: c.arg(0), operand: operand, order: order})
	return c.returnPair(old)
}

func (c *call) updatePair(compute func(x, y, carry uint64) (result, carryOut uint64)) uint64 {
	old, _ := c.accessWide(&wideAccess{kind: ir.Load, size: wideBytes, address: c.arg(0)})
	for done := false; !done && !c.failed(); {
		oldLow, oldHigh := halves(old)
		low, carry := compute(oldLow, c.arg(1), 0)
		high, _ := compute(oldHigh, c.arg(2), carry)
		old, done = c.accessWide(&wideAccess{
			kind: ir.CmpXchg, size: wideBytes, address: c.arg(0), expected: old, operand: words(low, high), order: c.arg(3),
		})
	}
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
	if c.config.Explored && a.size == wideBytes && a.address%wideBytes == 0 {
		return c.operateWide(a)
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

func (c *call) operateWide(a *wideAccess) (old []byte, wrote bool) {
	o := c.atomic64(a.address)
	access := o.contract(orderingOf(a.order))
	operation := &explorer.Operation{Action: sim.Action{Kind: a.kind, Contract: access}, Wide: true}
	switch a.kind {
	case ir.AtomicRMW:
		operation.Contract = ir.RMW{Kind: ir.RMWXchg, Access: access}
	case ir.CmpXchg:
		operation.Contract = ir.CompareExchange{Success: access.Ordering, Failure: orderingOf(a.failure), Alignment: wideBytes}
	default:
	}
	operation.Operand, operation.OperandHigh = halves(a.operand)
	operation.Expected, operation.ExpectedHigh = halves(a.expected)
	reply := o.operate(operation)
	return words(reply.Value, reply.High), reply.Success
}

// orderingOf takes C's memory_order. Consume is acquire, as in clang.
func orderingOf(order uint64) ir.Ordering {
	orderings := [...]ir.Ordering{ir.Monotonic, ir.Acquire, ir.Acquire, ir.Release, ir.AcqRel, ir.SeqCst}
	return orderings[min(int(uint16(order)), len(orderings)-1)]
}
