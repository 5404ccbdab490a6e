package verify_test

import (
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/mapping/verify"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// Slots of the stored sample.
const (
	start, stream, store, load     = 0, 2, 4, 8
	multiplyAdd, compare, demux    = 9, 10, 11
	mux, accumulator               = 13, 14
	carryA, carryB                 = 15, 16
	sync, lastLoad, staticSelector = 20, 22, 23
	result, ringBuffer             = 26, 29
)

// subject is a mapping of one graph that a test may change.
type subject struct {
	*witness.Mapping
	*witness.Configuration
}

func sample() *witness.Mapping {
	return testenv.OrPanic(mapping.Parse("sample.map", testenv.OrPanic(os.ReadFile("../testdata/absorbing_v1.map"))))
}

func copyOf(m *witness.Mapping) subject {
	original := m.Configurations[0]
	configurations := []witness.Configuration{{Slots: slices.Clone(original.Slots), Links: slices.Clone(original.Links)}}
	return subject{&witness.Mapping{Fabric: m.Fabric, Kernel: m.Kernel, Configurations: configurations}, &configurations[0]}
}

// onOnePE moves every slot of m to a single PE, so that edges can change without routes.
func onOnePE(m *witness.Mapping) *witness.Mapping {
	s := copyOf(m)
	s.Fabric = testenv.OrPanic(m.Fabric.With("rows=1", "cols=1", "slots=64", "credits=200", "queue_depth=1"))
	s.Links = nil
	for id := range s.Slots {
		s.Slots[id].Node, s.Slots[id].Index = 0, id
		for operand := range fabric.OperandCount {
			s.Slots[id].Sources[operand].Via = fabric.NoLink
		}
	}
	return s.Mapping
}

func (s subject) in(slot int) *fabric.Instruction { return &s.Slots[slot].Instruction }

func (s subject) operand(slot, operand int) *fabric.Operand { return &s.in(slot).Operands[operand] }

func (s subject) connect(from witness.SlotID, to, operand int, in fabric.Operand) {
	*s.operand(to, operand) = in
	s.Slots[to].Sources[operand] = witness.Source{Slot: from, Via: fabric.NoLink}
}

func (s subject) duplicate(slot int) {
	s.Slots = append(s.Slots, s.Slots[slot])
	s.Slots[len(s.Slots)-1].Index = len(s.Slots)
}

func (s subject) set(overrides ...string) { s.Fabric = testenv.OrPanic(s.Fabric.With(overrides...)) }

type corruption struct {
	name, cause string
	apply       func(s subject)
}

func expectRefusals(t *testing.T, m *witness.Mapping, corruptions []corruption) {
	t.Helper()
	if err := verify.Mapping(m); err != nil {
		t.Fatal(err)
	}
	for _, c := range corruptions {
		s := copyOf(m)
		c.apply(s)
		if err := verify.Mapping(s.Mapping); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.cause)
		}
	}
}

func TestRefusesBrokenResourcesAndRoutes(t *testing.T) {
	isRegistered := func(use witness.LinkUse) bool { return use.Registered }
	expectRefusals(t, sample(), []corruption{
		{"configurations", "0 configurations", func(s subject) { s.Configurations = nil }},
		{"node", "node 99 does not exist", func(s subject) { s.Slots[start].Node = 99 }},
		{"index", "no slot of index", func(s subject) { s.Slots[start].Index = 16 }},
		{"shared index", "another slot", func(s subject) { s.Slots[start].Index = 1 }},
		{"operation", "cannot run it", func(s subject) { s.set("ops.muladd=0") }},
		{"port", "cannot run it", func(s subject) { s.set("ports=none") }},
		{"credits", "credit counter", func(s subject) { s.set("credits=4") }},
		{"source", "does not exist", func(s subject) { s.Slots[load].Sources[fabric.Gate].Slot = 99 }},
		{"no route", "has no route", func(s subject) { s.Slots[load].Sources[fabric.Gate].Via = fabric.NoLink }},
		{"other tree", "carries the results of", func(s subject) {
			s.Slots[load].Sources[fabric.Gate].Via = s.Slots[load].Sources[fabric.Trigger].Via
		}},
		{"other end", "does not end at", func(s subject) {
			s.Slots[load].Sources[fabric.Gate].Via = s.Slots[carryA].Sources[fabric.Gate].Via
		}},
		{"shared link", "driven twice", func(s subject) { s.Links = append(s.Links, s.Links[0]) }},
		{"gap", "does not lead to", func(s subject) { s.Links[0].From = s.Links[0].Link }},
		{"undriven", "no PE drives", func(s subject) {
			feeder := s.Links[slices.IndexFunc(s.Links, isRegistered)].From
			s.Links = slices.DeleteFunc(s.Links, func(use witness.LinkUse) bool { return use.Link == feeder })
		}},
		{"long hop", "hops from a register", func(s subject) {
			s.Links[slices.IndexFunc(s.Links, isRegistered)].Registered = false
		}},
	})
}

func TestRefusesSlotsThatDifferFromTheGraph(t *testing.T) {
	const input, address = "does not carry the actor's input", "address differs"
	queue, flag := fabric.Operand{Mode: fabric.Queue}, fabric.Operand{Mode: fabric.Queue, ReadsFlag: true}
	expectRefusals(t, onOnePE(sample()), []corruption{
		{"malformed", "need a gate", func(s subject) { *s.operand(store, fabric.Gate) = fabric.Operand{} }},
		{"effect twice", "not 2", func(s subject) { s.duplicate(store) }},
		{"effect missing", "not 0", func(s subject) { s.Slots[store].Actor = witness.NoActor }},
		{"result twice", "result 1 needs one slot", func(s subject) { s.duplicate(result) }},
		{"idle helper", "neither an actor nor a consumer", func(s subject) { s.duplicate(ringBuffer) }},
		{"other result", input, func(s subject) { s.Slots[result].Sources[fabric.A].Slot = multiplyAdd }},
		{"operation", "the operation is", func(s subject) { s.in(compare).Operation.Op = arith.SLe }},
		{"immediate", input, func(s subject) { s.operand(stream, fabric.B).Value++ }},
		{"cast", input, func(s subject) { s.operand(compare, fabric.A).Cast.From = 16 }},
		{"lane", input, func(s subject) { s.operand(mux, fabric.B).Filter = fabric.IfTrue }},
		{"selector", "does not carry the selector", func(s subject) { s.connect(load, demux, fabric.Gate, flag) }},
		{"static selector", "does not carry the selector", func(s subject) { s.operand(staticSelector, fabric.A).Value = 1 }},
		{"factor", "not the factors", func(s subject) { s.Slots[multiplyAdd].Sources[fabric.B].Slot = stream }},
		{"initial value", input, func(s subject) { s.operand(accumulator, fabric.A).Value = 1 }},
		{"no feedback", input, func(s subject) { s.operand(accumulator, fabric.A).Feedback = false }},
		{"other loop", input, func(s subject) { s.connect(stream, accumulator, fabric.Gate, flag) }},
		{"kept last", input, func(s subject) { s.in(carryB).DropsLast = false }},
		{"unheld", address, func(s subject) { s.operand(store, fabric.A).Mode = fabric.Queue }},
		{"scale", address, func(s subject) { s.in(load).Scale = 8 }},
		{"offset", address, func(s subject) { s.in(store).Offset = 0 }},
		{"stride", address, func(s subject) { s.in(load).Strided = false }},
		{"width", "type or contract", func(s subject) { s.in(load).Access = arith.I16 }},
		{"contract", "type or contract", func(s subject) { s.in(load).Contract = ir.Plain{Volatile: true} }},
		{"lost ordering", input, func(s subject) { *s.operand(lastLoad, fabric.Trigger) = fabric.Operand{} }},
		{"lost event", "exactly the actor's inputs", func(s subject) { *s.operand(sync, fabric.B) = fabric.Operand{} }},
		{"extra wait", "matches nothing", func(s subject) { s.connect(start, compare, fabric.Trigger, queue) }},
		{"extra gate", "matches nothing", func(s subject) { s.connect(stream, compare, fabric.Gate, flag) }},
		{"no flag", "needs a flag", func(s subject) { s.connect(mux, accumulator, fabric.Gate, flag) }},
		{"own gate", "waits for its own result", func(s subject) { s.connect(multiplyAdd, load, fabric.Gate, flag) }},
		{"full ring", "without a free queue", func(s subject) {
			s.connect(carryB, carryA, fabric.B, queue)
			s.Slots = s.Slots[:ringBuffer]
		}},
	})
}

// The add feeds a loop whose last index gives the selector.
func TestRefusesAGateThatWaitsForALoopWhichTheSlotFeeds(t *testing.T) {
	k := testenv.OrPanic(ir.ParseKernel("test.dfg", []byte(`weft-graph 1
		host "test" returns i64
		  %buffer = local ptr 8
		  %result = temporary i64
		  %result = launch 0 %buffer
		  return %result
		graph "test"
		  $buffer = param ptr
		  %go = start
		  %zero = constant i64 %go, 0
		  %v = add i64 %zero, 9
		  %i = stream slt i64 %zero, 99, 1
		  %end = demux i64 %i.phase, %i
		  %last = carry i64 %v, %i.phase, %end.true
		  %write = store i64 $buffer, %last, _
		  %big = sgt i64 %end.false, 5
		  %side = demux i64 %big, %v
		  result i64 %side.true`)))
	const add, selector = 1, 5
	m := onOnePE(testenv.OrPanic(mapping.Map(t.Context(), k, testenv.OrPanic(fabric.Open("unit8x8", nil)), mapping.Options{})))
	expectRefusals(t, m, []corruption{{"gate", "waits for a loop", func(s subject) {
		s.connect(selector, add, fabric.Gate, fabric.Operand{Mode: fabric.Queue})
	}}})
}

// mutate changes one field of one slot at random.
func (s subject) mutate(random *rand.Rand) {
	id, operand := random.IntN(len(s.Slots)), random.IntN(fabric.OperandCount)
	in, o := s.in(id), s.operand(id, operand)
	mutations := []func(){
		func() { s.Slots[id].Sources[operand].Slot = witness.SlotID(random.IntN(len(s.Slots))) },
		func() { s.Slots[id].Actor = ir.ActorID(random.IntN(len(s.Kernel.Graphs[0].Actors)+1) - 1) },
		func() { *o = fabric.Operand{Mode: fabric.Mode(random.IntN(5))} },
		func() { o.Mode = fabric.Mode(random.IntN(5)) },
		func() { o.Value ^= 1 },
		func() { o.Filter = fabric.Filter(random.IntN(3)) },
		func() { o.ReadsFlag = !o.ReadsFlag },
		func() { o.Feedback = !o.Feedback },
		func() { o.Cast = fabric.Cast{From: 1 << random.IntN(7), To: 1 << random.IntN(7)} },
		func() { in.Kind = fabric.Kind(random.IntN(int(fabric.Result) + 1)) },
		func() { in.Operation.Op = arith.Op(random.IntN(int(arith.SGe))) },
		func() { in.Strided, in.DropsLast = random.IntN(2) == 0 && in.Strided, random.IntN(2) == 0 },
	}
	mutations[random.IntN(len(mutations))]()
}

// The simulator is the judge: whatever the verifier lets through must still run
// to the results that were worked out by hand.
func TestMutantsThatPassStillRunCorrectly(t *testing.T) {
	original := onOnePE(sample())
	input := testenv.OrPanic(runtime.ParseInput("input.yaml", []byte("version: 1")))
	random := rand.New(rand.NewPCG(3, 3))
	passed := 0
	for range 8000 {
		s := copyOf(original)
		s.mutate(random)
		if reflect.DeepEqual(s.Configurations, original.Configurations) || verify.Mapping(s.Mapping) != nil {
			continue
		}
		passed++
		image := testenv.OrPanic(configabi.Encode(s.Mapping))
		outcome, err := runtime.SimulateImage(t.Context(), image, input, runtime.Options{Fabric: s.Fabric, MaxCycles: 1 << 16})
		if err != nil || !strings.Contains(outcome.Text, "[6501, 1162, 5, -19]") {
			t.Fatalf("got %v, %v from\n%s", outcome, err, testenv.OrPanic(mapping.Marshal(s.Mapping)))
		}
	}
	if passed == 0 {
		t.Error("no mutant reached the simulator")
	}
}

func TestBufferMayPassOnOnlyItsOwnFlag(t *testing.T) {
	s := copyOf(onOnePE(sample()))
	word, flag := fabric.Operand{Mode: fabric.Queue}, fabric.Operand{Mode: fabric.Queue, ReadsFlag: true}
	s.duplicate(ringBuffer)
	buffer := len(s.Slots) - 1
	s.connect(stream, buffer, fabric.A, word)
	s.connect(stream, buffer, fabric.Gate, flag)
	s.connect(witness.SlotID(buffer), store, fabric.Gate, flag)
	const cause = "no gate but the flag of its own operand"
	expectRefusals(t, s.Mapping, []corruption{
		{"another source", cause, func(s subject) { s.connect(start, buffer, fabric.A, word) }},
		{"a word as the gate", cause, func(s subject) { s.operand(buffer, fabric.Gate).ReadsFlag = false }},
		{"fewer words than flags", cause, func(s subject) { s.operand(buffer, fabric.A).Filter = fabric.IfTrue }},
	})
}
