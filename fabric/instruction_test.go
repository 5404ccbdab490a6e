package fabric

import (
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

type operands = [OperandCount]Operand

var (
	token  = Operand{Mode: Queue}
	seqCst = ir.Atomic{Ordering: ir.SeqCst, Alignment: 8}
)

var instructionTexts = map[string]Instruction{
	"empty": {},
	"start": {Kind: Start},
	"compute fadd f64 a=0x3ff0000000000000,feedback b=queue gate=queue,flag": {
		Kind: Compute, Operation: arith.Operation{Op: arith.FAdd, Type: arith.F64},
		Operands: operands{
			A: {Mode: Immediate, Value: 0x3ff << 52, Feedback: true}, B: token, Gate: {Mode: Queue, ReadsFlag: true},
		},
	},
	"compute sext i8 to i32 a=queue,if_false": {
		Kind: Compute, Operation: arith.Operation{Op: arith.SExt, Type: arith.I8, To: arith.I32},
		Operands: operands{A: {Mode: Queue, Filter: IfFalse}},
	},
	"stream slt i64 a=0 b=$2 c=1 trigger=queue": {
		Kind: Stream, Operation: arith.Operation{Op: arith.SLt, Type: arith.I64},
		Operands: operands{{Mode: Immediate}, {Mode: Parameter, Value: 2}, {Mode: Immediate, Value: 1}, token},
	},
	"carry a=queue b=queue gate=queue drops_last": {Kind: Carry, Operands: operands{A: token, B: token, Gate: token}, DropsLast: true},
	"load i32 a=$0 b=held,if_true,cast:32:64 gate=queue scale=4 offset=-8 strided [plain volatile]": {
		Kind: Load, Access: arith.I32, Contract: ir.Plain{Volatile: true}, Scale: 4, Offset: -8, Strided: true,
		Operands: operands{A: {Mode: Parameter}, B: {Mode: Held, Filter: IfTrue, Cast: Cast{32, 64}}, Gate: token},
	},
	"atomic_rmw i64 a=queue [rmw add seq_cst align 8]": {
		Kind: AtomicRMW, Access: arith.I64, Contract: ir.RMW{Kind: ir.RMWAdd, Access: seqCst}, Operands: operands{token},
	},
	"fence trigger=queue [fence acquire]": {Kind: Fence, Contract: ir.FenceContract{Ordering: ir.Acquire}, Operands: operands{Trigger: token}},
	"result a=queue register=3":           {Kind: Result, Operands: operands{token}, Result: 3},
}

func TestInstructionText(t *testing.T) {
	for text, want := range instructionTexts {
		if got := want.String(); got != text {
			t.Errorf("got %q\nwant %q", got, text)
		}
		if got, err := ParseInstruction(text); err != nil || got != want {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestBadInstructionText(t *testing.T) {
	for text, want := range map[string]string{
		"":                                    "not a kind of instruction",
		"compute add a=queue":                 "needs an operation",
		"compute fadd i32 a=queue":            "is not an operation",
		"compute add i32 a=1 b=2":             "fire for ever",
		"compute add i32 a=queue a=queue":     "a appears twice",
		"compute add i32 a=queue b=x":         "expected queue, held",
		"compute add i32 a=queue b=1,flag":    "no flag to read",
		"compute add i32 a=queue,cast:0:8":    "widths of 1 to 64",
		"compute add i32 a=queue,cast:8:8x":   "cast:FROM:TO",
		"compute add i32 a=queue,feedback":    "mode queue cannot have feedback",
		"compute add i32 a=queue b=held":      "need a gate",
		"compute add i32 a=queue gate=1":      "gate cannot be in mode immediate",
		"compute add i32 gate=queue,cast:1:1": "only a, b and c",
		"compute add i32 a=queue scale=2":     "cannot have a scale",
		"compute add i32 a=queue offset=2":    "cannot have an offset",
		"compute add i32 a=queue [plain]":     "cannot have a contract",
		"compute add i32 a=queue drops_last":  "only carry",
		"compute add i32 a=queue register=1":  "cannot have a result register",
		"start a=queue":                       "a cannot be in mode queue",
		"stream add i32 a=queue":              "not an integer comparison",
		"carry a=queue b=queue":               "gate cannot be in mode unused",
		"mux a=queue gate=queue":              "gate cannot be in mode queue",
		"load a=queue [plain]":                "needs a type",
		"load none a=queue [plain]":           "not the type of a value",
		"load i32 a=queue":                    "has no contract",
		"load i32 a=queue [plain":             "ends with ]",
		"load i32 a=queue strided [plain]":    "need a gate",
		"result a=queue register=65536":       "not from 0 to 65535",

		"load i32 a=queue offset=2147483648 [plain]":           "32-bit number",
		"load i32 a=queue [atomic release align 4]":            "ordering release",
		"load i32 a=0,feedback gate=queue [plain]":             "only compute",
		"compute add i32 a=0,feedback b=0,feedback gate=queue": "only one operand",
	} {
		if _, err := ParseInstruction(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestCheckOfWhatTextCannotSay(t *testing.T) {
	for want, in := range map[string]Instruction{
		"99 is not a kind":         {Kind: 99},
		"in mode invalid":          {Kind: Trap, Operands: operands{{Mode: 9}}},
		"3 is not a filter":        {Kind: Trap, Operands: operands{{Mode: Queue, Filter: 3}}},
		"mode queue has no value":  {Kind: Trap, Operands: operands{{Mode: Queue, Value: 1}}},
		"cannot have an operation": {Kind: Start, Operation: arith.Operation{Op: arith.Add}},
		"is not an operation":      {Kind: Compute, Operation: arith.Operation{Op: 255}},
	} {
		if err := in.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzInstruction(f *testing.F) {
	for text := range instructionTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, err := ParseInstruction(text)
		if err != nil {
			return
		}
		if second, err := ParseInstruction(first.String()); err != nil || first != second {
			t.Errorf("%q comes back as %q, %v", first.String(), second.String(), err)
		}
	})
}
