package llvm_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
)

// body returns a function whose second line is code.
func body(code string) string { return "define void @f(ptr %p) {\n" + code + "\nret void }\n" }

// chain returns count lines made from a format that takes a number and the next.
func chain(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i, i+1)
	}
	return text.String()
}

func TestMalformedInputIsAnErrorWithItsLine(t *testing.T) {
	const diamond = "%c = load i1, ptr %p  br i1 %c, label %a, label %b  a: %x = load i8, ptr %p  br label %b  b: "
	for _, c := range []struct {
		text string
		line int32
		want string
	}{
		{"int main() {}", 1, "expected a definition"},
		{"BC\xc0\xde", 1, "expected a definition"},
		{"define void @f() {\n", 2, "the end of the file"},
		{"@s = global [1 x i8] c\"a\n\"", 1, "does not end"},
		{"/*\n*/ /* a", 2, "a comment"},
		{"@g = global half 0.1", 1, "a value of type half"},
		{"@g = global half 65536.0", 1, "a value of type half"},
		{"declare void @f(ptr mystery)", 1, `"mystery"`},
		{body("frobnicate i32 1"), 2, `unknown instruction "frobnicate"`},
		{body("call void @f(ptr %p) frobnicate"), 2, "unknown instruction"},
		{body("fence relaxed"), 2, "an atomic ordering"},
		{body("load atomic i8, ptr %p release, align 1"), 2, "cannot have the ordering release"},
		{body(`store i8 0, ptr addrspace(77) null`), 2, "a device takes only volatile"},
		{body(`%x = atomicrmw add i8 addrspace(77)* null, i8 1 monotonic`), 2, "a device takes only volatile"},
		{body("atomicrmw mul ptr %p, i8 1 monotonic"), 2, "a kind of atomicrmw"},
		{body("store i8 %x, ptr %p"), 2, "%x is not defined"},
		{body("store i8 0, ptr @g"), 2, "@g is neither"},
		{body("br label %nowhere"), 2, "%nowhere is not defined"},
		{body("load %T, ptr %p"), 2, "%T is not defined"},
		{body("add i32 %p, 1"), 2, "has type i32 here but ptr"},
		{body("fadd i32 1, 1"), 2, "does not fit"},
		{body("zext i32 1 to i8"), 2, "does not fit"},
		{body("%p = alloca i8"), 2, "defined twice"},
		{body("ret i32 0"), 2, "returns void"},
		{body("%x = add i8 %x, 1"), 2, "does not dominate"},
		{body(diamond + "\nstore i8 %x, ptr %p"), 3, "dominate"},
		{body(diamond + "\n%y = phi i8 [%x, %a]"), 3, "no value for block"},
		{body("switch i8 0, label %a [i8 1, label %a  i8 1, label %a]  a:"), 2, "cases"},
		{body("getelementptr {i8}, ptr %p, i32 0, i32 1"), 2, "no field 1"},
		{body("call i8 @llvm.smax.i8(i8 1)") + "declare i8 @llvm.smax.i8(i8)", 2, "wrong types"},
		{"@a = alias i8, ptr @a\n@g = global ptr @a", 1, "leads to itself"},
		{"@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 3)", 1, "not a sum of addresses"},
		{`target datalayout = "e-p:32:32"`, 1, "64-bit pointers"},
		{"%T = type { %T }", 1, "contains itself"},

		{body("load i4097, ptr %p"), 2, "4096 bits"},
		{body("load <4097 x i1>, ptr %p"), 2, "4096 lanes"},
		{body("load [4097 x i8], ptr %p"), 2, "4096 words"},
		{body(strings.Repeat("call void %p([4096 x i8] undef) ", 4097)), 2, "16777216 words"},
		{"%t0 = type i8\n" + chain("%%t%[2]d = type [1 x { %%t%[1]d, %%t%[1]d }]", 40) + "@g = global %t40 1", 42, "..."},
		{"@g = global [4294967296 x i8] zeroinitializer", 1, "4 GiB"},
		{"@g = external global [4294967296 x [4294967296 x i64]]", 1, "address space"},
		{"@g = global " + strings.Repeat("{", 1<<20), 1, "256 deep"},
		{"@g = global " + strings.Repeat("i64 add (", 1<<16), 1, "256 deep"},
		{chain("%%t%d = type { %%t%d }", 300) + "%t300 = type {}", 258, "256 deep"},
	} {
		_, err := tryLink(c.text)
		fault, ok := errors.AsType[*ir.Error](err)
		if !ok || fault.Pos.File != "a.ll" || fault.Pos.Line != c.line || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.100q gave %v, not line %d and %q", c.text, err, c.line, c.want)
		}
	}
}

// requireVerdict checks that a text gives a program or a positioned error, and no panic.
func requireVerdict(t *testing.T, text string) {
	t.Helper()
	if _, err := tryLink(text); err != nil {
		if fault, ok := errors.AsType[*ir.Error](err); !ok || fault.Pos.Line == 0 {
			t.Errorf("%v has no line, for\n%s", err, text)
		}
	}
}

func TestDamagedTextGetsAVerdict(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	pieces := regexp.MustCompile(`<\d+ x \w+>|[\w%@.-]+|(?s:.)`).FindAllString(readSample(t), -1)
	for range 4000 {
		damaged := slices.Clone(pieces)
		target, replacement := source.IntN(len(pieces)), pieces[source.IntN(len(pieces))]
		// Replacing every copy of a piece more often leaves the types consistent.
		everywhere := source.IntN(2) == 0
		for i, piece := range pieces {
			if i == target || (everywhere && piece == pieces[target]) {
				damaged[i] = replacement
			}
		}
		requireVerdict(t, strings.Join(damaged, ""))
	}
}

func FuzzLink(f *testing.F) {
	f.Add(readSample(f))
	f.Fuzz(requireVerdict)
}

func TestIntrinsicsWithAnyTypesGetAVerdict(t *testing.T) {
	names := strings.Fields(`expect objectsize is.constant memcpy memset stacksave stackrestore va_start va_copy
		load.relative ptrmask abs bswap fshl scmp uadd.sat smul.with.overflow sqrt fmuladd fptosi.sat lround
		is.fpclass powi exp10 ldexp sincos modf frexp vector.reduce.add vector.reduce.fadd vector.reverse
		stepvector get.active.lane.mask masked.load masked.gather masked.expandload masked.store masked.scatter
		canonicalize minimumnum convert.to.fp16 convert.from.fp16 get.rounding returnaddress experimental.memset.pattern
		vector.extract vector.insert vector.partial.reduce.add experimental.cttz.elts experimental.vector.extract.last.active`)
	types := []string{
		"void", "i1", "i16", "i32", "i64", "i130", "float", "half", "ptr", "{}", "{i32, i1}",
		"<2 x i1>", "<2 x i32>", "<3 x i32>", "<2 x float>", "<2 x ptr>",
	}
	source := rand.New(rand.NewPCG(3, 4))
	for _, name := range names {
		for range 600 {
			// Drawing from a few types at a time makes nearly valid calls likely.
			var few []string
			for range 1 + source.IntN(4) {
				few = append(few, types[source.IntN(len(types))])
			}
			var args []string
			for range source.IntN(5) {
				args = append(args, few[source.IntN(len(few))]+" undef")
			}
			call := fmt.Sprintf("call %s @llvm.%s(%s)", few[0], name, strings.Join(args, ", "))
			requireVerdict(t, body(call)+"declare void @llvm."+name+"(...)")
		}
	}
}
