package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/tests/internal/randprog"
	"github.com/weft/weft/tests/testenv"
)

func readJSON[T any](t testing.TB, path string) (decoded T) {
	t.Helper()
	if err := json.Unmarshal(testenv.Must(os.ReadFile(path))(t), &decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}

func loadAsWritten(t testing.TB, compiler, path string) *ssa.Program {
	t.Helper()
	return testenv.Must(clang.Load(t.Context(), []string{path}, clang.Options{Clang: compiler, AsWritten: true}))(t)
}

func expectVerdict(t *testing.T, compiler, path, want string) {
	t.Run(filepath.Base(path), func(t *testing.T) {
		t.Parallel()
		result := testenv.Must(runtime.Check(t.Context(), loadAsWritten(t, compiler, path), runtime.CheckOptions{}))(t)
		if result.Verdict().String() != want || result.Complete != (want == "ok") {
			t.Errorf("want %s, got %+v", want, result)
		}
	})
}

func TestCheckFindsPlantedFaultsAndClearsTheirFixes(t *testing.T) {
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		for name, verdict := range readJSON[map[string]string](t, "testdata/racy/expected.json") {
			expectVerdict(t, compiler, "testdata/racy/"+name+".c", verdict)
			expectVerdict(t, compiler, "testdata/racy/"+name+".fixed.c", "ok")
		}
	})
}

func TestCheckOfLoopsHeapsAndWaits(t *testing.T) {
	stated := regexp.MustCompile(`Verdict: (\w+)`)
	for _, path := range testenv.Must(filepath.Glob("testdata/check/*.c*"))(t) {
		expectVerdict(t, testenv.Clang(t), path, string(stated.FindSubmatch(testenv.Must(os.ReadFile(path))(t))[1]))
	}
}

// demandOutput makes a random program abort unless it prints these numbers.
func demandOutput(program, output string) string {
	numbers := strings.Fields(output)
	return strings.NewReplacer(
		"call i32 (ptr, ...) @printf(ptr @format, ", "call i32 @demand(",
		"declare i32 @printf(ptr, ...)", fmt.Sprintf(`
@wanted = constant [%d x i32] [i32 %s]
@cursor = global ptr @wanted
declare void @abort()
define i32 @demand(i32 %%a, i32 %%b, i32 %%c, i32 %%d) {
  call void @compare(i32 %%a)
  call void @compare(i32 %%b)
  call void @compare(i32 %%c)
  call void @compare(i32 %%d)
  ret i32 0
}
define void @compare(i32 %%got) {
  %%at = load ptr, ptr @cursor
  %%next = getelementptr i32, ptr %%at, i64 1
  store ptr %%next, ptr @cursor
  %%want = load i32, ptr %%at
  %%same = icmp eq i32 %%got, %%want
  br i1 %%same, label %%right, label %%wrong
wrong:
  call void @abort()
  unreachable
right:
  ret void
}`, len(numbers), strings.Join(numbers, ", i32 ")),
	).Replace(program)
}

func TestCheckComputesWhatTheHostCoreDoes(t *testing.T) {
	forSeeds(t, 100, func(t *testing.T, seed uint64) {
		text := randprog.Generate(seed, 3+int(seed%30))
		output, _ := run(t, link(t, text), runtime.Options{On: runtime.Core})
		check := func(output string) *explore.Result {
			return testenv.Must(runtime.Check(t.Context(), link(t, demandOutput(text, output)), runtime.CheckOptions{}))(t)
		}
		if result := check(output); !result.Complete || result.Executions != 1 {
			t.Errorf("got %+v", result)
		}
		if seed == 0 && check("1 "+output).Verdict() != explore.Assert {
			t.Error("other output passes too")
		}
	})
}
