package contrast

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// kernelLoop is a loop with the name of its kernel.
type kernelLoop struct {
	Loop
	kernel string
}

// loopsOf adds up the versions of each of a kernel's loops, and lists them in the order of the source.
func loopsOf(k *Kernel) []kernelLoop {
	var loops []kernelLoop
	bySource := map[string]int{}
	for _, version := range k.Loops {
		if index, seen := bySource[version.Source]; seen {
			loops[index].add(&version)
			continue
		}
		bySource[version.Source] = len(loops)
		loops = append(loops, kernelLoop{version, k.title()})
	}
	slices.SortStableFunc(loops, func(a, b kernelLoop) int {
		fileA, lineA := splitSource(a.Source)
		fileB, lineB := splitSource(b.Source)
		return cmp.Or(strings.Compare(fileA, fileB), cmp.Compare(lineA, lineB))
	})
	return loops
}

func (k *Kernel) title() string { return cmp.Or(k.ReadableName, k.Name) }

// add keeps the cause and the remarks of l, which is the busier version.
func (l *Loop) add(version *Loop) {
	l.OwnCycles += version.OwnCycles
	if version.Iterations == 0 {
		return
	}
	share := float64(version.Iterations) / (float64(l.Iterations) + float64(version.Iterations))
	l.CyclesPerIteration = (1-share)*l.CyclesPerIteration + share*version.CyclesPerIteration
	l.Iterations += version.Iterations
}

func splitSource(source string) (file string, line int) {
	colon := strings.LastIndexByte(source, ':')
	line, err := strconv.Atoi(source[colon+1:])
	if colon < 0 || err != nil {
		return source, 0
	}
	return source[:colon], line
}

// likeness weighs the evidence that two loops are one. An edit moves lines more often than it
// changes how often a loop runs.
func likeness(before, after *kernelLoop) (weight int32) {
	if before.Iterations == after.Iterations && before.Iterations > 0 {
		weight += 4
	}
	if before.Source == after.Source {
		weight += 2
	}
	return weight
}

// pairLoops aligns two lists as diff aligns lines: pairs keep their order, and have the greatest
// total likeness. Within one kernel, loops pair up even without evidence.
func pairLoops(before, after []kernelLoop, sameKernel bool) []LoopChange {
	weigh := func(i, j int) int32 {
		if sameKernel {
			return likeness(&before[i], &after[j]) + 1
		}
		return likeness(&before[i], &after[j])
	}
	// best[i][j] is the greatest total for before[i:] and after[j:].
	best := make([][]int32, len(before)+1)
	for i := range slices.Backward(best) {
		best[i] = make([]int32, len(after)+1)
		for j := len(after) - 1; j >= 0 && i < len(before); j-- {
			best[i][j] = max(best[i+1][j], best[i][j+1], best[i+1][j+1]+weigh(i, j))
		}
	}
	var changes []LoopChange
	for i, j := 0, 0; i < len(before) || j < len(after); {
		switch {
		case i < len(before) && j < len(after) && weigh(i, j) > 0 && best[i][j] == best[i+1][j+1]+weigh(i, j):
			changes = append(changes, LoopChange{Kernel: after[j].kernel, Before: &before[i].Loop, After: &after[j].Loop})
			i, j = i+1, j+1
		case i < len(before) && best[i][j] == best[i+1][j]:
			changes = append(changes, LoopChange{Kernel: before[i].kernel, Before: &before[i].Loop})
			i++
		default:
			changes = append(changes, LoopChange{Kernel: after[j].kernel, After: &after[j].Loop})
			j++
		}
	}
	return changes
}

// matchLoops pairs the loops of kernels that have the same name, and then those of the other
// kernels. If each run has just one other, that is taken to have been renamed.
func matchLoops(before, after *Run) (changes []LoopChange) {
	unmatched := map[string]*Kernel{}
	for i := range after.Kernels {
		unmatched[after.Kernels[i].Name] = &after.Kernels[i]
	}
	var gone, added []kernelLoop
	goneKernels := 0
	for i := range before.Kernels {
		old := &before.Kernels[i]
		if namesake := unmatched[old.Name]; namesake != nil {
			delete(unmatched, old.Name)
			changes = append(changes, pairLoops(loopsOf(old), loopsOf(namesake), true)...)
		} else {
			gone = append(gone, loopsOf(old)...)
			goneKernels++
		}
	}
	for i := range after.Kernels {
		if k := &after.Kernels[i]; unmatched[k.Name] != nil {
			added = append(added, loopsOf(k)...)
		}
	}
	return append(changes, pairLoops(gone, added, goneKernels == 1 && len(unmatched) == 1)...)
}
