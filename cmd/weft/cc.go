package main

import (
	"os"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/weft/weft/lowering/clang"
)

func newCCCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cc [COMPILER FLAGS] FILE...",
		Short: "Stand in for the C and C++ compiler in a project's own build",
		Long: `Cc takes the command line of gcc or clang, and makes objects and programs that
weft run takes. Static libraries are made of them with ar, as usual.

A program can also be started by itself. It then runs with the flags of weft run
that $WEFT_FLAGS holds, or else on the host core alone.`,
		Example: `  make CC="weft cc" && weft run ./app --kernel fir
  CC="weft cc" CXX="weft cc" cmake -B build && cmake --build build`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  runCC,
	}
}

func runCC(cmd *cobra.Command, args []string) error {
	if len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
		return cmd.Help()
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	driver := clang.Driver{
		Launcher: "exec " + shellquote.Join(self) + ` run "$0" ${WEFT_FLAGS:---on core --quiet} -- "$@"`,
		Stdin:    cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	}
	return driver.Run(cmd.Context(), args)
}
