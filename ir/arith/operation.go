package arith

import "fmt"

// Operation is an [Op] at a type.
type Operation struct {
	Op   Op
	Type Type // of the operands; for Select of b and c, for Index Ptr
	To   Type // of a conversion's result; otherwise None
}

// Result returns the type that o gives.
func (o Operation) Result() Type {
	switch opTable[o.Op].shape {
	case comparesIntegers, comparesFloats:
		return I1
	case converts:
		return o.To
	default:
		return o.Type
	}
}

// Operand returns the type of o's i-th operand.
func (o Operation) Operand(i int) Type {
	switch {
	case o.Op == Select && i == 0:
		return I1
	case o.Op == Index && i > 0:
		return I64
	default:
		return o.Type
	}
}

func (o Operation) String() string {
	if o.To != None {
		return fmt.Sprintf("%s %s to %s", o.Op, o.Type, o.To)
	}
	return fmt.Sprintf("%s %s", o.Op, o.Type)
}

// Check reports an operation that is not defined at its types.
func (o Operation) Check() error {
	if !o.Op.valid() || !o.Type.Valid() || !o.To.Valid() || !o.typesFit() {
		return fmt.Errorf("%q is not an operation", o)
	}
	return nil
}

func (o Operation) typesFit() bool {
	if o.Op.Converts() {
		return o.conversionFits()
	}
	if o.To != None {
		return false
	}
	switch opTable[o.Op].shape {
	case integers:
		return o.Type.IsInt() && (o.Op != BSwap || o.Type.Bits()%16 == 0)
	case pointers:
		return o.Type == Ptr
	case floats, comparesFloats:
		return o.Type.IsFloat()
	case comparesIntegers:
		return o.Type.IsInt() || o.Type == Ptr
	default:
		return true
	}
}

func (o Operation) conversionFits() bool {
	from, to := o.Type, o.To
	switch o.Op {
	case Trunc:
		return from.IsInt() && to.IsInt() && to < from
	case ZExt, SExt:
		return from.IsInt() && to.IsInt() && to > from
	case FPToSI, FPToUI, FPToSIX86, FPToUIX86:
		return from.IsFloat() && to.IsInt()
	case SIToFP, UIToFP:
		return from.IsInt() && to.IsFloat()
	case FPConvert:
		return from.IsFloat() && to.IsFloat() && from != to
	default:
		return from != None && from.Bits() == to.Bits()
	}
}
