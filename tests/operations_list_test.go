package tests

import "strings"

// operation is LLVM code to try on many types and operands. Its steps are separated by
// ";". %1 is the result of the first step, and so on; %_ is that of the one before.
//
//	$T, $U      two types with the same number of lanes, $N
//	$L, $W      T's lane, and its width
//	$I, $B, $E  as many lanes of integers: of that width, of 1 bit and of 32
//	$P, $D, $X  as many pointers and doubles, and an integer as wide as all of T
//	$(C)        a T with the constant C in every lane; $(D C) is a D
//	$a $b $c    operands of type T, and $n one from 0 to just past its width
//	$m $e       operands of types B and E; the last are exponents
//	$s $k       a lane, and a small i32
type operation struct {
	code   string
	result string // the type of the last step
	t, u   []laneType
	fits   func(t, u laneType) bool // nil if any two do
	lanes  []int                    // 0 stands for a scalar; nil for any
	// defined gives a B that is false where the result is poison, which is then dropped.
	defined string
	// guard likewise says where the code may run at all.
	guard string
	// keepsNaNs is set if LLVM says which NaN comes out.
	keepsNaNs bool
}

// Some operations keep to fewer types than LLVM allows, as clang 22 fails on the others
// or compiles them wrongly. Beyond 128 bits, ir/llvm compares those with math/big.
var (
	floatLanes   = []laneType{{"half", 16}, {"float", 32}, {"double", 64}}
	integerLanes = integersOf(1, 2, 7, 8, 16, 24, 32, 33, 48, 63, 64, 65, 96, 128, 129, 192, 256)
	libcallLanes = integerLanes[:len(integerLanes)-3]
	funnelLanes  = append(integersOf(256), libcallLanes...)
	byteLanes    = append(integersOf(8, 16, 32, 64, 128), floatLanes...)
	anyLanes     = append(integersOf(1, 7, 8, 24, 32, 64, 65, 128), floatLanes...)
	scalarOnly   = []int{0}
	vectorsOnly  = []int{1, 2, 3, 4, 8}
)

// Whether the float $a converts to a U. WIDEN is the cast that makes it a double.
const (
	exactly    = "WIDEN $T $a to $D; "
	inSigned   = exactly + "call $D @llvm.trunc($D %1); fcmp oge $D %2, $(D -HALF); fcmp olt $D %2, $(D HALF); and $B %3, %4"
	inUnsigned = exactly + "fcmp ogt $D %1, $(D -1.0); fcmp olt $D %1, $(D RANGE); and $B %2, %3"
)

func narrows(t, u laneType) bool { return u.bits < t.bits }
func widens(t, u laneType) bool  { return u.bits > t.bits }

// each returns a copy of o for each of the names, which replaces "OP".
func (o operation) each(names string) []operation {
	var all []operation
	for name := range strings.FieldsSeq(names) {
		named := o
		named.code = strings.ReplaceAll(o.code, "OP", name)
		all = append(all, named)
	}
	return all
}

func (o operation) alone() []operation { return []operation{o} }

func onIntegers(code string) operation { return operation{code: code, result: "$T", t: integerLanes} }
func onFloats(code string) operation   { return operation{code: code, result: "$T", t: floatLanes} }

func onVectors(code string, lanes []laneType) operation {
	return operation{code: code, result: "$T", t: lanes, lanes: vectorsOnly, keepsNaNs: true}
}

func converting(code string, from, to []laneType) operation {
	return operation{code: code, result: "$U", t: from, u: to}
}

func (o operation) giving(result string) operation               { o.result = result; return o }
func (o operation) of(lanes ...laneType) operation               { o.t = lanes; return o }
func (o operation) withLanes(lanes ...int) operation             { o.lanes = lanes; return o }
func (o operation) when(fits func(t, u laneType) bool) operation { o.fits = fits; return o }
func (o operation) definedIf(code string) operation              { o.defined = code; return o }
func (o operation) onlyIf(code string) operation                 { o.guard = code; return o }
func (o operation) keepingNaNs() operation                       { o.keepsNaNs = true; return o }
func (o operation) roundingNaNs() operation                      { o.keepsNaNs = false; return o }

func integerOperations() [][]operation {
	const (
		withinWidth = "icmp ule $T $n, $(LAST)"
		signedFits  = "icmp ne $T $b, zeroinitializer; icmp ne $T $b, $(-1); icmp ne $T $a, $(LEAST); or $B %2, %3; and $B %1, %_"
		overflowing = "call {$T, $B} @llvm.OP.with.overflow($T $a, $T $b); extractvalue {$T, $B} %1, "
	)
	return [][]operation{
		onIntegers("OP $T $a, $b").each("add sub mul and or xor"),
		onIntegers("mul $T $a, $b; OP $T %1, $c").each("add sub"),
		onIntegers("OP $T $a, $n").definedIf(withinWidth).each("shl lshr ashr"),
		onIntegers("OP $T $a, $b").onlyIf("icmp ne $T $b, zeroinitializer").each("udiv urem"),
		onIntegers("OP $T $a, $b").onlyIf(signedFits).each("sdiv srem"),
		onIntegers("or disjoint $T $a, $b").definedIf("and $T $a, $b; icmp eq $T %1, zeroinitializer").alone(),
		onIntegers("icmp OP $T $a, $b").giving("$B").each("eq ne ult ule ugt uge slt sle sgt sge"),
		onIntegers("call $T @llvm.OP($T $a, $T $b)").each("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat"),
		onIntegers("call $T @llvm.OP($T $a, $T $n)").definedIf(withinWidth).each("sshl.sat ushl.sat"),
		onIntegers("call $T @llvm.OP($T $a, i1 false)").each("abs ctlz cttz"),
		onIntegers("call $T @llvm.OP($T $a)").each("ctpop bitreverse"),
		onIntegers("call $T @llvm.bswap($T $a)").of(integersOf(16, 32, 48, 64, 80, 128, 256)...).alone(),
		onIntegers("call $T @llvm.OP($T $a, $T $b, $T $c)").of(funnelLanes...).each("fshl fshr"),
		onIntegers("call $T @llvm.OP($T $a, $T $b, $T $n)").of(funnelLanes...).each("fshl fshr"),
		onIntegers(overflowing + "0").each("sadd usub smul"),
		onIntegers(overflowing + "1").giving("$B").each("sadd uadd ssub usub smul umul"),
		converting("call $U @llvm.OP($T $a, $T $b)", integerLanes, integersOf(2, 8, 32, 65)).each("scmp ucmp"),
	}
}

func floatOperations() [][]operation {
	const (
		// A signalling NaN may be taken for a quiet one, and minnum may give either zero.
		noneSignals   = "call $B @llvm.is.fpclass($T $a, i32 1022); call $B @llvm.is.fpclass($T $b, i32 1022); and $B %1, %2"
		numbersDiffer = noneSignals + "; fcmp une $T $a, $b; and $B %3, %4"
		finite        = "call $B @llvm.is.fpclass($T $a, i32 504)"
		// Libraries differ in the last bits of these functions.
		roughly = "; fptrunc $T %_ to $U"
	)
	wide, narrow := floatLanes[1:], floatLanes[:1]
	return [][]operation{
		onFloats("OP $T $a, $b").each("fadd fsub fmul fdiv frem"),
		onFloats("fmul $T $a, $b; OP $T %1, $c").each("fadd fsub"),
		onFloats("fneg $T $a").keepingNaNs().alone(),
		onFloats("call $T @llvm.fabs($T $a)").keepingNaNs().alone(),
		onFloats("call $T @llvm.copysign($T $a, $T $b)").keepingNaNs().alone(),
		onFloats("call $T @llvm.canonicalize($T $a)").keepingNaNs().withLanes(0).alone(),
		onFloats("fcmp OP $T $a, $b").giving("$B").each("false oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno true"),
		onFloats("call $B @llvm.is.fpclass($T $a, i32 OP)").giving("$B").each("1 2 84 168 768 1023"),
		onFloats("call $T @llvm.OP($T $a)").each("sqrt floor ceil trunc round roundeven rint nearbyint"),
		onFloats("call $T @llvm.OP($T $a, $T $b)").each("minimum maximum minimumnum maximumnum"),
		onFloats("call $T @llvm.OP($T $a, $T $b)").definedIf(numbersDiffer).each("minnum maxnum"),
		onFloats("call $T @llvm.OP($T $a, $T $b, $T $c)").each("fma fmuladd"),
		onFloats("call $T @llvm.ldexp($T $a, $E $e)").alone(),
		onFloats("call {$T, $E} @llvm.frexp($T $a); extractvalue {$T, $E} %1, 0").alone(),
		onFloats("call {$T, $E} @llvm.frexp($T $a); extractvalue {$T, $E} %1, 1").giving("$E").definedIf(finite).withLanes(0).alone(),
		onFloats("call {$T, $T} @llvm.modf($T $a); extractvalue {$T, $T} %1, OP").of(wide...).each("0 1"),
		onFloats("sub i32 $k, 4; call $T @llvm.powi($T $a, i32 %1)").of(wide...).alone(),
		converting("call $U @llvm.OP($T $a)", floatLanes, integersOf(64)).definedIf(inSigned).withLanes(0).
			each("lround llround lrint llrint"),
		converting("call $T @llvm.OP($T $a)"+roughly, wide, narrow).
			each("sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10"),
		converting("call $T @llvm.OP($T $a, $T $b)"+roughly, wide, narrow).definedIf(noneSignals).each("pow atan2"),
		converting("call {$T, $T} @llvm.sincos($T $a); extractvalue {$T, $T} %1, OP"+roughly, wide, narrow).each("0 1"),
	}
}

func conversions() [][]operation {
	return [][]operation{
		converting("trunc $T $a to $U", integerLanes, integerLanes).when(narrows).alone(),
		converting("OP $T $a to $U", integerLanes, integerLanes).when(widens).each("zext sext"),
		converting("zext nneg $T $a to $U", integerLanes, integerLanes).when(widens).
			definedIf("icmp sge $T $a, zeroinitializer").alone(),
		converting("fptrunc $T $a to $U", floatLanes, floatLanes).when(narrows).alone(),
		converting("fpext $T $a to $U", floatLanes, floatLanes).when(widens).alone(),
		converting("OP $T $a to $U", libcallLanes, floatLanes).each("sitofp uitofp"),
		converting("fptosi $T $a to $U", floatLanes, integerLanes).definedIf(inSigned).alone(),
		converting("fptoui $T $a to $U", floatLanes, integerLanes).definedIf(inUnsigned).alone(),
		converting("call $U @llvm.OP.sat($T $a)", floatLanes, libcallLanes).each("fptosi fptoui"),
		converting("inttoptr $T $a to $P; ptrtoint $P %1 to $U", integerLanes, integerLanes).alone(),
		converting("getelementptr OP, ptr null, $T $a; ptrtoint $P %1 to $U", integerLanes, integersOf(64)).each("i8 i24 {i64,i8}"),
		onIntegers("inttoptr $T $a to $P; inttoptr $T $b to $P; icmp OP $P %1, %2").giving("$B").each("ult sge"),
		onVectors("bitcast $T $a to $X", anyLanes).giving("$X").alone(),
		onVectors("bitcast $T $a to <$W x i$N>", anyLanes).giving("<$W x i$N>").when(func(t, _ laneType) bool { return t.bits <= 32 }).alone(),
	}
}

func vectorOperations() [][]operation {
	const (
		withinLanes = "icmp ult i32 $k, $N; select i1 %1, $B splat (i1 true), $B zeroinitializer"
		pair        = "insertvalue {i8, [2 x $T]} poison, $T $a, 1, 0; insertvalue {i8, [2 x $T]} %1, $T $b, 1, 1; "
		inMemory    = "store $T $a, ptr @cell; "
		addresses   = "call <$N x i32> @llvm.stepvector(); call <$N x i32> @llvm.vector.reverse(<$N x i32> %_); " +
			"getelementptr $L, ptr @cell, <$N x i32> %_; select $B $m, $P %_, $P zeroinitializer; "
		reload = "; load $T, ptr @cell"
	)
	reducing := func(code string, lanes []laneType) operation {
		return onVectors(code, lanes).giving("$L").roundingNaNs()
	}
	return [][]operation{
		onVectors("select $B $m, $T $a, $T $b", anyLanes).withLanes(0, 3).alone(),
		onVectors("trunc i32 $k to i1; select i1 %1, $T $a, $T $b; freeze $T %_", anyLanes).alone(),
		onVectors(pair+"extractvalue {i8, [2 x $T]} %2, 1, OP", anyLanes).withLanes(0, 3).each("0 1"),
		onVectors("insertelement $T $a, $L $s, i32 $k", anyLanes).definedIf(withinLanes).alone(),
		onVectors("extractelement $T $a, i32 $k; insertelement $T $b, $L %1, i64 0", anyLanes).definedIf(withinLanes).alone(),
		onVectors("shufflevector $T $a, $T $b, <3 x i32> <i32 5, i32 0, i32 3>", anyLanes).giving("<3 x $L>").withLanes(3, 4).alone(),
		onVectors("call $T @llvm.vector.reverse($T $a)", anyLanes).alone(),
		onVectors("call <2 x $L> @llvm.vector.extract($T $a, i64 2)", byteLanes).giving("<2 x $L>").withLanes(4, 8).alone(),
		onVectors("call <2 x $L> @llvm.vector.extract($T $a, i64 0); call $T @llvm.vector.insert($T $b, <2 x $L> %1, i64 2)", byteLanes).
			withLanes(4, 8).alone(),
		onVectors("call i32 @llvm.experimental.cttz.elts($B $m, i1 false)", anyLanes).giving("i32").withLanes(2, 4, 8).alone(),
		onVectors("call $L @llvm.experimental.vector.extract.last.active($T $a, $B $m, $L $s)", byteLanes).giving("$L").withLanes(4, 8).alone(),
		onVectors("call $B @llvm.get.active.lane.mask(i32 $k, i32 5)", anyLanes).giving("$B").withLanes(2, 4, 8).alone(),
		reducing("call $L @llvm.vector.reduce.OP($T $a)", integerLanes).each("add mul and or xor smin smax umin umax"),
		reducing("call $L @llvm.vector.reduce.OP($L $s, $T $a)", floatLanes).each("fadd fmul"),
		reducing("call $L @llvm.vector.reduce.OP($T $a)", floatLanes).each("fminimum fmaximum"),
		// Adding zero makes the zeros alike and the NaNs quiet.
		reducing("fadd $T $a, zeroinitializer; call $L @llvm.vector.reduce.OP($T %1)", floatLanes).each("fmin fmax"),
		reducing("call <4 x $L> @llvm.vector.partial.reduce.add(<4 x $L> splat ($L 1), $T $a); call $L @llvm.vector.reduce.add(<4 x $L> %1)",
			integersOf(32, 64)).withLanes(4, 8).alone(),
		onVectors(inMemory+"call $T @llvm.masked.OP(ptr @cell, $B $m, $T $b)", byteLanes).each("load expandload"),
		onVectors(inMemory+"call void @llvm.masked.OP($T $b, ptr @cell, $B $m)"+reload, byteLanes).each("store compressstore"),
		onVectors(inMemory+addresses+"call $T @llvm.masked.gather($P %_, $B $m, $T $b)", byteLanes).withLanes(2, 4).alone(),
		onVectors(inMemory+addresses+"call void @llvm.masked.scatter($T $b, $P %_, $B $m)"+reload, byteLanes).withLanes(2, 4).alone(),
	}
}

func memoryOperations() [][]operation {
	const (
		update = "store $T $a, ptr @cell; atomicrmw OP ptr @cell, $T $b seq_cst"
		reload = "; load $T, ptr @cell"
		// With nothing to move, the pointer is null.
		bulk = "store $T $a, ptr @cell; getelementptr i8, ptr @cell, i32 2; icmp eq i32 $k, 0; select i1 %_, ptr null, ptr %2; "
		swap = "store $T $a, ptr @cell; cmpxchg ptr @cell, $T $b, $T $c seq_cst monotonic"
	)
	words, bytes := integersOf(8, 16, 32, 64), integersOf(128)
	scalar := func(code string, lanes []laneType) operation {
		return operation{code: code, result: "$T", t: lanes, lanes: scalarOnly}
	}
	return [][]operation{
		scalar(update+reload, words).each("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat"),
		scalar(update, words).each("nand udec_wrap"),
		scalar(update+reload, floatLanes[1:]).each("xchg fadd fsub fmaximum fminimum"),
		scalar(update+reload, floatLanes[1:]).definedIf("fcmp one $T $a, $b").each("fmax fmin"),
		scalar(swap+reload, words).alone(),
		scalar(swap+"; extractvalue {$T, i1} %_, 1", words).giving("i1").alone(),
		scalar(bulk+"call void @llvm.memmove(ptr %4, ptr @cell, i32 $k, i1 false)"+reload, bytes).alone(),
		scalar(bulk+"call void @llvm.memmove(ptr @cell, ptr %4, i32 $k, i1 false)"+reload, bytes).alone(),
		scalar(bulk+"call void @llvm.memset(ptr %4, i8 -91, i32 $k, i1 false)"+reload, bytes).alone(),
		scalar(bulk+"and i32 $k, 3; call void @llvm.experimental.memset.pattern(ptr %4, i24 66051, i32 %_, i1 false)"+reload, bytes).alone(),
	}
}
