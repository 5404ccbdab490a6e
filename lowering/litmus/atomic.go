package litmus

import (
	"strings"

	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// signature is the arguments of an atomic function, in their order.
type signature struct{ pointers, values, orderings int }

var signatures = map[string]signature{
	"atomic_thread_fence":            {0, 0, 1},
	"atomic_load":                    {1, 0, 1},
	"atomic_store":                   {1, 1, 1},
	"atomic_compare_exchange_strong": {2, 1, 2},
	"atomic_compare_exchange_weak":   {2, 1, 2},
}

var updates = map[string]enum.AtomicOp{
	"atomic_exchange":  enum.AtomicOpXChg,
	"atomic_fetch_add": enum.AtomicOpAdd,
	"atomic_fetch_sub": enum.AtomicOpSub,
	"atomic_fetch_and": enum.AtomicOpAnd,
	"atomic_fetch_or":  enum.AtomicOpOr,
	"atomic_fetch_xor": enum.AtomicOpXor,
}

// memoryOrder is what one of C's orders means for each kind of access. As in herd,
// an access ignores the half of an order that it has no use for.
type memoryOrder struct{ load, store, update enum.AtomicOrdering }

const (
	relaxed = enum.AtomicOrderingMonotonic
	acquire = enum.AtomicOrderingAcquire
	release = enum.AtomicOrderingRelease
	acqRel  = enum.AtomicOrderingAcquireRelease
	seqCst  = enum.AtomicOrderingSequentiallyConsistent
)

var memoryOrders = map[string]memoryOrder{
	"memory_order_relaxed": {relaxed, relaxed, relaxed},
	"memory_order_consume": {acquire, relaxed, acquire},
	"memory_order_acquire": {acquire, relaxed, acquire},
	"memory_order_release": {relaxed, release, release},
	"memory_order_acq_rel": {acquire, release, acqRel},
	"memory_order_seq_cst": {seqCst, seqCst, seqCst},
}

// arguments are those of a call, once evaluated.
type arguments struct {
	pointers []value.Value
	value    value.Value
	orders   [2]memoryOrder
}

func (b *builder) call(o *operand) value.Value {
	name, explicit := strings.CutSuffix(o.Name, "_explicit")
	wanted, known := signatures[name]
	update, isUpdate := updates[name]
	if isUpdate {
		wanted = signatures["atomic_store"]
	} else if !known {
		b.fail(o.Pos, "function %s is not supported; use the atomic functions of C11", o.Name)
	}
	if !explicit && wanted.pointers > 0 {
		wanted.orderings = 0
	}
	args := b.arguments(o, wanted)
	switch order := args.orders[0]; {
	case b.err != nil:
	case isUpdate:
		rmw := b.block.NewAtomicRMW(update, args.pointers[0], args.value, order.update)
		rmw.Metadata = b.at(o.Pos)
		return rmw
	case name == "atomic_load":
		load := b.load(args.pointers[0], o.Pos)
		load.Atomic, load.Ordering = true, order.load
		return load
	case name == "atomic_store":
		store := b.store(args.value, args.pointers[0], o.Pos)
		store.Atomic, store.Ordering = true, order.store
	case name != "atomic_thread_fence":
		return b.compareExchange(o, args, name == "atomic_compare_exchange_weak")
	case order.update != relaxed:
		b.block.NewFence(order.update).Metadata = b.at(o.Pos)
	}
	return word(0)
}

func (b *builder) arguments(o *operand, wanted signature) arguments {
	strongest := memoryOrders["memory_order_seq_cst"]
	args := arguments{orders: [2]memoryOrder{strongest, strongest}}
	firstOrder := wanted.pointers + wanted.values
	if count := firstOrder + wanted.orderings; len(o.Args) != count {
		b.fail(o.Pos, "%s takes %d arguments, not %d", o.Name, count, len(o.Args))
		return args
	}
	for i, arg := range o.Args {
		switch lone := arg.lone(); {
		case i >= wanted.pointers && i < firstOrder:
			args.value = b.expression(arg)
		case i < wanted.pointers:
			args.pointers = append(args.pointers, b.pointer(operand{Pos: arg.First.Pos, Inner: arg}))
		case lone == nil:
			b.fail(arg.First.Pos, "argument %d of %s must be a name", i+1, o.Name)
		default:
			order, known := memoryOrders[lone.Name]
			if !known || lone.Prefixes != nil || lone.IsCall {
				b.fail(lone.Pos, "this is not a memory order, such as memory_order_relaxed")
			}
			args.orders[i-firstOrder] = order
		}
	}
	return args
}

// compareExchange reads the expected value plainly, and writes it plainly on failure.
func (b *builder) compareExchange(o *operand, args arguments, weak bool) value.Value {
	object, expected := args.pointers[0], args.pointers[1]
	exchange := b.block.NewCmpXchg(object, b.load(expected, o.Pos), args.value, args.orders[0].update, args.orders[1].load)
	// llir would make the flag an i8.
	exchange.Typ, exchange.Weak, exchange.Metadata = types.NewStruct(types.I32, types.I1), weak, b.at(o.Pos)
	old, success := b.block.NewExtractValue(exchange, 0), b.block.NewExtractValue(exchange, 1)
	b.branch(success, o.Pos, func() {}, func() { b.store(old, expected, o.Pos) })
	return b.block.NewZExt(success, types.I32)
}
