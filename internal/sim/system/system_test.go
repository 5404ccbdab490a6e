package system_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/sim/system"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/tests/testenv"
)

func TestStoredConversation(t *testing.T) {
	r := testenv.OrPanic(start(t.Context(), consistency.Strong, system.Options{Command: []string{"sh", "testdata/replay.sh", "testdata/v1.txt"}}))
	defer r.Close()
	// Each action would take two cycles, were it not for the simulator.
	perform := func(strand sim.Strand, cycle uint64, a *sim.Action, want sim.Outcome) {
		t.Helper()
		r.now, a.Issued, a.Retires = cycle, cycle, cycle+2
		if strand != r.main {
			a.Site.Kernel = "kernel"
		}
		if got, err := strand.Perform(a); got != want || err != nil {
			t.Fatalf("%s in cycle %d gives %+v and %v, want %+v", a.Contract, cycle, got, err, want)
		}
	}
	crc, found, err := r.Attach("crc")
	if _, other, _ := r.Attach("uart"); !found || other || err != nil {
		t.Fatalf("crc is found: %t, %v; uart is found: %t", found, err, other)
	}
	data := r.allocate(16)
	if err := r.space.Write(data, []byte("weft")); err != nil {
		t.Fatal(err)
	}
	perform(r.main, 10, action("plain", data), sim.Outcome{Value: 0x74666577, Delay: 92})
	perform(r.main, 11, action("plain", data+4, 42), sim.Outcome{Delay: 92})

	child := testenv.OrPanic(r.main.Spawn(func(strand sim.Strand) error {
		perform(strand, 200, action("rmw add acq_rel align 4", data+8, 5), sim.Outcome{Delay: 14})
		perform(strand, 201, action("fence seq_cst", 0), sim.Outcome{Delay: 13})
		perform(strand, 220, action("cmpxchg weak release monotonic align 4", data+8, 5, 7), sim.Outcome{Value: 5, Success: true})
		return nil
	}, nil))
	testenv.OrPanic(r.main.Join(child, nil))
	perform(r.main, 300, action("cmpxchg seq_cst seq_cst align 4", data+8, 5, 9), sim.Outcome{Value: 7, Delay: 14})

	read := make([]byte, 12)
	done := testenv.OrPanic(r.main.(sim.Mover).Moved(400, data, 12, false))
	if err := r.space.Read(data, read); done != 401 || string(read) != "weft*\x00\x00\x00\x07\x00\x00\x00" || err != nil {
		t.Fatalf("%q is read by cycle %d: %v", read, done, err)
	}
	feed, result := action("plain volatile", crc, 0x34333231), action("plain volatile", crc+8)
	feed.MMIO, result.MMIO = true, true
	perform(r.main, 500, feed, sim.Outcome{Delay: 6})
	perform(r.main, 600, result, sim.Outcome{Value: 0x9be3e0a3, Delay: 10})
	if err := cmp.Or(r.space.Free(data, memory.Heap), r.End(700)); err != nil {
		t.Fatal(err)
	}
}

// scripted is a simulator whose memory peeks as zeros, and whose other answers are its arguments.
const scripted = `read -r hello; echo "$hello"
while read -r verb first second rest; do
	case $verb in
	peek) printf "bytes %0$((2 * second))d\n" 0 ;;
	load | store | rmw | cmpxchg | fence | range) printf '%b\n' "$1"; shift ;;
	esac
done`

// step is an action of thread 0, or of thread 1 which is not ordered with it, and its answer.
type step struct {
	thread sim.ThreadID
	action *sim.Action
	answer string
}

// x and y are the first allocations.
const x, y = 1 << 32, 2 << 32

const (
	relaxed = "atomic monotonic align 4"
	add     = "rmw add monotonic align 4"
	swap    = "cmpxchg monotonic monotonic align 4"
)

// play returns the outcome of the last step, and fails if an earlier one does.
func play(t *testing.T, model consistency.Model, steps []step) (sim.Outcome, error) {
	t.Helper()
	command := []string{"sh", "-c", scripted, "scripted"}
	for _, s := range steps {
		command = append(command, s.answer)
	}
	r := testenv.OrPanic(start(t.Context(), model, system.Options{Command: command}))
	defer r.Close()
	r.allocate(8)
	r.allocate(8)
	testenv.OrPanic(r.main.Spawn(nil, nil))
	const cycle = 5
	last := steps[len(steps)-1]
	for _, s := range steps[:len(steps)-1] {
		if _, err := r.engine.Perform(s.thread, cycle, s.action); err != nil {
			t.Fatal(err)
		}
	}
	return r.engine.Perform(last.thread, cycle, last.action)
}

func TestMalformedAnswersAreRefused(t *testing.T) {
	load, atomic := action("plain", x), action(relaxed, x)
	for _, example := range []struct {
		action       *sim.Action
		answer, want string
	}{
		{load, "hello", `answers "load 1 5 0 0 host 0x100000000 4 plain" with "hello": the answer is done ID CYCLE VALUE, or wait`},
		{load, "done 1 6", "the answer is done ID CYCLE VALUE"},
		{load, "done 1 6 0 0", "the answer is done ID CYCLE VALUE"},
		{load, "done 1 6 -1", "the answer is done ID CYCLE VALUE"},
		{load, "done 1 6 0 from 0", "the answer is done ID CYCLE VALUE, or"},
		{load, "done 2 6 0", "the ID is 1"},
		{load, "done 1 5 0", "later than the request's"},
		{load, "wait 1 5", "later than the request's"},
		{load, "done 1 18446744073709551615 0", "at most 4294967296 after"},
		{load, "done 1 6 0x100000000", "fit in 4 bytes"},
		{load, strings.Repeat("x", 70_000), "at most 65536 bytes"},
		{load, "error no such  register", "the system simulator reports: no such register"},
		{atomic, "done 1 6 0 from", "VALUE [from ID]"},
		{action("plain", x, 1), "done 1 6 1", "the answer is done ID CYCLE, or"},
		{action(swap, x, 0, 1), "done 1 6 0", "swapped|failed"},
	} {
		_, err := play(t, consistency.Strong, []step{{0, example.action, example.answer}})
		expectError(t, err, example.want)
	}
}

func TestAnswersMayBeUntidy(t *testing.T) {
	for _, answer := range []string{`done 1 9 17\r`, `\n\r\n done  1\t0x9 0x11 `, "\ufeffdone 1 9 017"} {
		got, err := play(t, consistency.Strong, []step{{0, action("plain", x), answer}})
		if want := (sim.Outcome{Value: 17, Delay: 9}); got != want || err != nil {
			t.Errorf("%q gives %+v and %v", answer, got, err)
		}
	}
}

func TestAnswersAreHeldToTheMemoryModel(t *testing.T) {
	setX := step{0, action(relaxed, x, 1), "done 1 6"}
	publish := step{0, action("atomic release align 4", y, 1), "done 2 6"}
	staleX := func(id int) step { return step{1, action(relaxed, x), fmt.Sprintf("done %d 6 0 from 0", id)} }
	byteOfX := action("atomic monotonic align 1", x, 0)
	byteOfX.Type = arith.I8

	for name, example := range map[string]struct {
		model consistency.Model
		steps []step
		want  string // empty if the answers are legal
	}{
		"newest":           {steps: []step{setX, {1, action(relaxed, x), "done 2 6 1 from 1"}}},
		"lost write":       {steps: []step{setX, {1, action(relaxed, x), "done 2 6 0"}}, want: "reads 0x0, but the value of action 1 is 0x1"},
		"out of thin air":  {steps: []step{{0, action(add, x, 1), "done 1 6 7"}}, want: "reads 0x7, but the initial value is 0x0"},
		"lost update":      {steps: []step{{0, action(add, x, 1), "done 1 6 0"}, {1, action(add, x, 1), "done 2 6 0"}}, want: "reads 0x0"},
		"wrong success":    {steps: []step{{0, action(swap, x, 3, 4), "done 1 6 0 swapped"}}, want: "does not expect"},
		"wrong failure":    {steps: []step{{0, action(swap, x, 0, 4), "done 1 6 0 failed"}}, want: "fails on the 0x0 that it expects"},
		"spurious failure": {steps: []step{{0, action("cmpxchg weak monotonic monotonic align 4", x, 0, 4), "done 1 6 0 failed"}}},
		"plain overwrite":  {steps: []step{setX, {0, action("plain", x, 0), "done 2 6"}, {0, action(relaxed, x), "done 3 6 0"}}},
		"narrow overwrite": {steps: []step{setX, {0, byteOfX, "done 2 6"}, {0, action(relaxed, x), "done 3 6 0"}}},
		"stale but strong": {steps: []step{setX, staleX(2)}, want: "only weak memory allows"},

		"stale":                      {consistency.Weak, []step{setX, staleX(2)}, ""},
		"unknown source":             {consistency.Weak, []step{setX, {1, action(relaxed, x), "done 2 6 0 from 9"}}, "not among the object's last 64"},
		"backwards":                  {consistency.Weak, []step{setX, {1, action(relaxed, x), "done 2 6 1"}, staleX(3)}, "older than a write"},
		"stale after a relaxed flag": {consistency.Weak, []step{setX, publish, {1, action(relaxed, y), "done 3 6 1"}, staleX(4)}, ""},
		"stale after an acquire": {
			consistency.Weak, []step{setX, publish, {1, action("atomic acquire align 4", y), "done 3 6 1"}, staleX(4)}, "older than a write",
		},
		"stale and seq_cst": {
			consistency.Weak,
			[]step{{0, action("atomic seq_cst align 4", x, 1), "done 1 6"}, {1, action("atomic seq_cst align 4", x), "done 2 6 0 from 0"}},
			"older than a write",
		},
		"early store": {consistency.Weak, []step{setX, {1, action(relaxed, x, 2), "done 2 6 from 0"}, {1, action(relaxed, x), "done 3 6 1"}}, ""},
		"torn update": {
			consistency.Weak, []step{{0, action(add, x, 1), "done 1 6 0"}, {1, action(add, x, 1), "done 2 6 0 from 0"}}, "comes between an update",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := play(t, example.model, example.steps)
			if example.want != "" {
				expectError(t, err, "breaks the memory model")
				expectError(t, err, example.want)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestFaultsNeverReachTheSimulator(t *testing.T) {
	for want, faulty := range map[string]*sim.Action{
		"out-of-bounds 4-byte read":  action("plain", x+6),
		"out-of-bounds 4-byte write": action(add, x+8, 1),
		"null pointer":               action(relaxed, 0),
		"misaligned":                 action(relaxed, x+2),
	} {
		_, err := play(t, consistency.Strong, []step{{0, faulty, "error it was asked"}})
		expectError(t, err, want)
	}
}
