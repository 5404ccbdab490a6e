package tests

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/explore"
	"github.com/weft/weft/tests/testenv"
)

// stmState holds a value for each node of the tree in testdata/stm/history.c.
type stmState [7]int

// stmOperation reads some nodes and, unless written is 0, gives them all that value.
type stmOperation struct {
	seen    map[int]int
	written int
}

func stmModel() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return stmState{} },
		Step: func(before, input, _ any) (bool, any) {
			state, operation := before.(stmState), input.(stmOperation)
			for node, value := range operation.seen {
				if state[node] != value {
					return false, before
				}
				if operation.written != 0 {
					state[node] = operation.written
				}
			}
			return true, state
		},
	}
}

func parseSTMHistory(t *testing.T, text string) (history []porcupine.Operation) {
	t.Helper()
	for line := range strings.Lines(text) {
		var numbers []int
		for field := range strings.FieldsSeq(line) {
			numbers = append(numbers, testenv.Must(strconv.Atoi(field))(t))
		}
		operation := stmOperation{seen: map[int]int{}, written: numbers[3]}
		for pair := range slices.Chunk(numbers[4:], 2) {
			operation.seen[pair[0]] = pair[1]
		}
		history = append(history, porcupine.Operation{
			ClientId: numbers[0], Call: int64(numbers[1]), Return: int64(numbers[2]), Input: operation,
		})
	}
	return history
}

func overlaps(history []porcupine.Operation) (count int) {
	for _, operation := range history {
		if operation.Return > operation.Call+1 {
			count++
		}
	}
	return count
}

func TestSTMHistoriesAreLinearizable(t *testing.T) {
	t.Parallel()
	const recorder = "testdata/stm/history.c"
	program := loadSTM(t, stmDir, recorder)
	runs := []runtime.Options{{On: runtime.CGRA}}
	seeds := uint64(4)
	if *stmFull {
		seeds = 100
	}
	for _, seed := range thinned(seedsBelow(seeds)) {
		runs = append(runs, runtime.Options{On: runtime.DFG, Memory: consistency.Weak, Seed: seed + 1})
	}
	var overlapping, operations int
	for _, options := range runs {
		text, _ := runSTM(t, program, options, fmt.Sprint(options.Seed))
		history := parseSTMHistory(t, text)
		if !porcupine.CheckOperations(stmModel(), history) {
			t.Fatalf("on %s with seed %d, this history is not linearizable:\n%s", options.On, options.Seed, text)
		}
		overlapping += overlaps(history)
		operations += len(history)
	}
	if overlapping <= operations/4 {
		t.Errorf("only %d of %d operations overlap another", overlapping, operations)
	}

	t.Run("but not with a planted fault", func(t *testing.T) {
		dir := plantInSTM(t, "transaction.c", " || current->version != transaction->base->version", "")
		text, _ := runSTM(t, loadSTM(t, dir, recorder), runtime.Options{On: runtime.Core}, "1")
		if porcupine.CheckOperations(stmModel(), parseSTMHistory(t, text)) {
			t.Errorf("single-node commits that overwrite each other pass:\n%s", text)
		}
	})
}

func checkSTM(t *testing.T, dir, name, defines string) *explore.Result {
	t.Helper()
	options := clang.Options{Clang: testenv.Clang(t), Defines: strings.Fields(defines), AsWritten: true}
	program := testenv.Must(clang.Load(t.Context(), []string{dir + "/check/" + name + ".c"}, options))(t)
	return testenv.Must(runtime.Check(t.Context(), program, runtime.CheckOptions{}))(t)
}

func TestSTMIsProved(t *testing.T) {
	t.Parallel()
	type proof struct{ program, defines string }
	proofs := []proof{{"commit_against_bundle", ""}, {"snapshot_against_reuse", ""}}
	if *stmFull {
		proofs = append(proofs, proof{"commit_against_bundle", "LEVELS=3"}, proof{"commit_against_bundle", "BUNDLED=1 RETRIES=1"})
	}
	for _, p := range thinned(proofs) {
		result := checkSTM(t, stmDir, p.program, p.defines)
		if result.Verdict() != explore.OK || !result.Complete {
			t.Errorf("%v: %+v", p, result)
		}
		t.Logf("%v: %d executions", p, result.Executions)
	}
}

func TestSTMPlantedFaultsAreFound(t *testing.T) {
	t.Parallel()
	for _, fault := range []struct {
		name, program      string
		file, right, wrong string
		want               []explore.Verdict
	}{
		{
			name: "a bundle skips the children that already refer", program: "commit_against_bundle",
			file: "protocol.c", right: "status = refer(l, node->children[i]);",
			wrong: "if (seen(l->thread, node->children[i])->packet) status = refer(l, node->children[i]);",
			want:  []explore.Verdict{explore.Assert},
		},
		{
			name: "a swap does not release", program: "commit_against_bundle",
			file: "protocol.c", right: "memory_order_acq_rel", wrong: "memory_order_acquire",
			want: []explore.Verdict{explore.Race},
		},
		{
			name: "a launch has no fence after its pin", program: "snapshot_against_reuse",
			file: "reclaim.h", right: "atomic_thread_fence(memory_order_seq_cst);", wrong: "",
			want: []explore.Verdict{explore.Race, explore.Assert},
		},
	} {
		t.Run(fault.name, func(t *testing.T) {
			result := checkSTM(t, plantInSTM(t, fault.file, fault.right, fault.wrong), fault.program, "")
			if !slices.Contains(fault.want, result.Verdict()) {
				t.Errorf("want one of %v, got %+v", fault.want, result)
			}
		})
	}
}

func TestSTMFenceQuadrants(t *testing.T) {
	for fences, want := range map[string]struct {
		observation string
		executions  uint64
	}{
		"both":    {"Never", 3},
		"highest": {"Sometimes", 4},
		"peer":    {"Sometimes", 4},
		"neither": {"Sometimes", 4},
	} {
		test := readLitmus(t, stmDir+"/check", "fence_"+fences)
		got := testenv.Must(runtime.CheckLitmus(t.Context(), test, runtime.CheckOptions{}))(t)
		if !got.Complete || got.Race || got.Observation() != want.observation || got.Executions != want.executions {
			t.Errorf("%s: got %d executions and\n%swant %+v", fences, got.Executions, got.StateReport(), want)
		}
	}
}
