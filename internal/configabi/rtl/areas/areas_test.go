package main

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/tests/testenv"
)

func TestAFitFindsKnownCosts(t *testing.T) {
	var measured []measurement
	for _, sizes := range [][2]int{{1, 2}, {4, 2}, {3, 9}} {
		parts := map[fabric.Part]int{"slot": sizes[0], "link": sizes[1]}
		measured = append(measured, measurement{parts, float64(70*sizes[0] + 5*sizes[1])})
	}
	costs, worst, err := fit([]fabric.Part{"slot", "link"}, measured)
	if err != nil || math.Abs(costs[0]-70)+math.Abs(costs[1]-5)+worst > 1e-9 {
		t.Errorf("got %v, off by %g: %v", costs, worst, err)
	}
}

// The switch is the quickest module to count. This one has sizes that the costs were not fitted to.
func TestThePresetsCostsPredictAnotherSwitch(t *testing.T) {
	testenv.Tool(t, "yosys")
	preset, err := fabric.Open(fabric.DefaultPreset, nil)
	if err != nil {
		t.Fatal(err)
	}
	p := probes[slices.IndexFunc(probes, func(p probe) bool { return p.module == "weft_switch" })]
	counted, err := p.measure(t.Context(), "links=5 credits=6")
	if err != nil {
		t.Fatal(err)
	}
	predicted := 0.0
	for _, part := range p.parts {
		predicted += float64(counted.parts[part]) * preset.Costs.SquareMicrometres[part]
	}
	if math.Abs(predicted/counted.area-1) > 0.15 {
		t.Errorf("the costs give %.0f µm², and Yosys %.0f; derive fabric/costs.yaml again", predicted, counted.area)
	}
}
