package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/weft/weft/examples"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/lowering/clang"
)

func newExampleCommand() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use:       "example [NAME]",
		Short:     "List the examples, or write one out",
		Long:      "Example writes an example's files to a new folder, with a copy of weft.h for native builds.",
		Example:   "  weft example\n  weft example fir -o my-filter",
		Args:      needsFiles(0, 1),
		ValidArgs: exampleNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listExamples(cmd.OutOrStdout())
			}
			for _, example := range examples.All() {
				if example.Name == args[0] {
					return writeExample(example, cmp.Or(folder, example.Name), cmd.OutOrStdout())
				}
			}
			return fmt.Errorf("there is no example %q; %s", args[0], suggest.Instead(args[0], exampleNames()))
		},
	}
	cmd.Flags().StringVarP(&folder, "output", "o", "", "make this `DIR` (default: the example's name)")
	return cmd
}

func exampleNames() []string {
	var names []string
	for _, example := range examples.All() {
		names = append(names, example.Name)
	}
	return names
}

func listExamples(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, example := range examples.All() {
		if _, err := fmt.Fprintf(table, "%s\t%s\n", example.Name, example.Summary); err != nil {
			return err
		}
	}
	return table.Flush()
}

func writeExample(example examples.Example, folder string, out io.Writer) error {
	files, err := example.Files()
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; name a new folder with -o", folder)
	} else if err != nil {
		return err
	}
	header := filepath.Join(folder, "weft.h")
	if err := cmp.Or(os.CopyFS(folder, files), os.WriteFile(header, []byte(clang.Header()), 0o666)); err != nil {
		return errors.Join(err, os.RemoveAll(folder))
	}
	_, err = fmt.Fprintf(out, "Wrote %s. In that folder, try:\n  %s\n", folder, example.Command)
	return err
}
