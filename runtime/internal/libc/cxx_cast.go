package libc

import (
	"slices"

	"github.com/weft/weft/internal/sim/memory"
)

func castFunctions() functions { return functions{"__dynamic_cast": (*call).dynamicCast} }

// The type_info of a class with bases has one of these virtual tables.
const (
	oneBaseTable  = "_ZTVN10__cxxabiv120__si_class_type_infoE"
	anyBasesTable = "_ZTVN10__cxxabiv121__vmi_class_type_infoE"
)

// maxSubobjects ends the search of type_infos that are corrupt.
const maxSubobjects = 1 << 12

// subobject is an object, or the part of one that a base class has.
type subobject struct {
	class   memory.Address // its type_info
	address memory.Address
}

// baseAccess says which bases count.
type baseAccess uint8

const (
	anyBases baseAccess = iota
	publicBases
)

// dynamicCast takes an object, its static type, the wanted type and a hint. It casts down if it can, and
// otherwise across the whole object.
func (c *call) dynamicCast() uint64 {
	source, table := subobject{c.arg(1), c.arg(0)}, c.load(c.arg(0), wordSize)
	whole := subobject{c.load(table-wordSize, wordSize), source.address + c.load(table-2*wordSize, wordSize)}
	// The compiler's hint is the offset of the source's type in the wanted one, if that is its only public base of the type.
	if hint := c.arg(3); whole.class == c.arg(2) && int64(hint) >= 0 && whole.address+hint == source.address {
		return whole.address
	}
	var targets, derived []subobject
	for _, part := range c.parts(whole, anyBases) {
		if part.class != c.arg(2) {
			continue
		}
		targets = append(targets, part)
		if c.hasPart(part, source, anyBases) {
			derived = append(derived, part)
		}
	}
	switch {
	case len(derived) == 1 && c.hasPart(derived[0], source, publicBases):
		return derived[0].address
	case len(targets) == 1 && c.hasPart(whole, source, publicBases) && c.hasPart(whole, targets[0], publicBases):
		return targets[0].address
	default:
		return null
	}
}

func (c *call) hasPart(object, part subobject, access baseAccess) bool {
	return slices.Contains(c.parts(object, access), part)
}

// parts returns an object and its bases at any depth, each once.
func (c *call) parts(object subobject, access baseAccess) []subobject {
	parts := []subobject{object}
	for i := 0; i < len(parts) && !c.failed(); i++ {
		for _, base := range c.directBases(parts[i], access) {
			if !slices.Contains(parts, base) {
				parts = append(parts, base)
			}
		}
		if len(parts) > maxSubobjects {
			c.failf("the object has more than %d bases", maxSubobjects)
		}
	}
	return parts
}

func (c *call) directBases(object subobject, access baseAccess) (bases []subobject) {
	const (
		onlyBaseAt, countAt, listAt, entrySize = 16, 20, 24, 16
		virtualFlag, publicFlag, offsetShift   = 1, 2, 8
		nullPage                               = 1 << 32
	)
	switch table := c.load(object.class, wordSize); {
	case c.isVirtualTable(table, oneBaseTable):
		return []subobject{{c.load(object.class+onlyBaseAt, wordSize), object.address}}
	case !c.isVirtualTable(table, anyBasesTable):
		return nil
	}
	for i := range min(c.load(object.class+countAt, intSize), maxSubobjects) {
		entry := object.class + listAt + i*entrySize
		flags := c.load(entry+wordSize, wordSize)
		if access == publicBases && flags&publicFlag == 0 {
			continue
		}
		offset := uint64(int64(flags) >> offsetShift)
		if flags&virtualFlag != 0 && object.address < nullPage { // a thrown null pointer has no table, and needs no offset
			offset = -object.address
		} else if flags&virtualFlag != 0 { // the object's virtual table has the real one
			offset = c.load(c.load(object.address, wordSize)+offset, wordSize)
		}
		bases = append(bases, subobject{c.load(entry, wordSize), object.address + offset})
	}
	return bases
}

// isVirtualTable allows for the two words that come before the entry to which objects point.
func (c *call) isVirtualTable(pointer memory.Address, symbol string) bool {
	address, ok := c.thread.Symbol(symbol)
	return ok && pointer == address+2*wordSize
}
