package machine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/engine/internal/codegen"
	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/ssa"
)

// Statistics and reports speak of the user's rules, so the linked program gets their names and
// positions. The LLVM text has neither, and so stays the same when a rule only moves.

// runtimeName is the place of all that belongs to no rule.
const runtimeName = "Datalog runtime"

// displayName gives a kernel the head of the first rule that it serves, the lines of the first few, and its own name.
func (c *Compiled) displayName(k *codegen.Kernel) string {
	if len(k.Rules) == 0 {
		return k.Name
	}
	var lines []string
	for _, rule := range k.Rules {
		if line := fmt.Sprint(c.plan.Rules[rule].Pos.Line); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	const most = 4
	if len(lines) > most {
		lines = append(lines[:most], "more")
	}
	return fmt.Sprintf("%s@%s:%s", c.plan.Rules[k.Rules[0]].Head.Relation.SourceName(), strings.Join(lines, ","), k.Name)
}

// kernelsByRule returns the names of the generated kernels that each rule uses.
func (c *Compiled) kernelsByRule() [][]string {
	names := make([][]string, len(c.plan.Rules))
	for _, k := range c.generated {
		name := c.displayName(k)
		for _, rule := range k.Rules {
			names[rule] = append(names[rule], name)
		}
	}
	return names
}

func (c *Compiled) attribute(linked *ssa.Program) {
	generated := map[string]*codegen.Kernel{}
	for _, k := range c.generated {
		generated[k.Name] = k
	}
	for _, f := range linked.Funcs {
		pos := ir.Position{File: runtimeName}
		if k := generated[f.Name]; k != nil && len(k.Rules) > 0 {
			f.Name, pos = c.displayName(k), c.plan.Rules[k.Rules[0]].Pos
		}
		f.Pos = pos
		for _, block := range f.Blocks {
			block.Exit.Pos = pos
			for i := range block.Instrs {
				block.Instrs[i].Pos = pos
			}
			if block.Exit.Loop != nil {
				block.Exit.Loop.Pos = pos
			}
		}
	}
}
