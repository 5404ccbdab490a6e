package clang

import (
	"bytes"
	"regexp"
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

var (
	// speculatedLoad matches what some releases of LLVM make, despite those marks, of a load
	// from one of two addresses: loads from both, named after the addresses, and a choice.
	speculatedLoad = regexp.MustCompile(`\.(val\d*|sroa\.speculate\.load\.\S*)"? = load `)
	// readAlignment matches the alignment of a plain load or of a copy's source. The group is what comes before it.
	readAlignment = regexp.MustCompile(`(?m)(^  %\S+ = load .*, align |@llvm\.memcpy.*, (?:ptr|i8\*) (?:\w+ )*align )\d+`)
	// conditionalLoad's groups are its number, its type and the rest of the line.
	conditionalLoad = regexp.MustCompile(`^  %(\d+) = load ([^,{\[]+), ([^,]+ %cond(?:-lvalue)?\d*,.*)`)
	pinnedLoad      = regexp.MustCompile(`(%weft\.pinned\.\S+ = load) volatile `)
)

// pinLoads prevents the loads that [speculatedLoad] matches. LLVM speculates a load only if it can
// prove its alignment, so each claims a huge one, which weft ignores. LLVM corrects that claim for a
// local, so a load from a conditional expression is also made volatile, until [unpinLoads].
func pinLoads(text []byte) []byte {
	const hugeAlignment = "536870912"
	edited := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if !bytes.Contains(line, []byte(" load atomic ")) && !bytes.Contains(line, []byte(" load volatile ")) {
			line = readAlignment.ReplaceAll(line, []byte("${1}"+hugeAlignment))
			line = conditionalLoad.ReplaceAll(line, []byte("  %weft.pinned.$1 = load volatile $2, $3\n  %$1 = bitcast $2 %weft.pinned.$1 to $2"))
		}
		edited = append(edited, line...)
	}
	return edited
}

func unpinLoads(text []byte) []byte { return pinnedLoad.ReplaceAll(text, []byte("$1 ")) }
