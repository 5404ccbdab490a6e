package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft/fabric"
	"github.com/weft/weft/internal/configabi/rtl"
	"github.com/weft/weft/internal/draft"
)

func newRTLCommand() *cobra.Command {
	var target fabricFlags
	var dir string
	cmd := &cobra.Command{
		Use:   "rtl -o DIR",
		Short: "Write a fabric as SystemVerilog",
		Example: `  weft rtl --fabric mesh4x4 -o out
  verilator --lint-only -Wall -F out/weft_fabric.f`,
		Args: needsFiles(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			opened, err := target.open()
			if err != nil {
				return err
			}
			return writeRTL(cmd.Context(), opened, dir)
		},
	}
	target.register(cmd, fabric.DefaultPreset)
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write the files into `DIR`")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	return cmd
}

func writeRTL(ctx context.Context, f *fabric.Fabric, dir string) error {
	files, err := rtl.Generate(f)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// The files of two designs must not mix, so none is replaced until all are written.
	var drafts []*draft.File
	for _, file := range files {
		staged, err := draft.Create(ctx, filepath.Join(dir, file.Name))
		if err != nil {
			return err
		}
		defer staged.Discard()
		_, _ = staged.Write(file.Text) // Close reports a failure
		if err := staged.Close(); err != nil {
			return err
		}
		drafts = append(drafts, staged)
	}
	return draft.CommitAll(ctx, drafts)
}
