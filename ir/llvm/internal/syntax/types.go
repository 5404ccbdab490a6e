package syntax

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir/arith"
)

// TypeKind is a family of types.
type TypeKind uint8

// The kinds of type.
const (
	VoidType TypeKind = iota // also metadata and token, which have no words
	IntegerType
	FloatType // any format; see [Type.Computable]
	PointerType
	VectorType
	ArrayType
	StructType
	OpaqueType
	FunctionType
)

// Type is an LLVM type. Within a module, equal types are one object, and all
// pointers have one type.
type Type struct {
	Kind     TypeKind
	Name     string  // of a named struct or a primitive type
	Bits     int     // of a scalar or a vector
	Length   uint64  // of a vector or an array
	Element  *Type   // of a vector or an array; a function's result
	Fields   []*Type // of a struct; a function's parameters
	Packed   bool
	Variadic bool

	// The layout, known once the module is parsed.
	Sized     bool
	Size      uint64 // the distance between array elements
	Alignment uint64
	Offsets   []uint64     // of Fields
	Words     []arith.Type // in memory order; empty if TooLarge
	TooLarge  bool         // has more than MaxWords words

	id      uint32
	line    int32
	defined bool // for a named struct
	height  int  // of nesting; zero until laid out
}

// Lane returns the element type of a vector, and any other type itself.
func (t *Type) Lane() *Type {
	if t.Kind == VectorType {
		return t.Element
	}
	return t
}

// Lanes returns the length of a vector, and 1 for any other type.
func (t *Type) Lanes() int {
	if t.Kind == VectorType {
		return int(t.Length)
	}
	return 1
}

// Computable reports whether t's lanes are anything but a floating-point format
// that weft only moves.
func (t *Type) Computable() bool {
	lane := t.Lane()
	return lane.Kind != FloatType || lane.Bits == 32 || lane.Bits == 64
}

// Members returns the number of fields, elements or lanes.
func (t *Type) Members() uint64 {
	if t.Kind == StructType {
		return uint64(len(t.Fields))
	}
	return t.Length
}

// Member returns the type of the i-th field, element or lane.
func (t *Type) Member(i uint64) *Type {
	if t.Kind == StructType {
		return t.Fields[i]
	}
	return t.Element
}

// Offset returns where the i-th member starts. Lanes must be whole bytes.
func (t *Type) Offset(i uint64) uint64 {
	switch t.Kind {
	case StructType:
		return t.Offsets[i]
	case VectorType:
		return i * uint64(t.Element.Bits/8)
	default:
		return i * t.Element.Size
	}
}

// BitPacked reports whether t is a vector whose lanes are not whole bytes.
func (t *Type) BitPacked() bool { return t.Kind == VectorType && t.Element.Bits%8 != 0 }

// String spells a type for a message, and cuts a long one short.
func (t *Type) String() string {
	var text strings.Builder
	t.spell(&text)
	return text.String()
}

func (t *Type) spell(text *strings.Builder) {
	switch {
	case t.Name != "":
		text.WriteString(t.Name)
	case t.Kind == VectorType:
		fmt.Fprintf(text, "<%d x %s>", t.Length, t.Element)
	case t.Kind == ArrayType:
		spellList(text, fmt.Sprintf("[%d x ", t.Length), []*Type{t.Element}, "]")
	case t.Kind == FunctionType:
		t.Element.spell(text)
		spellList(text, " (", t.Fields, ")")
	case t.Packed:
		spellList(text, "<{ ", t.Fields, " }>")
	default:
		spellList(text, "{ ", t.Fields, " }")
	}
}

func spellList(text *strings.Builder, opening string, types []*Type, closing string) {
	const enoughBytes = 200
	text.WriteString(opening)
	for i, t := range types {
		if i > 0 {
			text.WriteString(", ")
		}
		if text.Len() > enoughBytes {
			text.WriteString("...")
			break
		}
		t.spell(text)
	}
	text.WriteString(closing)
}

// typeTable makes each type once.
type typeTable struct {
	all                       []*Type
	primitives                map[string]*Type
	recent                    [128]*Type // of the primitives
	named                     map[string]*Type
	composites                map[string]*Type
	arguments                 []*Type // of the latest call
	key                       []byte
	void, pointer, truth, i32 *Type
}

var floatBits = map[string]int{
	"half": 16, "bfloat": 16, "float": 32, "double": 64, "x86_fp80": 80, "fp128": 128, "ppc_fp128": 128,
}

func (p *parser) addType(t Type) *Type {
	t.id, t.line = uint32(len(p.types.all)), p.line
	p.types.all = append(p.types.all, &t)
	return &t
}

// primitive returns the type that a keyword names, or nil.
func (p *parser) primitive(word string) *Type {
	// The usual types differ in their last letter, which spares hashing them.
	recent := &p.types.recent[int(word[len(word)-1])%len(p.types.recent)]
	if *recent == nil || (*recent).Name != word {
		*recent = p.findPrimitive(word)
	}
	return *recent
}

func (p *parser) findPrimitive(word string) *Type {
	if t, ok := p.types.primitives[word]; ok {
		return t
	}
	t := Type{Name: word}
	switch {
	case word == "void" || word == "metadata" || word == "token":
	case word == "ptr":
		t.Kind, t.Bits = PointerType, 64
	case word == "x86_mmx":
		t.Kind, t.Bits = IntegerType, 64
	case floatBits[word] != 0:
		t.Kind, t.Bits = FloatType, floatBits[word]
	case len(word) > 1 && word[0] == 'i' && word[1] != '0' && isDigit(word[1]):
		bits, err := strconv.Atoi(word[1:])
		if err != nil || bits > maxIntegerBits {
			p.fail("%.20s is not an integer type of 1 to %d bits", word, maxIntegerBits)
		}
		t.Kind, t.Bits = IntegerType, bits
	default:
		return nil
	}
	p.types.primitives[word] = p.addType(t)
	return p.types.primitives[word]
}

func (p *parser) composite(t Type) *Type {
	key := p.types.key[:0]
	key = append(key, byte(t.Kind), byte(arith.Bool(t.Packed || t.Variadic)))
	key = binary.AppendUvarint(key, t.Length)
	if t.Element != nil {
		key = binary.LittleEndian.AppendUint32(key, t.Element.id)
	}
	for _, field := range t.Fields {
		key = binary.LittleEndian.AppendUint32(key, field.id)
	}
	p.types.key = key
	known := p.types.composites[string(key)]
	if known == nil {
		t.Fields = slices.Clone(t.Fields) // callers may reuse theirs
		known = p.addType(t)
		p.types.composites[string(key)] = known
	}
	return known
}

func (p *parser) vectorOf(length uint64, lane *Type) *Type {
	if length == 0 || length > maxLanes {
		p.fail("a vector must have 1 to %d lanes, not %d", maxLanes, length)
	}
	if lane.Kind != IntegerType && lane.Kind != FloatType && lane.Kind != PointerType {
		p.fail("a vector cannot hold %s", lane)
	}
	return p.composite(Type{Kind: VectorType, Length: length, Element: lane, Bits: int(length) * lane.Bits})
}

// withLane returns a type of the same shape as t that holds lane.
func (p *parser) withLane(t, lane *Type) *Type {
	if t.Kind == VectorType {
		return p.vectorOf(t.Length, lane)
	}
	return lane
}

func (p *parser) namedType(name string) *Type {
	t := p.types.named[name]
	if t == nil {
		t = p.addType(Type{Kind: OpaqueType, Name: "%" + name})
		p.types.named[name] = t
	}
	return t
}

func (p *parser) parseType() *Type {
	p.descend()
	t := p.parseBaseType()
	// An address space follows "ptr", but comes before a typed pointer's star.
	toDevice, beforeStar := false, false
	for {
		switch {
		case p.accept('*'):
			t, toDevice, beforeStar = p.types.pointer, beforeStar, false
		case p.kind == '(' && t.Kind != FunctionType:
			t = p.parseFunctionType(t)
		case p.acceptWord("addrspace"):
			toDevice = p.parseAddressSpace() == deviceSpace
			beforeStar = toDevice
		default:
			p.depth--
			p.toDevice = toDevice
			return t
		}
	}
}

// parseAddressSpace reads "(N)", or in place of N a letter of the data layout.
func (p *parser) parseAddressSpace() uint64 {
	p.expect('(')
	space := p.layout.spaces[p.text]
	if !p.accept(stringToken) {
		space = p.unsigned()
	}
	if p.layout.narrowSpaces[space] {
		p.refuse(fmt.Sprintf("the pointers of address space %d do not have 64 bits", space), "use ordinary pointers")
	}
	p.expect(')')
	return space
}

func (p *parser) parseBaseType() *Type {
	switch {
	case p.kind == wordToken:
		if t := p.primitive(p.text); t != nil {
			p.next()
			return t
		}
	case p.kind == localToken:
		t := p.namedType(p.text)
		p.next()
		return t
	case p.accept('['):
		length, element := p.parseSequenceType(']')
		return p.composite(Type{Kind: ArrayType, Length: length, Element: element})
	case p.accept('{'):
		return p.composite(Type{Kind: StructType, Fields: p.parseFields()})
	case p.accept('<'):
		if p.accept('{') {
			fields := p.parseFields()
			p.expect('>')
			return p.composite(Type{Kind: StructType, Fields: fields, Packed: true})
		}
		return p.vectorOf(p.parseSequenceType('>'))
	}
	p.failExpecting("a type")
	return nil
}

func (p *parser) parseSequenceType(closing tokenKind) (uint64, *Type) {
	length := p.unsigned()
	p.expectWord("x")
	element := p.parseType()
	p.expect(closing)
	return length, element
}

func (p *parser) parseFields() []*Type {
	var fields []*Type
	for p.more(len(fields), '}') {
		fields = append(fields, p.parseType())
	}
	return fields
}

func (p *parser) parseFunctionType(result *Type) *Type {
	t := Type{Kind: FunctionType, Element: result}
	p.expect('(')
	for count := 0; p.more(count, ')'); count++ {
		if p.acceptWord("...") {
			t.Variadic = true
		} else {
			t.Fields = append(t.Fields, p.parseType())
		}
	}
	return p.composite(t)
}

// parseTypeDefinition reads "%name = type ...".
func (p *parser) parseTypeDefinition() {
	name := p.text
	mentioned := p.types.named[name] != nil
	t := p.namedType(name)
	if t.defined || t.Kind != OpaqueType {
		p.fail("type %%%s is defined twice", name)
	}
	t.defined, t.line = true, p.line
	p.next()
	p.expect('=')
	p.expectWord("type")
	if p.acceptWord("opaque") {
		return
	}
	body := p.parseType()
	switch {
	case body.Kind == StructType:
		t.Kind, t.Fields, t.Packed = StructType, body.Fields, body.Packed
	case mentioned:
		p.failAt(t.line, "type %s is used before its definition, which only a struct may be", t)
	default:
		p.types.named[name] = body
	}
}
