package ssa

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/ir/arith"
)

// Check reports, as an *ir.Error, the first way in which p breaks the rules of
// this package: identifiers in range, operand counts and types, reachable blocks,
// and one definition for each local value that dominates all its uses.
func Check(p *Program) error {
	names := make(map[string]bool, len(p.Globals)+len(p.Funcs))
	for _, global := range p.Globals {
		if err := p.checkGlobal(global); err != nil {
			return ir.Errorf(ir.Position{}, "in %s: %w", global.Name, err)
		}
		if names[global.Name] {
			return ir.Errorf(ir.Position{}, "the name %s is used twice", global.Name)
		}
		names[global.Name] = true
	}
	for _, f := range p.Funcs {
		if names[f.Name] {
			return ir.Errorf(f.Pos, "the name %s is used twice", f.Name)
		}
		names[f.Name] = true
		// Calls rely on the callee's parameters, so all of those come first.
		if err := p.checkValues(f); err != nil {
			return ir.Errorf(f.Pos, "in %s: %w", f.Name, err)
		}
	}
	for _, id := range slices.Concat(p.Constructors, p.Destructors) {
		if !within(id, p.Funcs) {
			return ir.Errorf(ir.Position{}, "constructor or destructor %d does not exist", id)
		}
	}
	c := checker{program: p}
	for _, f := range p.Funcs {
		c.Func, c.pos = f, f.Pos
		if err := c.checkBody(); err != nil {
			return ir.Errorf(c.pos, "in %s: %w", f.Name, err)
		}
	}
	return nil
}

func within[ID ~int32, T any](id ID, list []T) bool { return id >= 0 && int(id) < len(list) }

func (p *Program) isAddress(v Value) bool {
	return v.Type == arith.Ptr && ((v.Kind == GlobalAddress && v.Bits < uint64(len(p.Globals))) ||
		(v.Kind == FuncAddress && v.Bits < uint64(len(p.Funcs))))
}

func (p *Program) checkGlobal(g *Global) error {
	if uint64(len(g.Data)) > g.Size {
		return errors.New("the data is longer than the variable")
	}
	for _, r := range g.Relocations {
		if r.Size == 0 || r.Size > 8 || r.Offset > g.Size || uint64(r.Size) > g.Size-r.Offset || !p.isAddress(r.Target) {
			return fmt.Errorf("the relocation at offset %d is malformed", r.Offset)
		}
	}
	return nil
}

func (p *Program) checkValues(f *Func) error {
	for id, v := range f.Values {
		valid := v.Kind == Local || (v.Kind == Constant && v.Type.Valid() && v.Bits <= v.Type.Mask()) || p.isAddress(v)
		if !valid || !v.Type.Valid() || v.Type == arith.None {
			return fmt.Errorf("v%d is malformed", id)
		}
	}
	for _, param := range f.Params {
		if !within(param.Value, f.Values) {
			return fmt.Errorf("parameter v%d does not exist", param.Value)
		}
	}
	if access := f.LaneAccess(); (access != nil) != (f.Lanes != 0) || access != nil && len(f.Params) != f.Lanes*(len(access.Args)+1) {
		return errors.New("a function with lanes has per-lane accesses and their inputs as parameters, and no other has such accesses")
	}
	if f.Variadic && (len(f.Params) == 0 || f.Values[f.Params[len(f.Params)-1].Value].Type != arith.Ptr) {
		return errors.New("a variadic function's last parameter must be a pointer")
	}
	return nil
}

// checker checks one function's body.
type checker struct {
	*Func
	program *Program
	pos     ir.Position // of what is being checked
	// visible marks the local values whose definition dominates the current place.
	visible []bool
	defined []bool
	tree    dominators
}

func (c *checker) checkBody() error {
	if !c.Defined() {
		return nil
	}
	if len(c.Blocks[0].Params) > 0 {
		return errors.New("the entry block has parameters")
	}
	for _, block := range c.Blocks {
		if err := c.checkTargets(block); err != nil {
			return err
		}
	}
	c.pos = c.Pos
	if err := c.tree.find(c.Func); err != nil {
		return err
	}
	c.visible, c.defined = zeroed(c.visible, len(c.Values)), zeroed(c.defined, len(c.Values))
	for _, param := range c.Params {
		if err := c.define(param.Value); err != nil {
			return err
		}
	}
	return c.checkSubtree(0)
}

func (c *checker) checkTargets(block *Block) error {
	c.pos = block.Exit.Pos
	for _, edge := range block.Exit.Edges {
		if edge.To == 0 || !within(edge.To, c.Blocks) {
			return fmt.Errorf("an edge cannot lead to b%d", edge.To)
		}
	}
	for _, id := range block.Params {
		if !within(id, c.Values) {
			return fmt.Errorf("v%d does not exist", id)
		}
	}
	return nil
}

// checkSubtree checks a block and then those it dominates, which see its values.
func (c *checker) checkSubtree(id BlockID) error {
	block := c.Blocks[id]
	if err := c.checkBlock(block); err != nil {
		return err
	}
	for child := c.tree.firstChild[id]; child != 0; child = c.tree.nextSibling[child] {
		if err := c.checkSubtree(child); err != nil {
			return err
		}
	}
	c.hide(block.Params)
	for i := range block.Instrs {
		c.hide(block.Instrs[i].Results)
	}
	return nil
}

func (c *checker) hide(ids []ValueID) {
	for _, id := range ids {
		c.visible[id] = false
	}
}

func (c *checker) define(ids ...ValueID) error {
	for _, id := range ids {
		if !within(id, c.Values) || c.Values[id].Kind != Local || c.defined[id] {
			return fmt.Errorf("v%d is defined twice or is not a local value", id)
		}
		c.defined[id], c.visible[id] = true, true
	}
	return nil
}

func (c *checker) use(ids []ValueID) error {
	for _, id := range ids {
		if !within(id, c.Values) || (c.Values[id].Kind == Local && !c.visible[id]) {
			return fmt.Errorf("the definition of v%d does not dominate this use", id)
		}
	}
	return nil
}

func (c *checker) checkBlock(block *Block) error {
	if err := c.define(block.Params...); err != nil {
		return err
	}
	for i := range block.Instrs {
		instr := &block.Instrs[i]
		c.pos = instr.Pos
		if err := c.use(instr.Args); err != nil {
			return err
		}
		if err := c.define(instr.Results...); err != nil {
			return err
		}
		if !c.wellTyped(instr) || !contractFits(instr) {
			return fmt.Errorf("%q has the wrong operands, results or contract", c.formatInstr(instr))
		}
	}
	exit := &block.Exit
	c.pos = exit.Pos
	for _, edge := range exit.Edges {
		if err := c.use(edge.Args); err != nil {
			return err
		}
		sameType := func(a, b ValueID) bool { return c.Values[a].Type == c.Values[b].Type }
		if !slices.EqualFunc(edge.Args, c.Blocks[edge.To].Params, sameType) {
			return fmt.Errorf("the arguments of %s do not fit that block's parameters", c.formatEdge(edge))
		}
	}
	if err := c.use(exit.Args); err != nil {
		return err
	}
	if !c.exitFits(exit) {
		return fmt.Errorf("%q has the wrong operands, cases or edges", c.formatExit(exit))
	}
	return nil
}

func (c *checker) have(ids []ValueID, types ...arith.Type) bool {
	return slices.EqualFunc(ids, types, func(id ValueID, t arith.Type) bool { return c.Values[id].Type == t })
}

// typeAt returns None where the list is too short, which no value has.
func (c *checker) typeAt(ids []ValueID, i int) arith.Type {
	if i >= len(ids) {
		return arith.None
	}
	return c.Values[ids[i]].Type
}

func (c *checker) wellTyped(instr *Instr) bool {
	args, results := instr.Args, instr.Results
	payload := c.typeAt(args, 1)
	switch instr.Kind {
	case Compute:
		o := instr.Operation
		operands := [...]arith.Type{o.Operand(0), o.Operand(1), o.Operand(2)}
		return o.Check() == nil && c.have(args, operands[:o.Op.Arity()]...) && c.have(results, o.Result())
	case Load:
		return c.have(args, arith.Ptr) && len(results) == 1
	case Store:
		return c.have(args, arith.Ptr, payload) && c.have(results)
	case AtomicRMW:
		return c.have(args, arith.Ptr, payload) && c.have(results, payload)
	case CmpXchg:
		return c.have(args, arith.Ptr, payload, payload) && c.have(results, payload, arith.I1)
	case Fence:
		return c.have(args) && c.have(results)
	case Alloca:
		return c.have(args, arith.I64) && c.have(results, arith.Ptr)
	case StackSave:
		return c.have(args) && c.have(results, arith.Ptr)
	case StackRestore:
		return c.have(args, arith.Ptr) && c.have(results)
	case MemCopy, MemMove:
		return c.have(args, arith.Ptr, arith.Ptr, arith.I64) && c.have(results)
	case MemSet:
		return c.have(args, arith.Ptr, arith.I8, arith.I64) && c.have(results)
	case Vector:
		return c.vectorFits(instr)
	case Call:
		return c.typeAt(args, 0) == arith.Ptr && c.landingFits(instr) && c.callFits(c.Values[args[0]], args[1:], instr.Returned())
	default:
		return false
	}
}

func (c *checker) landingFits(call *Instr) bool {
	returned := len(call.Results) - LandingResults
	return call.Landing == nil || returned >= 0 && c.have(call.Results[returned:], arith.Ptr, arith.I32)
}

// callFits checks a direct call; an indirect one can only be checked as it runs.
func (c *checker) callFits(target Value, args, results []ValueID) bool {
	if target.Kind != FuncAddress {
		return true
	}
	callee := c.program.Funcs[target.Bits]
	fits := func(id ValueID, param Param) bool { return c.Values[id].Type == callee.Values[param.Value].Type }
	return slices.EqualFunc(args, callee.Params, fits) && c.have(results, callee.Results...)
}

func contractFits(instr *Instr) bool {
	kind := instr.Kind
	if atomic, _ := ir.AccessOf(instr.Contract); instr.MMIO {
		isVolatile := atomic.Volatile || instr.Contract == ir.Plain{Volatile: true}
		if !isVolatile || kind < Load || kind > CmpXchg {
			return false
		}
	}
	if kind == Vector {
		return true // its types depend on its contract, so that is checked with them
	}
	switch instr.Contract.(type) {
	case ir.Plain:
		return kind == Load || kind == Store || (kind >= MemCopy && kind <= MemSet)
	case ir.Atomic:
		return kind == Load || kind == Store
	case ir.RMW:
		return kind == AtomicRMW
	case ir.CompareExchange:
		return kind == CmpXchg
	case ir.FenceContract:
		return kind == Fence
	default:
		return kind == Compute || kind == Call || (kind >= Alloca && kind <= StackRestore)
	}
}

func (c *checker) exitFits(exit *Exit) bool {
	switch exit.Kind {
	case Jump:
		return c.have(exit.Args) && len(exit.Edges) == 1
	case Branch:
		return c.have(exit.Args, arith.I1) && len(exit.Edges) == 2
	case Switch:
		selector := c.typeAt(exit.Args, 0)
		distinct := slices.Compact(slices.Sorted(slices.Values(exit.Cases)))
		return len(exit.Args) == 1 && selector.IsInt() && len(exit.Edges) == len(exit.Cases)+1 &&
			len(distinct) == len(exit.Cases) && (len(distinct) == 0 || slices.Max(distinct) <= selector.Mask())
	case Return:
		return c.have(exit.Args, c.Results...) && len(exit.Edges) == 0
	case Trap:
		return c.have(exit.Args) && len(exit.Edges) == 0 && exit.Reason != ""
	default:
		return false
	}
}
