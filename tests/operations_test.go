package tests

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/ir/ssa"
	"github.com/weft/weft/runtime"
	"github.com/weft/weft/tests/testenv"
)

const trialRows = 48

// trial is an operation at chosen types, as a function that applies it to rows of operands.
type trial struct {
	operation
	name     string
	random   edgeSource
	t, u     shapedType
	operands map[string]string // by placeholder
	rows     [trialRows]string // the operands, for messages
	tables   strings.Builder
	loads    strings.Builder
	words    int // of a row's result
}

func newTrial(o operation, name string, random edgeSource) *trial {
	lanes := []int{0, 0, 0, 0, 2, 3}
	if o.lanes != nil {
		lanes = o.lanes
	}
	for {
		count := draw(random, lanes...)
		t := shapedType{draw(random, o.t...), count}
		u := t
		if o.u != nil {
			u.lane = draw(random, o.u...)
		}
		widest := max(t.lane.bits, u.lane.bits)
		if (o.fits == nil || o.fits(t.lane, u.lane)) && (count == 0 || widest <= 128 && count*widest <= 512) {
			return &trial{operation: o, name: name, random: random, t: t, u: u, operands: map[string]string{}}
		}
	}
}

var (
	placeholders = regexp.MustCompile(`\$(\([^)]*\)|\w)`)
	stepResults  = regexp.MustCompile(`%[\d_]`)
)

func (tr *trial) expand(code string) string {
	t, count := tr.t, max(tr.t.lanes, 1)
	types := map[string]fmt.Stringer{
		"T": t, "U": tr.u, "L": shapedType{lane: t.lane}, "I": t.integers(t.lane.bits), "B": t.integers(1), "E": t.integers(32),
		"P": shapedType{laneType{name: "ptr"}, t.lanes}, "D": shapedType{floatLanes[2], t.lanes},
		"X": shapedType{}.integers(count * t.lane.bits),
		"N": big.NewInt(int64(count)), "W": big.NewInt(int64(t.lane.bits)),
	}
	code = strings.ReplaceAll(code, "WIDEN", map[bool]string{true: "bitcast", false: "fpext"}[t.lane.bits == 64])
	return placeholders.ReplaceAllStringFunc(code, func(match string) string {
		key := match[1:]
		switch {
		case types[key] != nil:
			return types[key].String()
		case key[0] == '(':
			return tr.splat(strings.Trim(key, "()"))
		case tr.operands[key] == "":
			tr.operands[key] = tr.operand(key)
		}
		return tr.operands[key]
	})
}

// splat knows LAST and LEAST, T's last bit and least value, and RANGE and HALF, the
// number of U's values and half of that.
func (tr *trial) splat(constant string) string {
	of := tr.t
	if rest, ok := strings.CutPrefix(constant, "D "); ok {
		of.lane, constant = floatLanes[2], rest
	}
	constant = strings.NewReplacer(
		"LAST", strconv.Itoa(of.lane.bits-1), "LEAST", twoTo(of.lane.bits-1).String(),
		"RANGE", twoTo(tr.u.lane.bits).String()+".0", "HALF", twoTo(tr.u.lane.bits-1).String()+".0",
	).Replace(constant)
	return of.constant(func() string { return constant })
}

// operand is a constant or a load, perhaps with a cast: weft folds the one and absorbs the other.
func (tr *trial) operand(key string) string {
	r, of := tr.random, tr.t
	next, mayCast := func() string { return r.literal(of.lane) }, false
	small := func(limit int) func() string { return func() string { return strconv.Itoa(r.IntN(limit)) } }
	switch key {
	case "n":
		next = small(min(of.lane.bits+3, 1<<min(of.lane.bits, 16)))
	case "m":
		of, next = of.integers(1), small(2)
	case "e":
		of = of.integers(32)
		next = func() string { return strconv.Itoa(draw(r, 1, -1) * r.IntN(draw(r, 40, 300, 2200, math.MaxInt32))) }
	case "k":
		of, next = shapedType{}.integers(32), small(10)
	case "s":
		of.lanes = 0
	default:
		mayCast = !of.lane.isFloat() && r.IntN(3) == 0
	}
	if key != "a" && r.IntN(5) == 0 {
		return of.constant(next)
	}
	wanted := of
	if mayCast {
		of = of.integers(draw(r, integerLanes...).bits)
	}
	var column []string
	for row := range trialRows {
		value := of.String() + " " + of.constant(next)
		column = append(column, value)
		tr.rows[row] += fmt.Sprintf("\n  %s: %s", key, value)
	}
	fmt.Fprintf(&tr.tables, "@%s.%s = global [%d x %s] [%s]\n", tr.name, key, trialRows, of, strings.Join(column, ", "))
	fmt.Fprintf(&tr.loads, "%%%[1]s.at = getelementptr %[2]s, ptr @%[3]s.%[1]s, i64 %%row\n%%%[1]s.in = load %[2]s, ptr %%%[1]s.at\n", key, of, tr.name)
	fmt.Fprintf(&tr.loads, "%%%[1]s = %[2]s %[3]s %%%[1]s.in to %[4]s\n", key, tr.cast(of, wanted), of, wanted)
	return "%" + key
}

func (tr *trial) cast(from, to shapedType) string {
	switch {
	case to.lane.bits < from.lane.bits:
		return "trunc"
	case to.lane.bits > from.lane.bits:
		return draw(tr.random, "zext", "sext")
	default:
		return "bitcast"
	}
}

// steps returns code as instructions, the last of which is called name.
func (tr *trial) steps(name, code string) string {
	var text strings.Builder
	steps := strings.Split(tr.expand(code), "; ")
	for i, step := range steps {
		step = stepResults.ReplaceAllStringFunc(step, func(match string) string {
			return "%" + name + strings.ReplaceAll(match[1:], "_", strconv.Itoa(i))
		})
		switch {
		case strings.HasPrefix(step, "store"), strings.HasPrefix(step, "call void"):
		case i == len(steps)-1:
			fmt.Fprintf(&text, "%%%s = ", name)
		default:
			fmt.Fprintf(&text, "%%%s%d = ", name, i+1)
		}
		text.WriteString(step + "\n")
	}
	return text.String()
}

// function stores each row's result in @results, with every lane in whole words.
func (tr *trial) function() string {
	result := parseShapedType(tr.expand(tr.result))
	bits, stored := result.integers(result.lane.bits), result.integers((result.lane.bits+63)/64*64)
	tr.words = max(result.lanes, 1) * stored.lane.bits / 64

	guard, canonical := "add i1 0, 1", fmt.Sprintf("bitcast %s %%result to %s", result, bits)
	if tr.guard != "" {
		guard = tr.guard + "; bitcast $B %_ to i$N; icmp eq i$N %_, -1"
	}
	if result.lane.isFloat() && !tr.keepsNaNs {
		canonical += fmt.Sprintf("; fcmp uno %s %%result, %%result; select %s %%2, %s %s, %[3]s %%1",
			result, result.integers(1), bits, bits.constant(func() string { return "-1" }))
	}
	body := tr.steps("result", tr.code)
	if tr.defined != "" {
		body += tr.steps("defined", tr.defined)
		canonical += fmt.Sprintf("; select $B %%defined, %s %%_, %[1]s zeroinitializer", bits)
	}
	body += tr.steps("stored", fmt.Sprintf("%s; %s %s %%_ to %s", canonical, tr.cast(bits, stored), bits, stored))
	test := tr.steps("runs", guard)
	return fmt.Sprintf(trialFunction, tr.name, tr.loads.String()+test, body, tr.words, stored, trialRows)
}

const trialFunction = `define void @%[1]s() noinline {
entry:
br label %%loop
loop:
%%row = phi i64 [0, %%entry], [%%next, %%latch]
%[2]sbr i1 %%runs, label %%body, label %%latch
body:
%[3]s%%place = getelementptr [%[4]d x i64], ptr @results, i64 %%row
store %[5]s %%stored, ptr %%place, align 8
br label %%latch
latch:
%%next = add i64 %%row, 1
%%more = icmp ult i64 %%next, %[6]d
br i1 %%more, label %%loop, label %%done
done:
ret void
}
`

// trialSupport prints the results, a row to a line, and clears them.
const trialSupport = `@results = global [2048 x i64] zeroinitializer
@cell = global [64 x i8] zeroinitializer, align 64
@format = constant [6 x i8] c"%lx%c\00"
declare i32 @printf(ptr, ...)
define void @print(i64 %words, i64 %total) noinline {
entry:
br label %loop
loop:
%i = phi i64 [0, %entry], [%next, %loop]
%at = getelementptr i64, ptr @results, i64 %i
%word = load i64, ptr %at
store i64 0, ptr %at
%next = add i64 %i, 1
%column = urem i64 %next, %words
%last = icmp eq i64 %column, 0
%separator = select i1 %last, i32 10, i32 32
call i32 (ptr, ...) @printf(ptr @format, i64 %word, i32 %separator)
%more = icmp ult i64 %next, %total
br i1 %more, label %loop, label %done
done:
ret void
}
`

// Each seed tries every operation once, at types of its own.
func TestOperationsMatchTheirNativeBuild(t *testing.T) {
	compiler := testenv.Tool(t, "clang-22")
	for name, groups := range map[string][][]operation{
		"integers": integerOperations(), "floats": floatOperations(), "conversions": slices.Repeat(conversions(), 3),
		"vectors": vectorOperations(), "memory": memoryOperations(),
	} {
		t.Run(name, func(t *testing.T) {
			forSeeds(t, 2, func(t *testing.T, seed uint64) {
				compareTrials(t, compiler, thinned(slices.Concat(groups...)), edgeSource{rand.New(rand.NewPCG(seed, 7))})
			})
		})
	}
}

func compareTrials(t *testing.T, compiler string, operations []operation, random edgeSource) {
	var trials []*trial
	var kernels []string
	var module, calls strings.Builder
	for i, o := range operations {
		tr := newTrial(o, fmt.Sprint("trial", i), random)
		trials, kernels = append(trials, tr), append(kernels, tr.name)
		module.WriteString(tr.function())
		module.WriteString(tr.tables.String())
		fmt.Fprintf(&calls, "call void @%s()\ncall void @print(i64 %d, i64 %d)\n", tr.name, tr.words, tr.words*trialRows)
	}
	fmt.Fprintf(&module, "%sdefine i32 @main() {\n%sret i32 0\n}\n", trialSupport, &calls)
	// This adds the intrinsics' declarations, and the types in their names.
	text := tool(t, module.String(), compiler, "-w", "-x", "ir", "-S", "-emit-llvm", "-o", "-", "-")
	native := filepath.Join(t.TempDir(), "native")
	tool(t, text, compiler, "-w", "-ffp-contract=off", "-x", "ir", "-o", native, "-", "-lm")
	want := strings.Split(tool(t, "", native), "\n")

	program := link(t, text)
	for _, on := range []runtime.Target{runtime.Core, runtime.DFG, runtime.CGRA} {
		expectRows(t, program, runtime.Options{On: on, Kernels: kernels}, trials, want)
	}
	// The optimiser brings in other idioms, and runs operations whose results are poison.
	optimised := tool(t, text, compiler, "-w", "-O2", "-fno-unroll-loops", "-fno-vectorize", "-x", "ir", "-S", "-emit-llvm", "-o", "-", "-")
	expectRows(t, link(t, optimised), runtime.Options{On: runtime.CGRA, Kernels: kernels, Fabric: openFabric(t, "unit8x8")}, trials, want)
}

func expectRows(t *testing.T, program *ssa.Program, options runtime.Options, trials []*trial, want []string) {
	t.Helper()
	output, stats := run(t, program, options)
	got := strings.Split(output, "\n")
	if len(got) != len(want) || len(got) <= len(trials)*trialRows {
		t.Fatalf("on %s there are %d lines, and natively %d", options.On, len(got), len(want))
	}
	if kernel := stats.Kernels[0]; kernel.On != options.On || kernel.Launches == 0 {
		t.Fatalf("the kernels did not run on %s: %+v", options.On, kernel)
	}
	for i, tr := range trials {
		for row, operands := range tr.rows {
			if line := i*trialRows + row; got[line] != want[line] {
				t.Errorf("on %s, %s gives %s, not %s, for%s", options.On, tr.expand(tr.code), got[line], want[line], operands)
				break
			}
		}
	}
}
