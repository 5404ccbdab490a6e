package lowering_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering"
)

func link(t testing.TB, text string) (*ssa.Program, ssa.FuncID) {
	t.Helper()
	module, err := llvm.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	program, err := llvm.Link(module)
	if err != nil {
		t.Fatal(err)
	}
	id, _ := program.Func("kernel")
	return program, id
}

func tryLower(t testing.TB, text string, options lowering.Options) (*ir.Kernel, error) {
	t.Helper()
	program, id := link(t, text)
	return lowering.Lower(t.Context(), program, id, options)
}

func lower(t testing.TB, text string, options lowering.Options) *ir.Kernel {
	t.Helper()
	kernel, err := tryLower(t, text, options)
	if err != nil {
		t.Fatal(err)
	}
	return kernel
}

func count(g *ir.Graph, kind ir.Kind) int {
	others := func(a ir.Actor) bool { return a.Kind != kind }
	return len(slices.DeleteFunc(slices.Clone(g.Actors), others))
}

// orderEdges lists "i>j" for each ctrl edge, direct or through a sync, from the
// i-th memory actor to the j-th.
func orderEdges(g *ir.Graph) string {
	number := map[ir.ActorID]int{}
	var edges []string
	for id, actor := range g.Actors {
		if !actor.Kind.AccessesMemory() {
			continue
		}
		own := len(number)
		number[ir.ActorID(id)] = own
		sources := actor.Inputs[len(actor.Inputs)-1:]
		if ctrl := sources[0]; ctrl.IsToken() && g.Actors[ctrl.Actor].Kind == ir.Sync {
			sources = g.Actors[ctrl.Actor].Inputs
		}
		for _, source := range sources {
			if earlier, ok := number[source.Actor]; ok && source.IsToken() {
				edges = append(edges, fmt.Sprintf("%d>%d", earlier, own))
			}
		}
	}
	slices.Sort(edges)
	return strings.Join(edges, " ")
}

func TestOnlyNecessaryOrderEdgesArePublished(t *testing.T) {
	const frame = `
@g = global i32 0
@h = global i32 0
@table = constant i32 7
define void @kernel(ptr %p, ptr %q, ptr noalias %r) {
  %p4 = getelementptr i8, ptr %p, i64 4
  %p2 = getelementptr i8, ptr %p, i64 2
  BODY
  ret void
}`
	for _, test := range []struct{ name, body, want string }{
		{"arguments may alias", "store i32 1, ptr %p; store i32 2, ptr %q", "0>1"},
		{"restrict does not", "store i32 1, ptr %p; store i32 2, ptr %r", ""},
		{"globals are distinct", "store i32 1, ptr @g; store i32 2, ptr @h", ""},
		{"an argument may be any global", "store i32 1, ptr @g; store i32 2, ptr @h; store i32 3, ptr %p", "0>2 1>2"},
		{"constants never change", "store i32 1, ptr %p; %a = load i32, ptr @table", ""},
		{"loads pass each other", "%a = load i32, ptr %p; %b = load i32, ptr %q; store i32 1, ptr %p", "0>2 1>2"},
		{"distinct offsets", "store i32 1, ptr %p; store i32 2, ptr %p4", ""},
		{"overlapping offsets", "store i32 1, ptr %p; store i32 2, ptr %p2", "0>1"},
		{"a write does not answer for bytes that it lacks", "store i32 1, ptr %q; store i32 2, ptr %p; %a = load i32, ptr %p4", "0>1 0>2"},
		{"a chain needs no shortcuts", "store i32 1, ptr %p; %a = load i32, ptr %q; store i32 2, ptr %p", "0>1 1>2"},
		{"data implies order", "%a = load i32, ptr %p; store i32 %a, ptr %q", ""},
		{"a loaded pointer misses a private restrict", "%a = load ptr, ptr %p; store i32 1, ptr %r; store i32 2, ptr %a", ""},
		{"but reaches one that escaped", "store ptr %r, ptr %q; %a = load ptr, ptr %p; store i32 1, ptr %r; store i32 2, ptr %a", "0>1 2>3"},
	} {
		t.Run(test.name, func(t *testing.T) {
			text := strings.Replace(frame, "BODY", strings.ReplaceAll(test.body, "; ", "\n"), 1)
			if got := orderEdges(lower(t, text, lowering.Options{NoOptimise: true}).Graphs[0]); got != test.want {
				t.Errorf("edges %q, want %q", got, test.want)
			}
		})
	}
}

// copyLoop is for (i = 0; i < n; i += step) a[INDEX] = a[i] + 1.
func copyLoop(index string, step int) string {
	return fmt.Sprintf(`
define void @kernel(ptr %%a, i64 %%n) {
entry:
  br label %%loop
loop:
  %%i = phi i64 [0, %%entry], [%%next, %%loop]
  %%from = getelementptr i32, ptr %%a, i64 %%i
  %%x = load i32, ptr %%from
  %%y = add i32 %%x, 1
  %%index = %s
  %%to = getelementptr i32, ptr %%a, i64 %%index
  store i32 %%y, ptr %%to
  %%next = add i64 %%i, %d
  %%more = icmp slt i64 %%next, %%n
  br i1 %%more, label %%loop, label %%done
done:
  ret void
}`, index, step)
}

func TestOnlyRealDependencesMakeARing(t *testing.T) {
	for _, test := range []struct {
		name, index string
		step, rings int
	}{
		{"the same element", "add i64 %i, 0", 1, 0},
		{"the next iteration's element", "add i64 %i, 1", 1, 1},
		{"the previous iteration's element, whose load the store follows anyway", "add i64 %i, -1", 1, 0},
		{"an element between iterations", "add i64 %i, 1", 2, 0},
		{"an element far ahead", "add i64 %i, 4000", 2, 1},
		{"an element between iterations, as clang 14 writes it", "or i64 %i, 1", 2, 0},
		{"an or that may change nothing", "or i64 %i, 2", 2, 1},
		{"an element that data chooses", "zext i32 %x to i64", 1, 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			g := lower(t, copyLoop(test.index, test.step), lowering.Options{NoOptimise: true}).Graphs[0]
			// The index is a stream, so any carry passes a frontier on.
			if hasRing := min(count(g, ir.Carry), 1); hasRing != test.rings || count(g, ir.Stream) != 1 {
				t.Errorf("%d carries and %d streams; want a ring: %d", count(g, ir.Carry), count(g, ir.Stream), test.rings)
			}
		})
	}
}

func TestDistanceBeyondTheLastIterationMakesNoRing(t *testing.T) {
	for _, test := range []struct {
		repeats              string
		step, distance, ring int
	}{
		{"slt i64 %next, 64", 1, 64, 0}, {"slt i64 %next, 64", 1, 63, 1},
		{"ne i64 %i, 64", 1, 65, 0}, {"ne i64 %i, 64", 1, 64, 1},
		{"sle i64 %next, 64", 3, 66, 0}, {"sle i64 %next, 64", 3, 63, 1},
		{"sgt i64 %next, -11", -2, -12, 0}, {"sgt i64 %next, -11", -2, -10, 1},
	} {
		text := strings.Replace(copyLoop(fmt.Sprint("add i64 %i, ", test.distance), test.step), "slt i64 %next, %n", test.repeats, 1)
		if carries := count(lower(t, text, lowering.Options{}).Graphs[0], ir.Carry); min(carries, 1) != test.ring {
			t.Errorf("%+v: %d carries", test, carries)
		}
	}
}

func TestUnrolledIterationsStayIndependent(t *testing.T) {
	g := lower(t, copyLoop("add i64 %i, 0", 1), lowering.Options{Unroll: 4}).Graphs[0]
	// Four iterations side by side, and one in the loop for the remainder.
	if stores, carries := count(g, ir.Store), count(g, ir.Carry); stores != 5 || carries != 0 {
		t.Errorf("%d stores and %d carries, want 5 and 0", stores, carries)
	}
}

func TestStackSlotsBecomeEdges(t *testing.T) {
	kernel := lower(t, `
define i32 @kernel(i32 %x, i64 %i) {
  %pair = alloca [2 x i32]
  %array = alloca [8 x i32]
  %second = getelementptr i32, ptr %pair, i64 1
  store i32 %x, ptr %second
  %y = load i32, ptr %second
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 %y, ptr %element
  ret i32 %y
}`, lowering.Options{})
	locals := slices.DeleteFunc(kernel.Host.Registers, func(b ir.Binding) bool { return b.Kind != ir.Local })
	g := kernel.Graphs[0]
	if len(locals) != 1 || locals[0].Value != 32 || count(g, ir.Load) != 0 || count(g, ir.Store) != 1 {
		t.Errorf("locals %v, %d loads, %d stores; want only the indexed array in memory", locals, count(g, ir.Load), count(g, ir.Store))
	}
}

func TestRefusalsGiveTheLineAndTheReason(t *testing.T) {
	const frame = "define void @kernel(ptr %p, i64 %n) {\n  BODY\n  ret void\n}\n" +
		"declare i32 @puts(ptr)\ndefine void @helper() {\n  call void @kernel(ptr null, i64 0)\n  ret void\n}"
	for _, test := range []struct {
		body, reason string
		line         int32
	}{
		{"%r = call i32 @puts(ptr %p)", "calls puts", 2},
		{"call void @helper()", "kernel calls helper calls kernel", 7},
		{"call void %p()", "through a pointer", 2},
		{"store ptr @puts, ptr %p\n%r = call i32 %p(ptr null)", "as at test.ll:3, may reach any function", 3},
		{`call void asm sideeffect "cpuid", ""()`, "assembly", 2},
	} {
		_, err := tryLower(t, strings.Replace(frame, "BODY", test.body, 1), lowering.Options{})
		_, refused := errors.AsType[*lowering.Refusal](err)
		located, _ := errors.AsType[*ir.Error](err)
		if !refused || located == nil || located.Pos.Line != test.line || !strings.Contains(err.Error(), test.reason) {
			t.Errorf("%s: got %v, want a refusal at line %d with %q", test.body, err, test.line, test.reason)
		}
	}
}
