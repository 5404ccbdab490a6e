package libc

import (
	"maps"
	"slices"
)

// FunctionNames lists the undecorated symbols.
func FunctionNames() []string { return slices.Sorted(maps.Keys(allFunctions(false))) }
