package audit

import (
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
	if operation != trace.Fence && line.Size != uint64(line.Type.Bytes()) {
		return fmt.Errorf("fields: %d is not the size of %s", line.Size, line.Type)
	}
	return nil
}

// checkValues checks what an atomic action read from source, and what it made of that.
func checkValues(line *trace.Event, source *event) error {
	read := uint64(*line.Read)
	if read != source.value {
		return fmt.Errorf("values: it reads %#x from %s, which is %#x", read, source, source.value)
	}
	switch c := line.Contract.Contract.(type) {
	case ir.RMW:
		if updated := c.Kind.Apply(line.Type.Type, read, uint64(*line.Operand)); uint64(*line.Written) != updated {
			return fmt.Errorf("values: it writes %#x, but %s gives %#x", *line.Written, c.Kind, updated)
		}
	case ir.CompareExchange:
		matches, succeeded := *line.Read == *line.Expected, line.Written != nil
		switch {
		case succeeded && !matches:
			return fmt.Errorf("values: it succeeds on %#x, but expects %#x", read, *line.Expected)
		case succeeded && *line.Written != *line.Operand:
			return fmt.Errorf("values: it writes %#x, but desires %#x", *line.Written, *line.Operand)
		case !succeeded && matches && !c.Weak:
			return fmt.Errorf("values: a strong compare-exchange fails on the %#x that it expects", read)
		}
	}
	return nil
}
