package ir_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parse(t testing.TB, text string) *ir.Kernel {
	t.Helper()
	kernel, err := ir.ParseKernel("test.dfg", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return kernel
}

func checkRoundTrip(t *testing.T, kernel *ir.Kernel) string {
	t.Helper()
	text, err := kernel.MarshalText()
	if err != nil {
		t.Fatal(err)
	}
	if again := parse(t, string(text)); !reflect.DeepEqual(again, kernel) {
		t.Fatalf("the kernel changed on its way through:\n%s", text)
	}
	return string(text)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	var positioned *ir.Error
	if !errors.As(err, &positioned) || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want an *ir.Error with %q", err, want)
	}
}

func TestSamplesRoundTrip(t *testing.T) {
	checkRoundTrip(t, parse(t, sample(t, "dot_v1.dfg")))
	for _, name := range []string{"everything_v1.dfg", "remarks_v2.dfg"} {
		want := sample(t, name)
		if got := checkRoundTrip(t, parse(t, want)); got != want {
			t.Errorf("got:\n%s\nwant:\n%s", got, want)
		}
	}
}

func TestSampleMeansWhatItSays(t *testing.T) {
	kernel := parse(t, sample(t, "dot_v1.dfg"))
	wantCarry := ir.Actor{
		Kind: ir.Carry, Type: arith.I32, Loop: 1,
		Inputs: []ir.Input{ir.Output(2, 0), ir.Output(3, 1), ir.Output(10, 1)},
	}
	wantLoad := ir.Actor{
		Kind: ir.Load, Type: arith.I32, Contract: ir.Plain{}, Loop: 1,
		Inputs: []ir.Input{ir.Output(4, 0), ir.Word(0)},
		Pos:    ir.Position{File: "dot.c", Line: 4, Column: 12},
	}
	for id, want := range map[int]ir.Actor{8: wantCarry, 6: wantLoad} {
		if got := kernel.Graphs[0].Actors[id]; !reflect.DeepEqual(got, want) {
			t.Errorf("actor %d is %+v, want %+v", id, got, want)
		}
	}
	wantBranch := ir.Step{Kind: ir.BranchStep, Target: 4, Args: []ir.Register{5}}
	if got := kernel.Host.Steps[1]; !reflect.DeepEqual(got, wantBranch) {
		t.Errorf("step 1 is %+v, want %+v", got, wantBranch)
	}
}

func TestHostAlone(t *testing.T) {
	want := sample(t, "host_v1.txt")
	host, err := ir.ParseHost("host", []byte(want))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := host.MarshalText(); string(got) != want {
		t.Errorf("got %v:\n%s\nwant:\n%s", err, got, want)
	}
	signatures := make([]ir.Signature, 5)
	wantError(t, host.Verify(signatures[:4]), "step 0: configuration 4 does not exist")
	wantError(t, host.Verify(signatures), "step 0: reads [f64 f64], but must read []")
	signatures[4] = ir.Signature{Params: []arith.Type{arith.F64, arith.F64}, Results: []arith.Type{arith.F64}}
	if err := host.Verify(signatures); err != nil {
		t.Error(err)
	}
	_, err = ir.ParseHost("host", []byte(want+`graph "g"`))
	wantError(t, err, "host:10:1: expected only host code")
}

func TestLayoutDoesNotMatter(t *testing.T) {
	clean := sample(t, "everything_v1.dfg")
	untidy := "\ufeff\n" + strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\t# remark\r\n\r\n"))
	for _, text := range []string{untidy, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean)} {
		if !reflect.DeepEqual(parse(t, text), parse(t, clean)) {
			t.Errorf("this reads differently:\n%s", text)
		}
	}
}

// graphText wraps statements, which start on line 9, into a kernel.
func graphText(statements string) string {
	return "weft-graph 1\nhost \"k\"\nreturn\ngraph \"g\"\n" +
		"$p = param ptr\n%go = start\n%x = constant i32 %go, 1\n%yes = constant i1 %go, 1\n" + statements
}

func TestImmediates(t *testing.T) {
	for text, want := range map[string]uint64{
		"i8 %go, -1":                    0xff,
		"i8 %go, 255":                   0xff,
		"i1 %go, 1":                     1,
		"i24 %go, 0x800000":             1 << 23,
		"i64 %go, -9223372036854775808": 1 << 63,
		"i64 %go, 18446744073709551615": math.MaxUint64,
		"f32 %go, 0.1":                  0x3dcccccd,
		"f32 %go, 0x7f800001":           0x7f800001,
		"f64 %go, -0":                   1 << 63,
		"f64 %go, 5e-324":               1,
		"f64 %go, inf":                  0x7ff << 52,
		"ptr %go, 16":                   16,
	} {
		kernel := parse(t, graphText("%c = constant "+text))
		if got := kernel.Graphs[0].Actors[3].Inputs[1].Value; got != want {
			t.Errorf("%s is %#x, want %#x", text, got, want)
		}
		checkRoundTrip(t, kernel)
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "test.dfg: this is not a weft-graph file",
		"weft-graph 3\nanything":               "test.dfg:1:12: weft-graph version 3 is newer",
		"weft-graph 0":                         "1:12: weft-graph has no version 0",
		"weft-graph 1\nhost \"k":               "2:6: this string has no closing quote",
		"weft-graph 1\nhost \"k\"\njump @end":  "3:6: @end is not defined",
		graphText("%y = add i32 %x, %z"):       "9:18: %z is not defined",
		graphText("%x = add i32 %x, 1"):        "9:1: %x is defined twice",
		graphText("%y = plus i32 %x, 1"):       `9:6: expected a kind of actor or an operation, not "plus"`,
		graphText("%y = add i65 %x, 1"):        "9:10: expected a type",
		graphText("%y = add i32 %x 1"):         "9:17: expected the end of the line",
		graphText("%y = add i32 %x,"):          "9:17: expected a value of type i32, but the line ends",
		graphText("%y = add i32 %x, 1, 2"):     "9:21: add i32 takes only 2 inputs",
		graphText("%y = add i32 %x.done, 1"):   `9:14: %x has no output "done"`,
		graphText("%y = load i32 $p.done, %x"): "9:15: $p is a parameter",
		graphText("%y = constant i8 %x, 256"):  "9:22: expected a value of type i8",
		graphText("%y = constant i8 %x, -129"): "9:22: expected a value of type i8",
		graphText("%y = fence %x [fence all]"): "9:22: expected an ordering",
		graphText("loop 2"):                    "9:6: loops are numbered in order",
		graphText("host \"again\""):            "9:1: expected %actor",
	} {
		_, err := ir.ParseKernel("test.dfg", []byte(text))
		wantError(t, err, want)
	}
}

func TestTextPastALimitIsRefusedWithoutACopy(t *testing.T) {
	const size = 16 << 20
	for _, test := range []struct{ text, want string }{
		{strings.Repeat("\n", 64<<20+1), "past the limit of 67108864"},
		{graphText("%y = sync %x" + strings.Repeat(",_", size/2)), "9:1: the text is past the limit of 2097152 statements and operands"},
		{graphText(strings.Repeat("loop\n", size/4)), "past the limit of 2097152 statements and operands"},
		{graphText(strings.Repeat("x", size)), "9:1: this word has more than 4096 bytes"},
		{graphText(`file "` + strings.Repeat("x,", size/2)), "9:6: this string has no closing quote"},
	} {
		text := []byte(test.text)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ir.ParseKernel("big.dfg", text)
		runtime.ReadMemStats(&after)
		wantError(t, err, test.want)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/2 {
			t.Errorf("%s: refusing it allocated %d bytes", test.want, allocated)
		}
	}
}

func TestPrintsOnlyWhatItCanRead(t *testing.T) {
	kernel := parse(t, graphText(""))
	kernel.Host.Registers = []ir.Binding{{Kind: ir.Symbol, Type: arith.Ptr, Name: strings.Repeat("long", 2000)}}
	checkRoundTrip(t, kernel)
	kernel.Host.Registers[0].Data = string(make([]byte, 16<<20))
	_, err := kernel.MarshalText()
	wantError(t, err, "past the limit of 67108864")
}

func TestContractText(t *testing.T) {
	block := ir.Scope{Kind: ir.TargetScope, Key: ir.ScopeKey{Target: "gpu", Name: "block"}}
	for text, want := range map[string]ir.Contract{
		"plain volatile":                    ir.Plain{Volatile: true},
		`fence acquire scope "gpu":"block"`: ir.FenceContract{Ordering: ir.Acquire, Scope: block},
		"atomic unordered align 2 per_lane": ir.Atomic{Ordering: ir.Unordered, Alignment: 2, Granularity: ir.PerLane},
		"rmw nand release align 4":          ir.RMW{Kind: ir.RMWNand, Access: ir.Atomic{Ordering: ir.Release, Alignment: 4}},
		"cmpxchg weak acq_rel acquire align 8 volatile": ir.CompareExchange{
			Success: ir.AcqRel, Failure: ir.Acquire, Alignment: 8, Weak: true, Volatile: true,
		},
	} {
		if got, err := ir.ParseContract(text); got != want || want.String() != text {
			t.Errorf("%q reads as %v (%v), and the contract prints as %q", text, got, err, want)
		}
	}
	for _, text := range []string{"", "plain plain", "plain\nplain", "atomic acquire", "fence acquire scope block"} {
		if got, err := ir.ParseContract(text); err == nil {
			t.Errorf("%q reads as %v, want an error", text, got)
		}
	}
}

func FuzzParseKernel(f *testing.F) {
	f.Add(sample(f, "dot_v1.dfg"))
	f.Add(sample(f, "everything_v1.dfg"))
	f.Fuzz(func(t *testing.T, text string) {
		kernel, err := ir.ParseKernel("fuzz.dfg", []byte(text))
		if err != nil {
			wantError(t, err, "fuzz.dfg")
			return
		}
		checkRoundTrip(t, kernel)
		if err := kernel.WriteDOT(&bytes.Buffer{}); err != nil {
			t.Error(err)
		}
	})
}
