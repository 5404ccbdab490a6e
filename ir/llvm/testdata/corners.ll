; What clang seldom makes of C. The test compares the output with a native build's.

%pair = type { i8, <{ i16, i64 }>, [2 x float] }

@format = private constant [6 x i8] c"%llx\0A\00"
@words = global [8 x i32] [i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17]
@inner = alias i32, getelementptr (i32, ptr @words, i64 3)
@bits = global <12 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1, i1 0, i1 1>
@odd = global <3 x i24> splat (i24 u0xABCDEF)
@record = global %pair { i8 1, <{ i16, i64 }> <{ i16 2, i64 -3 }>, [2 x float] [float 1.5, float 0x7FF4000000000000] }
@quad = global fp128 0xL00000000000000014000800000000000
@span = global i64 sub (i64 ptrtoint (ptr @inner to i64), i64 ptrtoint (ptr @words to i64))
@mask = global i4 -3

declare i32 @printf(ptr, ...)

define void @show(i64 %x) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %x)
  ret void
}

define void @show128(i128 %x) {
  %halves = bitcast i128 %x to <2 x i64>
  %low = extractelement <2 x i64> %halves, i1 0
  %high = extractelement <2 x i64> %halves, i1 1
  call void @show(i64 %low)
  call void @show(i64 %high)
  ret void
}

define void @showLanes(<4 x i32> %lanes) {
  %x = bitcast <4 x i32> %lanes to i128
  call void @show128(i128 %x)
  ret void
}

define void @shapes() {
entry:
  %flags = load <12 x i1>, ptr @bits
  %nibbles = bitcast <12 x i1> %flags to <3 x i4>
  %sum = add <3 x i4> %nibbles, <i4 1, i4 2, i4 3>
  %reversed = call <3 x i4> @llvm.vector.reverse.v3i4(<3 x i4> %sum)
  %packed = bitcast <3 x i4> %reversed to i12
  %0 = zext i12 %packed to i64
  call void @show(i64 %0)
  %triple = load <3 x i24>, ptr @odd
  %bytes = bitcast <3 x i24> %triple to <9 x i8>
  %changed = insertelement <9 x i8> %bytes, i8 -128, i32 8
  %whole = bitcast <9 x i8> %changed to i72
  %1 = sext i72 %whole to i128
  call void @show128(i128 %1)
  %2 = load i128, ptr @quad
  call void @show128(i128 %2)
  %3 = load i64, ptr @span
  call void @show(i64 %3)
  ret void
}

define void @aggregates(i1 %choice) {
entry:
  %old = load %pair, ptr @record
  %new = insertvalue %pair %old, i64 77, 1, 1
  br i1 %choice, label %left, label %"join here"
left:
  br label %"join here"
"join here":
  %merged = phi %pair [ %new, %left ], [ zeroinitializer, %entry ]
  %frozen = freeze %pair %merged
  %copy = alloca %pair, i8 2
  store %pair %frozen, ptr %copy
  %field = getelementptr inbounds %pair, ptr %copy, i32 0, i32 1, i32 1
  %value = load i64, ptr %field, align 1
  call void @show(i64 %value)
  %nan = extractvalue %pair %frozen, 2, 1
  %signalling = call i1 @llvm.is.fpclass.f32(float %nan, i32 1)
  %never = fcmp false float %nan, %nan
  %both = xor i1 %signalling, %never
  %0 = sext i1 %both to i64
  call void @show(i64 %0)
  ret void
}

define void @masked() {
entry:
  %raw = load i4, ptr @mask
  %mask = bitcast i4 %raw to <4 x i1>
  %pointers = getelementptr i32, ptr @inner, <4 x i8> <i8 -3, i8 100, i8 4, i8 0>
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> %pointers, i32 4, <4 x i1> %mask, <4 x i32> splat (i32 9))
  call void @showLanes(<4 x i32> %gathered)
  %expanded = call <4 x i32> @llvm.masked.expandload.v4i32(ptr @inner, <4 x i1> %mask, <4 x i32> %gathered)
  call void @showLanes(<4 x i32> %expanded)
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %expanded, <4 x ptr> %pointers, i32 4, <4 x i1> %mask)
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %gathered, ptr getelementptr (i8, ptr @words, i64 4), <4 x i1> %mask)
  %active = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 5, i32 8)
  %loaded = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr @words, i32 4, <4 x i1> %active, <4 x i32> zeroinitializer)
  call void @showLanes(<4 x i32> %loaded)
  %floats = uitofp <4 x i32> %loaded to <4 x double>
  %total = call double @llvm.vector.reduce.fadd.v4f64(double 0.1, <4 x double> %floats)
  %0 = bitcast double %total to i64
  call void @show(i64 %0)
  ret void
}

define void @variadic(i32, ...) {
  %list = alloca [32 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %first = va_arg ptr %list, i32
  %second = va_arg ptr %list, i64
  br label %more
more:
  %left = phi i32 [9, %1], [%fewer, %more]
  %integer = va_arg ptr %list, i64
  %real = va_arg ptr %list, double
  %bits = bitcast double %real to i64
  call void @show(i64 %integer)
  call void @show(i64 %bits)
  %fewer = sub i32 %left, 1
  %again = icmp ne i32 %fewer, 0
  br i1 %again, label %more, label %done
done:
  call void @llvm.va_end.p0(ptr %list)
  %wide = sext i32 %first to i64
  %product = mul i64 %wide, %second
  call void @show(i64 %product)
  ret void
}

define i32 @main() {
  call void @shapes()
  call void @aggregates(i1 true)
  call void @masked()
  call void (i32, ...) @variadic(i32 0, i32 -2, i64 21,
    i64 1, double 1.5, i64 2, double 2.5, i64 3, double 3.5,
    i64 4, double 4.5, i64 5, double 5.5, i64 6, double 6.5,
    i64 7, double 7.5, i64 8, double 8.5, i64 9, double 9.5)
  ret i32 0
}

declare <3 x i4> @llvm.vector.reverse.v3i4(<3 x i4>)
declare i1 @llvm.is.fpclass.f32(float, i32)
declare <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr>, i32, <4 x i1>, <4 x i32>)
declare <4 x i32> @llvm.masked.expandload.v4i32(ptr, <4 x i1>, <4 x i32>)
declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, i32, <4 x i1>, <4 x i32>)
declare void @llvm.masked.scatter.v4i32.v4p0(<4 x i32>, <4 x ptr>, i32, <4 x i1>)
declare void @llvm.masked.compressstore.v4i32(<4 x i32>, ptr, <4 x i1>)
declare <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32, i32)
declare double @llvm.vector.reduce.fadd.v4f64(double, <4 x double>)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
