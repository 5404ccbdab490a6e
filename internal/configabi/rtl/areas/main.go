// Areas prints the area costs of fabric/costs.yaml. It has Yosys turn each module of the RTL
// into gates, for a few tiny fabrics, and fits the cost of each part to the counts.
//
//	go run ./internal/configabi/rtl/areas
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/mat"

	"github.com/weft/weft/fabric"
)

// squareMicrometresPerTransistor is a quarter of the two-input NAND of the Nangate 45 nm library.
const squareMicrometresPerTransistor = 0.798 / 4

// tinyFabric has two equal PEs, so that each module has one set of parameters.
const tinyFabric = `
version: 1
topology: mesh
rows: 1
cols: 2
hops_per_cycle: 2
slots: 1
queue_depth: 2
credits: 4
ops: {integer: 1}
memory: {banks: 2, load_latency: 3, atomic_latency: 4}
`

// everyPE is a part of which each PE has one.
const everyPE fabric.Part = "integer"

// probe says how to measure one module.
type probe struct {
	module  string
	without []string    // modules inside it that have probes of their own
	oneFor  fabric.Part // it has an instance for each of these, or else one in all
	parts   []fabric.Part
	// samples are overrides of tinyFabric, at least as many as there are parts.
	samples []string
}

var probes = []probe{
	{
		module: "weft_alu", oneFor: everyPE,
		parts:   []fabric.Part{everyPE, "multiply", "divide"},
		samples: []string{"", "ops.multiply=1", "ops.divide=1"},
	},
	{
		module: "weft_execute", without: []string{"weft_alu"}, oneFor: everyPE,
		parts:   []fabric.Part{everyPE, "port"},
		samples: []string{"", "ports=none"},
	},
	{
		module: "weft_pe", without: []string{"weft_execute"}, oneFor: everyPE,
		parts: []fabric.Part{everyPE, "slot", "queue_entry", "credit", "slot_input", "credit_wire", "context_slot"},
		samples: []string{
			"slots=3 queue_depth=4 links=3 credits=12", "slots=2", "",
			"queue_depth=8", "links=7", "credits=32", "links=7 credits=32", "contexts=4",
		},
	},
	{
		module: "weft_switch", oneFor: everyPE,
		parts:   []fabric.Part{"link", "credit_wire", "crosspoint", "credit_crosspoint"},
		samples: []string{"links=8", "links=4", "links=2", "links=8 credits=32", "links=2 credits=32"},
	},
	{
		module: "weft_memory", without: []string{"weft_port", "weft_bank"},
		parts:   []fabric.Part{"port", "bank", "port_bank"},
		samples: []string{"cols=5 memory.banks=4", "cols=5", "memory.banks=4", ""},
	},
	{module: "weft_port", oneFor: "port", parts: []fabric.Part{"port"}, samples: []string{""}},
	{module: "weft_bank", oneFor: "bank", parts: []fabric.Part{"bank"}, samples: []string{""}},
}

// measurement is the area of all instances of a module in a fabric, beside the fabric's parts.
type measurement struct {
	parts map[fabric.Part]int
	area  float64
}

func main() {
	if err := derive(context.Background(), probes, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func derive(ctx context.Context, probes []probe, out io.Writer) error {
	measured := make([][]measurement, len(probes))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range probes {
		measured[i] = make([]measurement, len(p.samples))
		for j, sample := range p.samples {
			group.Go(func() (err error) {
				measured[i][j], err = p.measure(ctx, sample)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}

	var text string
	costs := map[fabric.Part]float64{}
	for i, p := range probes {
		fitted, worst, err := fit(p.parts, measured[i])
		if err != nil {
			return fmt.Errorf("%s: %w", p.module, err)
		}
		for j, part := range p.parts {
			costs[part] += fitted[j]
		}
		text += fmt.Sprintf("# %s: %d samples, all within %.1f%% of the fit\n", p.module, len(p.samples), 100*worst)
	}
	for _, part := range slices.Sorted(maps.Keys(costs)) {
		text += fmt.Sprintf("%s: %g\n", part, toThreeDigits(costs[part]))
	}
	_, err := io.WriteString(out, text)
	return err
}

// fit returns the cost of each part that makes the relative errors least, and the worst of those.
func fit(parts []fabric.Part, measured []measurement) (costs []float64, worst float64, err error) {
	shares := mat.NewDense(len(measured), len(parts), nil)
	for row, m := range measured {
		for column, part := range parts {
			shares.Set(row, column, float64(m.parts[part])/m.area)
		}
	}
	var solution, fitted mat.VecDense
	if err := solution.SolveVec(shares, mat.NewVecDense(len(measured), slices.Repeat([]float64{1}, len(measured)))); err != nil {
		return nil, 0, err
	}
	fitted.MulVec(shares, &solution)
	for _, ratio := range fitted.RawVector().Data {
		worst = max(worst, math.Abs(ratio-1))
	}
	return solution.RawVector().Data, worst, nil
}

func toThreeDigits(cost float64) float64 {
	scale := math.Pow10(2 - int(math.Floor(math.Log10(math.Abs(cost)))))
	if scale < 1 {
		return math.Round(cost*scale) * math.Round(1/scale)
	}
	return math.Round(cost*scale) / scale
}
