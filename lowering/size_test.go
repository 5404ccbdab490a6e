package lowering_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/weft/weft/lowering"
)

// repeated writes line count times, with # as the number of each and #+1 as the next.
func repeated(count int, line string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("#+1", fmt.Sprint(i+1), "#", fmt.Sprint(i)).Replace(line) + "\n")
	}
	return text.String()
}

func kernelOf(body string) string {
	return "define void @kernel(ptr %p, i64 %n) {\nentry:\n" + body + "ret void\n}"
}

func TestMemoryGrowsInProportionToTheEffects(t *testing.T) {
	allocated := func(stores int) uint64 {
		program, id := link(t, kernelOf(repeated(stores, "store i32 #, ptr %p")))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if _, err := lowering.Lower(t.Context(), program, id, lowering.Options{}); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return (after.TotalAlloc - before.TotalAlloc) / uint64(stores)
	}
	if few, many := allocated(4_000), allocated(32_000); many > few*3/2 {
		t.Errorf("a store takes %d bytes among few, but %d among many", few, many)
	}
}

func nestedLoops(depth int) string {
	var latches strings.Builder
	for i := depth - 1; i >= 0; i-- {
		fmt.Fprintf(&latches, "br i1 %%c, label %%head%d, label %%after%[1]d\nafter%[1]d:\n", i)
	}
	return kernelOf("%c = icmp eq i64 %n, 0\n" + repeated(depth, "br label %head#\nhead#:") + latches.String())
}

func TestGrowthPastTheLimitsIsRefused(t *testing.T) {
	longLoop := strings.Replace(copyLoop("add i64 %i, 0", 1), "  %index", repeated(8000, "store i32 #, ptr %a")+"  %index", 1)
	// Each path leaves for a block of its own, and none can go there before all have left.
	const paths = 1100
	ladder := repeated(paths, "%c# = icmp eq i64 %n, #\nbr i1 %c#, label %late#, label %test#\ntest#:") +
		"br label %late0\n" + repeated(paths, "late#:\nstore i32 #, ptr %p\nbr label %late#+1") + fmt.Sprintf("late%d:\n", paths)
	for want, text := range map[string]string{
		"nest more than 2000 deep":                               nestedLoops(2001),
		"more than 4194304 blocks":                               nestedLoops(30_000),
		"unrolled 64 times, kernel has more than 500000":         longLoop,
		"nested branches and loops, kernel has more than 500000": kernelOf(ladder),
	} {
		_, err := tryLower(t, text, lowering.Options{Unroll: 64})
		if _, refused := errors.AsType[*lowering.Refusal](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal with %q", err, want)
		}
	}
}

// countdown is a context that ends once it has been asked so often.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationAtAnyPointIsNoRefusal(t *testing.T) {
	program, id := link(t, copyLoop("zext i32 %x to i64", 1))
	for checks := 0; ; checks++ {
		ctx := &countdown{t.Context(), checks}
		_, err := lowering.Lower(ctx, program, id, lowering.Options{Unroll: 2, Largest: lowering.Size{Actors: 6}})
		if ctx.left >= 0 && err == nil {
			return
		}
		if _, refused := errors.AsType[*lowering.Refusal](err); refused || !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled after %d checks: got %v", checks, err)
		}
	}
}

// The passes find that the flag stays false, and so drop the only call to a function that is kept apart.
func TestACalleeWhoseCallsAreDroppedIsLeftOut(t *testing.T) {
	text := "define void @large(ptr %p) {\n" + strings.Repeat("store volatile i32 1, ptr %p\n", 11_000) + `ret void
}
define void @kernel(ptr %p, i32 %n, i1 %clear) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %latch]
  %flag = phi i1 [false, %entry], [%kept, %latch]
  br i1 %flag, label %call, label %latch
call:
  call void @large(ptr %p)
  br label %latch
latch:
  store i32 %i, ptr %p
  %kept = select i1 %clear, i1 false, i1 %flag
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}`
	if kernel := lower(t, text, lowering.Options{Unroll: 2}); len(kernel.Graphs) != 1 {
		t.Errorf("there are %d graphs", len(kernel.Graphs))
	}
}
