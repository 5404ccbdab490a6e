package serial_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/llvm"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/serial"
)

var errSpun = errors.New("spun")

// script is a strand that logs actions and answers each read with its next value.
type script struct {
	sim.Strand
	values []uint64
	log    []string
}

func (s *script) Perform(action *sim.Action) (outcome sim.Outcome, err error) {
	s.log = append(s.log, fmt.Sprintf("%s %c", action.Kind, rune(action.Address)))
	if action.Kind != ir.Store && len(s.values) > 0 {
		outcome.Value, s.values = s.values[0], s.values[1:]
	}
	return outcome, nil
}

func (s *script) Spun(actions int, _ *sim.Site) error {
	s.log = append(s.log, fmt.Sprint("spun ", actions))
	return errSpun
}

// launch runs a kernel whose globals have their names for addresses.
func launch(t *testing.T, body string, values ...uint64) (log string, err error) {
	t.Helper()
	module, err := llvm.Parse("test.ll", []byte("@a = global i32 0\n@b = global i32 0\n@c = global i32 0\n"+
		"define void @kernel() {\nentry:\n"+body+"\ndone:\nret void\n}"))
	if err != nil {
		t.Fatal(err)
	}
	program, err := llvm.Link(module)
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := lowering.Lower(t.Context(), program, 0, lowering.Options{})
	if err != nil {
		t.Fatal(err)
	}
	schedule, err := serial.NewSchedule(kernel.Graphs[0])
	if err != nil {
		t.Fatal(err)
	}
	var params []uint64
	for _, param := range kernel.Graphs[0].Params {
		params = append(params, uint64(param.Name[0]))
	}
	strand := &script{values: values}
	_, err = schedule.NewEngine(strand, nil, 100).Launch(t.Context(), params, nil)
	return strings.Join(strand.log, ", "), err
}

// whileZero repeats some instructions while they make %v zero.
func whileZero(instructions string) string {
	return "br label %loop\nloop:\n" + instructions + "\n%zero = icmp eq i32 %v, 0\nbr i1 %zero, label %loop, label %done"
}

func TestIndependentAccessesKeepSourceOrder(t *testing.T) {
	const nest = `br label %outer
outer:
  %i = phi i32 [0, %entry], [%next, %latch]
  %skip = load i32, ptr @a
  %enter = icmp eq i32 %skip, 0
  br i1 %enter, label %inner, label %latch
inner:
  %more = load i32, ptr @b
  %again = icmp ne i32 %more, 0
  store i32 1, ptr @c
  br i1 %again, label %inner, label %latch
latch:
  store i32 2, ptr @a
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 2
  br i1 %go, label %outer, label %done`
	const want = "load a, load b, store c, load b, store c, store a, load a, store a"
	if got, err := launch(t, nest, 0, 1, 0, 1); got != want || err != nil {
		t.Errorf("got %s (%v)\nwant %s", got, err, want)
	}
}

func TestOnlyIterationsThatChangeNothingSpin(t *testing.T) {
	for name, c := range map[string]struct {
		loop   string
		values []uint64
		want   string // the end of the log
		err    error
	}{
		"loads":          {"%w = load i32, ptr @b\n%v = load atomic i32, ptr @a acquire, align 4", nil, "load b, load a, spun 2", errSpun},
		"no repeat":      {"%v = load atomic i32, ptr @a acquire, align 4", []uint64{1}, "load a", nil},
		"same value":     {"%v = atomicrmw xchg ptr @a, i32 0 acquire", nil, "atomic_rmw a, spun 1", errSpun},
		"another value":  {"%v = atomicrmw xchg ptr @a, i32 1 acquire", []uint64{0, 0, 1}, "atomic_rmw a, atomic_rmw a", nil},
		"store":          {"store i32 1, ptr @b\n%v = load i32, ptr @a", nil, "load a", sim.ErrCycleLimit},
		"settling value": {"%v = phi i32 [0, %entry], [%w, %loop]\n%w = load i32, ptr @a", []uint64{5, 5}, "load a, load a", nil},
	} {
		if got, err := launch(t, whileZero(c.loop), c.values...); !strings.HasSuffix(got, c.want) || !errors.Is(err, c.err) {
			t.Errorf("%s: got %s (%v), want %s (%v)", name, got, err, c.want, c.err)
		}
	}
}
