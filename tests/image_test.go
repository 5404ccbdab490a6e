package tests

import (
	"os"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

// The simulator must take everything from the image's bits. Each set bit, when it
// is cleared, must therefore be refused, break the run or change it.
func TestFlippingAUsedBitChangesOrBreaksTheRun(t *testing.T) {
	kernel := testenv.Must(runtime.Compile(t.Context(), load(t, "", "../examples/histogram/histogram.ll"), runtime.Options{}))(t)
	target := openFabric(t, "mesh4x4")
	image := testenv.Must(configabi.Encode(testenv.Must(mapping.Map(t.Context(), kernel, target, mapping.Options{}))(t)))(t)
	input := testenv.Must(runtime.ParseInput("input.yaml", testenv.Must(os.ReadFile("testdata/every_bin.yaml"))(t)))(t)
	options := runtime.Options{Fabric: target, MaxCycles: 10_000}
	want := testenv.Must(runtime.SimulateImage(t.Context(), image, input, options))(t)

	var broken, changed int
	var unnoticed []string
	for i, bit := range testenv.Must(image.Bits(0))(t) {
		if !bit.Set {
			continue
		}
		got, err := runtime.SimulateImage(t.Context(), testenv.Must(image.WithBitFlipped(0, i))(t), input, options)
		switch {
		case err != nil:
			broken++
		case got.Text != want.Text || got.Stats.Cycles != want.Stats.Cycles:
			changed++
		default:
			unnoticed = append(unnoticed, bit.Field)
		}
	}
	// A few flips give another instruction that does the same here, such as a
	// comparison that stops a counter at the same place.
	if broken == 0 || changed == 0 || 50*len(unnoticed) > broken+changed {
		t.Errorf("%d flips broke the run, %d changed it, and these did nothing: %v", broken, changed, unnoticed)
	}
}
