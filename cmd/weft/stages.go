package main

import (
	"bytes"
	"errors"
	"math"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/configabi"
	"github.com/weft/weft/fabric"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/mapping"
	"github.com/weft/weft/runtime"
)

type compileCommand struct {
	source  sourceFlags
	fabric  fabricFlags
	options runtime.Options
	output  string
	dot     bool
}

func newCompileCommand() *cobra.Command {
	var c compileCommand
	cmd := &cobra.Command{
		Use:   "compile FILE...",
		Short: "Lower a kernel to a dataflow graph",
		Long: `Compile lowers one kernel. With --fabric, a kernel that is too large for that fabric
is split into several graphs, with host code that sequences them.`,
		Example: `  weft compile fir.c --kernel fir -o fir.dfg
  weft compile fir.c --kernel fir --dot | dot -Tsvg > fir.svg`,
		Args: needsFiles(1, math.MaxInt),
		RunE: c.run,
	}
	c.source.register(cmd)
	c.fabric.register(cmd, "")
	registerLowering(cmd, &c.options)
	registerOutput(cmd, &c.output)
	cmd.Flags().BoolVar(&c.dot, "dot", false, "write Graphviz DOT, as an output named *.dot also does")
	return cmd
}

func (c *compileCommand) run(cmd *cobra.Command, files []string) (err error) {
	if c.options.Fabric, err = c.fabric.openIfGiven(); err != nil {
		return err
	}
	status := showProgress(cmd)
	defer status.end()
	program, err := c.source.load(cmd.Context(), files, status)
	if err != nil {
		return err
	}
	c.options.Kernels, c.options.Progress, c.options.Stderr = c.source.Kernels, status.begin, status.stderr
	kernel, err := runtime.Compile(cmd.Context(), program, c.options)
	if err != nil {
		return err
	}
	text, err := c.format(kernel)
	if err != nil {
		return err
	}
	return writeOutput(cmd.Context(), c.output, text, status.stdout)
}

func (c *compileCommand) format(kernel *ir.Kernel) ([]byte, error) {
	if !c.dot && filepath.Ext(c.output) != ".dot" {
		return kernel.MarshalText()
	}
	var text bytes.Buffer
	err := kernel.WriteDOT(&text)
	return text.Bytes(), err
}

type mapCommand struct {
	fabric  fabricFlags
	options mapping.Options
	output  string
}

func newMapCommand() *cobra.Command {
	var c mapCommand
	cmd := &cobra.Command{
		Use:     "map GRAPH",
		Short:   "Place and route a graph on a fabric",
		Example: "  weft map fir.dfg --fabric unit8x8 -o fir.map",
		Args:    needsFiles(1, 1),
		RunE:    c.run,
	}
	c.fabric.register(cmd, fabric.DefaultPreset)
	registerOutput(cmd, &c.output)
	cmd.Flags().Uint64Var(&c.options.Seed, "seed", 0, "a `number` that varies the search")
	registerEffort(cmd, &c.options.Effort)
	return cmd
}

func (c *mapCommand) run(cmd *cobra.Command, files []string) error {
	target, err := c.fabric.open()
	if err != nil {
		return err
	}
	kernel, err := parseFile(files[0], ir.ParseKernel)
	if err != nil {
		return err
	}
	status := showProgress(cmd)
	defer status.end()
	status.begin("mapping " + kernel.Host.Name)
	mapped, err := mapping.Map(cmd.Context(), kernel, target, c.options)
	if err != nil {
		return err
	}
	text, err := mapping.Marshal(mapped)
	if err != nil {
		return err
	}
	return writeOutput(cmd.Context(), c.output, text, status.stdout)
}

func newConfigCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:     "config MAPPING -o IMAGE",
		Short:   "Encode a mapping as a configuration image",
		Example: "  weft config fir.map -o fir.cfg",
		Args:    needsFiles(1, 1),
		RunE: func(cmd *cobra.Command, files []string) error {
			if !cmd.Flags().Changed("output") && isTerminal(cmd.OutOrStdout()) {
				return errors.New("an image is binary; name a file for it with -o")
			}
			data, err := encodeImage(files[0])
			if err != nil {
				return err
			}
			return writeOutput(cmd.Context(), output, data, cmd.OutOrStdout())
		},
	}
	registerOutput(cmd, &output)
	return cmd
}

func encodeImage(mappingFile string) ([]byte, error) {
	mapped, err := parseFile(mappingFile, mapping.Parse)
	if err != nil {
		return nil, err
	}
	image, err := configabi.Encode(mapped)
	if err != nil {
		return nil, err
	}
	return image.MarshalBinary()
}
