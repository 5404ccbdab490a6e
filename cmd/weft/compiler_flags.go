package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft/lowering/clang"
)

// compilerFlag carries each word of a compiler's flags, whose syntax pflag cannot read.
const compilerFlag = "compiler-flag"

// wrapCompilerFlags turns a word such as -O3 into --compiler-flag=-O3, for a command that compiles.
func wrapCompilerFlags(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.Flags().Lookup(compilerFlag) == nil {
		return args
	}
	var wrapped []string
	for len(args) > 0 && args[0] != "--" {
		length := ownFlagLength(cmd.Flags(), args)
		if length == 0 && clang.FlagLength(args) > 0 {
			length = clang.FlagLength(args)
			for _, word := range args[:length] {
				wrapped = append(wrapped, "--"+compilerFlag+"="+word)
			}
		} else {
			length = max(length, 1)
			wrapped = append(wrapped, args[:length]...)
		}
		args = args[length:]
	}
	return append(wrapped, args...)
}

// ownFlagLength returns how many of the first arguments make up one of flags, which may be 0.
func ownFlagLength(flags *pflag.FlagSet, args []string) int {
	word := args[0]
	var flag *pflag.Flag
	var hasValue bool
	switch {
	case strings.HasPrefix(word, "--"):
		var name string
		name, _, hasValue = strings.Cut(word[2:], "=")
		flag = flags.Lookup(name)
	case strings.HasPrefix(word, "-D") && !strings.HasPrefix(word, "-D="):
		// -D goes with the compiler's flags, to keep its order relative to -U.
	case len(word) > 1 && word[0] == '-':
		flag, hasValue = flags.ShorthandLookup(word[1:2]), len(word) > 2
	}
	switch {
	case flag == nil:
		return 0
	case hasValue || flag.NoOptDefVal != "":
		return 1
	default:
		return min(2, len(args))
	}
}
