//go:build unix

#include "textflag.h"

// Generated code may change any register but SP. Go saves BP here, and restores its own
// R14 and X15 after a call to assembly.
TEXT ·enter(SB), NOSPLIT, $16-44
	MOVQ windows+24(FP), AX
	MOVQ AX, 0(SP)
	MOVQ count+32(FP), AX
	MOVQ AX, 8(SP)
	MOVQ frame+16(FP), BX
	MOVQ entry+8(FP), AX
	MOVQ prologue+0(FP), CX
	CALL CX
	MOVL AX, ret+40(FP)
	RET
