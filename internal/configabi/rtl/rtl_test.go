package rtl

import (
	"flag"
	"fmt"
	"math/big"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping/witness"
	"github.com/weft/weft/sim/cgra"
	"github.com/weft/weft/tests/testenv"
)

var thorough = flag.Bool("thorough", false, "also lint large fabrics")

const integerFabric = "testdata/integer.yaml"

// write returns a folder with the design of f, and the names of its sources.
func write(t *testing.T, f *fabric.Fabric) (dir, names string) {
	dir, files := t.TempDir(), testenv.OrPanic(Generate(f))
	for _, file := range files {
		if err := os.WriteFile(filepath.Join(dir, file.Name), file.Text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir, strings.ReplaceAll(string(files[len(files)-1].Text), "\n", " ")
}

func runTool(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, name), args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
	return string(output)
}

func TestLintIsClean(t *testing.T) {
	fabrics := map[string][]string{
		"uneven": {"../../sim/rtl/testdata/small.yaml"},
		"least": {
			integerFabric, "cols=1", "slots=1", "queue_depth=1", "credits=1", "ports=none", "memory.banks=1",
			"config_bits_per_cycle=1",
		},
		"no features": {
			integerFabric, "features={casts: false, held: false, feedback: false, drops_last: false, addressing: false, strides: false}",
		},
		"wide ports and DRAM": {
			integerFabric, "memory.port_width=32", "memory.atomics.release=retirement",
			"memory.dram={latency: 9, bytes_per_cycle: 8, banks: 1, row: 64}",
		},
		"contexts": {integerFabric, "contexts=3"},
		"one hop":  {integerFabric, "hops_per_cycle=1", "kinds.big={at: {cols: odd}, slots: 5, credits: 9}"},
	}
	if *thorough {
		fabrics["widest"] = []string{
			integerFabric, "slots=64", "queue_depth=64", "credits=1024", "links=64", "hops_per_cycle=3", "ops.all=63",
			"memory.banks=64", "memory.interleave=1048576", "config_bits_per_cycle=65536",
		}
		for _, preset := range fabric.Presets() {
			fabrics[preset.Name] = []string{preset.Name}
		}
	}
	for name, description := range fabrics {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, _ := write(t, testenv.OrPanic(fabric.Open(description[0], description[1:])))
			if output := runTool(t, dir, "verilator", "--lint-only", "-Wall", "-F", "weft_fabric.f"); strings.Contains(output, "%") {
				t.Error(output)
			}
		})
	}
}

const incrementKernel = `weft-graph 1
file "increment.c"
host "increment" returns i64 at 1
  %p = argument ptr
  %r = temporary i64
  %r = launch 0 %p
  return %r

graph "increment"
  $p = param ptr
  %go = start
  %x = load i64 $p, %go
  result i64 %x
`

// incrementImage adds 0 to 5 to the word at its argument, and returns the last old value.
// Its queues are too short for a token per cycle, so credits set the pace.
func incrementImage(f *fabric.Fabric) *configabi.Image {
	const there, back = 0, 1
	slots := []witness.Slot{{Node: 0}, {Node: 1}, {Node: 0, Index: 1}, {Node: 1, Index: 1}}
	for i, text := range []string{
		"start",
		"stream slt i32 a=0 b=5 c=1 trigger=queue",
		"atomic_rmw i64 a=$0 c=queue gate=queue,flag [rmw add seq_cst align 1]",
		"result a=queue,if_false register=0",
	} {
		var err error
		if slots[i].Instruction, err = fabric.ParseInstruction(text); err != nil {
			panic(err)
		}
		slots[i].Actor = witness.NoActor
	}
	slots[1].Sources[fabric.Trigger] = witness.Source{Slot: 0, Via: there}
	slots[2].Sources[fabric.C] = witness.Source{Slot: 1, Via: back}
	slots[2].Sources[fabric.Gate] = witness.Source{Slot: 1, Via: back}
	slots[3].Sources[fabric.A] = witness.Source{Slot: 2, Via: there}
	links := []witness.LinkUse{{Link: there, From: fabric.NoLink}, {Link: back, From: fabric.NoLink, Registered: true}}
	return testenv.OrPanic(configabi.Encode(&witness.Mapping{
		Fabric: f, Kernel: testenv.OrPanic(ir.ParseKernel("increment.dfg", []byte(incrementKernel))),
		Configurations: []witness.Configuration{{Slots: slots, Links: links}},
	}))
}

// hostParameters tells testdata/host.sv what to load, and what sim/cgra makes of it.
func hostParameters(t *testing.T, f *fabric.Fabric) string {
	const (
		offset = 13 // across two banks
		before = 0x1122_3344_55ff_fffe
	)
	netlist, space := testenv.OrPanic(incrementImage(f).Decode(f))[0], memory.NewSpace(memory.DefaultLimit)
	address := testenv.OrPanic(space.Allocate(memory.Allocation{Size: 32})) + offset
	engine := testenv.OrPanic(cgra.New(f, netlist, space, cgra.Options{}))
	counts := testenv.OrPanic(engine.Launch(t.Context(), []uint64{address}, make([]uint64, 1)))
	stream := slices.Clone(netlist.Stream)
	slices.Reverse(stream)
	return fmt.Sprintf("-chparam STREAM_BITS %d -chparam STREAM %[1]d'h%x -chparam ADDRESS %d -chparam CYCLES %d "+
		"-chparam BEFORE 64'h%x -chparam AFTER 64'h%x -chparam RESULT 64'h%x",
		netlist.StreamBits, new(big.Int).SetBytes(stream), offset, counts.Cycles, before, before+15, before+10)
}

// Running what Yosys makes shows that it reads the design as Verilator does. Only this test
// has the design's own SRAMs, and uses the host's port.
func TestYosysMakesAWorkingCircuitWithNoLatchOrLoop(t *testing.T) {
	t.Parallel()
	f := testenv.OrPanic(fabric.Open(integerFabric, nil))
	dir, names := write(t, f)
	if err := os.CopyFS(dir, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	// A loop among gates is also one among the cells of whole words that they come from.
	const synthesis = "synth -top host -noshare -noalumacc -nordff -run :fine"
	runTool(t, dir, "yosys", "-q", "-p", strings.Join([]string{
		"read_verilog -defer -sv -noautowire " + names + "host.sv",
		"hierarchy -top host " + hostParameters(t, f),
		synthesis, "flatten", "check -assert",
		"select -assert-none t:*latch* t:*LATCH* t:$sr t:weft_*",
		"sim -clock clock -zinit -n 48 -w", "select -assert-any w:passed a:init=1'1 %i",
	}, "; "))
}
