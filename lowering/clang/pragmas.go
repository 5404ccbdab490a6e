package clang

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	// loopProperty matches a node that a pragma became. The groups are the node and what it says.
	loopProperty = regexp.MustCompile(`^(!\d+) = !\{!"llvm\.loop\.(.*)\}`)
	// loopNode matches a node that lists a loop's start, end and properties, after the node itself.
	loopNode = regexp.MustCompile(`^(!\d+) = distinct !\{!\d+, ([\d, !]+)\}`)
	// openMPTest matches the start of an OpenMP loop. The groups are its label and its test's location.
	openMPTest = regexp.MustCompile(`^(omp\.inner\.for\.cond\d*):.*\n(?:  .*\n)*?  %\S+ = icmp .*!dbg (!\d+)`)
	// openMPLatch matches the jump back to that label. The groups are the label and the loop's node.
	openMPLatch = regexp.MustCompile(`^  br label %(omp\.inner\.for\.cond\d*),.*!llvm\.loop (!\d+)`)
)

// keepPragmas renames, in text that is not yet optimised, the pragmas that weft's own optimiser
// obeys. A ban on unrolling then stands out from those that LLVM's passes add. A loop that asks
// for vectors but names no width stays scalar, as the right width depends on the fabric.
func keepPragmas(text []byte) []byte {
	properties, starts := loopProperties(text), openMPLoopStarts(text)
	edited := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if line[0] == '!' {
			if groups := loopNode.FindSubmatch(line); groups != nil {
				items := strings.Split(string(groups[2]), ", ")
				if start, ok := starts[string(groups[1])]; ok {
					items[0] = start
				}
				items = append(items, widthsOf(items, properties)...)
				renameProperties(items, properties)
				line = bytes.Replace(line, append(slices.Clip(groups[2]), '}'), []byte(strings.Join(items, ", ")+"}"), 1)
			}
		}
		edited = append(edited, line...)
	}
	return edited
}

func loopProperties(text []byte) map[string]string {
	properties := map[string]string{}
	for line := range bytes.Lines(text) {
		if line[0] == '!' {
			if groups := loopProperty.FindSubmatch(line); groups != nil {
				properties[string(groups[1])] = string(groups[2])
			}
		}
	}
	return properties
}

// openMPLoopStarts finds the location of each OpenMP loop's for, by the loop's node.
// Clang starts such a loop at its pragma.
func openMPLoopStarts(text []byte) map[string]string {
	starts, tests := map[string]string{}, map[string]string{}
	offset := 0
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte("omp.inner.for.cond")) {
			if test := openMPTest.FindSubmatch(text[offset:]); test != nil {
				tests[string(test[1])] = string(test[2])
			} else if latch := openMPLatch.FindSubmatch(line); latch != nil && tests[string(latch[1])] != "" {
				starts[string(latch[2])] = tests[string(latch[1])]
			}
		}
		offset += len(line)
	}
	return starts
}

// widthsOf returns weft's own copies of a loop's unroll and vector factors, as LLVM's passes drop the
// originals once they have applied them.
func widthsOf(items []string, properties map[string]string) []string {
	var widths []string
	for _, node := range items {
		switch name, factor, _ := strings.Cut(properties[node], `", `); name {
		case "unroll.count":
			widths = append(widths, `!{!"weft.loop.unrolled", `+factor+`}`)
		case "vectorize.width", "interleave.count":
			widths = append(widths, `!{!"weft.loop.lanes", `+factor+`}`)
		}
	}
	return widths
}

func renameProperties(items []string, properties map[string]string) {
	namesWidth := slices.ContainsFunc(items, func(node string) bool {
		return strings.HasPrefix(properties[node], "vectorize.width") || strings.HasPrefix(properties[node], "interleave.count")
	})
	for i, node := range items {
		switch properties[node] {
		case `unroll.disable"`, `unroll.count", i32 1`:
			items[i] = `!{!"weft.loop.nounroll"}`
		case `vectorize.enable", i1 true`:
			if !namesWidth {
				items[i] = `!{!"weft.loop.vectorize"}`
			}
		}
	}
}
