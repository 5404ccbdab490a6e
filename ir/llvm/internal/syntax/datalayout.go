package syntax

import (
	"cmp"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/ir"
)

// dataLayout holds what a module says about its target's memory.
type dataLayout struct {
	stated       bool
	alignments   map[layoutKey]uint64 // in bytes
	spaces       map[string]uint64    // the address spaces that "A", "G" and "P" stand for
	narrowSpaces map[uint64]bool      // those whose pointers do not have 64 bits
}

type layoutKey struct {
	kind TypeKind
	bits int // zero for structs
}

var layoutKinds = map[string]TypeKind{"i": IntegerType, "f": FloatType, "v": VectorType}

// naturalArchitectures are those that [naturalLayout] describes.
var naturalArchitectures = wordSet("x86_64 amd64 aarch64 arm64 riscv64 unknown")

// naturalLayout serves modules that state none.
func naturalLayout() dataLayout {
	layout := dataLayout{alignments: map[layoutKey]uint64{}, spaces: map[string]uint64{}, narrowSpaces: map[uint64]bool{}}
	for width := 8; width <= 128; width *= 2 {
		layout.alignments[layoutKey{IntegerType, width}] = uint64(width / 8)
	}
	return layout
}

// requireKnownLayout refuses a module that leaves its layout to a target that weft does not know.
func (p *parser) requireKnownLayout() {
	architecture, _, _ := strings.Cut(p.module.Triple, "-")
	if !p.layout.stated && architecture != "" && !naturalArchitectures[architecture] {
		panic(failure{ir.Errorf(ir.Position{File: p.file, Line: p.tripleLine}, "the data layout of %s is not known", architecture).
			WithRemedy("state it with target datalayout")})
	}
}

func (p *parser) setDataLayout(text string) {
	if text == "" {
		return
	}
	p.layout.stated = true
	// These two are where LLVM's defaults differ from the natural layout.
	delete(p.layout.alignments, layoutKey{IntegerType, 128})
	p.layout.alignments[layoutKey{IntegerType, 64}] = 4
	for entry := range strings.SplitSeq(text, "-") {
		p.setLayoutEntry(entry)
	}
}

// setLayoutEntry reads a letter and the numbers that follow it, such as "i64:32:64".
func (p *parser) setLayoutEntry(entry string) {
	require := func(wellFormed bool) {
		if !wellFormed {
			p.fail("malformed data layout entry %q", entry)
		}
	}
	require(entry != "")
	letter, fields := entry[:1], strings.Split(entry[1:], ":")
	number := func(i int) uint64 {
		require(i < len(fields))
		value, err := strconv.ParseUint(cmp.Or(fields[i], "0"), 10, 24)
		require(err == nil)
		return value
	}
	align := func(key layoutKey, alignment uint64) {
		require(alignment >= 8 && bits.OnesCount64(alignment) == 1)
		p.layout.alignments[key] = alignment / 8
	}
	const otherTargets = "only little-endian targets with 64-bit pointers are supported"
	switch letter {
	case "E":
		p.refuse(otherTargets, compileForLinux)
	case "A", "G", "P":
		p.layout.spaces[letter] = number(0)
	case "i", "f", "v":
		align(layoutKey{layoutKinds[letter], int(number(0))}, number(1))
	case "a":
		align(layoutKey{kind: StructType}, max(number(1), 8))
	case "p":
		const space, size, alignment, indexSize = 0, 1, 2, 4
		narrow := number(size) != 64 || (len(fields) > indexSize && number(indexSize) != 64)
		switch {
		case number(space) != 0:
			p.layout.narrowSpaces[number(space)] = narrow
		case narrow:
			p.refuse(otherTargets, compileForLinux)
		default:
			align(layoutKey{PointerType, 64}, number(alignment))
		}
	}
}

// alignment returns that of a scalar or a vector.
func (l *dataLayout) alignment(t *Type) uint64 {
	if stated, ok := l.alignments[layoutKey{t.Kind, t.Bits}]; ok {
		return stated
	}
	if t.Kind != IntegerType {
		return naturalAlignment(t)
	}
	// An integer takes after the next wider one that is stated, else the widest.
	var widths []int
	for key := range l.alignments {
		if key.kind == IntegerType {
			widths = append(widths, key.bits)
		}
	}
	slices.Sort(widths)
	wider, _ := slices.BinarySearch(widths, t.Bits)
	return l.alignments[layoutKey{IntegerType, widths[min(wider, len(widths)-1)]}]
}

func naturalAlignment(t *Type) uint64 {
	return 1 << bits.Len(uint(max(t.Bits-1, 0)/8))
}
