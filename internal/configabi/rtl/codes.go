package rtl

import (
	"fmt"
	"strings"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/layout"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

var (
	unitNames = []string{
		arith.Integer: "integer", arith.Multiply: "multiply", arith.Divide: "divide",
		arith.Float: "float", arith.FloatDivide: "float_divide", arith.Elementary: "elementary",
	}
	frameNames = []string{layout.SlotFrame: "slot", layout.CounterFrame: "counter", layout.LinkFrame: "link"}
	faultNames = []string{
		NoFault: "none", Trap: "trap", DivideByZero: "divide_by_zero", DivideOverflow: "divide_overflow",
		ResultTwice: "result_twice", Device: "device", Unfinished: "unfinished",
	}
)

// codes are the numbers that images store, under their names in SystemVerilog.
type codes struct {
	Enums                     []enum
	OpCount, UnitCount        int
	UnitStarts                []unitStart
	SelectPE, SelectFirstLink int
}

type enum struct {
	Name  string
	High  int // bit
	Items []enumItem
}

type enumItem struct {
	Name  string
	Value int
}

// unitStart is the first of a run of operations that one unit computes.
type unitStart struct {
	Op, Unit string
}

func newCodes() codes {
	ops := arith.Ops()
	c := codes{OpCount: len(ops), UnitCount: len(unitNames), SelectPE: layout.LocalInput, SelectFirstLink: layout.FirstInput}
	c.Enums = []enum{
		newEnum("frame", 2, 0, frameNames),
		newEnum("kind", 5, 0, namesUpTo(fabric.Get)),
		newEnum("ordering", 3, int(ir.Unordered), namesUpTo(ir.SeqCst)[ir.Unordered:]),
		newEnum("speculation", 2, 0, namesUpTo(ir.Confirm)),
		newEnum("mode", 3, 0, namesUpTo(fabric.Held)),
		newEnum("filter", 2, 0, namesUpTo(fabric.IfTrue)),
		newEnum("type", 7, int(arith.F32), namesUpTo(arith.Ptr)[arith.F32:]),
		newEnum("op", 8, 0, namesUpTo(ops[len(ops)-1])),
		newEnum("unit", 3, 0, unitNames),
		newEnum("update", 6, 0, namesUpTo(ir.RMWUSubSat)),
		newEnum("fault", 3, 0, faultNames),
	}
	for _, run := range runs(ops, func(a, b arith.Op) bool { return a.Unit() == b.Unit() })[1:] {
		c.UnitStarts = append(c.UnitStarts, unitStart{constant("op", run[0].String()), constant("unit", unitNames[run[0].Unit()])})
	}
	return c
}

func newEnum(name string, width, first int, items []string) enum {
	e := enum{Name: name, High: width - 1}
	for i, item := range items {
		e.Items = append(e.Items, enumItem{constant(name, item), first + i})
	}
	return e
}

func constant(enum, item string) string { return strings.ToUpper(enum + "_" + item) }

func namesUpTo[T interface {
	~uint8
	fmt.Stringer
}](last T) []string {
	var names []string
	for value := range last + 1 {
		names = append(names, value.String())
	}
	return names
}
