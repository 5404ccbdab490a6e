package tests

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/trace"
	"github.com/weft/weft/tests/testenv"
)

// onBothSimulators gives test the options for each, with a small fabric that maps quickly.
func onBothSimulators(t *testing.T, test func(t *testing.T, options runtime.Options)) {
	for _, on := range []runtime.Target{runtime.DFG, runtime.CGRA} {
		t.Run(on.String(), func(t *testing.T) {
			t.Parallel()
			test(t, runtime.Options{On: on, Fabric: openFabric(t, "mesh4x4"), Effort: 0.1})
		})
	}
}

// loneKernel returns a program that calls one kernel. Instructions are separated by "; ".
func loneKernel(t testing.TB, globals, body string) *ssa.Program {
	t.Helper()
	return link(t, strings.ReplaceAll(fmt.Sprintf(
		"define void @kernel() {; entry:; %s; ret void; }; define i32 @main() {; call void @kernel(); ret i32 0; }; %s",
		body, globals), "; ", "\n"))
}

// workers returns a program in which thread i+1 runs bodies[i] as a kernel, and the kernels' names.
func workers(t testing.TB, globals string, bodies ...string) (*ssa.Program, []string) {
	t.Helper()
	var functions, starts, joins string
	var kernels []string
	for i, body := range bodies {
		kernels = append(kernels, fmt.Sprint("worker", i))
		functions += fmt.Sprintf("define void @worker%[1]d() {; entry:; %[2]s; ret void; }; "+
			"define ptr @thread%[1]d(ptr %%unused) {; call void @worker%[1]d(); ret ptr null; }; ", i, body)
		starts += fmt.Sprintf("%%at%[1]d = alloca i64; call i32 @pthread_create(ptr %%at%[1]d, ptr null, ptr @thread%[1]d, ptr null); ", i)
		joins += fmt.Sprintf("%%id%[1]d = load i64, ptr %%at%[1]d; call i32 @pthread_join(i64 %%id%[1]d, ptr null); ", i)
	}
	text := functions + "define i32 @main() {; " + starts + joins + "ret i32 0; }; " + globals +
		"; declare i32 @pthread_create(ptr, ptr, ptr, ptr); declare i32 @pthread_join(i64, ptr)"
	return link(t, strings.ReplaceAll(text, "; ", "\n")), kernels
}

// history is events in the order of a trace.
type history []trace.Event

// record runs a program, whose kernels must run where options say, and validates its trace.
func record(t testing.TB, program *ssa.Program, options runtime.Options) (history, *runtime.Stats) {
	t.Helper()
	var text bytes.Buffer
	options.Trace, options.TraceLevel = &text, trace.Firings
	_, stats := run(t, program, options)
	for _, kernel := range stats.Kernels {
		if kernel.On != options.On {
			t.Fatalf("%s ran on %s", kernel.Name, kernel.On)
		}
	}
	var events history
	for _, line := range slices.Collect(bytes.Lines(text.Bytes()))[1:] {
		var event trace.Event
		if err := json.Unmarshal(line, &event); err != nil {
			t.Fatal(err)
		}
		events = append(events, event)
	}
	validateTrace(t, &text)
	return events, stats
}

func (h history) where(test func(trace.Event) bool) history {
	return slices.DeleteFunc(slices.Clone(h), func(e trace.Event) bool { return !test(e) })
}

// of returns the memory actions on a global.
func (h history) of(symbol string) history {
	return h.where(func(e trace.Event) bool { return e.Kind == trace.MemoryLinearized && e.Symbol == symbol })
}

func (h history) loads() history {
	return h.where(func(e trace.Event) bool { return e.Operation == trace.Load })
}

// simulate calls a kernel where options say, as weft sim does.
func simulate(t testing.TB, kernel *ir.Kernel, input string, options runtime.Options) (string, error) {
	t.Helper()
	in := testenv.Must(runtime.ParseInput("input.yaml", []byte(input)))(t)
	var outcome *runtime.Outcome
	var err error
	if options.On == runtime.DFG {
		outcome, err = runtime.SimulateGraph(t.Context(), kernel, in, options)
	} else {
		mapped := testenv.Must(mapping.Map(t.Context(), kernel, options.Fabric, mapping.Options{Effort: options.Effort}))(t)
		reread := testenv.Must(mapping.Parse("test.map", testenv.Must(mapping.Marshal(mapped))(t)))(t)
		outcome, err = runtime.SimulateImage(t.Context(), testenv.Must(configabi.Encode(reread))(t), in, options)
	}
	if err != nil {
		return "", err
	}
	return outcome.Text, nil
}

func expectError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}
