package runtime

import (
	"context"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime/internal/input"
	"github.com/weft/weft/runtime/internal/threads"
	"github.com/weft/weft/sim"
	"github.com/weft/weft/sim/consistency"
	"github.com/weft/weft/sim/memory"
)

// Input is the memory objects and arguments for one call to a kernel.
type Input struct {
	file *input.File
}

// ParseInput reads an input file, as docs/commands.md describes it.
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
	return simulate(ctx, in, options, func(p *process) (*kernel, error) { return p.loadGraph(in.file.BindAccesses(k)), nil })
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
	return simulate(ctx, in, options, func(p *process) (*kernel, error) { return p.loadImage(image) })
}

func simulate(ctx context.Context, in *Input, options Options, load func(*process) (*kernel, error)) (*Outcome, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	if len(options.System) > 0 {
		return nil, errSystemNeedsProgram
	}
	p := newProcess(options)
	defer p.closeRTL()
	k, err := load(p)
	if err != nil {
		return nil, err
	}
	p.stats.Kernels = append(p.stats.Kernels, k.stats)
	bound, err := in.file.Bind(k.host, p.space, input.Devices{Bus: p.bus, Kinds: options.Devices})
	if err != nil {
		return nil, err
	}

	options.Progress("simulating")
	defer timed(&p.stats.Seconds.Simulate)()
	results := make([]uint64, len(k.host.Results))
	from, usage := &loneCaller{Space: p.space, ctx: ctx, bound: bound}, &ThreadStats{}
	t := p.newTile(usage)
	call := func(strand sim.Strand) error {
		from.strand = strand
		return t.call(k, from, bound.Args, results)
	}
	if k.usesDevices {
		err = threads.Run(p.space, consistency.New(p.space, consistency.Options{Devices: p.bus}), call)
	} else {
		err = call(nil)
	}
	if err != nil {
		return nil, err
	}
	t.retire()
	text, err := bound.Describe(results)
	if err != nil {
		return nil, err
	}
	p.stats.Cycles, usage.End = from.cycles, from.cycles
	p.finishStats()
	return &Outcome{Stats: p.stats, Text: text}, nil
}

// loneCaller calls a kernel without a program around it.
type loneCaller struct {
	*memory.Space
	ctx    context.Context
	bound  *input.Bound
	strand sim.Strand // nil unless the kernel accesses devices
	cycles uint64
}

func (c *loneCaller) Context() context.Context { return c.ctx }
func (c *loneCaller) Strand() sim.Strand       { return c.strand }
func (c *loneCaller) Cycles() uint64           { return c.cycles }
func (c *loneCaller) CountedCycles() uint64    { return c.cycles }
func (c *loneCaller) Spend(cycles uint64)      { c.cycles += cycles }

func (c *loneCaller) Symbol(name string) (memory.Address, bool) { return c.bound.Object(name) }

func (c *loneCaller) Free(base memory.Address, kind memory.Kind, _ string) error {
	return c.Space.Free(base, kind)
}
