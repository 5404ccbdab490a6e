package cgra

import (
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/lowering"
	"github.com/weft/weft/lowering/clang"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/tests/testenv"
)

const bytesPerPointer = 1024

func TestMappedKernelsMatchReference(t *testing.T) {
	names := []string{"product", "histogram", "dot", "compact", "sort"}
	program := testenv.OrPanic(clang.Load(t.Context(), []string{"testdata/kernels.c"}, clang.Options{Clang: testenv.Clang(t), Kernels: names}))
	fabrics := []*fabric.Fabric{
		testenv.OrPanic(fabric.Open("mesh8x8", nil)),
		testenv.OrPanic(fabric.Open("unit8x8", []string{"memory.banks=2"})),
	}
	data, random := make([]byte, 3*bytesPerPointer), rand.New(rand.NewPCG(2, 2))
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	for _, name := range names {
		id, _ := program.Func(name)
		kernel := testenv.OrPanic(lowering.Lower(t.Context(), program, id, lowering.Options{NoOptimise: true}))
		for _, f := range fabrics {
			t.Run(name+" on "+f.Name, func(t *testing.T) {
				image := testenv.OrPanic(configabi.Encode(testenv.OrPanic(mapping.Map(t.Context(), kernel, f, mapping.Options{}))))
				tr := trial{fabric: f, netlist: testenv.OrPanic(image.Decode(f))[0], data: data, maxCycles: 1 << 20, launches: 4, windowFrom: 70}
				tr.params = func(launch int, base uint64) []uint64 {
					return firstLaunch(image.Host(), base, []uint64{9, 0, 12, 9}[launch])
				}
				if got := tr.check(t); got.ending != finished || got.counts.Cycles < 100 {
					t.Errorf("the last launch gave %+v", got)
				}
			})
		}
	}
}

// firstLaunch runs straight-line host code up to its launch, and returns the parameters.
func firstLaunch(host *ir.Host, base, n uint64) []uint64 {
	registers := make([]uint64, len(host.Registers))
	for i, binding := range host.Registers {
		switch {
		case binding.Kind != ir.Argument:
			registers[i] = binding.Value
		case binding.Type == arith.Ptr:
			registers[i] = base + bytesPerPointer*uint64(i)
		default:
			registers[i] = n
		}
	}
	for _, step := range host.Steps {
		args := make([]uint64, max(len(step.Args), 3))
		for i, register := range step.Args {
			args[i] = registers[register]
		}
		if step.Kind == ir.LaunchStep {
			return args[:len(step.Args)]
		}
		if step.Kind == ir.BranchStep {
			// The arrays lie apart, so the tests of restrict pass.
			continue
		}
		if step.Kind != ir.ComputeStep {
			break
		}
		registers[step.Results[0]] = testenv.OrPanic(step.Operation.Eval(args[0], args[1], args[2]))
	}
	panic("the host code does more than compute before its first launch")
}
