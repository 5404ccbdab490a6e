package syntax

import (
	"slices"

	"github.com/weft/weft/ir"
)

// deviceSpace is the address space that WEFT_MMIO gives a type.
const deviceSpace = 77

// plainAccess is shared by the loads and stores that have no modifiers.
var plainAccess = &InstrDetail{Contract: ir.Plain{}}

// parseAccess reads a load, store, atomicrmw, cmpxchg or fence.
func (p *parser) parseAccess(instr *Instr) {
	kind := ir.RMWXchg
	if instr.Opcode == AtomicRMW {
		var known bool
		if kind, known = ir.ParseRMWKind(p.text); !known {
			p.failExpecting("a kind of atomicrmw")
		}
		p.next()
	}
	line := p.line
	payload, mmio := p.parseAccessOperands(instr)
	plain := (instr.Opcode == Load || instr.Opcode == Store) && instr.Flags&atomic == 0
	if mmio && instr.Flags&volatile == 0 {
		p.failAt(line, "a device takes only volatile accesses")
	}
	if plain {
		p.parseAccessAlignment(payload)
		instr.Detail = plainAccess
		if instr.Flags&volatile != 0 {
			instr.Detail = &InstrDetail{Contract: ir.Plain{Volatile: true}, MMIO: mmio}
		}
		return
	}
	instr.Detail = &InstrDetail{Contract: p.parseAtomicContract(instr, kind, payload), MMIO: mmio}
}

// parseAccessOperands returns the type of the value that is accessed, and whether
// its address is a device's.
func (p *parser) parseAccessOperands(instr *Instr) (payload *Type, mmio bool) {
	switch instr.Opcode {
	case Fence:
		return p.types.void, false
	case Load:
		instr.Type = p.parseType()
		p.expect(',')
		return instr.Type, p.parseAddress()
	case Store:
		stored := p.parseOperand()
		p.push(stored)
		p.expect(',')
		return stored.Type, p.parseAddress()
	}
	mmio = p.parseAddress()
	p.expect(',')
	operand := p.parseOperand()
	p.push(operand)
	if instr.Opcode == CmpXchg {
		p.expect(',')
		p.push(p.parseOperand())
	}
	return operand.Type, mmio
}

func (p *parser) parseAddress() (mmio bool) {
	pointer := p.parseType()
	mmio = p.toDevice
	p.push(p.parseValue(pointer))
	return mmio
}

func (p *parser) parseAtomicContract(instr *Instr, kind ir.RMWKind, payload *Type) ir.Contract {
	access := ir.Atomic{Scope: p.parseScope(), Volatile: instr.Flags&volatile != 0}
	if payload.Kind == VectorType {
		access.Granularity = ir.WholePayload
	}
	switch instr.Opcode {
	case Fence:
		ordering := p.parseOrdering("a fence", ir.Unordered, ir.Monotonic)
		return ir.FenceContract{Ordering: ordering, Scope: access.Scope}
	case CmpXchg:
		return ir.CompareExchange{
			Success:     p.parseOrdering("cmpxchg", ir.Unordered),
			Failure:     p.parseOrdering("a failed cmpxchg", ir.Unordered, ir.Release, ir.AcqRel),
			Alignment:   p.parseAccessAlignment(payload),
			Scope:       access.Scope,
			Granularity: access.Granularity,
			Weak:        instr.Flags&weakExchange != 0,
			Volatile:    access.Volatile,
		}
	case Load:
		access.Ordering = p.parseOrdering("a load", ir.Release, ir.AcqRel)
	case Store:
		access.Ordering = p.parseOrdering("a store", ir.Acquire, ir.AcqRel)
	default:
		access.Ordering = p.parseOrdering("atomicrmw", ir.Unordered)
	}
	access.Alignment = p.parseAccessAlignment(payload)
	if instr.Opcode == AtomicRMW {
		return ir.RMW{Kind: kind, Access: access}
	}
	return access
}

func (p *parser) parseScope() ir.Scope {
	if !p.acceptWord("syncscope") {
		return ir.Scope{}
	}
	p.expect('(')
	scope := ir.ScopeNamed(p.text)
	p.take(stringToken, "a scope name")
	p.expect(')')
	return scope
}

func (p *parser) parseOrdering(what string, forbidden ...ir.Ordering) ir.Ordering {
	ordering, known := ir.ParseOrdering(p.text)
	if !known || p.kind != wordToken {
		p.failExpecting("an atomic ordering")
	}
	if slices.Contains(forbidden, ordering) {
		p.fail("%s cannot have the ordering %s", what, ordering)
	}
	p.next()
	return ordering
}

func (p *parser) parseAccessAlignment(payload *Type) uint64 {
	if !p.moreOperands() {
		return naturalAlignment(payload)
	}
	p.expectWord("align")
	return p.parseAlignment()
}
