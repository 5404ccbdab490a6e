package litmus_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/weft/weft/ir"
	"github.com/weft/weft/lowering/litmus"
	"github.com/weft/weft/runtime"
)

func report(t *testing.T, text string) string {
	t.Helper()
	test, err := litmus.Parse("t.litmus", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	found, err := runtime.CheckLitmus(t.Context(), test, runtime.CheckOptions{})
	if err != nil || !found.Complete {
		t.Fatalf("%v, %+v\n%s", err, found, text)
	}
	return found.StateReport()
}

func oneThread(body string) string {
	return "C t\n{ x = 6; 0:r = 0; }\nP0 (atomic_int* x, int* y) {\n" + body + "\n}\nlocations [0:r; x; y]"
}

func TestStatementsMeanWhatTheyDoInC(t *testing.T) {
	for body, want := range map[string]string{
		"int r = 1 + 2 * 3 - 4 - 1;":                                                          "0:r=2; [x]=6; [y]=0;",
		"int r = 1 | 6 ^ 3 & 5 == 5;":                                                         "0:r=7; [x]=6; [y]=0;",
		"int r = -*x / 4 + *x % 4 * 10 + (-*x >> 1) + (1 << *x);":                             "0:r=80; [x]=6; [y]=0;",
		"int r = 0x7fffffff + (int)*x;":                                                       "0:r=-2147483643; [x]=6; [y]=0;",
		"r = !*y + ~*x + (*y < -1) + (*x >= 6);":                                              "0:r=-5; [x]=6; [y]=0;",
		"r = *y && (*x = 1); r = r + (*x || (*y = 1));":                                       "0:r=1; [x]=6; [y]=0;",
		"int a = 2, r; r = *y = *x > 5 ? a : 9;":                                              "0:r=2; [x]=6; [y]=2;",
		"if (*y) if (*x) r = 1; else r = 2;":                                                  "0:r=0; [x]=6; [y]=0;",
		"if (*y) ; else if (*x) { int r = 3; } else {}":                                       "0:r=3; [x]=6; [y]=0;",
		"while (atomic_fetch_sub(x, 2) > 0) r = r + 1;":                                       "0:r=3; [x]=-2; [y]=0;",
		"atomic_store(y, atomic_exchange((atomic_int *)x, 1));":                               "0:r=0; [x]=1; [y]=6;",
		"r = atomic_compare_exchange_strong(x, y, 1);":                                        "0:r=0; [x]=6; [y]=6;",
		"*y = atomic_compare_exchange_strong(x, &r, 1);":                                      "0:r=6; [x]=6; [y]=0;",
		"*y = 6; r = atomic_compare_exchange_weak(x, y, 1);":                                  "0:r=0; [x]=6; [y]=6;\n0:r=1; [x]=1; [y]=6;",
		"do r += 2; while (--*x > 3);":                                                        "0:r=6; [x]=3; [y]=0;",
		"for (int i = 0; i < 9; i++) { if (i % 2) continue; if (i > 5) break; r |= 1 << i; }": "0:r=21; [x]=6; [y]=0;",
		"for (;;) if ((*y)++ == 2) break; r = (*x)--;":                                        "0:r=6; [x]=5; [y]=3;",
		"int *r = *x ? y : x; *r = 4; atomic_fetch_add(r, r != NULL);":                        "0:r=y; [x]=6; [y]=5;",
		"atomic_thread_fence(memory_order_relaxed); /* } */ // {":                             "0:r=0; [x]=6; [y]=0;",
		"r = atomic_load_explicit(x, memory_order_consume) + (*(x));":                         "0:r=12; [x]=6; [y]=0;",
		"r = atomic_fetch_xor_explicit(x, 1 + 2, memory_order_release);":                      "0:r=6; [x]=5; [y]=0;",
	} {
		if got := report(t, oneThread(body)); !strings.Contains(got, "\n"+want+"\nOk\n") {
			t.Errorf("%s\ngives\n%s\nwant %s", body, got, want)
		}
	}
}

const looseTest = `
(* before (* nested *) the name *)
C loose.litmus with more words
"A { description"
Generator=hand

{ int x = 1; atomic_int y; [z] = -2; 1:a = 5
}
(* between *)
P0(volatile int *x, _Atomic int *y) { *x = 2; atomic_store_explicit(y, 1, memory_order_release); }
void P1(int *x, atomic_int *y) {
  while (!atomic_load_explicit(y, memory_order_acquire)) {}
  int b = (*x) + a;
}
P2() { int unset; }
P3(atomic_int *y) { int c = atomic_load(y); }

locations [z; P2:unset]
filter 3:c = 1
~exists
  (not (1:b = 7) \/ (z != -2 /\ true) => false /\ ~[x]=1)
`

func TestLooseSyntaxAndLineEndings(t *testing.T) {
	const want = `Test loose Forbidden
States 1
1:b=7; 2:unset=0; [x]=2; [z]=-2;
No
Witnesses
Positive: 0 Negative: 1
Condition ~exists (not (1:b=7) \/ (not ([z]=-2) /\ true) => false /\ not ([x]=1))
Observation loose Always 1 0
`
	for _, text := range []string{looseTest, "\ufeff" + strings.ReplaceAll(strings.TrimSpace(looseTest), "\n", "\r\n")} {
		if got := report(t, text); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestEndlessWaitsLeaveTheOtherStates(t *testing.T) {
	const text = `C t {}
P0 (atomic_int* x) { atomic_store(x, 1); atomic_store(x, 2); atomic_store(x, 0); }
P1 (atomic_int* x) { while (!(r = atomic_load(x))); }
locations [1:r]`
	if got := report(t, text); !strings.Contains(got, "States 2\n1:r=1;\n1:r=2;\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestArraysAndStoredPointers(t *testing.T) {
	const text = `C publish
{ int a[3] = {5, 6}; _Atomic(int *) p = &a[1]; }
P0 (int *a, _Atomic(int *) *p) { for (int i = 0; i < 3; i += 2) a[i] += 10; atomic_store_explicit(p, a + 2, memory_order_release); }
P1 (int *_Atomic *p) { int *q = atomic_load_explicit(p, memory_order_acquire); int r = *q; }
locations [1:r; a[0]]
exists (1:q=a[1])`
	if got := report(t, text); !strings.Contains(got, "States 2\n1:q=a[1]; 1:r=6; [a[0]]=15;\n1:q=a[2]; 1:r=10; [a[0]]=15;\nOk\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestRefusalsSayWhere(t *testing.T) {
	for text, want := range map[string]string{
		"":                 "t.litmus:1:1: the test has no initial state",
		"X86 SB\n{}":       "t.litmus:1:1: this is not a C litmus test",
		"C t\n{}\n(* open": "t.litmus:3:1: this comment never ends",
		"C t\n{}\nP1() {}": "t.litmus:3:1: thread P1 is out of order",
		"C t\n{ int a[2] = {1, 2, 3}; }\nP0() {}":       "t.litmus:2:7: 2 is not from 0 to 1",
		"C t\n{}\nP0() { int r0; }\nexists (0:ro=1)":    `t.litmus:4:9: there is no register of P0 called ro; did you mean "r0"?`,
		"C t\n{}\nP0(int *flag) {}\nexists (falg=1)":    `t.litmus:4:9: there is no location called falg; did you mean "flag"?`,
		oneThread("x[1] = 0;"):                          "t.litmus:4:1: this is not a location",
		oneThread("break;"):                             "t.litmus:4:1: break is outside any loop",
		"C t\n{}\nP0() {}\nexists (1:r=0)":              "t.litmus:4:9: there is no thread 1",
		"C t\n{}\nP0() {}\nexists (x=":                  "t.litmus:4:11: unexpected end",
		oneThread("r = 1 +;"):                           "t.litmus:4:7: unexpected \"+\"",
		"C t )))\n{} P0() {" + strings.Repeat("(", 100): "brackets nest deeper",
		oneThread("r = $;"):                             "t.litmus:4:5: ",
		oneThread("r = 4294967296;"):                    "t.litmus:4:5: 4294967296 is not a 32-bit integer",
		oneThread("long r;"):                            "t.litmus:4:1: type long is not supported",
		oneThread("x = r;"):                             "t.litmus:4:1: x is a parameter",
		oneThread("*z = 1;"):                            "t.litmus:4:1: there is no register of P0 called z",
		oneThread("1 = r;"):                             "t.litmus:4:1: only a register",
		oneThread("smp_mb();"):                          "t.litmus:4:1: function smp_mb is not supported",
		oneThread("atomic_store(x);"):                   "t.litmus:4:1: atomic_store takes 2 arguments, not 1",
		oneThread("atomic_thread_fence(1);"):            "t.litmus:4:21: this is not a memory order",
		oneThread(strings.Repeat("(", 200)):             "brackets nest deeper",
		oneThread(strings.Repeat(";", 70000)):           "longer than the limit",
		oneThread(strings.Repeat("if (r) ", 200) + ";"): "the code nests deeper",
	} {
		_, err := litmus.Parse("t.litmus", []byte(text))
		if _, placed := errors.AsType[*ir.Error](err); !placed || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(looseTest)
	f.Add(oneThread("r = atomic_compare_exchange_strong(x, &r, *y ? 1 : -r && *x);"))
	f.Fuzz(func(t *testing.T, text string) {
		_, err := litmus.Parse("t.litmus", []byte(text))
		if _, placed := errors.AsType[*ir.Error](err); err != nil && !placed {
			t.Errorf("an error without a position: %v", err)
		}
	})
}
