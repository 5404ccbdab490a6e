package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/runtime"
)

type simCommand struct {
	fabric     fabricFlags
	simulation simulationFlags
	input      string
	output     string
}

func newSimCommand() *cobra.Command {
	var c simCommand
	cmd := &cobra.Command{
		Use:   "sim GRAPH|IMAGE --input FILE",
		Short: "Call one kernel, from its graph or its image",
		Long: `Sim calls a kernel once, without a program around it, and prints its results and the
final memory. A graph runs with ideal resources. An image runs cycle by cycle on the
fabric that it was made for; --fabric insists on a particular one.

The input file names memory objects and binds the arguments:

  memory:
    data: {type: i32, values: [3, 1, 2]}
    sums: {type: i64, count: 3}
  arguments: {x: data, y: {object: sums, offset: 0}, n: 3}`,
		Example: `  weft sim fir.dfg --input fir.yaml --seed 7
  weft sim fir.cfg --input fir.yaml --stats stats.json`,
		Args: needsFiles(1, 1),
		RunE: c.run,
	}
	c.fabric.register(cmd, "")
	c.simulation.register(cmd)
	registerMemoryLimit(cmd, &c.simulation.Options)
	registerOutput(cmd, &c.output)
	cmd.Flags().StringVar(&c.input, "input", "", "the memory objects and arguments, as a YAML `FILE`")
	return cmd
}

func (c *simCommand) run(cmd *cobra.Command, files []string) error {
	if c.input == "" {
		return errors.New("give the kernel its memory and arguments with --input; see weft sim --help")
	}
	input, err := parseFile(c.input, runtime.ParseInput)
	if err != nil {
		return err
	}
	status := showProgress(cmd)
	defer status.end()
	c.simulation.Progress = status.begin
	outcome, err := parseFile(files[0], func(name string, data []byte) (*runtime.Outcome, error) {
		if configabi.IsImage(data) || filepath.Ext(name) == ".cfg" {
			return c.simulateImage(cmd.Context(), name, data, input)
		}
		return c.simulateGraph(cmd.Context(), name, data, input)
	})
	if err != nil {
		return err
	}
	if err := writeOutput(cmd.Context(), c.output, []byte(outcome.Text), status.stdout); err != nil {
		return err
	}
	return c.simulation.report(cmd.Context(), outcome.Stats, status.stderr)
}

func (c *simCommand) simulateGraph(ctx context.Context, name string, text []byte, input *runtime.Input) (*runtime.Outcome, error) {
	if c.fabric.isGiven() {
		return nil, fmt.Errorf("%s is a graph, which runs without a fabric; weft map and weft config make an image of it", name)
	}
	kernel, err := ir.ParseKernel(name, text)
	if err != nil {
		return nil, err
	}
	return runtime.SimulateGraph(ctx, kernel, input, c.simulation.Options)
}

func (c *simCommand) simulateImage(ctx context.Context, name string, data []byte, input *runtime.Input) (*runtime.Outcome, error) {
	image, err := configabi.ParseImage(name, data)
	if err != nil {
		return nil, err
	}
	options := c.simulation.Options
	switch {
	case c.fabric.name != "":
		if options.Fabric, err = c.fabric.open(); err != nil {
			return nil, err
		}
	case c.fabric.overrides != nil:
		return nil, errors.New("an image runs only on the fabric that it was made for; give --set to weft map")
	}
	return runtime.SimulateImage(ctx, image, input, options)
}
