package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
)

// outputFlags name a file to write, in whichever command has them.
var outputFlags = []string{"output", "stats", "trace", "report", "plot", "perfetto", "vcd", "emit-llvm"}

var sourceExtensions = []string{".c", ".h", ".cc", ".cpp", ".cxx", ".c++", ".C", ".hpp", ".rs", ".ll", ".bc", ".dl", ".litmus"}

// protectSources refuses to write over what the user wrote. That is what "--report a.c b.c"
// would do to someone who takes the flag for a switch.
func protectSources(cmd *cobra.Command, args []string) error {
	files, _, _ := splitAtDash(cmd, args) // not every command needs a file
	for _, name := range outputFlags {
		flag := cmd.Flags().Lookup(name)
		if flag == nil {
			continue
		}
		if path := flag.Value.String(); holdsSource(path, name, files) {
			return cmd.FlagErrorFunc()(cmd, fmt.Errorf("--%s would overwrite the source file %s; give the flag a file of its own", name, path))
		}
	}
	return nil
}

func holdsSource(path, flag string, inputs []string) bool {
	output, err := os.Stat(path)
	if err != nil || !output.Mode().IsRegular() {
		return false
	}
	isOutput := func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, output)
	}
	extension := filepath.Ext(path)
	isGenerated := flag == "emit-llvm" && extension == ".ll"
	return slices.ContainsFunc(inputs, isOutput) || slices.Contains(sourceExtensions, extension) && !isGenerated
}
