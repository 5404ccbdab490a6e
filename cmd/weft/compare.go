package main

import (
	"bytes"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/draft"
	"github.com/weft/weft/runtime"
)

type compareCommand struct {
	reportFile string
	asJSON     bool
}

func newCompareCommand() *cobra.Command {
	var c compareCommand
	cmd := &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Compare two runs, loop by loop",
		Long: `Compare shows what a change to a program, its flags or its fabric has done to each loop.
Each file is one that weft run wrote for --stats or for --report.`,
		Example: `  weft run filter.c --stats before.json
  weft run filter.c --set memory.banks=4 --stats after.json
  weft compare before.json after.json --report change.html`,
		Args: needsFiles(2, 2),
		RunE: c.run,
	}
	cmd.Flags().StringVar(&c.reportFile, "report", "", "also write the comparison to `FILE`, as HTML")
	cmd.Flags().BoolVar(&c.asJSON, "json", false, "print JSON")
	return cmd
}

func (c *compareCommand) run(cmd *cobra.Command, files []string) error {
	before, err := parseFile(files[0], runtime.ParseSavedRun)
	if err != nil {
		return err
	}
	after, err := parseFile(files[1], runtime.ParseSavedRun)
	if err != nil {
		return err
	}
	comparison := runtime.Compare(before, after)
	if c.reportFile != "" {
		var page bytes.Buffer
		if err := comparison.WriteReport(&page); err != nil {
			return err
		}
		if err := draft.WriteFile(cmd.Context(), c.reportFile, page.Bytes()); err != nil {
			return err
		}
	}
	if c.asJSON {
		return comparison.WriteJSON(cmd.OutOrStdout())
	}
	return comparison.WriteText(cmd.OutOrStdout())
}
