package symbol_test

import (
	"testing"

	"github.com/weft/weft/internal/symbol"
)

func TestSymbolsReadAsTheSourceDoes(t *testing.T) {
	for mangled, want := range map[string][3]string{
		"kernel":                       {"kernel", "kernel", "kernel"},
		"_Zbroken":                     {"_Zbroken", "_Zbroken", "_Zbroken"},
		"_ZN3MatIiE5traceEv":           {"Mat::trace", "Mat<int>::trace", "Mat<int>::trace()"},
		"_Z3dotIfET_PKS0_i":            {"dot", "dot<float>", "dot<float>(float const*, int)"},
		"_ZN3ImgclEi":                  {"Img::operator()", "Img::operator()", "Img::operator()(int)"},
		"_ZN12_GLOBAL__N_14anonEPii.1": {"anon", "anon", "anon(int*, int)"},
	} {
		if got := [3]string{symbol.Generic(mangled), symbol.Readable(mangled), symbol.Signature(mangled)}; got != want {
			t.Errorf("%s gives %q, want %q", mangled, got, want)
		}
	}
	got := symbol.InText("a.c:1: _Z1fv calls bcmp, __isoc99_scanf and _Znwm.")
	if want := "a.c:1: f calls memcmp, scanf and operator new."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
