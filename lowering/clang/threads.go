package clang

import (
	"bytes"
	"slices"
)

// startsThreads reports whether LLVM text names a function that starts a thread.
func startsThreads(text []byte) bool {
	starters := []string{"@pthread_create(", "@thrd_create(", "@__kmpc_fork_call(", "@_ZNSt6thread15_M_start_thread"}
	return slices.ContainsFunc(starters, func(name string) bool { return bytes.Contains(text, []byte(name)) })
}

// forbidSpeculation keeps the optimiser from moving a load out of its condition, where it
// would look like a data race. It marks the functions as -fsanitize=thread does; the flag
// itself would also make headers call the sanitizer's library.
func forbidSpeculation(text []byte) []byte {
	return editDefinitions(text, func(_, linkage, rest string) (string, string) {
		return linkage, attributeGroup.ReplaceAllString(rest, " sanitize_thread$0")
	})
}
