package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/fabric"
)

func newFabricCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fabric",
		Short: "List, print and check fabrics",
		Example: `  weft fabric list
  weft fabric print mesh8x8 --set rows=4 > mine.yaml
  weft fabric check mine.yaml`,
		Args: cobra.NoArgs,
		RunE: listPresets,
	}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the presets", Example: "  weft fabric list", Args: cobra.NoArgs, RunE: listPresets},
		newDescribeCommand("print", "Print a fabric as YAML, with overrides applied", (*fabric.Fabric).MarshalText),
		newDescribeCommand("check", "Check a fabric and summarise it", summarise),
	)
	return cmd
}

func listPresets(cmd *cobra.Command, _ []string) error {
	for _, preset := range fabric.Presets() {
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%-11s %s\n", preset.Name, preset.Description); err != nil {
			return err
		}
	}
	return nil
}

func summarise(f *fabric.Fabric) ([]byte, error) {
	return []byte(strings.TrimSpace(f.Summary()) + "\n"), nil
}

func newDescribeCommand(name, short string, describe func(*fabric.Fabric) ([]byte, error)) *cobra.Command {
	var overrides []string
	cmd := &cobra.Command{
		Use:     name + " NAME|FILE",
		Short:   short,
		Example: "  weft fabric " + name + " unit8x8 --set memory.banks=16",
		Args:    needsFiles(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opened, err := fabric.Open(args[0], overrides)
			if err != nil {
				return err
			}
			text, err := describe(opened)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	registerOverrides(cmd, &overrides)
	return cmd
}
