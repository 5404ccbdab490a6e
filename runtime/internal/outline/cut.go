package outline

import (
	"slices"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime/internal/ssaedit"
)

// cutter replaces the first block of each region by a call of its part. The other blocks stay, as
// the host may need them to finish an iteration. A value can then come from its own block or from a
// part, so the cutter restores SSA form with new block parameters, most of which tidying removes.
type cutter struct {
	source      *nest
	definitions []definition
	host        *ssa.Func

	parts    map[ssa.BlockID]*part // by first block
	landings map[ssa.BlockID]landing
	joined   map[valueInBlock]ssa.ValueID
	unfed    []valueInBlock // parameters that the edges do not pass yet
}

// landing is a block of the host that follows one exit of a part.
type landing struct {
	part *part
	exit *exit
}

type valueInBlock struct {
	value ssa.ValueID
	block ssa.BlockID
}

// cut returns what is left of a function, and adds a part for each region to program. Regions may lie in each other.
func cut(program *ssa.Program, source *nest, regions []*region, name func(*region) string) (*ssa.Func, map[*region]ssa.FuncID) {
	c := &cutter{
		source: source, definitions: definitionsOf(source.Func), host: ssaedit.Clone(source.Func),
		parts: map[ssa.BlockID]*part{}, landings: map[ssa.BlockID]landing{}, joined: map[valueInBlock]ssa.ValueID{},
	}
	functions := map[*region]ssa.FuncID{}
	for _, r := range regions {
		p := c.newPart(r, name(r))
		functions[r], program.Funcs = ssa.FuncID(len(program.Funcs)), append(program.Funcs, p.f)
		c.call(p, functions[r])
	}
	c.rejoin()
	for _, r := range regions {
		c.finish(c.parts[r.start()])
	}
	ssaedit.Edit(c.host).Tidy()
	joinBlocks(c.host)
	return c.host, functions
}

func (c *cutter) call(p *part, function ssa.FuncID) {
	c.parts[p.start()] = p
	block := c.host.Blocks[p.start()]
	block.Instrs = []ssa.Instr{{Kind: ssa.Call, Args: slices.Concat([]ssa.ValueID{ssaedit.Address(c.host, function)}, p.args), Pos: p.pos}}
	block.Exit = ssa.Exit{Kind: ssa.Jump, Pos: p.pos}
	if len(p.exits) == 0 {
		block.Exit.Kind, block.Exit.Reason = ssa.Trap, "an endless loop has ended"
	}
	if len(p.exits) > 1 {
		taken := c.host.NewValue(ssa.Value{Type: p.exitType()})
		block.Instrs[0].Results, block.Exit.Kind, block.Exit.Args = []ssa.ValueID{taken}, ssa.Switch, []ssa.ValueID{taken}
		for number := range p.exits[1:] {
			block.Exit.Cases = append(block.Exit.Cases, uint64(number))
		}
	}
	for _, e := range p.exits {
		id, at := c.host.NewBlock(), landing{p, e}
		c.landings[id], block.Exit.Edges = at, append(block.Exit.Edges, ssa.Edge{To: id})
		var args []ssa.ValueID
		for _, param := range c.source.Blocks[e.to].Params {
			args = append(args, c.receive(at, output{param, true}))
		}
		c.host.Blocks[id].Exit = jump(e.to, p.pos, args...)
	}
}

// receive has a part give an output at one exit, and returns the result of the host's call that holds it.
func (c *cutter) receive(at landing, out output) ssa.ValueID {
	p, call := at.part, &c.host.Blocks[at.part.start()].Instrs[0]
	at.exit.gives[out] = true
	if !slices.Contains(p.outputs, out) {
		p.outputs, call.Results = append(p.outputs, out), append(call.Results, c.host.NewValue(c.host.Values[out.value]))
	}
	return call.Results[len(call.Results)-len(p.outputs)+slices.Index(p.outputs, out)]
}

func (c *cutter) rejoin() {
	moved := map[ssa.ValueID]bool{}
	for _, p := range c.parts {
		for id := range p.defines {
			moved[id] = true
		}
	}
	reached := flood([]ssa.BlockID{0}, func(id ssa.BlockID) []ssa.BlockID { return successors(c.host, id) }, anyBlock)
	for at, block := range c.host.Blocks {
		if !reached[ssa.BlockID(at)] {
			*block = ssa.Block{}
		}
		ssaedit.EachUse(block, func(id *ssa.ValueID) {
			if moved[*id] {
				*id = c.valueIn(ssa.BlockID(at), *id)
			}
		})
	}
	for arrivals := ssaedit.Arrivals(c.host); len(c.unfed) > 0; c.unfed = c.unfed[1:] {
		for _, edge := range arrivals[c.unfed[0].block] {
			edge.Args = append(edge.Args, c.valueIn(edge.From, c.unfed[0].value))
		}
	}
}

// valueIn returns what holds one of the source's values at the end of a block of the host.
func (c *cutter) valueIn(block ssa.BlockID, value ssa.ValueID) ssa.ValueID {
	if from := c.definitions[value]; from.block == block && (from.instr == nil || c.parts[block] == nil) {
		return value
	}
	if at, lands := c.landings[block]; lands && at.part.defines[value] {
		return c.receive(at, output{value: value})
	}
	key := valueInBlock{value, block}
	if _, known := c.joined[key]; !known {
		c.joined[key], c.unfed = c.host.NewValue(c.host.Values[value]), append(c.unfed, key)
		c.host.Blocks[block].Params = append(c.host.Blocks[block].Params, c.joined[key])
	}
	return c.joined[key]
}
