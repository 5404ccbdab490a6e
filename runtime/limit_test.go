package runtime

import (
	"errors"
	"fmt"
	"testing"

	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/sim"
)

// repeatedLaunches sleeps for a second, and then calls a loop of some iterations so many times.
const repeatedLaunches = `
@cell = global i32 0
declare i32 @sleep(i32)

define void @kernel(i32 %%n) {
entry:
  br label %%loop
loop:
  %%i = phi i32 [0, %%entry], [%%next, %%loop]
  store i32 %%i, ptr @cell
  %%next = add i32 %%i, 1
  %%more = icmp ult i32 %%next, %%n
  br i1 %%more, label %%loop, label %%done
done:
  ret void
}

define i32 @main() {
entry:
  call i32 @sleep(i32 1)
  br label %%loop
loop:
  %%i = phi i32 [0, %%entry], [%%next, %%loop]
  call void @kernel(i32 %d)
  %%next = add i32 %%i, 1
  %%more = icmp ult i32 %%next, %d
  br i1 %%more, label %%loop, label %%done
done:
  ret i32 0
}`

// The real bound takes minutes to reach, so the test lowers it.
func TestTheDefaultBoundCountsOnlyTheCyclesOfKernels(t *testing.T) {
	const bound = 5000
	for _, on := range []Target{DFG, CGRA} {
		for _, test := range []struct {
			iterations, calls int
			want              error
		}{{10, 10, nil}, {2 * bound, 1, sim.ErrCycleLimit}, {10, bound, sim.ErrCycleLimit}} {
			err := runWithBound(t, fmt.Sprintf(repeatedLaunches, test.iterations, test.calls), on, bound)
			if !errors.Is(err, test.want) {
				t.Errorf("%d calls of %d iterations on %s: got %v, want %v", test.calls, test.iterations, on, err, test.want)
			}
		}
	}
}

func runWithBound(t *testing.T, text string, on Target, bound uint64) error {
	module, err := llvm.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	program, err := llvm.Link(module)
	if err != nil {
		t.Fatal(err)
	}
	options, err := Options{On: on, NoOptimise: true}.withDefaults()
	if err != nil {
		t.Fatal(err)
	}
	_, err = newLimitedSession(options, launch.Limit{Cycles: bound, KernelsOnly: true}).run(t.Context(), program)
	return err
}
