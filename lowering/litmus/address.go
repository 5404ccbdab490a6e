package litmus

import (
	"fmt"
	"slices"

	"github.com/alecthomas/participle/v2/lexer"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// A pointer in a register or a location is an integer too: a handle. Those of an array's elements
// are consecutive, so adding to a pointer needs no type. Each element is a location of its own.

const (
	firstHandle = 0x5a5a_0000
	maxElements = 256 // of one array
	maxWords    = 1024
	// maxSelections bounds the locations times the accesses whose location is not known.
	maxSelections = 1 << 16
	// handleGap keeps an index that is somewhat out of bounds from reaching the next array.
	handleGap = 4 * maxElements
)

// object is a location or an array of them.
type object struct {
	name     string
	elements int // 0 unless it is an array
}

func (o object) words() (names []string) {
	if o.elements == 0 {
		return []string{o.name}
	}
	for index := range o.elements {
		names = append(names, elementName(o.name, index))
	}
	return names
}

func elementName(array string, index int) string { return fmt.Sprintf("%s[%d]", array, index) }

// declareObject returns the number of an object, which is a single location unless it is said to have elements.
func (r *reader) declareObject(name string, elements int) int {
	number := r.test.objectNumber(name)
	if number < 0 {
		number, r.test.objects = len(r.test.objects), append(r.test.objects, object{name: name})
	}
	r.test.objects[number].elements = max(r.test.objects[number].elements, elements)
	return number
}

func (t *Test) objectNumber(name string) int {
	return slices.IndexFunc(t.objects, func(o object) bool { return o.name == name })
}

func handleOf(object, index int) int32 { return int32(firstHandle + object*handleGap + index) }

// formatValue gives a pointer the name of its target.
func (t *Test) formatValue(word int32) string {
	number, index := (int(word)-firstHandle)/handleGap, (int(word)-firstHandle)%handleGap
	switch {
	case !t.hasPointers || word < firstHandle || number >= len(t.objects):
		return fmt.Sprint(word)
	case index == 0:
		return t.objects[number].name
	default:
		return elementName(t.objects[number].name, index)
	}
}

// dereference returns the address that a handle stands for, which is null if there is none.
func (b *builder) dereference(handle value.Value, pos lexer.Position) value.Value {
	var address value.Value = constant.NewNull(types.I32Ptr)
	known, isKnown := handle.(*constant.Int)
	if !isKnown {
		b.selections += len(b.globals)
	}
	if b.selections > maxSelections {
		b.fail(pos, "the test has too many locations for so many accesses through pointers")
		return address
	}
	for number, o := range b.test.objects {
		for index, name := range o.words() {
			own := handleOf(number, index)
			if !isKnown {
				address = b.block.NewSelect(b.block.NewICmp(enum.IPredEQ, handle, word(own)), b.globals[name], address)
			} else if known.X.Int64() == int64(own) {
				return b.globals[name]
			}
		}
	}
	if isKnown {
		b.fail(pos, "this is not a location; name one of the thread's parameters, or an element that it has")
	}
	return address
}

// offset adds to a handle, at once if both are constants.
func (b *builder) offset(handle, index value.Value) value.Value {
	first, isFirstKnown := handle.(*constant.Int)
	if second, isSecondKnown := index.(*constant.Int); isFirstKnown && isSecondKnown {
		return word(int32(first.X.Int64() + second.X.Int64()))
	}
	return b.block.NewAdd(handle, index)
}
