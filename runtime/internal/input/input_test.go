package input_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/bus"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/runtime/internal/input"
)

// outcomeOf binds a file to a kernel that does nothing.
func outcomeOf(text string, host *ir.Host) (string, error) {
	const memoryLimit = 1 << 12
	file, err := input.Parse("fuzz.yaml", []byte(text))
	if err != nil {
		return "", err
	}
	space := memory.NewSpace(memoryLimit)
	bound, err := file.Bind(host, space, input.Devices{Bus: bus.New(space)})
	if err != nil {
		return "", err
	}
	return bound.Describe(nil)
}

func TestSpellingsOfNumbers(t *testing.T) {
	for object, want := range map[string]string{
		"type: i8, values: [0, -0x10, 0o17, 0b11, 255]": "[0, -16, 15, 3, -1]",
		"type: f32, values: [010, .inf, -.Inf, .NAN]":   "[10, +Inf, -Inf, NaN]",
		"type: i32, values: [1, 010]":                   `"010" may be decimal or octal`,
		"type: u8, values: [256]":                       "not a value of type i8",
	} {
		got, err := outcomeOf("memory: {a: {"+object+"}}", &ir.Host{})
		if !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%s gives %s%v, want %s", object, got, err, want)
		}
	}
}

func FuzzInput(f *testing.F) {
	f.Add("version: 1\nmemory:\n  a: {type: i32, values: [3, -1, 0x10], count: 8}\n  b: {type: f64, values: [0.5, -inf, nan]}\n" +
		"arguments:\n  p: {object: a, offset: 4}\n  n: -3\n  x: 1e3\n")
	f.Add("memory:\n  \"é b\": {type: ptr, values: [0, c, {object: c, offset: 1}]}\n  c: {type: u8, count: 2}\narguments: {p: 0, n: 255, x: 2}")
	f.Add("memory:\n  q: {device: fifo, values: [72, 105]}\n  s: {device: console}\n  t: {type: f32, values: [1]}\narguments: {p: q, n: 0, x: 0}")
	host := &ir.Host{Name: "kernel", Registers: []ir.Binding{
		{Kind: ir.Argument, Name: "p", Type: arith.Ptr}, {Kind: ir.Argument, Name: "n", Type: arith.I8},
		{Kind: ir.Argument, Name: "x", Type: arith.F32},
	}}
	f.Fuzz(func(t *testing.T, text string) {
		outcome, err := outcomeOf(text, host)
		if err != nil {
			if !errors.As(err, new(*ir.Error)) {
				t.Fatalf("%v does not name the file", err)
			}
			return
		}
		if again, err := outcomeOf(outcome, &ir.Host{}); again != outcome {
			t.Fatalf("the outcome\n%s\nreads back as\n%s\n%v", outcome, again, err)
		}
	})
}
