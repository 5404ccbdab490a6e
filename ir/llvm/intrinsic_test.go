package llvm_test

import (
	"strings"
	"testing"
)

func TestUnknownIntrinsicsAreRefusedByName(t *testing.T) {
	for name, remedy := range map[string]string{
		"experimental.constrained.fadd.f64": "FENV_ACCESS",
		"smul.fix.sat.i32":                  "_Accum",
		"readcyclecounter":                  "portable C",
		"set.rounding":                      "portable C",
		"scmp.other.i32":                    "portable C",
		"sshl.with.overflow.i32":            "portable C",
		"vector.reduce.other.v2i32":         "portable C",
	} {
		text := "declare void @llvm." + name + "()\ndefine i32 @main() {\ncall void @llvm." + name + "()\nret i32 0 }"
		_, err := tryRun(t, link(t, text))
		if err == nil || !strings.Contains(err.Error(), "llvm."+name+" is not supported") || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestFramesCannotBeIdentified(t *testing.T) {
	got := run(t, link(t, `@format = constant [8 x i8] c"%lu %lu\00"
		declare i32 @printf(ptr, ...)
		declare ptr @llvm.returnaddress(i32)
		declare ptr @llvm.frameaddress.p0(i32)
		define i32 @main() {
			%return = call ptr @llvm.returnaddress(i32 0)
			%frame = call ptr @llvm.frameaddress.p0(i32 0)
			call i32 (ptr, ...) @printf(ptr @format, ptr %return, ptr %frame)
			ret i32 0
		}`))
	if got != "0 0" {
		t.Errorf("printed %q", got)
	}
}
