package outline

import (
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// part is a region on its way to being a function, which numbers its values as the source does.
// Its results are the number of the exit, if it has several, and then what the host needs after any of them.
type part struct {
	*region
	f       *ssa.Func
	defines map[ssa.ValueID]bool
	args    []ssa.ValueID // of the host's call
	exits   []*exit
	outputs []output
}

// exit stands for all of a region's edges to one block outside it.
type exit struct {
	to    ssa.BlockID
	block *ssa.Block // in the part: it takes the parameters of that block, and returns
	gives map[output]bool
}

// output is a value that the region defines, or a parameter of a block that it leaves for.
type output struct {
	value   ssa.ValueID
	isParam bool
}

func jump(to ssa.BlockID, pos ir.Position, args ...ssa.ValueID) ssa.Exit {
	return ssa.Exit{Kind: ssa.Jump, Edges: []ssa.Edge{{To: to, Args: args}}, Pos: pos}
}

func freshLike(f *ssa.Func, values []ssa.ValueID) []ssa.ValueID {
	fresh := make([]ssa.ValueID, len(values))
	for i, id := range values {
		fresh[i] = f.NewValue(ssa.Value{Type: f.Values[id].Type})
	}
	return fresh
}

func (c *cutter) newPart(r *region, name string) *part {
	p := &part{region: r, f: &ssa.Func{Name: name, Pos: r.pos, Values: slices.Clone(c.source.Values)}, defines: map[ssa.ValueID]bool{}}
	p.f.NewBlock()
	copies := map[ssa.BlockID]ssa.BlockID{}
	for _, id := range r.blocks {
		block := ssaedit.CloneBlock(c.source.Blocks[id])
		copies[id], p.f.Blocks = ssa.BlockID(len(p.f.Blocks)), append(p.f.Blocks, block)
		for _, param := range block.Params {
			p.defines[param] = true
		}
		for _, instr := range block.Instrs {
			for _, result := range instr.Results {
				p.defines[result] = true
			}
		}
	}
	c.addEntry(p)
	if !r.repeats() {
		delete(copies, r.start())
	}
	for _, block := range p.f.Blocks[1 : 1+len(r.blocks)] {
		for i, edge := range block.Exit.Edges {
			if _, known := copies[edge.To]; !known {
				copies[edge.To] = c.addExit(p, edge.To)
			}
			block.Exit.Edges[i].To = copies[edge.To]
		}
	}
	return p
}

func (c *cutter) addExit(p *part, to ssa.BlockID) ssa.BlockID {
	id := p.f.NewBlock()
	p.f.Blocks[id].Params = freshLike(p.f, c.source.Blocks[to].Params)
	p.exits = append(p.exits, &exit{to: to, block: p.f.Blocks[id], gives: map[output]bool{}})
	return id
}

// addEntry gives a part its parameters, and the block that leads to the region's first.
func (c *cutter) addEntry(p *part) {
	var needed, initial, varying, standIns []ssa.ValueID
	for _, block := range p.f.Blocks {
		ssaedit.EachUse(block, func(id *ssa.ValueID) {
			if !p.defines[*id] {
				needed = append(needed, *id)
			}
		})
	}
	for i, param := range c.source.Blocks[p.start()].Params {
		value, fixed := c.onlyInitialValue(p.region, i)
		if fixed {
			needed = append(needed, value)
		} else {
			value = p.f.NewValue(p.f.Values[param])
			varying, standIns = append(varying, param), append(standIns, value)
		}
		initial = append(initial, value)
	}
	in := c.inputsOf(p.start(), needed)
	p.args = slices.Concat(in.passed, varying)
	for _, id := range slices.Concat(in.passed, standIns) {
		p.f.Params = append(p.f.Params, ssa.Param{Value: id, Name: c.nameOf(id)})
	}
	p.f.Blocks[0] = ssaedit.CloneBlock(&ssa.Block{Instrs: in.prologue, Exit: jump(1, p.pos, initial...)})
}

// onlyInitialValue returns what a parameter of a region's first loop starts as, if that is always the same.
func (c *cutter) onlyInitialValue(r *region, index int) (only ssa.ValueID, fixed bool) {
	if !r.repeats() || r.interrupted {
		return 0, false
	}
	for _, edge := range c.source.arrivals[r.start()] {
		if r.loops[0].Members[edge.From] {
			continue
		}
		arg, value := edge.Args[index], c.source.Values[edge.Args[index]]
		if fixed && arg != only && (value.Kind == ssa.Local || value != c.source.Values[only]) {
			return 0, false
		}
		only, fixed = arg, true
	}
	return only, fixed
}

func (c *cutter) nameOf(id ssa.ValueID) string {
	if at := slices.IndexFunc(c.source.Params, func(param ssa.Param) bool { return param.Value == id }); at >= 0 {
		return c.source.Params[at].Name
	}
	if int(id) < len(c.definitions) && c.definitions[id].instr != nil {
		return c.definitions[id].instr.Name
	}
	return ""
}

// exitType is that of the result which says what exit was taken. With two exits it is a flag that the fabric has anyway.
func (p *part) exitType() arith.Type {
	if len(p.exits) == 2 {
		return arith.I1
	}
	return arith.I32
}

// finish makes each exit return, once the host has asked for all that it needs.
func (c *cutter) finish(p *part) {
	if len(p.exits) > 1 {
		p.f.Results = []arith.Type{p.exitType()}
	}
	for _, out := range p.outputs {
		p.f.Results = append(p.f.Results, p.f.Values[out.value].Type)
	}
	for number, e := range p.exits {
		var results []ssa.ValueID
		if len(p.exits) > 1 {
			results = append(results, ssaedit.Constant(p.f, p.exitType(), uint64(number)))
		}
		for _, out := range p.outputs {
			switch {
			case !e.gives[out]:
				results = append(results, ssaedit.Constant(p.f, p.f.Values[out.value].Type, 0))
			case out.isParam:
				results = append(results, e.block.Params[slices.Index(c.source.Blocks[e.to].Params, out.value)])
			default:
				results = append(results, out.value)
			}
		}
		e.block.Exit = ssa.Exit{Kind: ssa.Return, Args: results, Pos: p.pos}
	}
	ssaedit.Edit(p.f).Tidy()
	dropIdleChoices(p.f)
	joinBlocks(p.f)
}
