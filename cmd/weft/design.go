package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/design"
	"github.com/weft/weft/internal/draft"
)

const (
	defaultRunsPerProgram = 100
	designedPrefix        = "fabric-"
	// designedMark begins each fabric that a design writes.
	designedMark = "# Found by weft design"
)

type designCommand struct {
	batchFlags
	search design.Search
	folder string
}

func newDesignCommand() *cobra.Command {
	var c designCommand
	cmd := &cobra.Command{
		Use:   "design SUITE.yaml|FILE... --area MM2 [flags] [-- ARGS]",
		Short: "Search for the fabrics that suit some programs best",
		Long: `Design searches sizes, operation mixes, slots, queues, links, ports and banks for the
Pareto front of cycles, estimated area and estimated energy. It writes each fabric on the
front as YAML, with a table and a plot.

Finished runs wait in the output's folder. If the search is stopped, the same command goes
on from there. The result depends on --seed, and not on the number of cores.`,
		Example:               "  weft design suite.yaml --area 100 -o design",
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	c.register(cmd)
	flags := cmd.Flags()
	flags.Lookup("seed").Usage = "a `number` that varies the search and the mappings"
	flags.Lookup("set").Usage = "search other values of a key of the fabric, or fix it, by `KEY=VALUE,VALUE...`"
	flags.BoolVar(&c.search.OnlyAxes, "only-set", false, "vary only the keys of --set")
	flags.Float64Var(&c.search.SquareMillimetres, "area", 0, "the largest estimated area, in `MM2`")
	flags.IntVar(&c.search.Runs, "runs", 0, fmt.Sprintf("stop after `N` runs of a program on a fabric (default: %d for each program)", defaultRunsPerProgram))
	flags.IntVar(&c.search.RoundSize, "round", 2, "try at least `N` new fabrics at once; more keep more cores busy, and choose less well")
	flags.StringVarP(&c.folder, "output", "o", "design", "write to this `FOLDER`")
	return cmd
}

func (c *designCommand) run(cmd *cobra.Command, args []string) error {
	ctx, status := cmd.Context(), showProgress(cmd)
	defer status.end()
	if err := c.read(cmd, args, status.stderr); err != nil {
		return err
	}
	if err := checkWritableFolder(ctx, c.folder); err != nil {
		return err
	}
	// No mapping is needed twice, so caching them would only evict useful ones.
	c.runner.Folder, c.runner.Options.CacheDir = filepath.Join(c.folder, "runs"), ""
	defer c.runner.Close()
	s := &c.search
	s.Programs, s.Base, s.Axes, s.Seed, s.Do = c.runner.Programs, c.runner.Fabric, c.axes, c.runner.Options.Seed, c.do
	if !cmd.Flags().Changed("runs") {
		s.Runs = defaultRunsPerProgram * len(s.Programs)
	}
	s.Progress = func(runs, front int) {
		status.count(fmt.Sprintf("searching, with %d on the front", front), runs, s.Runs)
	}
	status.begin("reading " + args[0])
	found, err := s.Run(ctx)
	if err != nil {
		return err
	}
	if err := c.writeFabrics(ctx, found); err != nil {
		return err
	}
	if err := c.writeTable(ctx, found.Table, filepath.Join(c.folder, "results.csv"), filepath.Join(c.folder, "results.svg")); err != nil {
		return err
	}
	return c.summarise(found, status)
}

func designedName(rank int) string { return fmt.Sprint(designedPrefix, rank+1) }

func (c *designCommand) pathOf(rank int) string {
	return filepath.Join(c.folder, designedName(rank)+".yaml")
}

func (c *designCommand) writeFabrics(ctx context.Context, found *design.Outcome) error {
	front := found.Table.Front()
	for rank, point := range front {
		f, err := c.search.Base.With(append(found.Overrides[point], "name="+designedName(rank))...)
		if err != nil {
			return err
		}
		text, err := f.MarshalText()
		if err != nil {
			return err
		}
		mean := found.Table.Mean(point)
		mark := fmt.Appendf(nil, "%s: %d cycles, %.4g mm², %.5g nJ\n", designedMark, mean.Cycles, mean.SquareMillimetres, mean.Nanojoules)
		if err := draft.WriteFile(ctx, c.pathOf(rank), append(mark, text...)); err != nil {
			return err
		}
	}
	return c.removeEarlierFabrics(len(front))
}

// removeEarlierFabrics removes the fabric files that an earlier search wrote beyond the size of this front.
func (c *designCommand) removeEarlierFabrics(frontSize int) error {
	entries, err := os.ReadDir(c.folder)
	for _, entry := range entries {
		rank, _ := strconv.Atoi(strings.TrimPrefix(stem(entry.Name()), designedPrefix))
		if rank <= frontSize {
			continue
		}
		if text, _ := os.ReadFile(c.pathOf(rank - 1)); bytes.HasPrefix(text, []byte(designedMark)) {
			err = cmp.Or(err, os.Remove(c.pathOf(rank-1)))
		}
	}
	return err
}

// summarise prints the front beside the fabric that the search started from.
func (c *designCommand) summarise(found *design.Outcome, status *progress) error {
	var rows strings.Builder
	fmt.Fprintf(&rows, "fabric\tcycles\t\tmm²\t\tnJ\n")
	base, front := found.Base, found.Table.Front()
	fmt.Fprintf(&rows, "%s\t%d\t\t%.4g\t\t%.0f\n", c.fabric, base.Cycles, base.SquareMillimetres, base.Nanojoules)
	for rank, point := range front {
		mean := found.Table.Mean(point)
		fmt.Fprintf(&rows, "%s\t%d\t%.2f×\t%.4g\t%.2f×\t%.0f\t%.2f×\n", c.pathOf(rank),
			mean.Cycles, float64(mean.Cycles)/float64(base.Cycles),
			mean.SquareMillimetres, mean.SquareMillimetres/base.SquareMillimetres, mean.Nanojoules, mean.Nanojoules/base.Nanojoules)
	}
	columns := tabwriter.NewWriter(status.stdout, 0, 0, 2, ' ', 0)
	_, rowsErr := io.WriteString(columns, rows.String())
	flushErr := columns.Flush()
	complete := len(found.Table.Points)
	_, err := fmt.Fprintf(status.stderr, "weft: %d runs on %d fabrics: %d on the front, %d beaten, %d dropped early and %d failed; wrote %s\n%s",
		found.Runs, complete+found.Dropped+found.Failed, len(front), complete-len(front), found.Dropped, found.Failed,
		c.folder, noteOnOutput(found.Table))
	return errors.Join(rowsErr, flushErr, err)
}
