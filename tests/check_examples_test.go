package tests

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/audit"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/tests/testenv"
)

// The lock-free examples pass, and fail without what they need. The trace of each failure must be valid.
func TestLockFreeExamplesNeedTheirOrderings(t *testing.T) {
	compiler := testenv.Clang(t)
	for name, weakenings := range map[string][][2]string{
		"ring.c": {
			{"&ring.head, memory_order_acquire", "&ring.head, memory_order_relaxed"},
			{"tail + 1, memory_order_release", "tail + 1, memory_order_relaxed"},
		},
		"deque.c": {
			{"(memory_order_seq_cst); /* either", "(memory_order_acq_rel); /*"},
			{"atomic_thread_fence(memory_order_release);", ""},
			{"&current, memory_order_acquire", "&current, memory_order_relaxed"},
		},
		"queue.c": {
			{"(memory_order_seq_cst); /* either", "(memory_order_acq_rel); /*"},
			{"hazards[slot], memory_order_acquire", "hazards[slot], memory_order_relaxed"},
			{"to, memory_order_release", "to, memory_order_relaxed"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := "../examples/lockfree/" + name
			if result := testenv.Must(runtime.Check(t.Context(), loadAsWritten(t, compiler, path), runtime.CheckOptions{}))(t); result.Verdict() != explore.OK {
				t.Fatalf("got %s: %v", result.Verdict(), result.Fault)
			}
			source, weakened := string(testenv.Must(os.ReadFile(path))(t)), filepath.Join(t.TempDir(), name)
			for _, edit := range weakenings {
				if err := os.WriteFile(weakened, []byte(strings.Replace(source, edit[0], edit[1], 1)), 0o600); err != nil {
					t.Fatal(err)
				}
				var trace bytes.Buffer
				if testenv.Must(runtime.Check(t.Context(), loadAsWritten(t, compiler, weakened), runtime.CheckOptions{Trace: &trace}))(t).Fault == nil {
					t.Errorf("it passes without %s", edit[0])
				} else if err := testenv.Must(audit.Load(t.Context(), "trace", &trace))(t).Validate(t.Context()); err != nil {
					t.Errorf("without %s: %v", edit[0], err)
				}
			}
		})
	}
}
