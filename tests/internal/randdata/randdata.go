// Package randdata writes random C programs whose loops take their addresses or their exits from data.
// The programs have no undefined behaviour.
//
// Each kernel is called with keys that never collide, always do, or repeat at a given distance, and
// with searches of all lengths. A search's array ends at its last element, so a load past it would fault.
package randdata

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

// Of returns a program of kernels with these bodies, by their names. They may use the harness's PARAMETERS,
// and add to the result, total. The program calls the kernel that its argument names, or else all of them.
func Of(bodies map[string]string) string {
	var text, main strings.Builder
	for _, name := range slices.Sorted(maps.Keys(bodies)) {
		fmt.Fprintf(&text, "\nunsigned %s(PARAMETERS) {\n    unsigned total = 1;\n    %s\n    return total;\n}\n", name, bodies[name])
		fmt.Fprintf(&main, "    if (argc < 2 || !strcmp(argv[1], %[1]q)) try(%[1]q, %[1]s);\n", name)
	}
	return fmt.Sprintf("%s%s\nint main(int argc, char **argv) {\n%s}\n", harness, &text, &main)
}

// Bodies returns the same kernels for the same arguments.
func Bodies(seed uint64, count int) map[string]string {
	bodies := map[string]string{}
	for number := range count {
		g := generator{Rand: rand.New(rand.NewPCG(seed, uint64(number)))}
		if number%3 == 2 {
			bodies[fmt.Sprint("search", number)] = g.search()
		} else {
			bodies[fmt.Sprint("scatter", number)] = g.scatter()
		}
	}
	return bodies
}

type generator struct {
	*rand.Rand
	types []string // of the table's elements
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) scatter() string {
	integers := []string{"u8", "u16", "u32", "u64", "loose32"}
	g.types = []string{g.pick(append(integers, "f32", "u32")...)}
	if g.types[0] != "f32" && g.IntN(3) == 0 {
		g.types = append(g.types, g.pick(integers...))
	}
	body := g.statement()
	for g.IntN(3) == 0 {
		body += " " + g.statement()
	}
	loop := g.pick("for (int i = 0; i < n; i++)", "for (int i = 0; i < n; i++)", "for (int i = n - 1; i >= 0; i--)", "for (int i = r; i < n; i += 2)")
	around := g.pick("int r = 0;", "for (int r = 0; r < runs; r++)")
	before, after := g.pick("", "", g.elementAt("key[0]")+" = 3;"), g.pick("", "", "out[0] += "+g.elementAt("key[n - 1]")+" > 9;")
	return fmt.Sprintf("%s { %s %s { %s } %s }", around, before, loop, body, after)
}

func (g *generator) element() string {
	return g.elementAt(g.pick("key[i]", "key[i]", "key[i]", "other[i]", "other[i]", "i % 23", "key[0]"))
}

func (g *generator) elementAt(subscript string) string {
	t := g.pick(g.types...)
	if t == "loose32" {
		return fmt.Sprintf("*(loose32 *)(table + %s * %s)", g.pick("1", "3", "4"), subscript)
	}
	return fmt.Sprintf("((%s *)table)[%s]", t, subscript)
}

// statement keeps floating-point values small, and integers unsigned.
func (g *generator) statement() string {
	target, source := g.element(), g.element()
	statement := g.pick(
		"%[1]s += w[i];", "%[1]s -= 1;", "%[1]s = %[1]s / 2 + w[i];", "%[1]s = %[1]s / 3 + i;", "%[1]s = %[2]s / 2 + w[i];",
		"{ __auto_type x = %[1]s; %[1]s = %[2]s; %[2]s = x / 2 + 1; }", "if (%[2]s / 2 + w[i] < %[1]s + 30u) %[1]s = %[2]s / 2 + w[i];",
		"if (%[1]s != r + 1) { %[1]s = r + 1; out[total++ %% n] = i; }", "{ out[i] = %[1]s > 40; %[1]s += w[i]; }",
		"{ %[1]s = w[i]; total = total * 3 + (%[2]s > 50); }", "if (w[i] & 2) %[1]s = i; else out[i] = %[2]s > 20;",
	)
	statement = strings.NewReplacer("%[1]s", target, "%[2]s", source, "%%", "%").Replace(statement)
	return g.pick("", "", "", "if (w[i] > 30) ", "if (w[i] < 9) ") + "{ " + statement + " }"
}

// search leaves at the last element of a run, whose stop is 0.
func (g *generator) search() string {
	test := g.pick("stop[at]", "stop[at] * 3 > 1", "stop[at] * (w[0] + 1) != 0", "100 / (stop[at] + 1) < 100")
	work := func() string {
		return g.pick("", "", "total += 1000 / stop[at];", "out[at] = stop[at] + r;", "total ^= stop[at + 1];", "if (stop[at] & 1) out[at] = at;",
			"total = total * 5 + key[stop[at] % n];", "table[stop[at]] += 1;", "if (stop[at] > 25) total += -900 % stop[at];",
			"if (stop[at] == 7 && w[at % n] > 97) return total;")
	}
	loop := g.pick(
		"for (; TEST; at++) { WORK }", "for (;; at++) { total += at; if (!(TEST)) break; WORK }",
		"while (TEST) { WORK at += stop[at] > 20 && stop[at + 1] ? 2 : 1; }", "for (; at < 2000 && TEST; at++) { WORK }",
	)
	loop = strings.NewReplacer("TEST", test, "WORK", work()+" "+work()).Replace(loop)
	return fmt.Sprintf("int at = 0; for (int r = 0; r < %s; r++, at++) { %s %s }", g.pick("runs", "runs", "1"), loop, g.pick("", "out[r % n] += at;", "total += at;"))
}
