package arith

// Op names an operation. Configuration images store these numbers, so new
// operations go at the end.
type Op uint8

// The operations. Their operands are called a, b and c.
const (
	// Moves. Select is a ? b : c.
	Copy Op = iota
	Select

	// Integer arithmetic wraps. Shifts by the width or more shift every bit out.
	Add
	Sub
	And
	Or
	Xor
	Shl
	LShr
	AShr
	SMin
	SMax
	UMin
	UMax
	Abs
	CtPop
	CtLz
	CtTz
	BSwap
	BitReverse
	FShl
	FShr

	// Index is the address a + b×c: a is a pointer, b and c are I64.
	Index

	// MulAdd is a×b + c. UMulHigh is the upper half of the unsigned product.
	Mul
	MulAdd
	UMulHigh

	// Division fails on a zero divisor and on signed overflow.
	UDiv
	SDiv
	URem
	SRem

	// Comparisons of integers or pointers.
	Eq
	Ne
	ULt
	ULe
	UGt
	UGe
	SLt
	SLe
	SGt
	SGe

	// Floating-point comparisons, ordered and unordered, as in LLVM's fcmp.
	FOEq
	FONe
	FOLt
	FOLe
	FOGt
	FOGe
	FOrd
	FUEq
	FUNe
	FULt
	FULe
	FUGt
	FUGe
	FUno

	// Conversions from Operation.Type to Operation.To. Bitcast joins any two types
	// of one width. A float that does not fit its integer saturates; NaN gives 0.
	Trunc
	ZExt
	SExt
	Bitcast
	FPToSI
	FPToUI
	SIToFP
	UIToFP
	FPConvert

	// Floating point. FMulAdd is a×b + c rounded twice; FMA rounds once.
	FAdd
	FSub
	FMul
	CopySign
	MinNum
	MaxNum
	Minimum
	Maximum
	FMulAdd
	FMA
	FNeg
	FAbs
	Floor
	Ceil
	FTrunc
	Round
	RoundEven
	FDiv
	FRem
	Sqrt

	// Elementary functions.
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Exp
	Exp2
	Log
	Log2
	Log10
	Pow
	Atan2

	// These differ from their [Op.Base] only where C leaves the result undefined, and there give
	// what x86-64 gives. A shift cuts its count to [Type.ShiftMask] first.
	ShlX86
	LShrX86
	AShrX86
	FPToSIX86
	FPToUIX86

	opCount
)

// Unit is the kind of functional unit that an operation needs.
type Unit uint8

// The functional units.
const (
	Integer Unit = iota
	Multiply
	Divide
	Float
	FloatDivide
	Elementary
)

// shape says which types an operation takes and gives.
type shape uint8

const (
	anyType shape = iota
	integers
	pointers
	floats
	comparesIntegers
	comparesFloats
	converts
)

type opInfo struct {
	name  string
	arity int
	shape shape
	unit  Unit
}

var opTable = [opCount]opInfo{
	Copy:       {"copy", 1, anyType, Integer},
	Select:     {"select", 3, anyType, Integer},
	Add:        {"add", 2, integers, Integer},
	Sub:        {"sub", 2, integers, Integer},
	And:        {"and", 2, integers, Integer},
	Or:         {"or", 2, integers, Integer},
	Xor:        {"xor", 2, integers, Integer},
	Shl:        {"shl", 2, integers, Integer},
	LShr:       {"lshr", 2, integers, Integer},
	AShr:       {"ashr", 2, integers, Integer},
	SMin:       {"smin", 2, integers, Integer},
	SMax:       {"smax", 2, integers, Integer},
	UMin:       {"umin", 2, integers, Integer},
	UMax:       {"umax", 2, integers, Integer},
	Abs:        {"abs", 1, integers, Integer},
	CtPop:      {"ctpop", 1, integers, Integer},
	CtLz:       {"ctlz", 1, integers, Integer},
	CtTz:       {"cttz", 1, integers, Integer},
	BSwap:      {"bswap", 1, integers, Integer},
	BitReverse: {"bitreverse", 1, integers, Integer},
	FShl:       {"fshl", 3, integers, Integer},
	FShr:       {"fshr", 3, integers, Integer},
	Index:      {"index", 3, pointers, Integer},
	Mul:        {"mul", 2, integers, Multiply},
	MulAdd:     {"muladd", 3, integers, Multiply},
	UMulHigh:   {"umulhigh", 2, integers, Multiply},
	UDiv:       {"udiv", 2, integers, Divide},
	SDiv:       {"sdiv", 2, integers, Divide},
	URem:       {"urem", 2, integers, Divide},
	SRem:       {"srem", 2, integers, Divide},
	Eq:         {"eq", 2, comparesIntegers, Integer},
	Ne:         {"ne", 2, comparesIntegers, Integer},
	ULt:        {"ult", 2, comparesIntegers, Integer},
	ULe:        {"ule", 2, comparesIntegers, Integer},
	UGt:        {"ugt", 2, comparesIntegers, Integer},
	UGe:        {"uge", 2, comparesIntegers, Integer},
	SLt:        {"slt", 2, comparesIntegers, Integer},
	SLe:        {"sle", 2, comparesIntegers, Integer},
	SGt:        {"sgt", 2, comparesIntegers, Integer},
	SGe:        {"sge", 2, comparesIntegers, Integer},
	FOEq:       {"foeq", 2, comparesFloats, Float},
	FONe:       {"fone", 2, comparesFloats, Float},
	FOLt:       {"folt", 2, comparesFloats, Float},
	FOLe:       {"fole", 2, comparesFloats, Float},
	FOGt:       {"fogt", 2, comparesFloats, Float},
	FOGe:       {"foge", 2, comparesFloats, Float},
	FOrd:       {"ford", 2, comparesFloats, Float},
	FUEq:       {"fueq", 2, comparesFloats, Float},
	FUNe:       {"fune", 2, comparesFloats, Float},
	FULt:       {"fult", 2, comparesFloats, Float},
	FULe:       {"fule", 2, comparesFloats, Float},
	FUGt:       {"fugt", 2, comparesFloats, Float},
	FUGe:       {"fuge", 2, comparesFloats, Float},
	FUno:       {"funo", 2, comparesFloats, Float},
	Trunc:      {"trunc", 1, converts, Integer},
	ZExt:       {"zext", 1, converts, Integer},
	SExt:       {"sext", 1, converts, Integer},
	Bitcast:    {"bitcast", 1, converts, Integer},
	FPToSI:     {"fptosi", 1, converts, Float},
	FPToUI:     {"fptoui", 1, converts, Float},
	SIToFP:     {"sitofp", 1, converts, Float},
	UIToFP:     {"uitofp", 1, converts, Float},
	FPConvert:  {"fpconvert", 1, converts, Float},
	FAdd:       {"fadd", 2, floats, Float},
	FSub:       {"fsub", 2, floats, Float},
	FMul:       {"fmul", 2, floats, Float},
	CopySign:   {"copysign", 2, floats, Float},
	MinNum:     {"minnum", 2, floats, Float},
	MaxNum:     {"maxnum", 2, floats, Float},
	Minimum:    {"minimum", 2, floats, Float},
	Maximum:    {"maximum", 2, floats, Float},
	FMulAdd:    {"fmuladd", 3, floats, Float},
	FMA:        {"fma", 3, floats, Float},
	FNeg:       {"fneg", 1, floats, Float},
	FAbs:       {"fabs", 1, floats, Float},
	Floor:      {"floor", 1, floats, Float},
	Ceil:       {"ceil", 1, floats, Float},
	FTrunc:     {"ftrunc", 1, floats, Float},
	Round:      {"round", 1, floats, Float},
	RoundEven:  {"roundeven", 1, floats, Float},
	FDiv:       {"fdiv", 2, floats, FloatDivide},
	FRem:       {"frem", 2, floats, FloatDivide},
	Sqrt:       {"sqrt", 1, floats, FloatDivide},
	Sin:        {"sin", 1, floats, Elementary},
	Cos:        {"cos", 1, floats, Elementary},
	Tan:        {"tan", 1, floats, Elementary},
	Asin:       {"asin", 1, floats, Elementary},
	Acos:       {"acos", 1, floats, Elementary},
	Atan:       {"atan", 1, floats, Elementary},
	Sinh:       {"sinh", 1, floats, Elementary},
	Cosh:       {"cosh", 1, floats, Elementary},
	Tanh:       {"tanh", 1, floats, Elementary},
	Exp:        {"exp", 1, floats, Elementary},
	Exp2:       {"exp2", 1, floats, Elementary},
	Log:        {"log", 1, floats, Elementary},
	Log2:       {"log2", 1, floats, Elementary},
	Log10:      {"log10", 1, floats, Elementary},
	Pow:        {"pow", 2, floats, Elementary},
	Atan2:      {"atan2", 2, floats, Elementary},
	ShlX86:     {"shl_x86", 2, integers, Integer},
	LShrX86:    {"lshr_x86", 2, integers, Integer},
	AShrX86:    {"ashr_x86", 2, integers, Integer},
	FPToSIX86:  {"fptosi_x86", 1, converts, Float},
	FPToUIX86:  {"fptoui_x86", 1, converts, Float},
}

// Ops lists every operation.
func Ops() []Op {
	ops := make([]Op, opCount)
	for i := range ops {
		ops[i] = Op(i)
	}
	return ops
}

// BaseOps lists the operations that are their own [Op.Base], which come first.
func BaseOps() []Op { return Ops()[:ShlX86] }

// Base returns the operation whose hardware also computes op. Most are their own.
func (op Op) Base() Op {
	switch op {
	case ShlX86:
		return Shl
	case LShrX86:
		return LShr
	case AShrX86:
		return AShr
	case FPToSIX86:
		return FPToSI
	case FPToUIX86:
		return FPToUI
	default:
		return op
	}
}

// OnX86 returns the form of op that gives x86-64's results out of range. For most that is op.
func (op Op) OnX86() Op {
	for variant := ShlX86; variant < opCount; variant++ {
		if variant.Base() == op {
			return variant
		}
	}
	return op
}

// ParseOp is the inverse of [Op.String].
func ParseOp(name string) (Op, bool) {
	for op := range opTable {
		if opTable[op].name == name {
			return Op(op), true
		}
	}
	return 0, false
}

func (op Op) valid() bool { return op < opCount }

func (op Op) String() string {
	if !op.valid() {
		return "invalid"
	}
	return opTable[op].name
}

// Arity returns the number of operands.
func (op Op) Arity() int { return opTable[op].arity }

// Unit returns the functional unit that computes op.
func (op Op) Unit() Unit { return opTable[op].unit }

// Converts reports whether op uses [Operation.To].
func (op Op) Converts() bool { return opTable[op].shape == converts }

// ComparesIntegers reports whether op is one of Eq to SGe.
func (op Op) ComparesIntegers() bool { return op >= Eq && op <= SGe }

// ComparesFloats reports whether op is one of FOEq to FUno.
func (op Op) ComparesFloats() bool { return opTable[op].shape == comparesFloats }

// CanFail reports whether op must not run on a path that the program does not take.
func (op Op) CanFail() bool { return op.Unit() == Divide }
