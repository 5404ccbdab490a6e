package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/weft/weft/runtime"
)

// reportFlags ask for the page that explains a run.
type reportFlags struct {
	file   string
	window runtime.Window
}

func (f *reportFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.file, "report", "", "write a page that explains the run to `FILE`, as HTML")
	flags.TextVar(&f.window, "report-window", runtime.Window{}, "the cycles `FROM[:TO]` that the page replays (default: each kernel at work)")
}

// around returns run with the report added.
func (f *reportFlags) around(ctx context.Context, program string, run func(runtime.Options) error) func(runtime.Options) error {
	return func(options runtime.Options) error {
		if f.file == "" && f.window != (runtime.Window{}) {
			return errors.New("--report-window needs --report")
		}
		if options.Args == nil {
			options.Args = []string{stem(program)} // the page's title
		}
		return withRecord(ctx, f.file, func(page io.Writer) error {
			options.Report, options.ReportWindow = page, f.window
			return run(options)
		})
	}
}
