package llvm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/tests/testenv"
)

func Example() {
	module, err := llvm.Parse("field.ll", []byte(`
		define i64 @get(ptr noalias %rows, i32 %i) {
			%odd = or disjoint i32 %i, 1
			%index = zext nneg i32 %odd to i64
			%field = getelementptr {i8, [4 x i64]}, ptr %rows, i64 %index, i32 1, i64 2
			%pair = load <2 x i64>, ptr %field
			%second = extractelement <2 x i64> %pair, i32 1
			ret i64 %second
		}`))
	if err != nil {
		panic(err)
	}
	program, err := llvm.Link(module)
	if err != nil {
		panic(err)
	}
	fmt.Print(program.Funcs[0])
	// Output:
	// func get(v0 ptr noalias, v1 i32) i64
	// b0:
	//   v3 i32 = add nsw nuw v1, 1
	//   v4 i64 = sext v3
	//   v7 ptr = index v0, v4, 40
	//   v10 ptr = index v7, 24, 1
	//   v11 i64 = load v10
	//   v13 ptr = index v10, 8, 1
	//   v14 i64 = load v13
	//   return v14
}

func readSample(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/corners.ll")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestRareInstructionsAgreeWithNativeBuild(t *testing.T) {
	executable := filepath.Join(t.TempDir(), "native")
	output(t, testenv.Tool(t, "clang-19"), "-w", "testdata/corners.ll", "-o", executable)
	if got, want := run(t, link(t, readSample(t))), string(output(t, executable)); got != want {
		t.Errorf("printed\n%s\nnot\n%s", got, want)
	}
}

func TestLineEndingsAndByteOrderMarkChangeNothing(t *testing.T) {
	clean := readSample(t)
	dirty := "\uFEFF" + strings.ReplaceAll(strings.TrimRight(clean, "\n"), "\n", "\r\n")
	if !reflect.DeepEqual(link(t, clean), link(t, dirty)) {
		t.Error("the programs differ")
	}
}

func instrsOf(f *ssa.Func) []ssa.Instr {
	var instrs []ssa.Instr
	for _, block := range f.Blocks {
		instrs = append(instrs, block.Instrs...)
	}
	return instrs
}

func TestAtomicsKeepTheirContracts(t *testing.T) {
	single := ir.Scope{Kind: ir.SingleThreadScope}
	for code, want := range map[string]ir.Contract{
		"load volatile i8, ptr %p":                            ir.Plain{Volatile: true},
		"load atomic volatile i32, ptr %p unordered, align 8": ir.Atomic{Ordering: ir.Unordered, Alignment: 8, Volatile: true},
		"store atomic <2 x i16> zeroinitializer, ptr %p release, align 4": ir.Atomic{
			Ordering: ir.Release, Alignment: 4, Granularity: ir.WholePayload,
		},
		`atomicrmw usub_sat ptr %p, i16 1 syncscope("singlethread") acq_rel`: ir.RMW{
			Kind: ir.RMWUSubSat, Access: ir.Atomic{Ordering: ir.AcqRel, Scope: single, Alignment: 2},
		},
		"cmpxchg weak volatile ptr %p, ptr null, ptr %p seq_cst acquire, align 16": ir.CompareExchange{
			Success: ir.SeqCst, Failure: ir.Acquire, Alignment: 16, Weak: true, Volatile: true,
		},
		`fence syncscope("singlethread") acquire`: ir.FenceContract{Ordering: ir.Acquire, Scope: single},
	} {
		instrs := instrsOf(link(t, body(code)).Funcs[0])
		if len(instrs) != 1 || instrs[0].Contract != want {
			t.Errorf("%s gave %+v", code, instrs)
		}
	}
}

func TestLibraryCallsBecomeInstructions(t *testing.T) {
	program := link(t, `
		declare float @sqrtf(float)
		declare i64 @labs(i64)
		declare ptr @memset(ptr, i32, i64)
		declare i32 @pow(i32)
		define float @f(float %x, i64 %n, ptr %p) {
			%root = call float @sqrtf(float %x)
			%size = call i64 @labs(i64 %n)
			call ptr @memset(ptr %p, i32 257, i64 %size)
			call i32 @pow(i32 1)
			ret float %root
		}`)
	listing := program.Funcs[0].String()
	for _, want := range []string{"f32 = sqrt v0", "i64 = abs v1", "memset v2, 1, ", "call func1"} {
		if !strings.Contains(listing, want) {
			t.Errorf("no %q in\n%s", want, listing)
		}
	}
	if len(program.Funcs) != 2 {
		t.Errorf("%d functions, but only f and this unusual pow are needed", len(program.Funcs))
	}
}

func TestPositionsComeFromDebugInformationOrElseTheText(t *testing.T) {
	program := link(t, `define void @bare(ptr %p) {
			store i8 0, ptr %p
			ret void
		}
		define void @described(ptr %p) !dbg !1 {
			store i8 0, ptr %p, !dbg !3
			store i8 1, ptr %p, !dbg !4
			store atomic i8 2, ptr %p release, align 1, !dbg !4
			ret void
		}
		!0 = !DIFile(filename: "x.c", directory: ".")
		!1 = distinct !DISubprogram(name: "described", file: !0, line: 30, flags: DIFlagA | DIFlagB)
		!2 = distinct !DILexicalBlock(scope: !1, file: !0, line: 31)
		!3 = !DILocation(line: 32, column: 5, scope: !2)
		!4 = !DILocation(line: 0, scope: !2)`)
	var got []string
	for _, f := range program.Funcs {
		got = append(got, f.Pos.String())
		for _, instr := range instrsOf(f) {
			got = append(got, instr.Pos.String())
		}
	}
	if want := "a.ll:1 a.ll:2 x.c:30 x.c:32:5 x.c:32:5 x.c:31"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestUnsupportedCodeTrapsOnlyWhereItStands(t *testing.T) {
	for code, want := range map[string]string{
		"fptosi x86_fp80 zeroinitializer to i256":                  "between long double and i256",
		`call void asm "", "=*r,0"(ptr elementtype(i64) %p, i8 1)`: "input of another type",
		"fadd fp128 zeroinitializer, zeroinitializer":              "fp128 is not supported; use float or double",
		"fpext bfloat 0xR3F80 to float":                            "bfloat is not supported",
		`call void asm "hlt", ""()`:                                "inline assembly is not supported",
		`call double asm "", "=r,0"(i64 1)`:                        "input of another type",
		"getelementptr <8 x i1>, ptr %p, i8 0, i8 1":               "have no addresses",
		"call void @llvm.x86.mystery()":                            "llvm.x86.mystery is not supported",
		"load atomic i256, ptr %p seq_cst, align 32":               "128 bits",
		"call void @f(double 1.0)":                                 "passes [f64], but it takes [ptr]",
	} {
		f := link(t, body(code+"\nbr label %after\nafter:")+"declare void @llvm.x86.mystery()").Funcs[0]
		exit := f.Blocks[0].Exit
		if len(f.Blocks) != 1 || !exit.Unsupported || !strings.Contains(exit.Reason, want) || exit.Pos.Line != 2 {
			t.Errorf("%s gave, at %s,\n%s", code, exit.Pos, f)
		}
	}
}

func TestWideDivisionFaults(t *testing.T) {
	for code, want := range map[string]string{
		"urem i200 7, 0": "division by zero",
		"sdiv i128 -170141183460469231731687303715884105728, -1": "overflows",
	} {
		_, err := tryRun(t, link(t, "define i32 @main() {\n"+code+"\nret i32 0 }"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", code, err)
		}
	}
}

func TestFromLLIR(t *testing.T) {
	m := llir.NewModule()
	putchar := m.NewFunc("putchar", types.I32, llir.NewParam("", types.I32))
	cell := m.NewGlobalDef("cell", constant.NewInt(types.I32, 0x10000))
	entry := m.NewFunc("main", types.I32).NewBlock("")
	const ordering = enum.AtomicOrderingSequentiallyConsistent
	exchange := entry.NewCmpXchg(cell, constant.NewInt(types.I32, 0x10000), constant.NewInt(types.I32, 'a'), ordering, ordering)
	entry.NewAtomicRMW(enum.AtomicOpAdd, cell, entry.NewZExt(entry.NewExtractValue(exchange, 1), types.I32), ordering)
	entry.NewCall(putchar, entry.NewLoad(types.I32, cell))
	if _, err := llvm.FromLLIR(m); err == nil {
		t.Error("a block without a terminator was accepted")
	}
	entry.NewRet(constant.NewInt(types.I32, 0))
	module, err := llvm.FromLLIR(m)
	if err != nil {
		t.Fatal(err)
	}
	program, err := llvm.Link(module)
	if err != nil {
		t.Fatal(err)
	}
	if got := run(t, program); got != "b" {
		t.Errorf("printed %q", got)
	}
}

func benchmarkTexts(b *testing.B, measure func(b *testing.B, text []byte)) {
	for name, flags := range map[string][]string{"O0": {"-O0"}, "O3-debug": vectorising()} {
		text := []byte(emitText(b, testenv.Clang(b), "testdata/programs/integers.c", flags...))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			measure(b, text)
		})
	}
}

func BenchmarkParse(b *testing.B) {
	benchmarkTexts(b, func(b *testing.B, text []byte) {
		for b.Loop() {
			if _, err := llvm.Parse("a.ll", text); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkParseAndLink(b *testing.B) {
	benchmarkTexts(b, func(b *testing.B, text []byte) {
		for b.Loop() {
			link(b, string(text))
		}
	})
}

func TestHintsOfUnknownFormPromiseNothing(t *testing.T) {
	program := link(t, `
		define void @f(ptr %p, i64 %i) {
			%inside = getelementptr inbounds i32, ptr %p, i64 %i
			%anywhere = getelementptr i32, ptr %p, i64 %i
			store i32 0, ptr %inside, !tbaa !0, !alias.scope !4
			store float 0.0, ptr %anywhere, !tbaa !2, !noalias !5
			br label %spin
		spin:
			br label %spin, !llvm.loop !8
		}
		!0 = !{!1, !1, i64 0}
		!1 = !{!"its own parent", !1, i64 0}
		!2 = !{!3, !3, i64 0}
		!3 = !{!"root"}
		!4 = !{!6, !{!"inline", !7}}
		!5 = !{!6}
		!6 = distinct !{!6, !7}
		!7 = distinct !{!7}
		!8 = distinct !{!8, !9, null}
		!9 = !{!"llvm.loop.unroll.disable"}`)
	f := program.Funcs[0]
	instrs := instrsOf(f)
	if !instrs[0].InBounds || instrs[1].InBounds {
		t.Errorf("inbounds is misplaced:\n%s", f)
	}
	first, second := instrs[2].Aliasing, instrs[3].Aliasing
	if ssa.SeparateByType(first, second) || ssa.SeparateByScope(first, second, func(ssa.AliasScope) bool { return true }) {
		t.Error("the stores count as separate")
	}
	if loop := f.Blocks[1].Exit.Loop; loop == nil || loop.NoUnroll {
		t.Errorf("the loop is %+v", loop)
	}
}
