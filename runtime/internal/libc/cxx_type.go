package libc

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/internal/symbol"
)

// The fields of a std::type_info. Only that of a pointer has the last two.
const (
	typeNameField   = 8
	qualifiersField = 16
	pointeeField    = 24
)

const (
	typeInfoPrefix = "_ZTI"
	constQualifier = 1
	// forcedUnwind is the type with which libstdc++'s headers catch the unwinding of pthread_exit.
	forcedUnwind = "N10__cxxabiv115__forced_unwindE"
)

// builtInType matches the types whose type_info is the library's: the language's own, and pointers to them.
var builtInType = regexp.MustCompile(`^((PK?)?([a-z]|D[a-z]|DF16_)|` + forcedUnwind + `)$`)

// builtInTypeInfo returns the address of the type_info with a symbol, if the library has it.
func (l *Library) builtInTypeInfo(linkerName string) (memory.Address, bool, error) {
	name, isTypeInfo := strings.CutPrefix(linkerName, typeInfoPrefix)
	if !isTypeInfo || !builtInType.MatchString(name) {
		return null, false, nil
	}
	spelling, err := l.static("_ZTS"+name, terminated([]byte(name)))
	fields := words(null, spelling)
	if pointee, isPointer := strings.CutPrefix(name, "P"); isPointer && err == nil {
		var qualifiers, target uint64
		if pointee[0] == 'K' {
			pointee, qualifiers = pointee[1:], constQualifier
		}
		target, _, err = l.builtInTypeInfo(typeInfoPrefix + pointee)
		fields = append(fields, words(qualifiers, target)...)
	}
	if err != nil {
		return null, false, err
	}
	address, err := l.static(linkerName, fields)
	return address, err == nil, err
}

// nameOfType returns the mangled name. A star before it marks a type that is local to its file.
func (c *call) nameOfType(typeInfo memory.Address) []byte {
	return bytes.TrimPrefix(c.readString(c.load(typeInfo+typeNameField, wordSize), noLimit), []byte("*"))
}

func (c *call) isPointerType(typeInfo memory.Address) bool {
	return bytes.HasPrefix(c.nameOfType(typeInfo), []byte("P"))
}

// match reports whether a handler for a type takes an exception, and returns what __cxa_begin_catch
// then gives it: the address of the object or of a base in it, or a pointer's value.
func (c *call) match(handled, object memory.Address) (adjusted memory.Address, matches bool) {
	if object == null {
		return null, string(c.nameOfType(handled)) == forcedUnwind
	}
	switch thrown := c.typeOfException(object); {
	case c.isPointerType(thrown):
		return c.convertPointer(c.load(object, wordSize), thrown, handled)
	case string(c.nameOfType(thrown)) == "Dn" && handled != thrown: // nullptr
		return null, c.isPointerType(handled)
	default:
		return c.findBase(subobject{thrown, object}, handled)
	}
}

// findBase finds a class in an object if it is there once, and public.
func (c *call) findBase(whole subobject, class memory.Address) (address memory.Address, found bool) {
	var matching []subobject
	for _, part := range c.parts(whole, anyBases) {
		if part.class == class {
			matching = append(matching, part)
		}
	}
	if len(matching) != 1 || !c.hasPart(whole, matching[0], publicBases) {
		return null, false
	}
	return matching[0].address, true
}

// convertPointer allows what a handler does: more qualifiers, and at the first level a base class or void.
func (c *call) convertPointer(pointer, from, to memory.Address) (converted memory.Address, converts bool) {
	// Dropping noexcept is a conversion too, so its bit counts the other way round.
	const noexceptBit, comparedBits = 0x40, 0x47
	qualifiers := func(of memory.Address) uint64 { return c.load(of+qualifiersField, intSize)&comparedBits ^ noexceptBit }
	for level, allConst := 0, true; from != to; level++ {
		if level > maxSubobjects || !c.isPointerType(from) || !c.isPointerType(to) {
			return null, false
		}
		had, wanted := qualifiers(from), qualifiers(to)
		if had&^wanted != 0 || had != wanted && !allConst {
			return null, false
		}
		allConst = allConst && wanted&constQualifier != 0
		from, to = c.load(from+pointeeField, wordSize), c.load(to+pointeeField, wordSize)
		if level == 0 && from != to && !c.isPointerType(to) {
			return c.convertPointee(pointer, from, to)
		}
	}
	return pointer, true
}

func (c *call) convertPointee(pointer, from, to memory.Address) (converted memory.Address, converts bool) {
	if string(c.nameOfType(to)) == "v" {
		return pointer, !bytes.HasPrefix(c.nameOfType(from), []byte("F")) // a function is no object
	}
	if converted, converts = c.findBase(subobject{from, pointer}, to); pointer == null {
		return null, converts
	}
	return converted, converts
}

// demangle is abi::__cxa_demangle. It always returns a new block.
func (c *call) demangle() uint64 {
	const invalidName = minusOne - 1
	name, status, block := string(c.stringArg(0)), invalidName, null
	text := symbol.Type(name)
	if strings.HasPrefix(name, "_Z") {
		text = symbol.Whole(name)
	}
	if text != name {
		c.release(c.arg(1))
		status, block = 0, c.allocateString([]byte(text))
		c.storeIfWanted(c.arg(2), uint64(len(text))+1)
	}
	if c.arg(3) != null {
		c.store(c.arg(3), intSize, status)
	}
	return block
}
