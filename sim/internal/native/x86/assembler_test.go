package x86

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

// disassemble gives each instruction in the decoder's own words.
func disassemble(t *testing.T, a *Assembler) string {
	code, _ := a.Finish()
	var lines []string
	for len(code) > 0 {
		in, err := x86asm.Decode(code, 64)
		if err != nil {
			t.Fatalf("% x: %v", code, err)
		}
		lines, code = append(lines, x86asm.IntelSyntax(in, 0, nil)), code[in.Len:]
	}
	return strings.Join(lines, "; ")
}

func TestOpcodes(t *testing.T) {
	const none = RAX
	general, vector, memory := In(RSI), In(X0+9), At(RBX, 8)
	for _, c := range []struct {
		op        Opcode
		r, second Register
		operand   Operand
		want      string
	}{
		{Load, R9, none, general, "mov r9d, esi"},
		{Load.Wide(), RCX, none, memory, "mov rcx, qword ptr [rbx+0x8]"},
		{Store.Sized(1), RDI, none, memory, "mov byte ptr [rbx+0x8], dil"},
		{Store.Sized(2), R8, none, memory, "mov word ptr [rbx+0x8], r8w"},
		{Lea.Wide(), RAX, none, memory, "lea rax, ptr [rbx+0x8]"},
		{Add.From(), RAX, none, general, "add eax, esi"},
		{Sub.From().Wide(), RAX, none, general, "sub rax, rsi"},
		{And.From(), RAX, none, general, "and eax, esi"},
		{Xor.From(), RAX, none, general, "xor eax, esi"},
		{Cmp.From(), RAX, none, general, "cmp eax, esi"},
		{Or.Into().Sized(1), RBP, none, memory, "or byte ptr [rbx+0x8], bpl"},
		{ZeroExtend8, RAX, none, general, "movzx eax, sil"},
		{ZeroExtend16, RAX, none, general, "movzx eax, si"},
		{SignExtend8, RAX, none, general, "movsx rax, sil"},
		{SignExtend16, RAX, none, general, "movsx rax, si"},
		{SignExtend32, RAX, none, general, "movsxd rax, esi"},
		{Test.Wide(), RAX, none, general, "test rsi, rax"},
		{Multiply, RAX, none, general, "imul eax, esi"},
		{MultiplyBy.Wide(), RAX, none, general, "imul rax, rsi, 0x3"},
		{MoveIf(Less).Wide(), RAX, none, general, "cmovl rax, rsi"},
		{ShldByCL.Wide(), RDX, none, general, "shld rsi, rdx, cl"},
		{ShrdByCL.Wide(), RDX, none, general, "shrd rsi, rdx, cl"},
		{SetBit.Wide(), RCX, none, general, "bts rsi, rcx"},
		{Popcnt.Wide(), R10, none, general, "popcnt r10, rsi"},
		{Tzcnt.Wide(), R10, none, general, "tzcnt r10, rsi"},
		{Lzcnt.Wide(), R10, none, general, "lzcnt r10, rsi"},
		{Shlx.Wide(), RAX, R11, general, "shlx rax, rsi, r11"},
		{Shrx.Wide(), RAX, R11, general, "shrx rax, rsi, r11"},
		{Sarx.Wide(), RAX, R11, general, "sarx rax, rsi, r11"},
		{Rorx.Wide(), R12, none, general, "rorx r12, rsi, 0x3"},
		{ToVector, X15, none, general, "vmovd xmm15, esi"},
		{ToVector.Wide(), X1, none, general, "vmovq xmm1, rsi"},
		{FromVector.Wide(), X1, none, general, "vmovq rsi, xmm1"},
		{MoveVector, X1, none, vector, "vmovaps xmm1, xmm9"},
		{AndVector, X1, X2, vector, "vandps xmm1, xmm2, xmm9"},
		{XorVector, X1, X15, In(X3), "vxorps xmm1, xmm15, xmm3"},
		{InsertFloat, X1, X2, vector, "vinsertps xmm1, xmm2, xmm9, 0x3"},
		{SqrtFloat, X1, X2, vector, "vsqrtss xmm1, xmm2, xmm9"},
		{AddFloat.Double(), X1, X2, vector, "vaddsd xmm1, xmm2, xmm9"},
		{SubtractFloat, X1, X2, vector, "vsubss xmm1, xmm2, xmm9"},
		{MultiplyFloat, X1, X2, vector, "vmulss xmm1, xmm2, xmm9"},
		{DivideFloat, X1, X2, vector, "vdivss xmm1, xmm2, xmm9"},
		{ResizeFloat.Double(), X1, X2, vector, "vcvtsd2ss xmm1, xmm2, xmm9"},
		{IntToFloat, X1, X2, general, "vcvtsi2ss xmm1, xmm2, rsi"},
		{FloatToInt.Double().Wide(), RAX, none, vector, "vcvttsd2si rax, xmm9"},
		{OrderFloats.Double(), X1, none, vector, "vucomisd xmm1, xmm9"},
		{CompareFloats, X1, X2, vector, "vcmpunordss xmm1, xmm2, xmm9"},
		{RoundFloat.Double(), X1, X2, vector, "vroundsd xmm1, xmm2, xmm9, 0x3"},
		{FuseFloats.Double(), X1, X2, vector, "vfmadd231sd xmm1, xmm2, xmm9"},
		{FillLanes, X1, none, memory, "vpbroadcastd ymm1, dword ptr [rbx+0x8]"},
		{WidenBytes, X1, none, memory, "vpmovzxbd ymm1, qword ptr [rbx+0x8]"},
		{MultiplyLanes, X1, X2, vector, "vpmulld ymm1, ymm2, ymm9"},
		{AndNotLanes, X1, X2, vector, "vpandn ymm1, ymm2, ymm9"},
		{StoreLanes, X1, none, memory, "vmovdqu ymmword ptr [rbx+0x8], ymm1"},
		{AddLanes, X1, X2, vector, "vpaddd ymm1, ymm2, ymm9"},
		{AndLanes, X1, X2, vector, "vpand ymm1, ymm2, ymm9"},
		{NarrowTo16, X1, X2, vector, "vpackssdw ymm1, ymm2, ymm9"},
		{NarrowTo8, X1, X2, vector, "vpacksswb ymm1, ymm2, ymm9"},
		{EqualBytes, X1, X2, vector, "vpcmpeqb ymm1, ymm2, ymm9"},
		{ByteSigns, R13, none, vector, "vpmovmskb r13d, ymm9"},
	} {
		var a Assembler
		a.EmitThree(c.op, c.r, c.second, c.operand, 3)
		if got := disassemble(t, &a); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestOpcodesOfOneOperand(t *testing.T) {
	for want, op := range map[string]Opcode{
		"mov r9, 0x5": StoreImmediate.Wide(), "test r9d, 0x5": TestImmediate, "test r9b, 0x5": TestByte,
		"add r9, 0x5": Add.With(5).Wide(), "cmp r9d, 0x5": Cmp.With(500), "or r9b, 0x5": Or.WithByte(),
		"neg r9": Negate.Wide(), "mul r9": MultiplyWide.Wide(), "div r9": Divide.Wide(), "idiv r9": DivideSigned.Wide(),
		"shl r9, 0x5": ShlBy.Wide(), "shr r9, 0x5": ShrBy.Wide(), "sar r9, 0x5": SarBy.Wide(),
		"setnbe r9b": SetIf(BelowOrEqual.Not()), "jmp r9": JumpThrough,
	} {
		var a Assembler
		a.EmitOne(op, In(R9), 5)
		if got := disassemble(t, &a); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryFormOfAddress(t *testing.T) {
	for base := range X0 {
		for index := range X0 {
			for _, offset := range []int32{0, 127, -128, 128, -1 << 31} {
				operand, want := At(base, offset), x86asm.Mem{Base: x86asm.RAX + x86asm.Reg(base), Disp: int64(offset)}
				if scale := uint8(1) << (index % 4); index != RSP {
					operand, want.Index, want.Scale = Indexed(base, index, scale, offset), x86asm.RAX+x86asm.Reg(index), scale
				}
				checkAddress(t, Load.Wide(), index, operand, want)
				checkAddress(t, MoveVector, X0+index, operand, want)
			}
		}
	}
}

func checkAddress(t *testing.T, op Opcode, r Register, operand Operand, want x86asm.Mem) {
	var a Assembler
	a.Emit(op, r, operand)
	code, _ := a.Finish()
	in, err := x86asm.Decode(code, 64)
	got, _ := in.Args[1].(x86asm.Mem)
	if got.Disp = int64(int32(got.Disp)); got.Index == 0 {
		got.Scale = 0
	}
	if err != nil || in.Len != len(code) || got != want {
		t.Errorf("% x is %v (%v), want %+v", code, in, err, want)
	}
}

func TestSetGivesAnyWord(t *testing.T) {
	for word, want := range map[uint64]string{
		0x7fffffff: "mov r10d, 0x7fffffff", 1 << 32: "mov r10, 0x100000000", ^uint64(1): "mov r10, -0x2",
	} {
		var a Assembler
		a.Set(R10, word)
		if got := disassemble(t, &a); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLabelsAreRelativeToTheEndOfTheInstruction(t *testing.T) {
	var a Assembler
	start, end := a.NewLabel(), a.NewLabel()
	a.Place(start)
	a.JumpIf(Parity, end)
	a.EmitOne(Cmp.With(1), AtLabel(end), 1)
	a.Jump(start)
	a.Place(end)
	a.SwapBytes(R8)
	a.SpreadSign()
	a.Return()
	a.ZeroUpper()
	want := fmt.Sprintf("jp .+%#x; cmp dword ptr [rip+%#x], 0x1; jmp .-%#x; bswap r8; cqo; ret; vzeroupper", 7+5, 5, 6+7+5)
	if got := disassemble(t, &a); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
