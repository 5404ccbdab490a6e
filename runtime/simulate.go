package runtime

import (
	"context"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/internal/sim/bus"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/input"
	"github.com/weft/weft/runtime/internal/launch"
	"github.com/weft/weft/runtime/internal/process"
	"github.com/weft/weft/sim/core"
)

// Input is the memory objects and arguments for one call to a kernel.
type Input struct {
	file *input.File
}

// ParseInput reads an input file, as docs/reference/commands.md describes it.
func ParseInput(filename string, text []byte) (*Input, error) {
	file, err := input.Parse(filename, text)
	if err != nil {
		return nil, err
	}
	return &Input{file}, nil
}

// Outcome is what one call to a kernel leaves behind.
type Outcome struct {
	Stats *Stats
	// Text gives the results and the final memory objects, in the YAML of an input file.
	Text string
}

// SimulateGraph calls k once on the DFG simulator. Of the options it uses Seed,
// MaxCycles, MemoryLimit and Devices.
func SimulateGraph(ctx context.Context, k *ir.Kernel, in *Input, options Options) (*Outcome, error) {
	if err := k.Verify(); err != nil {
		return nil, err
	}
	options.On = DFG
	return simulate(ctx, in, options, func(s *session) (*kernel, error) { return s.loadGraph(in.file.BindAccesses(k)), nil })
}

// SimulateImage calls an image's kernel once on options.Fabric, which defaults to
// the fabric that the image was made for.
func SimulateImage(ctx context.Context, image *configabi.Image, in *Input, options Options) (*Outcome, error) {
	if options.Fabric == nil {
		var err error
		if options.Fabric, err = image.Fabric(); err != nil {
			return nil, err
		}
	}
	options.On = CGRA
	return simulate(ctx, in, options, func(s *session) (*kernel, error) {
		loaded, err := launch.LoadImage(image, s.options.Fabric, s.netlistEngines)
		if err != nil {
			return nil, err
		}
		loaded.UseCaches(s.hierarchy)
		return &kernel{on: CGRA, loaded: loaded}, nil
	})
}

func simulate(ctx context.Context, in *Input, options Options, load func(*session) (*kernel, error)) (*Outcome, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	if len(options.System) > 0 {
		return nil, errSystemNeedsProgram
	}
	s := newSession(options)
	defer s.close()
	k, err := load(s)
	if err != nil {
		return nil, err
	}
	bus := bus.New(s.space)
	bound, err := in.file.Bind(k.loaded.Host, s.space, input.Devices{Bus: bus, Kinds: options.Devices})
	if err != nil {
		return nil, err
	}

	var results []uint64
	usage := &process.Usage{}
	err = s.simulate(func() (err error) {
		tile := &launch.Tile{Limit: s.limit, Counts: &usage.TileCounts, HostCosts: core.CostsOf(options.Fabric)}
		defer tile.Retire()
		results, usage.End, err = launch.Alone{Space: s.space, Bus: bus, Symbols: bound.Object}.Call(ctx, tile, k.loaded, bound.Args)
		return err
	})
	if err != nil {
		return nil, err
	}
	text, err := bound.Describe(results)
	if err != nil {
		return nil, err
	}
	s.kernels, s.threads = []*kernel{k}, []*process.Usage{usage}
	return &Outcome{Stats: s.collect(usage.End), Text: text}, nil
}
