package program

import "github.com/weft/weft/ir"

// Literal is an [*Atom], [*Negation], [*Compare], [*Assign], [*Match],
// [*Range] or [*Aggregate]. A literal that would bind a variable that is already bound
// tests it for equality instead.
type Literal interface{ isLiteral() }

// Atom holds for each tuple of Relation that matches Args.
type Atom struct {
	Pos      ir.Position
	Relation *Relation
	// Args are variables, which may repeat, values and Any; never calls.
	Args []Expr
}

// Negation holds if no tuple matches. It binds nothing.
type Negation struct{ Atom Atom }

// Compare tests two bound expressions of one type, in the order of
// [Value.Compare]. Records are only tested for equality.
type Compare struct {
	Op          Comparison
	Left, Right Expr
}

// Assign binds Var to the value of a bound expression.
type Assign struct {
	Var   Var
	Value Expr
}

// Match holds if the bound variable Record is not nil, has the given shape and
// has fields that match Fields, which are like an atom's arguments.
type Match struct {
	Record Var
	Shape  *Shape
	Fields []Expr
}

// Range binds Var to From, From + Step and so on, for as long as that has not reached To. A step
// of zero gives only From, unless that is To. The sequence also ends where it would wrap or stall.
type Range struct {
	Var Var
	// Bounds are From, To and perhaps Step: variables and values. By default the step is one, towards To.
	Bounds []Expr
}

// Aggregate binds Result to the fold of Value over Body. Every combination of
// tuples that satisfies Body contributes once, even if it differs from another
// only under Any. Without any, a sum is zero and the other folds do not hold.
type Aggregate struct {
	Pos    ir.Position
	Result Var
	Fold   Fold
	Value  Expr // a variable or a value
	// Group lists the outer variables that Body and Value use, which must be
	// bound first. Their other variables occur nowhere else.
	Group []Var
	Body  []Literal // may hold further aggregates
}

func (*Atom) isLiteral()      {}
func (*Negation) isLiteral()  {}
func (*Compare) isLiteral()   {}
func (*Assign) isLiteral()    {}
func (*Match) isLiteral()     {}
func (*Range) isLiteral()     {}
func (*Aggregate) isLiteral() {}

// Comparison is a relational operator.
type Comparison uint8

// The comparisons.
const (
	Equal Comparison = iota
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
)

// Fold combines the contributions to an aggregate.
type Fold uint8

// The folds. Floats are summed in ascending order, so that the result depends
// on nothing but the contributions. Min and max also take symbols.
const (
	FoldSum Fold = iota
	FoldMin
	FoldMax
)

// Expr is a [Var], a [Value] or a [*Call].
type Expr interface{ isExpr() }

// Var numbers the variables of a rule from zero.
type Var int

// Any is the wildcard: it matches every value and binds nothing.
const Any Var = -1

// Call applies an operator.
//
// A call that fails leaves its value unknown, and with it every variable that
// only it can bind. That is an error at Pos if all the literals that read
// nothing unknown hold; otherwise the binding is just rejected.
type Call struct {
	Pos      ir.Position
	Op       Op
	Type     Type // of the result
	Args     []Expr
	Shape    *Shape   // of MakeRecord
	Function Function // of Math
}

func (Var) isExpr()   {}
func (Value) isExpr() {}
func (*Call) isExpr() {}

// Op is an operator or a function. Unless noted it takes two operands of the
// result's type. Integers wrap, and float results are made canonical.
type Op uint8

// The operators.
const (
	Add Op = iota
	Subtract
	Multiply
	Divide    // truncates; fails on a zero divisor, for floats too
	Remainder // of integers, with the dividend's sign; fails on a zero divisor
	// Power with a negative integer exponent is 1 / base^-exponent, truncated:
	// it fails for base 0, and is 0 unless the base is 1 or -1.
	Power
	Negate // one operand
	BitAnd
	BitOr
	BitXor
	BitNot             // one operand
	ShiftLeft          // counts are modulo 64
	ShiftRight         // arithmetic for Number, logical for Unsigned
	ShiftRightUnsigned // logical
	Min                // of any type but Record
	Max
	Concat    // of two symbols
	Length    // of a symbol in bytes, as a Number
	Substring // (symbol, from, length): empty if from is outside; a negative length takes the rest
	ToString  // of a Number, Unsigned or Float, as Value.String prints it
	// Convert gives a number of the result's type. Integers wrap into each other, and floats are
	// truncated and saturate, with NaN as zero.
	Convert
	Parse       // a symbol as a number of the result's type; fails if [ParseNumeral] does
	Reinterpret // the bits of a Number, Unsigned or Float as another of those
	MakeRecord  // from its fields
	Math        // Function of one or two floats
	// Ordinal is an integer that stands for a symbol or a record. Symbols that the program and its first
	// facts spell out count from zero, in order of appearance. The others, and records, get [Value.Digest].
	Ordinal
	// These give the integer 1 or 0.
	Differs  // of two values of any type
	Contains // (part, whole)
	Matches  // (pattern, symbol): fails if [CompilePattern] refuses the pattern
)

// Function is a function of C's math.h. The runtime's mathematics.h numbers them in the order of [Functions].
type Function string

// Functions lists those that a program may call. The last two take two arguments.
func Functions() []Function {
	return []Function{
		"sqrt", "cbrt", "exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan",
		"sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc", "floor", "ceil", "round", "trunc", "atan2", "hypot",
	}
}

// Arity is the number of f's arguments.
func (f Function) Arity() int {
	if f == "atan2" || f == "hypot" {
		return 2
	}
	return 1
}

// CanFail reports whether c itself, leaving aside its operands, may fail.
func (c *Call) CanFail() bool {
	switch c.Op {
	case Divide, Remainder:
		divisor, constant := c.Args[1].(Value)
		return !constant || divisor.Bits == 0
	case Power:
		exponent, constant := c.Args[1].(Value)
		return c.Type == Number && (!constant || exponent.Int() < 0)
	case Matches:
		_, constant := c.Args[0].(Value)
		return !constant
	default:
		return c.Op == Parse
	}
}
