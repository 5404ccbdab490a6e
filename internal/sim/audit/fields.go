package audit

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim/trace"
)

// plain stands for the ordering of an access that is not atomic.
const plain ir.Ordering = 0

// effectiveContract returns the ordering and scope that an action had, given its outcome.
func effectiveContract(line *trace.Event) (ordering ir.Ordering, scope ir.Scope, err error) {
	var suits bool
	switch c := line.Contract.Contract.(type) {
	case ir.Plain:
		suits = line.Operation == trace.Load || line.Operation == trace.Store
	case ir.Atomic:
		ordering, scope = c.Ordering, c.Scope
		suits = ordering != ir.AcqRel &&
			(line.Operation == trace.Load && ordering != ir.Release || line.Operation == trace.Store && ordering != ir.Acquire)
	case ir.RMW:
		ordering, scope, suits = c.Access.Ordering, c.Access.Scope, line.Operation == trace.AtomicRMW
	case ir.CompareExchange:
		ordering, scope, suits = c.Success, c.Scope, line.Operation == trace.CmpXchg
		if line.Written == nil {
			ordering = c.Failure
		}
	case ir.FenceContract:
		ordering, scope, suits = c.Ordering, c.Scope, line.Operation == trace.Fence
	}
	if !suits {
		err = fmt.Errorf("fields: a %s cannot have the contract [%s]", line.Operation, line.Contract)
	}
	return ordering, scope, err
}

func hasRelations(line *trace.Event) bool {
	return line.ReadsFrom != nil || line.ModificationPredecessor != nil || line.SeqCstPredecessor != nil
}

// checkFields checks that an action has exactly the fields that it should.
func checkFields(line *trace.Event, ordering ir.Ordering) error {
	operation, atomic := line.Operation, ordering != plain
	updates := operation == trace.AtomicRMW || operation == trace.CmpXchg
	reads := operation == trace.Load || updates
	writes := operation == trace.Store || operation == trace.AtomicRMW || operation == trace.CmpXchg && line.Written != nil
	hasPredecessor := line.SeqCstPredecessor != nil
	for _, field := range []struct {
		name            string
		present, needed bool
	}{
		{"read", line.Read != nil, reads},
		{"written", line.Written != nil, writes},
		{"operand", line.Operand != nil, updates},
		{"expected", line.Expected != nil, operation == trace.CmpXchg},
		{"reads_from", line.ReadsFrom != nil, atomic && reads},
		{"modification_predecessor", line.ModificationPredecessor != nil, atomic && writes},
		{"sequentially_consistent_predecessor", hasPredecessor, hasPredecessor && ordering == ir.SeqCst},
	} {
		if field.needed && !field.present {
			return fmt.Errorf("fields: this %s [%s] lacks %s", operation, line.Contract, field.name)
		}
		if field.present && !field.needed {
			return fmt.Errorf("fields: this %s [%s] must not have %s", operation, line.Contract, field.name)
		}
	}
	if line.Vector != nil {
		if err := line.Vector.Shape.Check(actorKinds[operation], line.Contract.Contract); err != nil {
			return fmt.Errorf("fields: %w", err)
		}
	} else if operation != trace.Fence && line.Size != uint64(line.Type.Bytes()) {
		return fmt.Errorf("fields: %d is not the size of %s", line.Size, line.Type)
	}
	return nil
}

var actorKinds = map[trace.Operation]ir.Kind{
	trace.Load: ir.Load, trace.Store: ir.Store, trace.AtomicRMW: ir.AtomicRMW, trace.CmpXchg: ir.CmpXchg, trace.Fence: ir.Fence,
}

// value is that of an atomic object, the low word first.
type value [2]uint64

func (v value) String() string {
	if v[1] == 0 {
		return fmt.Sprintf("%#x", v[0])
	}
	return fmt.Sprintf("%#x%016x", v[1], v[0])
}

// values are those of an atomic action. One that it lacks is zero.
type values struct{ read, written, operand, expected value }

func valuesOf(line *trace.Event) values {
	vector := cmp.Or(line.Vector, &trace.Vector{})
	join := func(first *trace.Word, lanes []trace.Word) (v value) {
		if first != nil {
			v[0] = uint64(*first)
		}
		if len(lanes) > 1 {
			v[1] = uint64(lanes[1])
		}
		return v
	}
	return values{
		join(line.Read, vector.Read), join(line.Written, vector.Written), join(line.Operand, vector.Operand), join(line.Expected, vector.Expected),
	}
}

// checkValues checks what an atomic action read from source, and what it made of that.
func checkValues(line *trace.Event, source *event) error {
	v := valuesOf(line)
	if v.read != source.value {
		return fmt.Errorf("values: it reads %s from %s, which is %s", v.read, source, source.value)
	}
	switch c := line.Contract.Contract.(type) {
	case ir.RMW:
		updated := value{c.Kind.Apply(line.Type.Type, v.read[0], v.operand[0])}
		if line.Vector != nil {
			updated = c.Kind.ApplyToPair(v.read, v.operand)
		}
		if v.written != updated {
			return fmt.Errorf("values: it writes %s, but %s gives %s", v.written, c.Kind, updated)
		}
	case ir.CompareExchange:
		matches, succeeded := v.read == v.expected, line.Written != nil
		switch {
		case succeeded && !matches:
			return fmt.Errorf("values: it succeeds on %s, but expects %s", v.read, v.expected)
		case succeeded && v.written != v.operand:
			return fmt.Errorf("values: it writes %s, but desires %s", v.written, v.operand)
		case !succeeded && matches && !c.Weak:
			return fmt.Errorf("values: a strong compare-exchange fails on the %s that it expects", v.read)
		}
	}
	return nil
}
