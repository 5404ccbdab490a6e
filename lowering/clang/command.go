package clang

import (
	"slices"
	"strings"
)

// command is the command line of a compiler, taken apart.
type command struct {
	inputs []*file
	output string
	// compileOnly is -c, and shared is -shared or -r, which link without a main function.
	compileOnly, shared bool
	dependencies        []string // the flags that write rules for make
	flags               []string // all others
}

func parseCommand(args []string) command {
	// OpenMP is off unless the command line turns it on.
	c := command{flags: []string{"-fno-openmp"}}
	language := ""
	for len(args) > 0 {
		flag := firstFlag(args)
		args = args[len(flag):]
		switch name := flag[0]; {
		case !strings.HasPrefix(name, "-"):
			c.inputs = append(c.inputs, &file{path: name, language: language})
		case name == "-c":
			c.compileOnly = true
		case name == "-shared", name == "-r":
			c.shared = true
		case strings.HasPrefix(name, "-o"):
			c.output = valueOf(flag, "-o")
		case strings.HasPrefix(name, "-M"):
			c.dependencies = append(c.dependencies, flag...)
		case strings.HasPrefix(name, "-x") && slices.Contains([]string{"c", "c++", "none"}, valueOf(flag, "-x")):
			language = strings.TrimPrefix(valueOf(flag, "-x"), "none")
		default:
			c.flags = append(c.flags, flag...)
		}
	}
	return c
}
