package clang_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/tests/testenv"
)

const hintedSource = `struct P { int a; float b; };
static inline void copy(float *restrict to, const float *restrict from) {
  float value = *from;
  *to = value;
}
void kernel(float *a, float *b, int *at, struct P *p, struct P *q, char *bytes, int n) {
#pragma nounroll
  for (int i = 0; i < n; i++) a[i] = b[i];
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++) a[at[i]] += b[i];
#pragma omp simd
  for (int i = 0; i < n; i++) a[at[i]] *= b[i];
  for (int i = 0; i < n; i++) {
#pragma clang fp reassociate(on)
    copy(a + i, b + i);
    p[i].a = i;
    q[i].b = i + 0.5f;
    bytes[i] = 0;
    at[i] = 1;
  }
}
`

// hints are those of hintedSource, by line.
type hints struct {
	loops    map[int32]*ssa.Loop
	accesses map[int32]*ssa.Aliasing
	fastMath map[int32]ssa.FastMath
	declared []ssa.AliasScope
}

func hintsOf(f *ssa.Func) hints {
	found := hints{loops: map[int32]*ssa.Loop{}, accesses: map[int32]*ssa.Aliasing{}, fastMath: map[int32]ssa.FastMath{}}
	for _, block := range f.Blocks {
		if loop := block.Exit.Loop; loop != nil {
			found.loops[loop.Pos.Line] = loop
		}
		found.declared = append(found.declared, block.Declares...)
		for _, instr := range block.Instrs {
			if instr.Kind == ssa.Load || instr.Kind == ssa.Store {
				found.accesses[instr.Pos.Line] = instr.Aliasing
			}
			found.fastMath[instr.Pos.Line] |= instr.FastMath
		}
	}
	return found
}

func TestHintsReachTheProgram(t *testing.T) {
	for _, name := range []string{"clang-14", "clang-19", "clang-22"} {
		t.Run(name, func(t *testing.T) {
			options := clang.Options{Clang: testenv.Tool(t, name)}
			inDirectoryWith(t, map[string]string{"hints.c": hintedSource})
			found := hintsOf(function(t, load(t, options, "hints.c"), "kernel"))
			checkLoopHints(t, found)
			checkAliasHints(t, found)
			if found.fastMath[17] != ssa.Reassociate || found.fastMath[10] != 0 {
				t.Errorf("fast-math flags by line: %v", found.fastMath)
			}
		})
	}
}

func checkLoopHints(t *testing.T, found hints) {
	t.Helper()
	if lines := slices.Sorted(maps.Keys(found.loops)); !slices.Equal(lines, []int32{8, 10, 12, 13}) {
		t.Fatalf("loops at lines %v", lines)
	}
	for line, loop := range found.loops {
		parallel := line == 10 || line == 12
		if loop.NoUnroll != (line == 8) || loop.Vectorize != parallel {
			t.Errorf("line %d: %+v", line, loop)
		}
		for other, access := range found.accesses {
			if loop.Covers(access) != (parallel && other == line) {
				t.Errorf("the loop at line %d is wrong about the access at line %d", line, other)
			}
		}
	}
}

func checkAliasHints(t *testing.T, found hints) {
	t.Helper()
	const float, intField, floatField, char, integer = 8, 16, 17, 18, 19
	for pair, want := range map[[2]int32]bool{
		{intField, floatField}: true, {intField, float}: true, {integer, floatField}: true, {integer, float}: true,
		{intField, integer}: false, {float, floatField}: false, {char, floatField}: false, {float, char}: false,
		{intField, intField}: false,
	} {
		if ssa.SeparateByType(found.accesses[pair[0]], found.accesses[pair[1]]) != want {
			t.Errorf("lines %v: separate by type is not %v", pair, want)
		}
	}
	from, to := found.accesses[3], found.accesses[4]
	declared := func(scope ssa.AliasScope) bool { return slices.Contains(found.declared, scope) }
	if !ssa.SeparateByScope(from, to, declared) {
		t.Error("the restrict parameters of an inlined call are not separate")
	}
	if ssa.SeparateByScope(from, to, func(ssa.AliasScope) bool { return false }) || ssa.SeparateByScope(to, to, declared) ||
		ssa.SeparateByScope(to, found.accesses[float], declared) {
		t.Error("a scope promises too much")
	}
}

func TestLoopsThatClangWidensSaySo(t *testing.T) {
	for _, name := range []string{"clang-14", "clang-19", "clang-22"} {
		options := clang.Options{Clang: testenv.Tool(t, name)}
		inDirectoryWith(t, map[string]string{"wide.c": `void kernel(int *a, int n) {
#pragma unroll 4
  for (int i = 0; i < n; i++) a[i] ^= i;
#pragma clang loop vectorize_width(4) interleave_count(2)
  for (int i = 0; i < n; i++) a[i] *= i;
}`})
		var widths []int
		for _, block := range function(t, load(t, options, "wide.c"), "kernel").Blocks {
			if loop := block.Exit.Loop; loop != nil {
				widths = append(widths, loop.Width)
			}
		}
		// Each has a remainder.
		if slices.Sort(widths); !slices.Equal(widths, []int{0, 0, 4, 8}) {
			t.Errorf("%s: the widths are %v", name, widths)
		}
	}
}
