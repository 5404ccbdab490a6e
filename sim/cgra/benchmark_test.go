package cgra

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/sim"
)

const (
	side          = 64
	vectorOffset  = 4 * side * side
	productOffset = vectorOffset + 4*side
)

// matrixVector is a nest of two loops, with bank conflicts that follow a pattern.
func matrixVector(b *builder) {
	row := b.add(fmt.Sprintf("stream ult i64 a=0 b=%d c=1 trigger=queue", side-1), b.add("start"))
	rowStart := b.add(fmt.Sprintf("compute index ptr a=$0 b=queue c=%d", 4*side), row)
	column := b.add(fmt.Sprintf("stream ult i64 a=0 b=%d c=1 trigger=queue", side-1), row)
	repeated := b.add("invariant a=queue gate=queue,flag", rowStart, column)
	at := b.add("compute index ptr a=queue b=queue c=4", repeated, column)
	element := b.add("load i32 a=queue [plain]", at)
	factor := b.add(fmt.Sprintf("load i32 a=$0 b=1 gate=queue,flag scale=4 offset=%d strided [plain]", vectorOffset), column)
	product := b.add("compute mul i32 a=queue b=queue", element, factor)
	sum := b.add("compute add i32 a=0,feedback b=queue gate=queue,flag", product, column)
	b.add(fmt.Sprintf("store i32 a=$0 b=queue c=queue,if_false scale=4 offset=%d [plain]", productOffset), row, sum)
}

// gather has so many loads at random addresses that its control states hardly repeat.
func gather(b *builder) {
	index := b.add("stream ult i64 a=0 b=50000 c=1 trigger=queue", b.add("start"))
	for lane := range 8 {
		hash := b.add(fmt.Sprintf("compute mul i64 a=queue b=%d", 0x9e3779b97f4a7c15+uint64(lane)*0x2545f4914f6cdd1d), index)
		at := b.add("compute lshr i64 a=queue b=50", hash)
		first := b.add("load i8 a=$0 b=queue scale=1 [plain]", at)
		b.add("load i8 a=$0 b=queue scale=8 [plain]", first)
	}
}

func tiny(b *builder) {
	loaded := b.add("load i32 a=$0 trigger=queue [plain]", b.add("start"))
	b.add("result a=queue", b.add("compute add i32 a=queue b=1", loaded))
}

// kernel is an engine that is ready to launch on random data.
type kernel struct {
	engine          *Engine
	fabric          *fabric.Fabric
	netlist         *configabi.Netlist
	params, results []uint64
	firings         uint64 // so far, if launchUntil launches it
}

func newKernel(t testing.TB, build func(*builder), options Options) *kernel {
	b := &builder{TB: t}
	build(b)
	data, random := make([]byte, productOffset+4*side), rand.New(rand.NewPCG(1, 1))
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	space, base := newSpace(t, data)
	k := &kernel{engine: newEngine(t, b.fabric(), &b.netlist, space, options), fabric: b.fabric(), netlist: &b.netlist}
	k.params, k.results = make([]uint64, b.netlist.Params), make([]uint64, b.netlist.Results)
	k.params[0] = base
	return k
}

func (k *kernel) launch(t testing.TB) sim.Counts {
	counts, err := k.engine.Launch(t.Context(), k.params, k.results)
	if err != nil {
		t.Fatal(err)
	}
	if port := k.engine.wheel.Port; port != nil {
		port.Start += counts.Cycles + 1
	}
	return counts
}

func BenchmarkLaunch(b *testing.B) {
	kernels := []struct {
		name  string
		build func(*builder)
	}{{"regular", matrixVector}, {"chaotic", gather}, {"tiny", tiny}}
	for _, kernel := range kernels {
		for _, v := range engines {
			b.Run(kernel.name+"/"+v.name, func(b *testing.B) {
				k := newKernel(b, kernel.build, Options{Profile: true})
				v.apply(k.engine)
				measure(b, k)
			})
		}
	}
}

func measure(b *testing.B, k *kernel) {
	b.ReportAllocs()
	var firings uint64
	for b.Loop() {
		firings += k.launch(b).Firings
	}
	b.ReportMetric(float64(firings)/1e6/b.Elapsed().Seconds(), "Mfirings/s")
}
