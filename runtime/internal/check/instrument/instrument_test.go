package instrument

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime/internal/ssaedit"
	"github.com/weft/weft/tests/testenv"
)

func simplified(t *testing.T, compiler, path string) *ssa.Program {
	t.Helper()
	program, err := clang.Load(t.Context(), []string{path}, clang.Options{Clang: compiler, AsWritten: true})
	if err != nil {
		t.Fatal(err)
	}
	simple := Simplify(program)
	if err := ssa.Check(simple); err != nil {
		t.Fatal(err)
	}
	return simple
}

func TestSimplifiedCppIsWellFormed(t *testing.T) {
	simplified(t, testenv.Clang(t), "../../../../examples/cpp/totals.cpp")
}

const loops = `#include <sched.h>
#include <stdatomic.h>
struct node { struct node *next; };
_Atomic(struct node *) top;
atomic_int word;
int table[9];
struct pace { int spins; };
static void relax(struct pace *p) { if (p->spins++ > 9) sched_yield(); }

void counted(void) { for (int i = 0; i < 9; i++) table[i] = word; }
void paced(void) { struct pace p = {0}; while (!word) relax(&p); }
int tallied(void) { int spins = 0; while (!word) spins++; return spins; }
void doubled(void) { int old = word; while (!atomic_compare_exchange_weak(&word, &old, 2 * old)) {} }
void pushed(struct node *n) { struct node *old = top; do n->next = old; while (!atomic_compare_exchange_weak(&top, &old, n)); }
void noted(void) { int old = word; while (!atomic_compare_exchange_weak(&word, &old, 2 * old)) table[0] = 1; }
void inverted(void) { int old = word; while (atomic_compare_exchange_weak(&word, &old, 2 * old)) {} }
`

func TestLoopsAreAnnouncedWithWhatMatters(t *testing.T) {
	const unannounced, retried = -1, -2
	path := filepath.Join(t.TempDir(), "loops.c")
	if err := os.WriteFile(path, []byte(loops), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.EachClang(t, func(t *testing.T, compiler string) {
		p := AddHooks(simplified(t, compiler, path))
		for name, want := range map[string]int{
			"counted": unannounced, "paced": 0, "tallied": 1, "doubled": retried, "pushed": retried, "noted": 1, "inverted": 1,
		} {
			id, _ := p.Func(name)
			f, carried := p.Funcs[id], unannounced
			hasLocal := ssaedit.HasInstr(f, func(instr *ssa.Instr) bool {
				switch callee, _ := ssaedit.Callee(f, instr); Hook(slices.Index(p.Hooks[:], callee)) {
				case Iterate:
					carried = len(instr.Args) - 2
				case Retry:
					carried = retried
				default:
				}
				return instr.Kind == ssa.Alloca
			})
			if carried != want || hasLocal {
				t.Errorf("%s carries %d values, want %d\n%s", name, carried, want, f)
			}
		}
	})
}
