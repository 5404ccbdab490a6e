// Package randnest writes random C programs whose kernels are the loop nests that the
// optimiser works on. The programs have no undefined behaviour.
//
// Each kernel is called on arrays that are apart, cut from one block, overlapping and the
// same, with long, short and empty loops. In its last calls another thread uses every element
// that the source leaves alone, so that an access which a compiler adds is a data race.
package randnest

import (
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

//go:embed harness.c.txt
var harness string

// Program is one C file. It calls the kernel that its argument names, or else all of them.
// Each line that it prints starts with the kernel's name.
type Program struct {
	Text    string
	Kernels []Kernel
}

// Kernel is a function of a [Program].
type Kernel struct {
	Name  string
	body  string
	calls []call
}

// Text returns its statements, which may use the harness's PARAMETERS and add to the result, total.
func (k Kernel) Text() string { return asKernel.Replace(k.body) }

// elementTypes are those of the arrays, of which each program has one.
var elementTypes = []string{"unsigned", "float", "unsigned char", "double", "unsigned long", "unsigned short"}

// Generate returns the same program for the same arguments.
func Generate(seed uint64, count int) Program {
	element := elementTypes[seed%uint64(len(elementTypes))]
	var kernels []Kernel
	for number := range count {
		g := newGenerator(dice{rand.New(rand.NewPCG(seed, uint64(number)))}, element)
		body := g.kernel()
		kernels = append(kernels, Kernel{fmt.Sprint("nest", number), body, slices.Concat(g.calls(!g.hasUnsigned), g.watchedCalls())})
	}
	return assemble(element, kernels)
}

// Of returns a program of kernels with these bodies, by their names. Only those with
// brackets around their accesses are called with a second thread.
func Of(element string, bodies map[string]string) Program {
	var kernels []Kernel
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		d := dice{rand.New(rand.NewPCG(0, 0))}
		kernel := Kernel{name, bodies[name], slices.Concat(d.calls(true), boundaryCalls())}
		if kernel.Text() != kernel.body {
			kernel.calls = append(kernel.calls, d.watchedCalls()...)
		}
		kernels = append(kernels, kernel)
	}
	return assemble(element, kernels)
}

func assemble(element string, kernels []Kernel) Program {
	var text, main strings.Builder
	fmt.Fprintf(&text, "typedef %s T;\n%s", element, harness)
	for _, k := range kernels {
		const function = "\n%sT %s(PARAMETERS) {\n    T total = 1;\n%s\n    return total;\n}\n"
		fmt.Fprintf(&text, function, "", k.Name, k.Text())
		fmt.Fprintf(&text, function, "__attribute__((optnone, noinline)) ", k.Name+"_twin", asTwin.Replace(k.body))
		fmt.Fprintf(&text, "\nconst struct call %s_calls[] = {\n", k.Name)
		for _, c := range k.calls {
			fmt.Fprintf(&text, "    %s,\n", c)
		}
		text.WriteString("};\n")
		fmt.Fprintf(&main, "    if (argc < 2 || !strcmp(argv[1], %[1]q)) try(%[1]q, %[1]s, %[1]s_twin, %[1]s_calls, %[2]d);\n", k.Name, len(k.calls))
	}
	fmt.Fprintf(&text, "\nint main(int argc, char **argv) {\n    prepare();\n%s}\n", &main)
	return Program{text.String(), kernels}
}

// A body has brackets around each element that it ‹reads› or «writes›. Its twin notes them for the second thread.
var (
	asKernel = strings.NewReplacer("‹", "", "«", "", "›", "")
	asTwin   = strings.NewReplacer("‹", "NOTE(READ, ", "«", "NOTE(WRITTEN, ", "›", ")")
)

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d dice) between(least, most int) int { return least + d.IntN(most-least+1) }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
