package outline

import (
	"slices"

	"github.com/weft/weft/internal/symbol"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
	"github.com/weft/weft/runtime/internal/wording"
)

// Cut returns a copy of the program with a kernel for each of some candidates, all from one call of [Profile.Candidates].
// Each is named after the line of its first loop.
func (p *Profile) Cut(candidates []*Candidate) (*ssa.Program, []Kernel) {
	changed, kernels := editable(p.graph.program), make([]Kernel, len(candidates))
	copies := map[string]int{} // by line
	for _, home := range p.functions {
		var regions []*region
		names := map[*region]string{}
		for _, c := range candidates {
			if c.home == home {
				line := wording.Line(c.region.pos)
				regions = append(regions, c.region.withResuming()...)
				c.nameParts(copyName(line, copies[line]), names)
				copies[line]++
			}
		}
		if len(regions) == 0 {
			continue
		}
		left, functions := cut(changed, home.nest, regions, func(r *region) string { return names[r] })
		changed.Funcs[home.id] = left
		for i, c := range candidates {
			if c.home == home {
				kernels[i] = c.kernel(changed, functions)
			}
		}
	}
	return changed, kernels
}

func (c *Candidate) nameParts(name string, names map[*region]string) {
	for number, r := range c.region.withResuming() {
		names[r] = symbol.CopyName(name, number)
	}
	names[c.region] = name
}

func (c *Candidate) kernel(program *ssa.Program, functions map[*region]ssa.FuncID) Kernel {
	k := Kernel{Function: functions[c.region]}
	for _, r := range c.region.withResuming() {
		k.Parts = append(k.Parts, Part{Function: functions[r], Resumes: r != c.region})
	}
	if c.region.interrupted {
		k.Obstacles = []Obstacle{*c.home.commonestObstacle(c.region.loops[0])}
		k.Function = extractHostsLoop(program, c.home.id, k.Function)
	}
	return k
}

// extractHostsLoop makes a function of the loop in which the host calls a part again after each
// interruption, so that the kernel's figures cover the host's work too. It takes the part's name.
func extractHostsLoop(program *ssa.Program, host, part ssa.FuncID) ssa.FuncID {
	n, called := newNest(program.Funcs[host]), program.Funcs[part]
	at := slices.IndexFunc(n.loops, func(l *loop) bool {
		return slices.ContainsFunc(n.Blocks[l.Header].Instrs, func(instr ssa.Instr) bool {
			callee, direct := ssaedit.Callee(n.Func, &instr)
			return direct && callee == part
		})
	})
	if at < 0 {
		return part // tidying has shown that no interruption comes back
	}
	name, r := called.Name, &region{blocks: n.loops[at].blocks, loops: n.loops[at : at+1], pos: called.Pos}
	called.Name = symbol.CopyName(name, 0)
	left, functions := cut(program, n, []*region{r}, func(*region) string { return name })
	program.Funcs[host] = left
	return functions[r]
}
