package rtl_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/caches"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/cgra"
	"github.com/weft/weft/tests/testenv"
)

// machine is a space with the data of generated kernels.
type machine struct {
	*memory.Space
	base memory.Address
}

func newMachine() machine {
	space := memory.NewSpace(memory.DefaultLimit)
	return machine{space, testenv.OrPanic(space.Allocate(memory.Allocation{Kind: memory.Global, Name: "data", Size: dataBytes}))}
}

// verdict is all that both simulators must agree on about a launch.
type verdict struct {
	ending string
	detail string // a fault's message, or the cycles of a kernel that is stuck
	counts sim.Counts
	result uint64
	data   string
}

var stuckMessage = regexp.MustCompile(`(?:stopped|deadlock) (after \d+ cycles)`)

func (m machine) launch(t *testing.T, engine sim.Engine, x, y uint64) verdict {
	results := make([]uint64, 1)
	counts, err := engine.Launch(t.Context(), []uint64{m.base, x, y}, results)
	data := fmt.Sprintf("%x", m.Bytes(m.base))
	switch stuck := stuckMessage.FindStringSubmatch(fmt.Sprint(err)); {
	case err == nil:
		return verdict{ending: "finished", counts: counts, result: results[0], data: data}
	case errors.Is(err, sim.ErrCycleLimit):
		return verdict{ending: "overran"}
	case stuck != nil:
		return verdict{ending: "stuck", detail: stuck[1], data: data}
	case errors.As(err, new(*ir.Error)):
		return verdict{ending: "failed", detail: err.Error()}
	default:
		t.Fatal(err)
		return verdict{}
	}
}

func TestRandomNetlistsMatchTheCycleSimulator(t *testing.T) { onBothFabrics(t, compareRandomNetlists) }

func compareRandomNetlists(t *testing.T, f *fabric.Fabric) {
	const maxCycles = 600
	slots := 0
	for _, node := range f.Nodes {
		slots += node.Slots
	}
	hardware, software := newMachine(), newMachine()
	simulator := newSimulator(t, f, hardware.Space, maxCycles)
	endings := map[string]int{}
	for seed := range 300 * *seedFactor {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := generate(seed, min(slots/2, 30), f.Features.Has(fabric.Speculation))
			n := b.netlist(t, f)
			data := make([]byte, dataBytes)
			for i := 2; i < len(data); i++ { // the first two are for exchanges
				data[i] = byte(b.Uint32())
			}
			if err := errors.Join(hardware.Write(hardware.base, data), software.Write(software.base, data)); err != nil {
				t.Fatal(err)
			}
			hardwareCaches, softwareCaches := caches.New(f, hardware.Space).NewClient(), caches.New(f, software.Space).NewClient()
			engine := simulator.Engine(n, hardwareCaches)
			reference := testenv.OrPanic(cgra.New(f, n, software.Space, cgra.Options{MaxCycles: maxCycles, Caches: softwareCaches}))
			for launch := range uint64(2) {
				if hardwareCaches != nil {
					hardwareCaches.BeginLaunch(launch*maxCycles, nil)
					softwareCaches.BeginLaunch(launch*maxCycles, nil)
				}
				x, y := b.Uint64(), b.Uint64()
				got, want := hardware.launch(t, engine, x, y), software.launch(t, reference, x, y)
				if got != want {
					t.Fatalf("launch %d\n rtl: %+v\ncgra: %+v\n%s", launch, got, want, describe(n))
				}
				if endings[want.ending]++; want.ending != "finished" {
					break
				}
			}
		})
	}
	if t.Log(endings); endings["finished"] == 0 || endings["stuck"] == 0 || endings["failed"] == 0 {
		t.Error("some kind of ending was never compared")
	}
}

func describe(n *configabi.Netlist) string {
	var text []byte
	for i, slot := range n.Slots {
		text = fmt.Appendf(text, "%d: node %d slot %d: %s %v\n", i, slot.Node, slot.Index, &slot.Instruction, slot.Edges)
	}
	return string(text)
}

// single returns a kernel that fires an instruction once, and gives its result if it has one.
func single(t testing.TB, text string) *configabi.Netlist {
	b := newBuilder(0)
	last := b.add("start")
	if slot := b.add(text, last); text != trap {
		last = slot
	}
	b.add("result a=queue register=0", last)
	return b.netlist(t, testFabric(t))
}

const trap = "trap trigger=queue"

func TestFaultsNameTheirSlot(t *testing.T) {
	m := newMachine()
	simulator := newSimulator(t, testFabric(t), m.Space, 0)
	constant := testenv.OrPanic(m.Allocate(memory.Allocation{Kind: memory.Global, Name: "constant", Size: 8}))
	m.Protect(constant)
	for text, want := range map[string]string{
		trap: "the program trapped",
		"compute urem i8 a=1 b=256 trigger=queue":                              "division by zero",
		"compute sdiv i8 a=128 b=255 trigger=queue":                            "signed division overflows",
		"load i32 a=8 trigger=queue [plain]":                                   "4-byte read through a null pointer",
		"load i16 a=$0 offset=255 trigger=queue [plain]":                       "out-of-bounds 2-byte read at offset 255",
		"store i64 a=$0 offset=-1 trigger=queue [plain]":                       "out-of-bounds 8-byte write at offset -1",
		"store i8 a=$1 trigger=queue [plain]":                                  "1-byte write to read-only",
		"cmpxchg i8 a=$1 trigger=queue [cmpxchg monotonic monotonic align 1]":  "1-byte write to read-only",
		"atomic_rmw i8 a=$0 offset=256 trigger=queue [rmw or seq_cst align 1]": "out-of-bounds 1-byte read",
		"load i8 a=$0 trigger=queue mmio [plain volatile]":                     "the RTL has no bus to devices",
	} {
		n := single(t, text)
		_, err := simulator.Engine(n, nil).Launch(t.Context(), []uint64{m.base, constant, 0}, make([]uint64, 1))
		for _, slot := range n.Slots {
			if slot.Instruction.Operands[fabric.Trigger].HasEdge() {
				expectError(t, err, fmt.Sprintf("%s: %s", slot.Debug.Pos, want))
			}
		}
	}
}

func TestEndlessKernelsStop(t *testing.T) {
	f, b := testFabric(t), newBuilder(0)
	index := b.add("stream ne i64 a=0 b=1 c=2 trigger=queue", b.add("start"))
	b.add("result a=queue,if_false register=0", index)
	n, params, results := b.netlist(t, f), make([]uint64, 3), make([]uint64, 1)

	_, err := newSimulator(t, f, newMachine().Space, 100).Engine(n, nil).Launch(t.Context(), params, results)
	if !errors.Is(err, sim.ErrCycleLimit) {
		t.Errorf("with a limit: %v", err)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = newSimulator(t, f, newMachine().Space, 0).Engine(n, nil).Launch(ctx, params, results)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with a deadline: %v", err)
	}
}
