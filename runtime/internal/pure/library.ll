; ModuleID = 'c/library.c'
source_filename = "c/library.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.anon = type { %struct.wide, %struct.wide, %struct.wide, %struct.wide }
%struct.wide = type { double, double }

@weft_lower_case = external local_unnamed_addr constant [384 x i32], align 16
@weft_upper_case = external local_unnamed_addr constant [384 x i32], align 16
@weft_classes = external local_unnamed_addr constant [384 x i16], align 16
@weft_constants = external local_unnamed_addr constant %struct.anon, align 8
@weft_exp_table = external local_unnamed_addr constant [128 x %struct.wide], align 16
@weft_log_table = external local_unnamed_addr constant [97 x %struct.wide], align 16
@weft_sine_table = external local_unnamed_addr constant [129 x %struct.wide], align 16

; Function Attrs: noinline nounwind
define dso_local double @cbrt(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %22, label %3

3:                                                ; preds = %1
  %4 = fcmp oeq double %0, 0.000000e+00
  br i1 %4, label %18, label %5

5:                                                ; preds = %3
  %6 = tail call double @fabs(double noundef %0) #7
  %7 = fcmp ugt double %6, 0x7FEFFFFFFFFFFFFF
  br i1 %7, label %18, label %8

8:                                                ; preds = %5
  %9 = tail call double @fabs(double noundef %0) #7
  %10 = tail call fastcc { double, double } @logarithm(double %9, double 0.000000e+00) #7
  %11 = extractvalue { double, double } %10, 0
  %12 = extractvalue { double, double } %10, 1
  %13 = tail call fastcc { double, double } @divide(double %11, double %12, double 3.000000e+00, double 0.000000e+00) #7
  %14 = extractvalue { double, double } %13, 0
  %15 = extractvalue { double, double } %13, 1
  %16 = tail call fastcc double @roundedExp(double %14, double %15) #7
  %17 = tail call double @copysign(double noundef %16, double noundef %0) #7
  br label %18

18:                                               ; preds = %3, %5, %8
  %19 = phi double [ %17, %8 ], [ %0, %5 ], [ %0, %3 ]
  %20 = fcmp ord double %19, 0.000000e+00
  br i1 %20, label %22, label %21

21:                                               ; preds = %18
  br label %22

22:                                               ; preds = %21, %18, %1
  %23 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %21 ], [ %19, %18 ]
  ret double %23
}

; Function Attrs: nounwind
define dso_local float @cbrtf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @cbrt(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @expm1(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %65, label %3

3:                                                ; preds = %1
  %4 = tail call double @fabs(double noundef %0) #7
  %5 = fcmp olt double %4, 0x3C30000000000000
  br i1 %5, label %61, label %6

6:                                                ; preds = %3
  %7 = fcmp ogt double %0, 5.000000e+01
  br i1 %7, label %8, label %10

8:                                                ; preds = %6
  %9 = tail call double @exp(double noundef %0) #7
  br label %61

10:                                               ; preds = %6
  %11 = fcmp olt double %0, -5.000000e+01
  br i1 %11, label %65, label %12

12:                                               ; preds = %10
  %13 = fmul double %0, 0x40671547652B82FE
  %14 = fadd double %13, 0x4338000000000000
  %15 = fadd double %14, 0xC338000000000000
  %16 = fmul double %15, 7.812500e-03
  %17 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 0), align 8, !noalias !3
  %18 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 1), align 8, !noalias !3
  %19 = tail call fastcc { double, double } @times(double %17, double %18, double noundef %16) #7, !noalias !3
  %20 = extractvalue { double, double } %19, 0
  %21 = extractvalue { double, double } %19, 1
  %22 = fneg double %20
  %23 = fneg double %21
  %24 = tail call fastcc { double, double } @add(double %0, double 0.000000e+00, double %22, double %23) #7
  %25 = extractvalue { double, double } %24, 0
  %26 = extractvalue { double, double } %24, 1
  %27 = fmul double %25, %25
  %28 = fneg double %27
  %29 = tail call double @fma(double noundef %25, double noundef %25, double noundef %28) #7, !noalias !3
  %30 = tail call double @fma(double noundef 0x3F2A01A01A01A01A, double noundef %25, double noundef 0x3F56C16C16C16C17) #7, !noalias !3
  %31 = tail call double @fma(double noundef %30, double noundef %25, double noundef 0x3F81111111111111) #7, !noalias !3
  %32 = tail call double @fma(double noundef %31, double noundef %25, double noundef 0x3FA5555555555555) #7, !noalias !3
  %33 = tail call double @fma(double noundef %32, double noundef %25, double noundef 0x3FC5555555555555) #7, !noalias !3
  %34 = fmul double %27, 5.000000e-01
  %35 = tail call double @fma(double noundef %33, double noundef %27, double noundef %26) #7, !noalias !3
  %36 = fmul double %29, 5.000000e-01
  %37 = tail call double @fma(double noundef %25, double noundef %35, double noundef %36) #7, !noalias !3
  %38 = fptosi double %15 to i64
  %39 = and i64 %38, 127
  %40 = getelementptr inbounds [128 x %struct.wide], [128 x %struct.wide]* @weft_exp_table, i64 0, i64 %39, i32 0
  %41 = load double, double* %40, align 16
  %42 = getelementptr inbounds [128 x %struct.wide], [128 x %struct.wide]* @weft_exp_table, i64 0, i64 %39, i32 1
  %43 = load double, double* %42, align 8
  %44 = tail call fastcc { double, double } @add(double %25, double %26, double %34, double %37) #7
  %45 = extractvalue { double, double } %44, 0
  %46 = extractvalue { double, double } %44, 1
  %47 = shl i64 %38, 45
  %48 = add i64 %47, 4607182418800017408
  %49 = and i64 %48, -4503599627370496
  %50 = bitcast i64 %49 to double
  %51 = fmul double %41, %50
  %52 = fmul double %43, %50
  %53 = tail call fastcc { double, double } @plus(double %51, double %52, double noundef -1.000000e+00) #7
  %54 = extractvalue { double, double } %53, 0
  %55 = extractvalue { double, double } %53, 1
  %56 = tail call fastcc { double, double } @mul(double %51, double %52, double %45, double %46) #7
  %57 = extractvalue { double, double } %56, 0
  %58 = extractvalue { double, double } %56, 1
  %59 = tail call fastcc { double, double } @add(double %54, double %55, double %57, double %58) #7
  %60 = extractvalue { double, double } %59, 0
  br label %61

61:                                               ; preds = %3, %8, %12
  %62 = phi double [ %9, %8 ], [ %60, %12 ], [ %0, %3 ]
  %63 = fcmp ord double %62, 0.000000e+00
  br i1 %63, label %65, label %64

64:                                               ; preds = %61
  br label %65

65:                                               ; preds = %10, %64, %61, %1
  %66 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %64 ], [ %62, %61 ], [ -1.000000e+00, %10 ]
  ret double %66
}

; Function Attrs: nounwind
define dso_local float @expm1f(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @expm1(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @log1p(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %27, label %3

3:                                                ; preds = %1
  %4 = tail call double @fabs(double noundef %0) #7
  %5 = fcmp olt double %4, 0x3C30000000000000
  br i1 %5, label %23, label %6

6:                                                ; preds = %3
  %7 = fcmp ugt double %0, -1.000000e+00
  br i1 %7, label %8, label %11

8:                                                ; preds = %6
  %9 = tail call double @fabs(double noundef %0) #7
  %10 = fcmp ugt double %9, 0x7FEFFFFFFFFFFFFF
  br i1 %10, label %11, label %14

11:                                               ; preds = %8, %6
  %12 = fadd double %0, 1.000000e+00
  %13 = tail call double @log(double noundef %12) #7
  br label %23

14:                                               ; preds = %8
  %15 = fadd double %0, 1.000000e+00
  %16 = fadd double %15, -1.000000e+00
  %17 = fsub double %16, %15
  %18 = fadd double %17, 1.000000e+00
  %19 = fsub double %0, %16
  %20 = fadd double %19, %18
  %21 = tail call fastcc { double, double } @logarithm(double %15, double %20) #7
  %22 = extractvalue { double, double } %21, 0
  br label %23

23:                                               ; preds = %3, %11, %14
  %24 = phi double [ %0, %3 ], [ %13, %11 ], [ %22, %14 ]
  %25 = fcmp ord double %24, 0.000000e+00
  br i1 %25, label %27, label %26

26:                                               ; preds = %23
  br label %27

27:                                               ; preds = %26, %23, %1
  %28 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %26 ], [ %24, %23 ]
  ret double %28
}

; Function Attrs: nounwind
define dso_local float @log1pf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @log1p(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @asinh(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %14, label %3

3:                                                ; preds = %1
  %4 = tail call double @fabs(double noundef %0) #7
  %5 = fcmp olt double %4, 0x3E10000000000000
  br i1 %5, label %10, label %6

6:                                                ; preds = %3
  %7 = tail call double @fabs(double noundef %0) #7
  %8 = tail call fastcc double @inverseHyperbolic(double noundef %7, double noundef 1.000000e+00) #7
  %9 = tail call double @copysign(double noundef %8, double noundef %0) #7
  br label %10

10:                                               ; preds = %3, %6
  %11 = phi double [ %9, %6 ], [ %0, %3 ]
  %12 = fcmp ord double %11, 0.000000e+00
  br i1 %12, label %14, label %13

13:                                               ; preds = %10
  br label %14

14:                                               ; preds = %13, %10, %1
  %15 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %13 ], [ %11, %10 ]
  ret double %15
}

; Function Attrs: nounwind
define dso_local float @asinhf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @asinh(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @acosh(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %9, label %3

3:                                                ; preds = %1
  %4 = fcmp olt double %0, 1.000000e+00
  br i1 %4, label %8, label %5

5:                                                ; preds = %3
  %6 = tail call fastcc double @inverseHyperbolic(double noundef %0, double noundef -1.000000e+00) #7
  %7 = fcmp ord double %6, 0.000000e+00
  br i1 %7, label %9, label %8

8:                                                ; preds = %3, %5
  br label %9

9:                                                ; preds = %8, %5, %1
  %10 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %8 ], [ %6, %5 ]
  ret double %10
}

; Function Attrs: nounwind
define dso_local float @acoshf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @acosh(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @atanh(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %38, label %3

3:                                                ; preds = %1
  %4 = tail call double @fabs(double noundef %0) #7
  %5 = fcmp olt double %4, 0x3E10000000000000
  br i1 %5, label %34, label %6

6:                                                ; preds = %3
  %7 = tail call double @fabs(double noundef %0) #7
  %8 = fcmp olt double %7, 1.000000e+00
  br i1 %8, label %9, label %29

9:                                                ; preds = %6
  %10 = fadd double %0, 1.000000e+00
  %11 = fadd double %10, -1.000000e+00
  %12 = fsub double %11, %10
  %13 = fadd double %12, 1.000000e+00
  %14 = fsub double %0, %11
  %15 = fadd double %14, %13
  %16 = fneg double %0
  %17 = fsub double 1.000000e+00, %0
  %18 = fadd double %17, -1.000000e+00
  %19 = fsub double %18, %17
  %20 = fadd double %19, 1.000000e+00
  %21 = fsub double %16, %18
  %22 = fadd double %21, %20
  %23 = tail call fastcc { double, double } @divide(double %10, double %15, double %17, double %22) #7
  %24 = extractvalue { double, double } %23, 0
  %25 = extractvalue { double, double } %23, 1
  %26 = tail call fastcc { double, double } @logarithm(double %24, double %25) #7
  %27 = extractvalue { double, double } %26, 0
  %28 = fmul double %27, 5.000000e-01
  br label %34

29:                                               ; preds = %6
  %30 = tail call double @fabs(double noundef %0) #7
  %31 = fcmp oeq double %30, 1.000000e+00
  br i1 %31, label %32, label %37

32:                                               ; preds = %29
  %33 = tail call double @copysign(double noundef 0x7FF0000000000000, double noundef %0) #7
  br label %34

34:                                               ; preds = %3, %9, %32
  %35 = phi double [ %28, %9 ], [ %0, %3 ], [ %33, %32 ]
  %36 = fcmp ord double %35, 0.000000e+00
  br i1 %36, label %38, label %37

37:                                               ; preds = %29, %34
  br label %38

38:                                               ; preds = %37, %34, %1
  %39 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %37 ], [ %35, %34 ]
  ret double %39
}

; Function Attrs: nounwind
define dso_local float @atanhf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @atanh(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @erf(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %27, label %3

3:                                                ; preds = %1
  %4 = tail call double @fabs(double noundef %0) #7
  %5 = fcmp olt double %4, 0x7B0000000000000
  br i1 %5, label %6, label %14

6:                                                ; preds = %3
  %7 = fmul double %0, 0x4C70000000000000
  %8 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 2, i32 0), align 8
  %9 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 2, i32 1), align 8
  %10 = tail call fastcc { double, double } @divide(double %7, double 0.000000e+00, double %8, double %9) #7
  %11 = extractvalue { double, double } %10, 0
  %12 = extractvalue { double, double } %10, 1
  %13 = tail call fastcc double @roundScaled(double %11, double %12, i32 noundef -199) #7
  br label %22

14:                                               ; preds = %3
  %15 = fcmp ult double %4, 3.000000e+00
  br i1 %15, label %19, label %16

16:                                               ; preds = %14
  %17 = tail call fastcc double @erfcTail(double noundef %4) #7
  %18 = fsub double 1.000000e+00, %17
  br label %22

19:                                               ; preds = %14
  %20 = tail call fastcc { double, double } @erfSeries(double noundef %4) #7
  %21 = extractvalue { double, double } %20, 0
  br label %22

22:                                               ; preds = %6, %16, %19
  %23 = phi double [ %13, %6 ], [ %18, %16 ], [ %21, %19 ]
  %24 = tail call double @copysign(double noundef %23, double noundef %0) #7
  %25 = fcmp ord double %24, 0.000000e+00
  br i1 %25, label %27, label %26

26:                                               ; preds = %22
  br label %27

27:                                               ; preds = %26, %22, %1
  %28 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %26 ], [ %24, %22 ]
  ret double %28
}

; Function Attrs: nounwind
define dso_local float @erff(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @erf(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @erfc(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %38, label %3

3:                                                ; preds = %1
  %4 = tail call double @fabs(double noundef %0) #7
  %5 = fcmp ult double %4, 3.000000e+00
  %6 = tail call double @fabs(double noundef %0) #7
  br i1 %5, label %20, label %7

7:                                                ; preds = %3
  %8 = tail call fastcc double @erfcTail(double noundef %6) #7
  %9 = fcmp ogt double %0, 0.000000e+00
  br i1 %9, label %34, label %10

10:                                               ; preds = %7
  %11 = fneg double %8
  %12 = fsub double 1.000000e+00, %8
  %13 = fadd double %12, -1.000000e+00
  %14 = fsub double %13, %12
  %15 = fadd double %14, 1.000000e+00
  %16 = fsub double %11, %13
  %17 = fadd double %16, %15
  %18 = tail call fastcc { double, double } @plus(double %12, double %17, double noundef 1.000000e+00) #7
  %19 = extractvalue { double, double } %18, 0
  br label %34

20:                                               ; preds = %3
  %21 = tail call fastcc { double, double } @erfSeries(double noundef %6) #7
  %22 = extractvalue { double, double } %21, 0
  %23 = extractvalue { double, double } %21, 1
  %24 = fcmp olt double %0, 0.000000e+00
  br i1 %24, label %25, label %27

25:                                               ; preds = %20
  %26 = tail call fastcc { double, double } @plus(double %22, double %23, double noundef 1.000000e+00) #7
  br label %31

27:                                               ; preds = %20
  %28 = fneg double %22
  %29 = fneg double %23
  %30 = tail call fastcc { double, double } @add(double 1.000000e+00, double 0.000000e+00, double %28, double %29) #7
  br label %31

31:                                               ; preds = %27, %25
  %32 = phi { double, double } [ %26, %25 ], [ %30, %27 ]
  %33 = extractvalue { double, double } %32, 0
  br label %34

34:                                               ; preds = %7, %10, %31
  %35 = phi double [ %33, %31 ], [ %19, %10 ], [ %8, %7 ]
  %36 = fcmp ord double %35, 0.000000e+00
  br i1 %36, label %38, label %37

37:                                               ; preds = %34
  br label %38

38:                                               ; preds = %37, %34, %1
  %39 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %37 ], [ %35, %34 ]
  ret double %39
}

; Function Attrs: nounwind
define dso_local float @erfcf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @erfc(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @lgamma(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %226, label %3

3:                                                ; preds = %1
  %4 = fcmp ugt double %0, 0.000000e+00
  br i1 %4, label %8, label %5

5:                                                ; preds = %3
  %6 = tail call double @trunc(double noundef %0) #7
  %7 = fcmp une double %6, %0
  br i1 %7, label %8, label %11

8:                                                ; preds = %5, %3
  %9 = tail call double @fabs(double noundef %0) #7
  %10 = fcmp ugt double %9, 0x7FEFFFFFFFFFFFFF
  br i1 %10, label %11, label %14

11:                                               ; preds = %8, %5
  %12 = tail call double @fabs(double noundef %0) #7
  %13 = fadd double %12, 0x7FF0000000000000
  br label %222

14:                                               ; preds = %8
  %15 = fcmp oeq double %0, 1.000000e+00
  %16 = fcmp oeq double %0, 2.000000e+00
  %17 = or i1 %15, %16
  br i1 %17, label %226, label %18

18:                                               ; preds = %14
  %19 = fadd double %0, -1.000000e+00
  %20 = tail call double @fabs(double noundef %19) #7
  %21 = fcmp olt double %20, 0x3F40000000000000
  br i1 %21, label %22, label %25

22:                                               ; preds = %18
  %23 = tail call fastcc { double, double } @logGammaNearOne(double noundef %19) #7
  %24 = extractvalue { double, double } %23, 0
  br label %222

25:                                               ; preds = %18
  %26 = fadd double %0, -2.000000e+00
  %27 = tail call double @fabs(double noundef %26) #7
  %28 = fcmp olt double %27, 0x3F40000000000000
  br i1 %28, label %29, label %38

29:                                               ; preds = %25
  %30 = tail call fastcc { double, double } @logGammaNearOne(double noundef %26) #7
  %31 = extractvalue { double, double } %30, 0
  %32 = extractvalue { double, double } %30, 1
  %33 = tail call fastcc { double, double } @logarithm(double %19, double 0.000000e+00) #7
  %34 = extractvalue { double, double } %33, 0
  %35 = extractvalue { double, double } %33, 1
  %36 = tail call fastcc { double, double } @add(double %31, double %32, double %34, double %35) #7
  %37 = extractvalue { double, double } %36, 0
  br label %222

38:                                               ; preds = %25
  %39 = fcmp ogt double %0, 0x44F0000000000000
  br i1 %39, label %40, label %55

40:                                               ; preds = %38
  %41 = tail call fastcc { double, double } @logarithm(double %0, double 0.000000e+00) #7
  %42 = extractvalue { double, double } %41, 0
  %43 = extractvalue { double, double } %41, 1
  %44 = tail call fastcc { double, double } @plus(double %42, double %43, double noundef -1.000000e+00) #7
  %45 = extractvalue { double, double } %44, 0
  %46 = extractvalue { double, double } %44, 1
  %47 = tail call fastcc { double, i32 } @split(double noundef %0) #7
  %48 = extractvalue { double, i32 } %47, 0
  %49 = tail call fastcc { double, double } @times(double %45, double %46, double noundef %48) #7
  %50 = extractvalue { double, double } %49, 0
  %51 = extractvalue { double, double } %49, 1
  %52 = tail call fastcc { double, i32 } @split(double noundef %0) #7
  %53 = extractvalue { double, i32 } %52, 1
  %54 = tail call fastcc double @roundScaled(double %50, double %51, i32 noundef %53) #7
  br label %222

55:                                               ; preds = %38
  %56 = tail call double @fabs(double noundef %0) #7, !noalias !6
  %57 = fcmp olt double %56, 0x3C30000000000000
  %58 = tail call double @fabs(double noundef %0) #7, !noalias !6
  br i1 %57, label %59, label %63

59:                                               ; preds = %55
  %60 = tail call fastcc { double, double } @logarithm(double %58, double 0.000000e+00) #7, !noalias !6
  %61 = extractvalue { double, double } %60, 0
  %62 = fneg double %61
  br label %222

63:                                               ; preds = %55
  %64 = fcmp olt double %58, 2.000000e+01
  br i1 %64, label %65, label %82

65:                                               ; preds = %63, %65
  %66 = phi double [ %75, %65 ], [ 0.000000e+00, %63 ]
  %67 = phi double [ %74, %65 ], [ %58, %63 ]
  %68 = phi double [ %72, %65 ], [ 0.000000e+00, %63 ]
  %69 = phi double [ %71, %65 ], [ 1.000000e+00, %63 ]
  %70 = tail call fastcc { double, double } @mul(double %69, double %68, double %67, double %66) #7, !noalias !6
  %71 = extractvalue { double, double } %70, 0
  %72 = extractvalue { double, double } %70, 1
  %73 = tail call fastcc { double, double } @plus(double %67, double %66, double noundef 1.000000e+00) #7
  %74 = extractvalue { double, double } %73, 0
  %75 = extractvalue { double, double } %73, 1
  %76 = fcmp olt double %74, 2.000000e+01
  br i1 %76, label %65, label %77, !llvm.loop !9

77:                                               ; preds = %65
  %78 = extractvalue { double, double } %70, 0
  %79 = extractvalue { double, double } %70, 1
  %80 = extractvalue { double, double } %73, 0
  %81 = extractvalue { double, double } %73, 1
  br label %82

82:                                               ; preds = %77, %63
  %83 = phi double [ 1.000000e+00, %63 ], [ %78, %77 ]
  %84 = phi double [ 0.000000e+00, %63 ], [ %79, %77 ]
  %85 = phi double [ %58, %63 ], [ %80, %77 ]
  %86 = phi double [ 0.000000e+00, %63 ], [ %81, %77 ]
  %87 = tail call fastcc { double, double } @divide(double 1.000000e+00, double 0.000000e+00, double %85, double %86) #7, !noalias !6
  %88 = extractvalue { double, double } %87, 0
  %89 = extractvalue { double, double } %87, 1
  %90 = fmul double %88, %88
  %91 = tail call double @fma(double noundef 0xBFD6B1E5184B7EB2, double noundef %90, double noundef 0x3FB3B13B13B13B14) #7, !noalias !6
  %92 = tail call double @fma(double noundef %91, double noundef %90, double noundef 0xBF979004A332ED5D) #7, !noalias !6
  %93 = tail call double @fma(double noundef %92, double noundef %90, double noundef 0x3F84AFD6A052BF5B) #7, !noalias !6
  %94 = tail call double @fma(double noundef %93, double noundef %90, double noundef 0xBF7D41D41D41D41D) #7, !noalias !6
  %95 = tail call double @fma(double noundef %94, double noundef %90, double noundef 0x3F83813813813814) #7, !noalias !6
  %96 = tail call double @fma(double noundef %95, double noundef %90, double noundef 0xBFA1111111111111) #7, !noalias !6
  %97 = tail call fastcc { double, double } @plus(double %85, double %86, double noundef -5.000000e-01) #7
  %98 = extractvalue { double, double } %97, 0
  %99 = extractvalue { double, double } %97, 1
  %100 = tail call fastcc { double, double } @logarithm(double %85, double %86) #7, !noalias !6
  %101 = extractvalue { double, double } %100, 0
  %102 = extractvalue { double, double } %100, 1
  %103 = tail call fastcc { double, double } @mul(double %98, double %99, double %101, double %102) #7, !noalias !6
  %104 = extractvalue { double, double } %103, 0
  %105 = extractvalue { double, double } %103, 1
  %106 = fneg double %85
  %107 = fneg double %86
  %108 = tail call fastcc { double, double } @add(double %104, double %105, double %106, double %107) #7
  %109 = extractvalue { double, double } %108, 0
  %110 = extractvalue { double, double } %108, 1
  %111 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 3, i32 0), align 8, !noalias !6
  %112 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 3, i32 1), align 8, !noalias !6
  %113 = tail call fastcc { double, double } @add(double %109, double %110, double %111, double %112) #7
  %114 = extractvalue { double, double } %113, 0
  %115 = extractvalue { double, double } %113, 1
  %116 = fmul double %90, %96
  %117 = tail call double @fma(double noundef 3.000000e+00, double noundef %89, double noundef %88) #7, !noalias !6
  %118 = tail call double @fma(double noundef %116, double noundef %117, double noundef %89) #7, !noalias !6
  %119 = fadd double %88, %118
  %120 = fsub double %119, %88
  %121 = fsub double %118, %120
  %122 = tail call fastcc { double, double } @divide(double %119, double %121, double 1.200000e+01, double 0.000000e+00) #7, !noalias !6
  %123 = extractvalue { double, double } %122, 0
  %124 = extractvalue { double, double } %122, 1
  %125 = tail call fastcc { double, double } @add(double %114, double %115, double %123, double %124) #7
  %126 = extractvalue { double, double } %125, 0
  %127 = extractvalue { double, double } %125, 1
  %128 = tail call fastcc { double, double } @logarithm(double %83, double %84) #7, !noalias !6
  %129 = extractvalue { double, double } %128, 0
  %130 = extractvalue { double, double } %128, 1
  %131 = fneg double %129
  %132 = fneg double %130
  %133 = tail call fastcc { double, double } @add(double %126, double %127, double %131, double %132) #7
  %134 = extractvalue { double, double } %133, 0
  %135 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 0, i32 0), align 8, !noalias !6
  %136 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 0, i32 1), align 8, !noalias !6
  %137 = fcmp ogt double %0, 0.000000e+00
  br i1 %137, label %222, label %138

138:                                              ; preds = %82
  %139 = extractvalue { double, double } %133, 1
  %140 = tail call double @fmod(double noundef %0, double noundef 2.000000e+00) #7, !noalias !6
  %141 = fmul double %140, 2.560000e+02
  %142 = fadd double %141, 0x4338000000000000
  %143 = fadd double %142, 0xC338000000000000
  %144 = fptosi double %143 to i64
  %145 = tail call double @fma(double noundef %143, double noundef -3.906250e-03, double noundef %140) #7, !noalias !6
  %146 = tail call fastcc { double, double } @times(double %135, double %136, double noundef %145) #7, !noalias !6
  %147 = extractvalue { double, double } %146, 0
  %148 = extractvalue { double, double } %146, 1
  %149 = tail call fastcc { double, double } @mul(double %147, double %148, double %147, double %148) #7, !noalias !6
  %150 = extractvalue { double, double } %149, 0
  %151 = extractvalue { double, double } %149, 1
  %152 = tail call double @fma(double noundef 0x3EFA01A01A01A01A, double noundef %150, double noundef 0xBF56C16C16C16C17) #7, !noalias !6
  %153 = tail call double @fma(double noundef %152, double noundef %150, double noundef 0x3FA5555555555555) #7, !noalias !6
  %154 = fmul double %150, %153
  %155 = fmul double %147, %147
  %156 = fmul double %150, -5.000000e-01
  %157 = fmul double %151, -5.000000e-01
  %158 = tail call double @fma(double noundef %154, double noundef %150, double noundef %157) #7, !noalias !6
  %159 = tail call double @fma(double noundef 0xBF2A01A01A01A01A, double noundef %155, double noundef 0x3F81111111111111) #7, !noalias !6
  %160 = tail call double @fma(double noundef %159, double noundef %155, double noundef 0xBFC5555555555555) #7, !noalias !6
  %161 = fmul double %155, %160
  %162 = tail call double @fma(double noundef 3.000000e+00, double noundef %148, double noundef %147) #7, !noalias !6
  %163 = tail call double @fma(double noundef %161, double noundef %162, double noundef %148) #7, !noalias !6
  %164 = fadd double %147, %163
  %165 = fsub double %164, %147
  %166 = fsub double %163, %165
  %167 = and i64 %144, 255
  %168 = icmp ult i64 %167, 128
  %169 = sub nuw nsw i64 256, %167
  %170 = select i1 %168, i64 %167, i64 %169
  %171 = getelementptr inbounds [129 x %struct.wide], [129 x %struct.wide]* @weft_sine_table, i64 0, i64 %170, i32 0
  %172 = load double, double* %171, align 16, !noalias !6
  %173 = getelementptr inbounds [129 x %struct.wide], [129 x %struct.wide]* @weft_sine_table, i64 0, i64 %170, i32 1
  %174 = load double, double* %173, align 8, !noalias !6
  %175 = and i64 %144, 256
  %176 = icmp eq i64 %175, 0
  %177 = fneg double %172
  %178 = fneg double %174
  %179 = select i1 %176, double %172, double %177
  %180 = select i1 %176, double %174, double %178
  %181 = tail call fastcc { double, double } @mul(double %179, double %180, double %156, double %158) #7, !noalias !6
  %182 = extractvalue { double, double } %181, 0
  %183 = extractvalue { double, double } %181, 1
  %184 = tail call fastcc { double, double } @add(double %179, double %180, double %182, double %183) #7
  %185 = extractvalue { double, double } %184, 0
  %186 = extractvalue { double, double } %184, 1
  %187 = add nsw i64 %144, 128
  %188 = and i64 %187, 255
  %189 = icmp ult i64 %188, 128
  %190 = sub nuw nsw i64 256, %188
  %191 = select i1 %189, i64 %188, i64 %190
  %192 = getelementptr inbounds [129 x %struct.wide], [129 x %struct.wide]* @weft_sine_table, i64 0, i64 %191, i32 0
  %193 = load double, double* %192, align 16, !noalias !6
  %194 = getelementptr inbounds [129 x %struct.wide], [129 x %struct.wide]* @weft_sine_table, i64 0, i64 %191, i32 1
  %195 = load double, double* %194, align 8, !noalias !6
  %196 = and i64 %187, 256
  %197 = icmp eq i64 %196, 0
  %198 = fneg double %193
  %199 = fneg double %195
  %200 = select i1 %197, double %193, double %198
  %201 = select i1 %197, double %195, double %199
  %202 = tail call fastcc { double, double } @mul(double %200, double %201, double %164, double %166) #7, !noalias !6
  %203 = extractvalue { double, double } %202, 0
  %204 = extractvalue { double, double } %202, 1
  %205 = tail call fastcc { double, double } @add(double %185, double %186, double %203, double %204) #7
  %206 = extractvalue { double, double } %205, 0
  %207 = extractvalue { double, double } %205, 1
  %208 = tail call double @copysign(double noundef %0, double noundef %206) #7, !noalias !6
  %209 = tail call fastcc { double, double } @times(double %206, double %207, double noundef %208) #7, !noalias !6
  %210 = extractvalue { double, double } %209, 0
  %211 = extractvalue { double, double } %209, 1
  %212 = tail call fastcc { double, double } @divide(double %135, double %136, double %210, double %211) #7, !noalias !6
  %213 = extractvalue { double, double } %212, 0
  %214 = extractvalue { double, double } %212, 1
  %215 = tail call fastcc { double, double } @logarithm(double %213, double %214) #7, !noalias !6
  %216 = extractvalue { double, double } %215, 0
  %217 = extractvalue { double, double } %215, 1
  %218 = fneg double %134
  %219 = fneg double %139
  %220 = tail call fastcc { double, double } @add(double %216, double %217, double %218, double %219) #7
  %221 = extractvalue { double, double } %220, 0
  br label %222

222:                                              ; preds = %11, %22, %29, %40, %59, %82, %138
  %223 = phi double [ %13, %11 ], [ %24, %22 ], [ %37, %29 ], [ %54, %40 ], [ %62, %59 ], [ %221, %138 ], [ %134, %82 ]
  %224 = fcmp ord double %223, 0.000000e+00
  br i1 %224, label %226, label %225

225:                                              ; preds = %222
  br label %226

226:                                              ; preds = %14, %225, %222, %1
  %227 = phi double [ %0, %1 ], [ 0xFFF8000000000000, %225 ], [ %223, %222 ], [ 0.000000e+00, %14 ]
  ret double %227
}

; Function Attrs: nounwind
define dso_local float @lgammaf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @lgamma(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @tgamma(double noundef %0) local_unnamed_addr #0 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %203, label %3

3:                                                ; preds = %1
  %4 = fcmp oeq double %0, 0.000000e+00
  br i1 %4, label %5, label %7

5:                                                ; preds = %3
  %6 = fdiv double 1.000000e+00, %0
  br label %199

7:                                                ; preds = %3
  %8 = fcmp ugt double %0, 0.000000e+00
  br i1 %8, label %12, label %9

9:                                                ; preds = %7
  %10 = tail call double @trunc(double noundef %0) #7
  %11 = fcmp oeq double %10, %0
  br i1 %11, label %202, label %12

12:                                               ; preds = %7, %9
  %13 = fcmp ogt double %0, 1.720000e+02
  br i1 %13, label %203, label %14

14:                                               ; preds = %12
  %15 = tail call double @fabs(double noundef %0) #7, !noalias !12
  %16 = fcmp olt double %15, 0x3C30000000000000
  %17 = tail call double @fabs(double noundef %0) #7, !noalias !12
  br i1 %16, label %18, label %24

18:                                               ; preds = %14
  %19 = tail call fastcc { double, double } @logarithm(double %17, double 0.000000e+00) #7, !noalias !12
  %20 = extractvalue { double, double } %19, 0
  %21 = extractvalue { double, double } %19, 1
  %22 = fneg double %20
  %23 = fneg double %21
  br label %184

24:                                               ; preds = %14
  %25 = fcmp olt double %17, 2.000000e+01
  br i1 %25, label %26, label %43

26:                                               ; preds = %24, %26
  %27 = phi double [ %36, %26 ], [ 0.000000e+00, %24 ]
  %28 = phi double [ %35, %26 ], [ %17, %24 ]
  %29 = phi double [ %33, %26 ], [ 0.000000e+00, %24 ]
  %30 = phi double [ %32, %26 ], [ 1.000000e+00, %24 ]
  %31 = tail call fastcc { double, double } @mul(double %30, double %29, double %28, double %27) #7, !noalias !12
  %32 = extractvalue { double, double } %31, 0
  %33 = extractvalue { double, double } %31, 1
  %34 = tail call fastcc { double, double } @plus(double %28, double %27, double noundef 1.000000e+00) #7
  %35 = extractvalue { double, double } %34, 0
  %36 = extractvalue { double, double } %34, 1
  %37 = fcmp olt double %35, 2.000000e+01
  br i1 %37, label %26, label %38, !llvm.loop !9

38:                                               ; preds = %26
  %39 = extractvalue { double, double } %31, 0
  %40 = extractvalue { double, double } %31, 1
  %41 = extractvalue { double, double } %34, 0
  %42 = extractvalue { double, double } %34, 1
  br label %43

43:                                               ; preds = %38, %24
  %44 = phi double [ 1.000000e+00, %24 ], [ %39, %38 ]
  %45 = phi double [ 0.000000e+00, %24 ], [ %40, %38 ]
  %46 = phi double [ %17, %24 ], [ %41, %38 ]
  %47 = phi double [ 0.000000e+00, %24 ], [ %42, %38 ]
  %48 = tail call fastcc { double, double } @divide(double 1.000000e+00, double 0.000000e+00, double %46, double %47) #7, !noalias !12
  %49 = extractvalue { double, double } %48, 0
  %50 = extractvalue { double, double } %48, 1
  %51 = fmul double %49, %49
  %52 = tail call double @fma(double noundef 0xBFD6B1E5184B7EB2, double noundef %51, double noundef 0x3FB3B13B13B13B14) #7, !noalias !12
  %53 = tail call double @fma(double noundef %52, double noundef %51, double noundef 0xBF979004A332ED5D) #7, !noalias !12
  %54 = tail call double @fma(double noundef %53, double noundef %51, double noundef 0x3F84AFD6A052BF5B) #7, !noalias !12
  %55 = tail call double @fma(double noundef %54, double noundef %51, double noundef 0xBF7D41D41D41D41D) #7, !noalias !12
  %56 = tail call double @fma(double noundef %55, double noundef %51, double noundef 0x3F83813813813814) #7, !noalias !12
  %57 = tail call double @fma(double noundef %56, double noundef %51, double noundef 0xBFA1111111111111) #7, !noalias !12
  %58 = tail call fastcc { double, double } @plus(double %46, double %47, double noundef -5.000000e-01) #7
  %59 = extractvalue { double, double } %58, 0
  %60 = extractvalue { double, double } %58, 1
  %61 = tail call fastcc { double, double } @logarithm(double %46, double %47) #7, !noalias !12
  %62 = extractvalue { double, double } %61, 0
  %63 = extractvalue { double, double } %61, 1
  %64 = tail call fastcc { double, double } @mul(double %59, double %60, double %62, double %63) #7, !noalias !12
  %65 = extractvalue { double, double } %64, 0
  %66 = extractvalue { double, double } %64, 1
  %67 = fneg double %46
  %68 = fneg double %47
  %69 = tail call fastcc { double, double } @add(double %65, double %66, double %67, double %68) #7
  %70 = extractvalue { double, double } %69, 0
  %71 = extractvalue { double, double } %69, 1
  %72 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 3, i32 0), align 8, !noalias !12
  %73 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 3, i32 1), align 8, !noalias !12
  %74 = tail call fastcc { double, double } @add(double %70, double %71, double %72, double %73) #7
  %75 = extractvalue { double, double } %74, 0
  %76 = extractvalue { double, double } %74, 1
  %77 = fmul double %51, %57
  %78 = tail call double @fma(double noundef 3.000000e+00, double noundef %50, double noundef %49) #7, !noalias !12
  %79 = tail call double @fma(double noundef %77, double noundef %78, double noundef %50) #7, !noalias !12
  %80 = fadd double %49, %79
  %81 = fsub double %80, %49
  %82 = fsub double %79, %81
  %83 = tail call fastcc { double, double } @divide(double %80, double %82, double 1.200000e+01, double 0.000000e+00) #7, !noalias !12
  %84 = extractvalue { double, double } %83, 0
  %85 = extractvalue { double, double } %83, 1
  %86 = tail call fastcc { double, double } @add(double %75, double %76, double %84, double %85) #7
  %87 = extractvalue { double, double } %86, 0
  %88 = extractvalue { double, double } %86, 1
  %89 = tail call fastcc { double, double } @logarithm(double %44, double %45) #7, !noalias !12
  %90 = extractvalue { double, double } %89, 0
  %91 = extractvalue { double, double } %89, 1
  %92 = fneg double %90
  %93 = fneg double %91
  %94 = tail call fastcc { double, double } @add(double %87, double %88, double %92, double %93) #7
  %95 = extractvalue { double, double } %94, 0
  %96 = extractvalue { double, double } %94, 1
  %97 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 0, i32 0), align 8, !noalias !12
  %98 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 0, i32 1), align 8, !noalias !12
  %99 = fcmp ogt double %0, 0.000000e+00
  br i1 %99, label %184, label %100

100:                                              ; preds = %43
  %101 = tail call double @fmod(double noundef %0, double noundef 2.000000e+00) #7, !noalias !12
  %102 = fmul double %101, 2.560000e+02
  %103 = fadd double %102, 0x4338000000000000
  %104 = fadd double %103, 0xC338000000000000
  %105 = fptosi double %104 to i64
  %106 = tail call double @fma(double noundef %104, double noundef -3.906250e-03, double noundef %101) #7, !noalias !12
  %107 = tail call fastcc { double, double } @times(double %97, double %98, double noundef %106) #7, !noalias !12
  %108 = extractvalue { double, double } %107, 0
  %109 = extractvalue { double, double } %107, 1
  %110 = tail call fastcc { double, double } @mul(double %108, double %109, double %108, double %109) #7, !noalias !12
  %111 = extractvalue { double, double } %110, 0
  %112 = extractvalue { double, double } %110, 1
  %113 = tail call double @fma(double noundef 0x3EFA01A01A01A01A, double noundef %111, double noundef 0xBF56C16C16C16C17) #7, !noalias !12
  %114 = tail call double @fma(double noundef %113, double noundef %111, double noundef 0x3FA5555555555555) #7, !noalias !12
  %115 = fmul double %111, %114
  %116 = fmul double %108, %108
  %117 = fmul double %111, -5.000000e-01
  %118 = fmul double %112, -5.000000e-01
  %119 = tail call double @fma(double noundef %115, double noundef %111, double noundef %118) #7, !noalias !12
  %120 = tail call double @fma(double noundef 0xBF2A01A01A01A01A, double noundef %116, double noundef 0x3F81111111111111) #7, !noalias !12
  %121 = tail call double @fma(double noundef %120, double noundef %116, double noundef 0xBFC5555555555555) #7, !noalias !12
  %122 = fmul double %116, %121
  %123 = tail call double @fma(double noundef 3.000000e+00, double noundef %109, double noundef %108) #7, !noalias !12
  %124 = tail call double @fma(double noundef %122, double noundef %123, double noundef %109) #7, !noalias !12
  %125 = fadd double %108, %124
  %126 = fsub double %125, %108
  %127 = fsub double %124, %126
  %128 = and i64 %105, 255
  %129 = icmp ult i64 %128, 128
  %130 = sub nuw nsw i64 256, %128
  %131 = select i1 %129, i64 %128, i64 %130
  %132 = getelementptr inbounds [129 x %struct.wide], [129 x %struct.wide]* @weft_sine_table, i64 0, i64 %131, i32 0
  %133 = load double, double* %132, align 16, !noalias !12
  %134 = getelementptr inbounds [129 x %struct.wide], [129 x %struct.wide]* @weft_sine_table, i64 0, i64 %131, i32 1
  %135 = load double, double* %134, align 8, !noalias !12
  %136 = and i64 %105, 256
  %137 = icmp eq i64 %136, 0
  %138 = fneg double %133
  %139 = fneg double %135
  %140 = select i1 %137, double %133, double %138
  %141 = select i1 %137, double %135, double %139
  %142 = tail call fastcc { double, double } @mul(double %140, double %141, double %117, double %119) #7, !noalias !12
  %143 = extractvalue { double, double } %142, 0
  %144 = extractvalue { double, double } %142, 1
  %145 = tail call fastcc { double, double } @add(double %140, double %141, double %143, double %144) #7
  %146 = extractvalue { double, double } %145, 0
  %147 = extractvalue { double, double } %145, 1
  %148 = add nsw i64 %105, 128
  %149 = and i64 %148, 255
  %150 = icmp ult i64 %149, 128
  %151 = sub nuw nsw i64 256, %149
  %152 = select i1 %150, i64 %149, i64 %151
  %153 = getelementptr inbounds [129 x %struct.wide], [129 x %struct.wide]* @weft_sine_table, i64 0, i64 %152, i32 0
  %154 = load double, double* %153, align 16, !noalias !12
  %155 = getelementptr inbounds [129 x %struct.wide], [129 x %struct.wide]* @weft_sine_table, i64 0, i64 %152, i32 1
  %156 = load double, double* %155, align 8, !noalias !12
  %157 = and i64 %148, 256
  %158 = icmp eq i64 %157, 0
  %159 = fneg double %154
  %160 = fneg double %156
  %161 = select i1 %158, double %154, double %159
  %162 = select i1 %158, double %156, double %160
  %163 = tail call fastcc { double, double } @mul(double %161, double %162, double %125, double %127) #7, !noalias !12
  %164 = extractvalue { double, double } %163, 0
  %165 = extractvalue { double, double } %163, 1
  %166 = tail call fastcc { double, double } @add(double %146, double %147, double %164, double %165) #7
  %167 = extractvalue { double, double } %166, 0
  %168 = extractvalue { double, double } %166, 1
  %169 = tail call double @copysign(double noundef %0, double noundef %167) #7, !noalias !12
  %170 = tail call fastcc { double, double } @times(double %167, double %168, double noundef %169) #7, !noalias !12
  %171 = extractvalue { double, double } %170, 0
  %172 = extractvalue { double, double } %170, 1
  %173 = tail call fastcc { double, double } @divide(double %97, double %98, double %171, double %172) #7, !noalias !12
  %174 = extractvalue { double, double } %173, 0
  %175 = extractvalue { double, double } %173, 1
  %176 = tail call fastcc { double, double } @logarithm(double %174, double %175) #7, !noalias !12
  %177 = extractvalue { double, double } %176, 0
  %178 = extractvalue { double, double } %176, 1
  %179 = fneg double %95
  %180 = fneg double %96
  %181 = tail call fastcc { double, double } @add(double %177, double %178, double %179, double %180) #7
  %182 = extractvalue { double, double } %181, 0
  %183 = extractvalue { double, double } %181, 1
  br label %184

184:                                              ; preds = %100, %43, %18
  %185 = phi double [ %23, %18 ], [ %183, %100 ], [ %96, %43 ]
  %186 = phi double [ %22, %18 ], [ %182, %100 ], [ %95, %43 ]
  %187 = phi double [ %0, %18 ], [ %167, %100 ], [ 1.000000e+00, %43 ]
  %188 = fcmp ogt double %186, 1.100000e+03
  br i1 %188, label %196, label %189

189:                                              ; preds = %184
  %190 = fcmp olt double %186, -1.100000e+03
  br i1 %190, label %196, label %191

191:                                              ; preds = %189
  %192 = tail call fastcc { double, double } @times(double %186, double %185, double noundef 1.000000e+00) #7
  %193 = extractvalue { double, double } %192, 0
  %194 = extractvalue { double, double } %192, 1
  %195 = tail call fastcc double @roundedExp(double %193, double %194) #7
  br label %196

196:                                              ; preds = %191, %189, %184
  %197 = phi double [ 0x7FF0000000000000, %184 ], [ %195, %191 ], [ 0.000000e+00, %189 ]
  %198 = tail call double @copysign(double noundef %197, double noundef %187) #7
  br label %199

199:                                              ; preds = %5, %196
  %200 = phi double [ %6, %5 ], [ %198, %196 ]
  %201 = fcmp ord double %200, 0.000000e+00
  br i1 %201, label %203, label %202

202:                                              ; preds = %9, %199
  br label %203

203:                                              ; preds = %12, %202, %199, %1
  %204 = phi double [ %0, %1 ], [ 0x7FF8000000000000, %202 ], [ %200, %199 ], [ 0x7FF0000000000000, %12 ]
  ret double %204
}

; Function Attrs: nounwind
define dso_local float @tgammaf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @tgamma(double noundef %2) #8
  %4 = fptrunc double %3 to float
  ret float %4
}

; Function Attrs: noinline nounwind
define dso_local double @hypot(double noundef %0, double noundef %1) local_unnamed_addr #0 {
  %3 = tail call double @fabs(double noundef %0) #7
  %4 = fcmp oeq double %3, 0x7FF0000000000000
  br i1 %4, label %50, label %5

5:                                                ; preds = %2
  %6 = tail call double @fabs(double noundef %1) #7
  %7 = fcmp oeq double %6, 0x7FF0000000000000
  br i1 %7, label %50, label %8

8:                                                ; preds = %5
  %9 = fcmp uno double %0, %1
  br i1 %9, label %45, label %10

10:                                               ; preds = %8
  %11 = tail call double @fabs(double noundef %0) #7
  %12 = tail call double @fabs(double noundef %1) #7
  %13 = fcmp ogt double %11, %12
  %14 = select i1 %13, double %0, double %1
  %15 = tail call fastcc { double, i32 } @split(double noundef %14) #7
  %16 = extractvalue { double, i32 } %15, 1
  %17 = sub nsw i32 0, %16
  %18 = tail call double @ldexp(double noundef %0, i32 noundef %17) #7
  %19 = tail call double @ldexp(double noundef %1, i32 noundef %17) #7
  %20 = fmul double %18, %18
  %21 = fneg double %20
  %22 = tail call double @fma(double noundef %18, double noundef %18, double noundef %21) #7
  %23 = fmul double %19, %19
  %24 = fneg double %23
  %25 = tail call double @fma(double noundef %19, double noundef %19, double noundef %24) #7
  %26 = tail call fastcc { double, double } @add(double %20, double %22, double %23, double %25) #7
  %27 = extractvalue { double, double } %26, 0
  %28 = extractvalue { double, double } %26, 1
  %29 = fcmp oeq double %27, 0.000000e+00
  br i1 %29, label %40, label %30

30:                                               ; preds = %10
  %31 = tail call double @sqrt(double noundef %27) #7
  %32 = fneg double %31
  %33 = tail call double @fma(double noundef %32, double noundef %31, double noundef %27) #7
  %34 = fadd double %28, %33
  %35 = fadd double %31, %31
  %36 = fdiv double %34, %35
  %37 = fadd double %31, %36
  %38 = fsub double %37, %31
  %39 = fsub double %36, %38
  br label %40

40:                                               ; preds = %10, %30
  %41 = phi double [ %37, %30 ], [ %27, %10 ]
  %42 = phi double [ %39, %30 ], [ %28, %10 ]
  %43 = tail call fastcc double @roundScaled(double %41, double %42, i32 noundef %16) #7
  %44 = fcmp ord double %43, 0.000000e+00
  br i1 %44, label %50, label %45

45:                                               ; preds = %8, %40
  %46 = fcmp uno double %0, 0.000000e+00
  br i1 %46, label %50, label %47

47:                                               ; preds = %45
  %48 = fcmp uno double %1, 0.000000e+00
  %49 = select i1 %48, double %1, double 0xFFF8000000000000
  br label %50

50:                                               ; preds = %2, %5, %40, %45, %47
  %51 = phi double [ %49, %47 ], [ %43, %40 ], [ %0, %45 ], [ 0x7FF0000000000000, %5 ], [ 0x7FF0000000000000, %2 ]
  ret double %51
}

; Function Attrs: nounwind
define dso_local float @hypotf(float noundef %0, float noundef %1) local_unnamed_addr #1 {
  %3 = fpext float %0 to double
  %4 = fpext float %1 to double
  %5 = tail call double @hypot(double noundef %3, double noundef %4) #8
  %6 = fptrunc double %5 to float
  ret float %6
}

; Function Attrs: noinline nounwind
define dso_local double @remainder(double noundef %0, double noundef %1) local_unnamed_addr #0 {
  %3 = tail call double @fabs(double noundef %0) #7
  %4 = fcmp ugt double %3, 0x7FEFFFFFFFFFFFFF
  %5 = fcmp ueq double %1, 0.000000e+00
  %6 = or i1 %5, %4
  br i1 %6, label %31, label %7

7:                                                ; preds = %2
  %8 = tail call double @fabs(double noundef %1) #7
  %9 = fcmp ugt double %8, 0x7FDFFFFFFFFFFFFF
  br i1 %9, label %13, label %10

10:                                               ; preds = %7
  %11 = fadd double %8, %8
  %12 = tail call double @fmod(double noundef %0, double noundef %11) #7
  br label %13

13:                                               ; preds = %10, %7
  %14 = phi double [ %12, %10 ], [ %0, %7 ]
  %15 = tail call double @fabs(double noundef %14) #7
  %16 = fadd double %15, %15
  %17 = fcmp ogt double %16, %8
  br i1 %17, label %18, label %24

18:                                               ; preds = %13
  %19 = fsub double %15, %8
  %20 = fadd double %19, %19
  %21 = fcmp ult double %20, %8
  br i1 %21, label %24, label %22

22:                                               ; preds = %18
  %23 = fsub double %19, %8
  br label %24

24:                                               ; preds = %13, %18, %22
  %25 = phi double [ %23, %22 ], [ %19, %18 ], [ %15, %13 ]
  %26 = bitcast double %0 to i64
  %27 = icmp slt i64 %26, 0
  %28 = fneg double %25
  %29 = select i1 %27, double %28, double %25
  %30 = fcmp ord double %29, 0.000000e+00
  br i1 %30, label %36, label %31

31:                                               ; preds = %2, %24
  %32 = fcmp uno double %0, 0.000000e+00
  br i1 %32, label %36, label %33

33:                                               ; preds = %31
  %34 = fcmp uno double %1, 0.000000e+00
  %35 = select i1 %34, double %1, double 0xFFF8000000000000
  br label %36

36:                                               ; preds = %24, %31, %33
  %37 = phi double [ %35, %33 ], [ %29, %24 ], [ %0, %31 ]
  ret double %37
}

; Function Attrs: nounwind
define dso_local float @remainderf(float noundef %0, float noundef %1) local_unnamed_addr #1 {
  %3 = fpext float %0 to double
  %4 = fpext float %1 to double
  %5 = tail call double @remainder(double noundef %3, double noundef %4) #8
  %6 = fptrunc double %5 to float
  ret float %6
}

; Function Attrs: nounwind
define dso_local i64 @lround(double noundef %0) local_unnamed_addr #1 {
  %2 = tail call double @round(double noundef %0) #7
  %3 = tail call double @fabs(double noundef %2) #7
  %4 = fcmp olt double %3, 0x43E0000000000000
  %5 = fptosi double %2 to i64
  %6 = select i1 %4, i64 %5, i64 -9223372036854775808
  ret i64 %6
}

declare double @round(double noundef) local_unnamed_addr #2

; Function Attrs: nounwind
define dso_local i64 @llround(double noundef %0) local_unnamed_addr #1 {
  %2 = tail call double @round(double noundef %0) #7
  %3 = tail call double @fabs(double noundef %2) #7
  %4 = fcmp olt double %3, 0x43E0000000000000
  %5 = fptosi double %2 to i64
  %6 = select i1 %4, i64 %5, i64 -9223372036854775808
  ret i64 %6
}

; Function Attrs: nounwind
define dso_local i64 @lrint(double noundef %0) local_unnamed_addr #1 {
  %2 = tail call double @rint(double noundef %0) #7
  %3 = tail call double @fabs(double noundef %2) #7
  %4 = fcmp olt double %3, 0x43E0000000000000
  %5 = fptosi double %2 to i64
  %6 = select i1 %4, i64 %5, i64 -9223372036854775808
  ret i64 %6
}

declare double @rint(double noundef) local_unnamed_addr #2

; Function Attrs: nounwind
define dso_local i64 @llrint(double noundef %0) local_unnamed_addr #1 {
  %2 = tail call double @rint(double noundef %0) #7
  %3 = tail call double @fabs(double noundef %2) #7
  %4 = fcmp olt double %3, 0x43E0000000000000
  %5 = fptosi double %2 to i64
  %6 = select i1 %4, i64 %5, i64 -9223372036854775808
  ret i64 %6
}

; Function Attrs: nounwind
define dso_local double @scalbn(double noundef %0, i32 noundef %1) local_unnamed_addr #1 {
  %3 = tail call double @ldexp(double noundef %0, i32 noundef %1) #7
  ret double %3
}

declare double @ldexp(double noundef, i32 noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local double @fdim(double noundef %0, double noundef %1) local_unnamed_addr #3 {
  %3 = fcmp ole double %0, %1
  %4 = fsub double %0, %1
  %5 = select i1 %3, double 0.000000e+00, double %4
  ret double %5
}

; Function Attrs: nounwind
define dso_local double @logb(double noundef %0) local_unnamed_addr #1 {
  %2 = fcmp uno double %0, 0.000000e+00
  br i1 %2, label %13, label %3

3:                                                ; preds = %1
  %4 = fcmp oeq double %0, 0.000000e+00
  br i1 %4, label %13, label %5

5:                                                ; preds = %3
  %6 = tail call double @fabs(double noundef %0) #7
  %7 = fcmp ugt double %6, 0x7FEFFFFFFFFFFFFF
  br i1 %7, label %13, label %8

8:                                                ; preds = %5
  %9 = tail call fastcc { double, i32 } @split(double noundef %0) #8
  %10 = extractvalue { double, i32 } %9, 1
  %11 = add nsw i32 %10, -1
  %12 = sitofp i32 %11 to double
  br label %13

13:                                               ; preds = %1, %3, %5, %8
  %14 = phi double [ 0xFFF0000000000000, %3 ], [ %12, %8 ], [ 0x7FF0000000000000, %5 ], [ %0, %1 ]
  ret double %14
}

; Function Attrs: noinline nounwind
define internal fastcc { double, i32 } @split(double noundef %0) unnamed_addr #0 {
  %2 = fcmp oeq double %0, 0.000000e+00
  br i1 %2, label %20, label %3

3:                                                ; preds = %1
  %4 = tail call double @fabs(double noundef %0) #7
  %5 = fcmp ugt double %4, 0x7FEFFFFFFFFFFFFF
  br i1 %5, label %20, label %6

6:                                                ; preds = %3
  %7 = tail call double @fabs(double noundef %0) #7
  %8 = fcmp olt double %7, 0x10000000000000
  %9 = fmul double %0, 0x4330000000000000
  %10 = select i1 %8, double %9, double %0
  %11 = bitcast double %10 to i64
  %12 = and i64 %11, -9218868437227405313
  %13 = or i64 %12, 4602678819172646912
  %14 = bitcast i64 %13 to double
  %15 = lshr i64 %11, 52
  %16 = trunc i64 %15 to i32
  %17 = and i32 %16, 2047
  %18 = select i1 %8, i32 -1074, i32 -1022
  %19 = add nsw i32 %18, %17
  br label %20

20:                                               ; preds = %1, %3, %6
  %21 = phi double [ %14, %6 ], [ %0, %3 ], [ %0, %1 ]
  %22 = phi i32 [ %19, %6 ], [ 0, %3 ], [ 0, %1 ]
  %23 = insertvalue { double, i32 } poison, double %21, 0
  %24 = insertvalue { double, i32 } %23, i32 %22, 1
  ret { double, i32 } %24
}

; Function Attrs: nounwind
define dso_local i32 @ilogb(double noundef %0) local_unnamed_addr #1 {
  %2 = fcmp ueq double %0, 0.000000e+00
  br i1 %2, label %10, label %3

3:                                                ; preds = %1
  %4 = tail call double @fabs(double noundef %0) #7
  %5 = fcmp ugt double %4, 0x7FEFFFFFFFFFFFFF
  br i1 %5, label %10, label %6

6:                                                ; preds = %3
  %7 = tail call fastcc { double, i32 } @split(double noundef %0) #8
  %8 = extractvalue { double, i32 } %7, 1
  %9 = add nsw i32 %8, -1
  br label %10

10:                                               ; preds = %6, %3, %1
  %11 = phi i32 [ -2147483648, %1 ], [ %9, %6 ], [ 2147483647, %3 ]
  ret i32 %11
}

; Function Attrs: nounwind
define dso_local double @frexp(double noundef %0, i32* nocapture noundef writeonly %1) local_unnamed_addr #1 {
  %3 = tail call fastcc { double, i32 } @split(double noundef %0) #8
  %4 = extractvalue { double, i32 } %3, 0
  %5 = extractvalue { double, i32 } %3, 1
  store i32 %5, i32* %1, align 4
  ret double %4
}

; Function Attrs: nounwind
define dso_local double @modf(double noundef %0, double* nocapture noundef writeonly %1) local_unnamed_addr #1 {
  %3 = tail call double @trunc(double noundef %0) #7
  store double %3, double* %1, align 8
  %4 = fcmp uno double %0, 0.000000e+00
  br i1 %4, label %14, label %5

5:                                                ; preds = %2
  %6 = tail call double @fabs(double noundef %0) #7
  %7 = fcmp ugt double %6, 0x7FEFFFFFFFFFFFFF
  br i1 %7, label %11, label %8

8:                                                ; preds = %5
  %9 = tail call double @trunc(double noundef %0) #7
  %10 = fsub double %0, %9
  br label %11

11:                                               ; preds = %5, %8
  %12 = phi double [ %10, %8 ], [ 0.000000e+00, %5 ]
  %13 = tail call double @copysign(double noundef %12, double noundef %0) #7
  br label %14

14:                                               ; preds = %2, %11
  %15 = phi double [ %13, %11 ], [ %0, %2 ]
  ret double %15
}

declare double @trunc(double noundef) local_unnamed_addr #2

declare double @copysign(double noundef, double noundef) local_unnamed_addr #2

; Function Attrs: nounwind
define dso_local double @nextafter(double noundef %0, double noundef %1) local_unnamed_addr #1 {
  %3 = fcmp uno double %0, 0.000000e+00
  br i1 %3, label %20, label %4

4:                                                ; preds = %2
  %5 = fcmp uno double %1, 0.000000e+00
  %6 = fcmp oeq double %0, %1
  %7 = or i1 %5, %6
  br i1 %7, label %20, label %8

8:                                                ; preds = %4
  %9 = fcmp oeq double %0, 0.000000e+00
  br i1 %9, label %10, label %12

10:                                               ; preds = %8
  %11 = tail call double @copysign(double noundef 4.940660e-324, double noundef %1) #7
  br label %20

12:                                               ; preds = %8
  %13 = bitcast double %0 to i64
  %14 = fcmp ule double %1, %0
  %15 = fcmp ogt double %0, 0.000000e+00
  %16 = xor i1 %15, %14
  %17 = select i1 %16, i64 1, i64 -1
  %18 = add nsw i64 %17, %13
  %19 = bitcast i64 %18 to double
  br label %20

20:                                               ; preds = %4, %2, %12, %10
  %21 = phi double [ %11, %10 ], [ %19, %12 ], [ %0, %2 ], [ %1, %4 ]
  ret double %21
}

; Function Attrs: nounwind
define dso_local i64 @lroundf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @round(double noundef %2) #7
  %4 = tail call double @fabs(double noundef %3) #7
  %5 = fcmp olt double %4, 0x43E0000000000000
  %6 = fptosi double %3 to i64
  %7 = select i1 %5, i64 %6, i64 -9223372036854775808
  ret i64 %7
}

; Function Attrs: nounwind
define dso_local i64 @llroundf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @round(double noundef %2) #7
  %4 = tail call double @fabs(double noundef %3) #7
  %5 = fcmp olt double %4, 0x43E0000000000000
  %6 = fptosi double %3 to i64
  %7 = select i1 %5, i64 %6, i64 -9223372036854775808
  ret i64 %7
}

; Function Attrs: nounwind
define dso_local i64 @lrintf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @rint(double noundef %2) #7
  %4 = tail call double @fabs(double noundef %3) #7
  %5 = fcmp olt double %4, 0x43E0000000000000
  %6 = fptosi double %3 to i64
  %7 = select i1 %5, i64 %6, i64 -9223372036854775808
  ret i64 %7
}

; Function Attrs: nounwind
define dso_local i64 @llrintf(float noundef %0) local_unnamed_addr #1 {
  %2 = fpext float %0 to double
  %3 = tail call double @rint(double noundef %2) #7
  %4 = tail call double @fabs(double noundef %3) #7
  %5 = fcmp olt double %4, 0x43E0000000000000
  %6 = fptosi double %3 to i64
  %7 = select i1 %5, i64 %6, i64 -9223372036854775808
  ret i64 %7
}

; Function Attrs: nounwind
define dso_local float @scalbnf(float noundef %0, i32 noundef %1) local_unnamed_addr #1 {
  %3 = fpext float %0 to double
  %4 = tail call double @ldexp(double noundef %3, i32 noundef %1) #7
  %5 = fptrunc double %4 to float
  ret float %5
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local float @fdimf(float noundef %0, float noundef %1) local_unnamed_addr #3 {
  %3 = fcmp ole float %0, %1
  %4 = fsub float %0, %1
  %5 = select i1 %3, float 0.000000e+00, float %4
  ret float %5
}

; Function Attrs: nounwind
define dso_local float @logbf(float noundef %0) local_unnamed_addr #1 {
  %2 = fcmp uno float %0, 0.000000e+00
  br i1 %2, label %3, label %5

3:                                                ; preds = %1
  %4 = fpext float %0 to double
  br label %16

5:                                                ; preds = %1
  %6 = fcmp oeq float %0, 0.000000e+00
  br i1 %6, label %16, label %7

7:                                                ; preds = %5
  %8 = fpext float %0 to double
  %9 = tail call double @fabs(double noundef %8) #7
  %10 = fcmp ugt double %9, 0x7FEFFFFFFFFFFFFF
  br i1 %10, label %16, label %11

11:                                               ; preds = %7
  %12 = tail call fastcc { double, i32 } @split(double noundef %8) #8
  %13 = extractvalue { double, i32 } %12, 1
  %14 = add nsw i32 %13, -1
  %15 = sitofp i32 %14 to double
  br label %16

16:                                               ; preds = %5, %7, %11, %3
  %17 = phi double [ %4, %3 ], [ 0xFFF0000000000000, %5 ], [ %15, %11 ], [ 0x7FF0000000000000, %7 ]
  %18 = fptrunc double %17 to float
  ret float %18
}

; Function Attrs: nounwind
define dso_local i32 @ilogbf(float noundef %0) local_unnamed_addr #1 {
  %2 = fcmp ueq float %0, 0.000000e+00
  br i1 %2, label %11, label %3

3:                                                ; preds = %1
  %4 = fpext float %0 to double
  %5 = tail call double @fabs(double noundef %4) #7
  %6 = fcmp ugt double %5, 0x7FEFFFFFFFFFFFFF
  br i1 %6, label %11, label %7

7:                                                ; preds = %3
  %8 = tail call fastcc { double, i32 } @split(double noundef %4) #8
  %9 = extractvalue { double, i32 } %8, 1
  %10 = add nsw i32 %9, -1
  br label %11

11:                                               ; preds = %7, %3, %1
  %12 = phi i32 [ -2147483648, %1 ], [ %10, %7 ], [ 2147483647, %3 ]
  ret i32 %12
}

; Function Attrs: nounwind
define dso_local float @frexpf(float noundef %0, i32* nocapture noundef writeonly %1) local_unnamed_addr #1 {
  %3 = fpext float %0 to double
  %4 = tail call fastcc { double, i32 } @split(double noundef %3) #8
  %5 = extractvalue { double, i32 } %4, 0
  %6 = extractvalue { double, i32 } %4, 1
  store i32 %6, i32* %1, align 4
  %7 = fptrunc double %5 to float
  ret float %7
}

; Function Attrs: nounwind
define dso_local float @modff(float noundef %0, float* nocapture noundef writeonly %1) local_unnamed_addr #1 {
  %3 = fpext float %0 to double
  %4 = tail call double @trunc(double noundef %3) #7
  %5 = fptrunc double %4 to float
  store float %5, float* %1, align 4
  %6 = fcmp uno float %0, 0.000000e+00
  br i1 %6, label %16, label %7

7:                                                ; preds = %2
  %8 = tail call double @fabs(double noundef %3) #7
  %9 = fcmp ugt double %8, 0x7FEFFFFFFFFFFFFF
  br i1 %9, label %13, label %10

10:                                               ; preds = %7
  %11 = tail call double @trunc(double noundef %3) #7
  %12 = fsub double %3, %11
  br label %13

13:                                               ; preds = %7, %10
  %14 = phi double [ %12, %10 ], [ 0.000000e+00, %7 ]
  %15 = tail call double @copysign(double noundef %14, double noundef %3) #7
  br label %16

16:                                               ; preds = %2, %13
  %17 = phi double [ %15, %13 ], [ %3, %2 ]
  %18 = fptrunc double %17 to float
  ret float %18
}

; Function Attrs: nounwind
define dso_local float @nextafterf(float noundef %0, float noundef %1) local_unnamed_addr #1 {
  %3 = fcmp uno float %0, 0.000000e+00
  br i1 %3, label %22, label %4

4:                                                ; preds = %2
  %5 = fcmp uno float %1, 0.000000e+00
  %6 = fcmp oeq float %0, %1
  %7 = or i1 %5, %6
  br i1 %7, label %22, label %8

8:                                                ; preds = %4
  %9 = fcmp oeq float %0, 0.000000e+00
  br i1 %9, label %10, label %14

10:                                               ; preds = %8
  %11 = fpext float %1 to double
  %12 = tail call double @copysign(double noundef 0x36A0000000000000, double noundef %11) #7
  %13 = fptrunc double %12 to float
  br label %22

14:                                               ; preds = %8
  %15 = bitcast float %0 to i32
  %16 = fcmp ule float %1, %0
  %17 = fcmp ogt float %0, 0.000000e+00
  %18 = xor i1 %17, %16
  %19 = select i1 %18, i32 1, i32 -1
  %20 = add nsw i32 %19, %15
  %21 = bitcast i32 %20 to float
  br label %22

22:                                               ; preds = %4, %2, %14, %10
  %23 = phi float [ %13, %10 ], [ %21, %14 ], [ %0, %2 ], [ %1, %4 ]
  ret float %23
}

; Function Attrs: nounwind
define dso_local void @sincos(double noundef %0, double* nocapture noundef writeonly %1, double* nocapture noundef writeonly %2) local_unnamed_addr #1 {
  %4 = tail call double @sin(double noundef %0) #7
  store double %4, double* %1, align 8
  %5 = tail call double @cos(double noundef %0) #7
  store double %5, double* %2, align 8
  ret void
}

declare double @sin(double noundef) local_unnamed_addr #2

declare double @cos(double noundef) local_unnamed_addr #2

; Function Attrs: nounwind
define dso_local void @sincosf(float noundef %0, float* nocapture noundef writeonly %1, float* nocapture noundef writeonly %2) local_unnamed_addr #1 {
  %4 = tail call float @sinf(float noundef %0) #7
  store float %4, float* %1, align 4
  %5 = tail call float @cosf(float noundef %0) #7
  store float %5, float* %2, align 4
  ret void
}

declare float @sinf(float noundef) local_unnamed_addr #2

declare float @cosf(float noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @tolower(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %8, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i32], [384 x i32]* @weft_lower_case, i64 0, i64 %5
  %7 = load i32, i32* %6, align 4
  br label %8

8:                                                ; preds = %1, %4
  %9 = phi i32 [ %7, %4 ], [ %0, %1 ]
  ret i32 %9
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @toupper(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %8, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i32], [384 x i32]* @weft_upper_case, i64 0, i64 %5
  %7 = load i32, i32* %6, align 4
  br label %8

8:                                                ; preds = %1, %4
  %9 = phi i32 [ %7, %4 ], [ %0, %1 ]
  ret i32 %9
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isascii(i32 noundef %0) local_unnamed_addr #3 {
  %2 = icmp ult i32 %0, 128
  %3 = zext i1 %2 to i32
  ret i32 %3
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @toascii(i32 noundef %0) local_unnamed_addr #3 {
  %2 = and i32 %0, 127
  ret i32 %2
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isblank(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 1
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @iscntrl(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 2
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @ispunct(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 4
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isalnum(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 8
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isupper(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 256
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @islower(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 512
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isalpha(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 1024
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isdigit(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 2048
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isxdigit(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 4096
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isspace(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 8192
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isprint(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, 16384
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind readnone willreturn
define dso_local i32 @isgraph(i32 noundef %0) local_unnamed_addr #3 {
  %2 = add i32 %0, 128
  %3 = icmp ugt i32 %2, 383
  br i1 %3, label %10, label %4

4:                                                ; preds = %1
  %5 = zext i32 %2 to i64
  %6 = getelementptr inbounds [384 x i16], [384 x i16]* @weft_classes, i64 0, i64 %5
  %7 = load i16, i16* %6, align 2
  %8 = and i16 %7, -32768
  %9 = zext i16 %8 to i32
  br label %10

10:                                               ; preds = %1, %4
  %11 = phi i32 [ %9, %4 ], [ 0, %1 ]
  ret i32 %11
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i64 @strlen(i8* nocapture noundef readonly %0) local_unnamed_addr #4 {
  br label %2

2:                                                ; preds = %2, %1
  %3 = phi i64 [ 0, %1 ], [ %7, %2 ]
  %4 = getelementptr inbounds i8, i8* %0, i64 %3
  %5 = load i8, i8* %4, align 1
  %6 = icmp eq i8 %5, 0
  %7 = add i64 %3, 1
  br i1 %6, label %8, label %2, !llvm.loop !15

8:                                                ; preds = %2
  ret i64 %3
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i64 @strnlen(i8* nocapture noundef readonly %0, i64 noundef %1) local_unnamed_addr #4 {
  %3 = icmp eq i64 %1, 0
  br i1 %3, label %12, label %4

4:                                                ; preds = %2, %9
  %5 = phi i64 [ %10, %9 ], [ 0, %2 ]
  %6 = getelementptr inbounds i8, i8* %0, i64 %5
  %7 = load i8, i8* %6, align 1
  %8 = icmp eq i8 %7, 0
  br i1 %8, label %12, label %9

9:                                                ; preds = %4
  %10 = add nuw i64 %5, 1
  %11 = icmp eq i64 %10, %1
  br i1 %11, label %12, label %4, !llvm.loop !16

12:                                               ; preds = %4, %9, %2
  %13 = phi i64 [ 0, %2 ], [ %1, %9 ], [ %5, %4 ]
  ret i64 %13
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i64 @wcslen(i32* nocapture noundef readonly %0) local_unnamed_addr #4 {
  br label %2

2:                                                ; preds = %2, %1
  %3 = phi i64 [ 0, %1 ], [ %7, %2 ]
  %4 = getelementptr inbounds i32, i32* %0, i64 %3
  %5 = load i32, i32* %4, align 4
  %6 = icmp eq i32 %5, 0
  %7 = add i64 %3, 1
  br i1 %6, label %8, label %2, !llvm.loop !17

8:                                                ; preds = %2
  ret i64 %3
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i32 @memcmp(i8* nocapture noundef readonly %0, i8* nocapture noundef readonly %1, i64 noundef %2) local_unnamed_addr #4 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %19, label %7

5:                                                ; preds = %7
  %6 = icmp eq i64 %14, %2
  br i1 %6, label %19, label %7, !llvm.loop !18

7:                                                ; preds = %3, %5
  %8 = phi i64 [ %14, %5 ], [ 0, %3 ]
  %9 = getelementptr inbounds i8, i8* %0, i64 %8
  %10 = load i8, i8* %9, align 1
  %11 = getelementptr inbounds i8, i8* %1, i64 %8
  %12 = load i8, i8* %11, align 1
  %13 = icmp eq i8 %10, %12
  %14 = add nuw i64 %8, 1
  br i1 %13, label %5, label %15

15:                                               ; preds = %7
  %16 = zext i8 %12 to i32
  %17 = zext i8 %10 to i32
  %18 = sub nsw i32 %17, %16
  br label %19

19:                                               ; preds = %5, %3, %15
  %20 = phi i32 [ %18, %15 ], [ 0, %3 ], [ 0, %5 ]
  ret i32 %20
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i32 @bcmp(i8* nocapture noundef readonly %0, i8* nocapture noundef readonly %1, i64 noundef %2) local_unnamed_addr #4 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %19, label %7

5:                                                ; preds = %7
  %6 = icmp eq i64 %14, %2
  br i1 %6, label %19, label %7, !llvm.loop !18

7:                                                ; preds = %3, %5
  %8 = phi i64 [ %14, %5 ], [ 0, %3 ]
  %9 = getelementptr inbounds i8, i8* %0, i64 %8
  %10 = load i8, i8* %9, align 1
  %11 = getelementptr inbounds i8, i8* %1, i64 %8
  %12 = load i8, i8* %11, align 1
  %13 = icmp eq i8 %10, %12
  %14 = add nuw i64 %8, 1
  br i1 %13, label %5, label %15

15:                                               ; preds = %7
  %16 = zext i8 %12 to i32
  %17 = zext i8 %10 to i32
  %18 = sub nsw i32 %17, %16
  br label %19

19:                                               ; preds = %5, %3, %15
  %20 = phi i32 [ %18, %15 ], [ 0, %3 ], [ 0, %5 ]
  ret i32 %20
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i32 @strcmp(i8* nocapture noundef readonly %0, i8* nocapture noundef readonly %1) local_unnamed_addr #4 {
  br label %3

3:                                                ; preds = %3, %2
  %4 = phi i64 [ 0, %2 ], [ %14, %3 ]
  %5 = getelementptr inbounds i8, i8* %0, i64 %4
  %6 = load i8, i8* %5, align 1
  %7 = zext i8 %6 to i32
  %8 = getelementptr inbounds i8, i8* %1, i64 %4
  %9 = load i8, i8* %8, align 1
  %10 = zext i8 %9 to i32
  %11 = sub nsw i32 %7, %10
  %12 = icmp ne i32 %11, 0
  %13 = icmp eq i8 %6, 0
  %14 = add i64 %4, 1
  %15 = select i1 %12, i1 true, i1 %13
  br i1 %15, label %16, label %3

16:                                               ; preds = %3
  ret i32 %11
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i32 @strcoll(i8* nocapture noundef readonly %0, i8* nocapture noundef readonly %1) local_unnamed_addr #4 {
  br label %3

3:                                                ; preds = %3, %2
  %4 = phi i64 [ 0, %2 ], [ %14, %3 ]
  %5 = getelementptr inbounds i8, i8* %0, i64 %4
  %6 = load i8, i8* %5, align 1
  %7 = zext i8 %6 to i32
  %8 = getelementptr inbounds i8, i8* %1, i64 %4
  %9 = load i8, i8* %8, align 1
  %10 = zext i8 %9 to i32
  %11 = sub nsw i32 %7, %10
  %12 = icmp ne i32 %11, 0
  %13 = icmp eq i8 %6, 0
  %14 = add i64 %4, 1
  %15 = select i1 %12, i1 true, i1 %13
  br i1 %15, label %16, label %3

16:                                               ; preds = %3
  ret i32 %11
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i32 @strncmp(i8* nocapture noundef readonly %0, i8* nocapture noundef readonly %1, i64 noundef %2) local_unnamed_addr #4 {
  %4 = icmp eq i64 %2, -1
  %5 = icmp eq i64 %2, 0
  br i1 %5, label %22, label %9

6:                                                ; preds = %19
  %7 = icmp ult i64 %21, %2
  %8 = select i1 %4, i1 true, i1 %7
  br i1 %8, label %9, label %22, !llvm.loop !19

9:                                                ; preds = %3, %6
  %10 = phi i64 [ %21, %6 ], [ 0, %3 ]
  %11 = getelementptr inbounds i8, i8* %0, i64 %10
  %12 = load i8, i8* %11, align 1
  %13 = zext i8 %12 to i32
  %14 = getelementptr inbounds i8, i8* %1, i64 %10
  %15 = load i8, i8* %14, align 1
  %16 = zext i8 %15 to i32
  %17 = sub nsw i32 %13, %16
  %18 = icmp eq i32 %17, 0
  br i1 %18, label %19, label %22

19:                                               ; preds = %9
  %20 = icmp eq i8 %12, 0
  %21 = add i64 %10, 1
  br i1 %20, label %22, label %6

22:                                               ; preds = %6, %9, %19, %3
  %23 = phi i32 [ 0, %3 ], [ 0, %19 ], [ 0, %6 ], [ %17, %9 ]
  ret i32 %23
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i32 @strcasecmp(i8* nocapture noundef readonly %0, i8* nocapture noundef readonly %1) local_unnamed_addr #4 {
  br label %3

3:                                                ; preds = %3, %2
  %4 = phi i64 [ 0, %2 ], [ %22, %3 ]
  %5 = getelementptr inbounds i8, i8* %0, i64 %4
  %6 = load i8, i8* %5, align 1
  %7 = zext i8 %6 to i32
  %8 = add i8 %6, -65
  %9 = icmp ult i8 %8, 26
  %10 = add nuw nsw i32 %7, 32
  %11 = select i1 %9, i32 %10, i32 %7
  %12 = getelementptr inbounds i8, i8* %1, i64 %4
  %13 = load i8, i8* %12, align 1
  %14 = zext i8 %13 to i32
  %15 = add i8 %13, -65
  %16 = icmp ult i8 %15, 26
  %17 = add nuw nsw i32 %14, 32
  %18 = select i1 %16, i32 %17, i32 %14
  %19 = sub nsw i32 %11, %18
  %20 = icmp ne i32 %19, 0
  %21 = icmp eq i8 %6, 0
  %22 = add i64 %4, 1
  %23 = select i1 %20, i1 true, i1 %21
  br i1 %23, label %24, label %3

24:                                               ; preds = %3
  ret i32 %19
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i32 @strncasecmp(i8* nocapture noundef readonly %0, i8* nocapture noundef readonly %1, i64 noundef %2) local_unnamed_addr #4 {
  %4 = icmp eq i64 %2, -1
  %5 = icmp eq i64 %2, 0
  br i1 %5, label %30, label %9

6:                                                ; preds = %27
  %7 = icmp ult i64 %29, %2
  %8 = select i1 %4, i1 true, i1 %7
  br i1 %8, label %9, label %30, !llvm.loop !19

9:                                                ; preds = %3, %6
  %10 = phi i64 [ %29, %6 ], [ 0, %3 ]
  %11 = getelementptr inbounds i8, i8* %0, i64 %10
  %12 = load i8, i8* %11, align 1
  %13 = zext i8 %12 to i32
  %14 = add i8 %12, -65
  %15 = icmp ult i8 %14, 26
  %16 = add nuw nsw i32 %13, 32
  %17 = select i1 %15, i32 %16, i32 %13
  %18 = getelementptr inbounds i8, i8* %1, i64 %10
  %19 = load i8, i8* %18, align 1
  %20 = zext i8 %19 to i32
  %21 = add i8 %19, -65
  %22 = icmp ult i8 %21, 26
  %23 = add nuw nsw i32 %20, 32
  %24 = select i1 %22, i32 %23, i32 %20
  %25 = sub nsw i32 %17, %24
  %26 = icmp eq i32 %25, 0
  br i1 %26, label %27, label %30

27:                                               ; preds = %9
  %28 = icmp eq i8 %12, 0
  %29 = add i64 %10, 1
  br i1 %28, label %30, label %6

30:                                               ; preds = %6, %9, %27, %3
  %31 = phi i32 [ 0, %3 ], [ 0, %27 ], [ 0, %6 ], [ %25, %9 ]
  ret i32 %31
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i8* @memchr(i8* noundef readonly %0, i32 noundef %1, i64 noundef %2) local_unnamed_addr #4 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %17, label %5

5:                                                ; preds = %3
  %6 = trunc i32 %1 to i8
  br label %7

7:                                                ; preds = %5, %12
  %8 = phi i64 [ 0, %5 ], [ %13, %12 ]
  %9 = getelementptr inbounds i8, i8* %0, i64 %8
  %10 = load i8, i8* %9, align 1
  %11 = icmp eq i8 %10, %6
  br i1 %11, label %15, label %12

12:                                               ; preds = %7
  %13 = add nuw i64 %8, 1
  %14 = icmp eq i64 %13, %2
  br i1 %14, label %17, label %7, !llvm.loop !20

15:                                               ; preds = %7
  %16 = getelementptr inbounds i8, i8* %0, i64 %8
  br label %17

17:                                               ; preds = %12, %15, %3
  %18 = phi i8* [ null, %3 ], [ %16, %15 ], [ null, %12 ]
  ret i8* %18
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i8* @memrchr(i8* noundef readonly %0, i32 noundef %1, i64 noundef %2) local_unnamed_addr #4 {
  %4 = trunc i32 %1 to i8
  br label %5

5:                                                ; preds = %9, %3
  %6 = phi i64 [ %2, %3 ], [ %7, %9 ]
  %7 = add i64 %6, -1
  %8 = icmp eq i64 %6, 0
  br i1 %8, label %15, label %9

9:                                                ; preds = %5
  %10 = getelementptr inbounds i8, i8* %0, i64 %7
  %11 = load i8, i8* %10, align 1
  %12 = icmp eq i8 %11, %4
  br i1 %12, label %13, label %5, !llvm.loop !21

13:                                               ; preds = %9
  %14 = getelementptr inbounds i8, i8* %0, i64 %7
  br label %15

15:                                               ; preds = %5, %13
  %16 = phi i8* [ %14, %13 ], [ null, %5 ]
  ret i8* %16
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i8* @strchrnul(i8* noundef readonly %0, i32 noundef %1) local_unnamed_addr #4 {
  %3 = trunc i32 %1 to i8
  br label %4

4:                                                ; preds = %4, %2
  %5 = phi i8* [ %0, %2 ], [ %10, %4 ]
  %6 = load i8, i8* %5, align 1
  %7 = icmp eq i8 %6, 0
  %8 = icmp eq i8 %6, %3
  %9 = or i1 %7, %8
  %10 = getelementptr inbounds i8, i8* %5, i64 1
  br i1 %9, label %11, label %4, !llvm.loop !22

11:                                               ; preds = %4
  ret i8* %5
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i8* @strchr(i8* noundef readonly %0, i32 noundef %1) local_unnamed_addr #4 {
  %3 = trunc i32 %1 to i8
  br label %4

4:                                                ; preds = %4, %2
  %5 = phi i8* [ %0, %2 ], [ %10, %4 ]
  %6 = load i8, i8* %5, align 1
  %7 = icmp eq i8 %6, 0
  %8 = icmp eq i8 %6, %3
  %9 = or i1 %7, %8
  %10 = getelementptr inbounds i8, i8* %5, i64 1
  br i1 %9, label %11, label %4, !llvm.loop !22

11:                                               ; preds = %4
  %12 = select i1 %8, i8* %5, i8* null
  ret i8* %12
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i8* @strrchr(i8* noundef readonly %0, i32 noundef %1) local_unnamed_addr #4 {
  %3 = trunc i32 %1 to i8
  br label %4

4:                                                ; preds = %4, %2
  %5 = phi i8* [ %0, %2 ], [ %10, %4 ]
  %6 = phi i8* [ null, %2 ], [ %9, %4 ]
  %7 = load i8, i8* %5, align 1
  %8 = icmp eq i8 %7, %3
  %9 = select i1 %8, i8* %5, i8* %6
  %10 = getelementptr inbounds i8, i8* %5, i64 1
  %11 = icmp eq i8 %7, 0
  br i1 %11, label %12, label %4, !llvm.loop !23

12:                                               ; preds = %4
  ret i8* %9
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i8* @strstr(i8* noundef readonly %0, i8* nocapture noundef readonly %1) local_unnamed_addr #4 {
  %3 = load i8, i8* %1, align 1
  %4 = icmp eq i8 %3, 0
  br i1 %4, label %22, label %5

5:                                                ; preds = %2, %20
  %6 = phi i8* [ %21, %20 ], [ %0, %2 ]
  br label %7

7:                                                ; preds = %5, %13
  %8 = phi i8 [ %3, %5 ], [ %16, %13 ]
  %9 = phi i64 [ 0, %5 ], [ %14, %13 ]
  %10 = getelementptr inbounds i8, i8* %6, i64 %9
  %11 = load i8, i8* %10, align 1
  %12 = icmp eq i8 %11, %8
  br i1 %12, label %13, label %18

13:                                               ; preds = %7
  %14 = add i64 %9, 1
  %15 = getelementptr inbounds i8, i8* %1, i64 %14
  %16 = load i8, i8* %15, align 1
  %17 = icmp eq i8 %16, 0
  br i1 %17, label %22, label %7, !llvm.loop !24

18:                                               ; preds = %7
  %19 = icmp eq i8 %11, 0
  br i1 %19, label %22, label %20

20:                                               ; preds = %18
  %21 = getelementptr inbounds i8, i8* %6, i64 1
  br label %5, !llvm.loop !25

22:                                               ; preds = %18, %13, %2
  %23 = phi i8* [ %0, %2 ], [ %6, %13 ], [ null, %18 ]
  ret i8* %23
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i64 @strspn(i8* nocapture noundef readonly %0, i8* noundef readonly %1) local_unnamed_addr #4 {
  %3 = load i8, i8* %0, align 1
  %4 = icmp eq i8 %3, 0
  br i1 %4, label %21, label %5

5:                                                ; preds = %2, %16
  %6 = phi i8 [ %19, %16 ], [ %3, %2 ]
  %7 = phi i64 [ %17, %16 ], [ 0, %2 ]
  br label %8

8:                                                ; preds = %5, %8
  %9 = phi i8* [ %14, %8 ], [ %1, %5 ]
  %10 = load i8, i8* %9, align 1
  %11 = icmp eq i8 %10, 0
  %12 = icmp eq i8 %10, %6
  %13 = or i1 %11, %12
  %14 = getelementptr inbounds i8, i8* %9, i64 1
  br i1 %13, label %15, label %8, !llvm.loop !22

15:                                               ; preds = %8
  br i1 %12, label %16, label %21

16:                                               ; preds = %15
  %17 = add i64 %7, 1
  %18 = getelementptr inbounds i8, i8* %0, i64 %17
  %19 = load i8, i8* %18, align 1
  %20 = icmp eq i8 %19, 0
  br i1 %20, label %21, label %5, !llvm.loop !26

21:                                               ; preds = %15, %16, %2
  %22 = phi i64 [ 0, %2 ], [ %17, %16 ], [ %7, %15 ]
  ret i64 %22
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i64 @strcspn(i8* nocapture noundef readonly %0, i8* noundef readonly %1) local_unnamed_addr #4 {
  br label %3

3:                                                ; preds = %14, %2
  %4 = phi i64 [ 0, %2 ], [ %15, %14 ]
  %5 = getelementptr inbounds i8, i8* %0, i64 %4
  %6 = load i8, i8* %5, align 1
  br label %7

7:                                                ; preds = %7, %3
  %8 = phi i8* [ %1, %3 ], [ %13, %7 ]
  %9 = load i8, i8* %8, align 1
  %10 = icmp eq i8 %9, 0
  %11 = icmp eq i8 %9, %6
  %12 = or i1 %10, %11
  %13 = getelementptr inbounds i8, i8* %8, i64 1
  br i1 %12, label %14, label %7, !llvm.loop !22

14:                                               ; preds = %7
  %15 = add i64 %4, 1
  br i1 %11, label %16, label %3, !llvm.loop !27

16:                                               ; preds = %14
  ret i64 %4
}

; Function Attrs: nofree norecurse nosync nounwind readonly
define dso_local i8* @strpbrk(i8* noundef readonly %0, i8* nocapture noundef readonly %1) local_unnamed_addr #4 {
  br label %3

3:                                                ; preds = %14, %2
  %4 = phi i64 [ 0, %2 ], [ %15, %14 ]
  %5 = getelementptr inbounds i8, i8* %0, i64 %4
  %6 = load i8, i8* %5, align 1
  br label %7

7:                                                ; preds = %7, %3
  %8 = phi i8* [ %1, %3 ], [ %13, %7 ]
  %9 = load i8, i8* %8, align 1
  %10 = icmp eq i8 %9, 0
  %11 = icmp eq i8 %9, %6
  %12 = or i1 %10, %11
  %13 = getelementptr inbounds i8, i8* %8, i64 1
  br i1 %12, label %14, label %7, !llvm.loop !22

14:                                               ; preds = %7
  %15 = add i64 %4, 1
  br i1 %11, label %16, label %3, !llvm.loop !27

16:                                               ; preds = %14
  %17 = getelementptr inbounds i8, i8* %0, i64 %4
  %18 = icmp eq i8 %6, 0
  %19 = select i1 %18, i8* null, i8* %17
  ret i8* %19
}

; Function Attrs: nofree norecurse nosync nounwind
define dso_local i8* @stpcpy(i8* noundef writeonly %0, i8* nocapture noundef readonly %1) local_unnamed_addr #5 {
  %3 = load i8, i8* %1, align 1
  store i8 %3, i8* %0, align 1
  %4 = icmp eq i8 %3, 0
  br i1 %4, label %12, label %5

5:                                                ; preds = %2, %5
  %6 = phi i8* [ %8, %5 ], [ %1, %2 ]
  %7 = phi i8* [ %9, %5 ], [ %0, %2 ]
  %8 = getelementptr inbounds i8, i8* %6, i64 1
  %9 = getelementptr inbounds i8, i8* %7, i64 1
  %10 = load i8, i8* %8, align 1
  store i8 %10, i8* %9, align 1
  %11 = icmp eq i8 %10, 0
  br i1 %11, label %12, label %5, !llvm.loop !28

12:                                               ; preds = %5, %2
  %13 = phi i8* [ %0, %2 ], [ %9, %5 ]
  ret i8* %13
}

; Function Attrs: nofree norecurse nosync nounwind
define dso_local i8* @strcpy(i8* noundef returned writeonly %0, i8* nocapture noundef readonly %1) local_unnamed_addr #5 {
  %3 = load i8, i8* %1, align 1
  store i8 %3, i8* %0, align 1
  %4 = icmp eq i8 %3, 0
  br i1 %4, label %12, label %5

5:                                                ; preds = %2, %5
  %6 = phi i8* [ %8, %5 ], [ %1, %2 ]
  %7 = phi i8* [ %9, %5 ], [ %0, %2 ]
  %8 = getelementptr inbounds i8, i8* %6, i64 1
  %9 = getelementptr inbounds i8, i8* %7, i64 1
  %10 = load i8, i8* %8, align 1
  store i8 %10, i8* %9, align 1
  %11 = icmp eq i8 %10, 0
  br i1 %11, label %12, label %5, !llvm.loop !28

12:                                               ; preds = %5, %2
  ret i8* %0
}

; Function Attrs: nofree norecurse nosync nounwind
define dso_local i8* @strncpy(i8* noundef returned writeonly %0, i8* nocapture noundef readonly %1, i64 noundef %2) local_unnamed_addr #5 {
  %4 = icmp eq i64 %2, 0
  br i1 %4, label %14, label %5

5:                                                ; preds = %3, %10
  %6 = phi i64 [ %12, %10 ], [ 0, %3 ]
  %7 = getelementptr inbounds i8, i8* %1, i64 %6
  %8 = load i8, i8* %7, align 1
  %9 = icmp eq i8 %8, 0
  br i1 %9, label %14, label %10

10:                                               ; preds = %5
  %11 = getelementptr inbounds i8, i8* %0, i64 %6
  store i8 %8, i8* %11, align 1
  %12 = add nuw i64 %6, 1
  %13 = icmp eq i64 %12, %2
  br i1 %13, label %22, label %5, !llvm.loop !29

14:                                               ; preds = %5, %3
  %15 = phi i64 [ 0, %3 ], [ %6, %5 ]
  %16 = icmp ult i64 %15, %2
  br i1 %16, label %17, label %22

17:                                               ; preds = %14, %17
  %18 = phi i64 [ %20, %17 ], [ %15, %14 ]
  %19 = getelementptr inbounds i8, i8* %0, i64 %18
  store i8 0, i8* %19, align 1
  %20 = add nuw i64 %18, 1
  %21 = icmp eq i64 %20, %2
  br i1 %21, label %22, label %17, !llvm.loop !30

22:                                               ; preds = %10, %17, %14
  ret i8* %0
}

; Function Attrs: nofree norecurse nosync nounwind
define dso_local i8* @strcat(i8* noundef returned %0, i8* nocapture noundef readonly %1) local_unnamed_addr #5 {
  br label %3

3:                                                ; preds = %3, %2
  %4 = phi i64 [ 0, %2 ], [ %8, %3 ]
  %5 = getelementptr inbounds i8, i8* %0, i64 %4
  %6 = load i8, i8* %5, align 1
  %7 = icmp eq i8 %6, 0
  %8 = add i64 %4, 1
  br i1 %7, label %9, label %3, !llvm.loop !15

9:                                                ; preds = %3
  %10 = getelementptr inbounds i8, i8* %0, i64 %4
  %11 = load i8, i8* %1, align 1
  store i8 %11, i8* %10, align 1
  %12 = icmp eq i8 %11, 0
  br i1 %12, label %20, label %13

13:                                               ; preds = %9, %13
  %14 = phi i8* [ %16, %13 ], [ %1, %9 ]
  %15 = phi i8* [ %17, %13 ], [ %10, %9 ]
  %16 = getelementptr inbounds i8, i8* %14, i64 1
  %17 = getelementptr inbounds i8, i8* %15, i64 1
  %18 = load i8, i8* %16, align 1
  store i8 %18, i8* %17, align 1
  %19 = icmp eq i8 %18, 0
  br i1 %19, label %20, label %13, !llvm.loop !28

20:                                               ; preds = %13, %9
  ret i8* %0
}

; Function Attrs: nofree norecurse nosync nounwind
define dso_local i8* @strncat(i8* noundef returned %0, i8* nocapture noundef readonly %1, i64 noundef %2) local_unnamed_addr #5 {
  br label %4

4:                                                ; preds = %4, %3
  %5 = phi i64 [ 0, %3 ], [ %9, %4 ]
  %6 = getelementptr inbounds i8, i8* %0, i64 %5
  %7 = load i8, i8* %6, align 1
  %8 = icmp eq i8 %7, 0
  %9 = add i64 %5, 1
  br i1 %8, label %10, label %4, !llvm.loop !15

10:                                               ; preds = %4
  %11 = getelementptr inbounds i8, i8* %0, i64 %5
  %12 = icmp eq i64 %2, 0
  br i1 %12, label %19, label %13

13:                                               ; preds = %10, %21
  %14 = phi i64 [ %23, %21 ], [ 0, %10 ]
  %15 = phi i8* [ %22, %21 ], [ %11, %10 ]
  %16 = getelementptr inbounds i8, i8* %1, i64 %14
  %17 = load i8, i8* %16, align 1
  %18 = icmp eq i8 %17, 0
  br i1 %18, label %19, label %21

19:                                               ; preds = %13, %21, %10
  %20 = phi i8* [ %11, %10 ], [ %22, %21 ], [ %15, %13 ]
  store i8 0, i8* %20, align 1
  ret i8* %0

21:                                               ; preds = %13
  %22 = getelementptr inbounds i8, i8* %15, i64 1
  store i8 %17, i8* %15, align 1
  %23 = add nuw i64 %14, 1
  %24 = icmp eq i64 %23, %2
  br i1 %24, label %19, label %13, !llvm.loop !31
}

; Function Attrs: noinline nounwind
define internal fastcc double @roundedExp(double %0, double %1) unnamed_addr #0 {
  %3 = fmul double %0, 0x40671547652B82FE
  %4 = fadd double %3, 0x4338000000000000
  %5 = fadd double %4, 0xC338000000000000
  %6 = fmul double %5, 7.812500e-03
  %7 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 0), align 8, !noalias !32
  %8 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 1), align 8, !noalias !32
  %9 = tail call fastcc { double, double } @times(double %7, double %8, double noundef %6) #7, !noalias !32
  %10 = extractvalue { double, double } %9, 0
  %11 = extractvalue { double, double } %9, 1
  %12 = fneg double %10
  %13 = fneg double %11
  %14 = tail call fastcc { double, double } @add(double %0, double %1, double %12, double %13) #7
  %15 = extractvalue { double, double } %14, 0
  %16 = extractvalue { double, double } %14, 1
  %17 = fmul double %15, %15
  %18 = fneg double %17
  %19 = tail call double @fma(double noundef %15, double noundef %15, double noundef %18) #7, !noalias !32
  %20 = tail call double @fma(double noundef 0x3F2A01A01A01A01A, double noundef %15, double noundef 0x3F56C16C16C16C17) #7, !noalias !32
  %21 = tail call double @fma(double noundef %20, double noundef %15, double noundef 0x3F81111111111111) #7, !noalias !32
  %22 = tail call double @fma(double noundef %21, double noundef %15, double noundef 0x3FA5555555555555) #7, !noalias !32
  %23 = tail call double @fma(double noundef %22, double noundef %15, double noundef 0x3FC5555555555555) #7, !noalias !32
  %24 = fmul double %17, 5.000000e-01
  %25 = tail call double @fma(double noundef %23, double noundef %17, double noundef %16) #7, !noalias !32
  %26 = fmul double %19, 5.000000e-01
  %27 = tail call double @fma(double noundef %15, double noundef %25, double noundef %26) #7, !noalias !32
  %28 = fptosi double %5 to i64
  %29 = lshr i64 %28, 7
  %30 = trunc i64 %29 to i32
  %31 = and i64 %28, 127
  %32 = getelementptr inbounds [128 x %struct.wide], [128 x %struct.wide]* @weft_exp_table, i64 0, i64 %31, i32 0
  %33 = load double, double* %32, align 16
  %34 = getelementptr inbounds [128 x %struct.wide], [128 x %struct.wide]* @weft_exp_table, i64 0, i64 %31, i32 1
  %35 = load double, double* %34, align 8
  %36 = tail call fastcc { double, double } @add(double %15, double %16, double %24, double %27) #7
  %37 = extractvalue { double, double } %36, 0
  %38 = extractvalue { double, double } %36, 1
  %39 = tail call fastcc { double, double } @mul(double %33, double %35, double %37, double %38) #7
  %40 = extractvalue { double, double } %39, 0
  %41 = extractvalue { double, double } %39, 1
  %42 = tail call fastcc { double, double } @add(double %33, double %35, double %40, double %41) #7
  %43 = extractvalue { double, double } %42, 0
  %44 = extractvalue { double, double } %42, 1
  %45 = tail call fastcc double @roundScaled(double %43, double %44, i32 noundef %30) #8
  ret double %45
}

; Function Attrs: noinline nounwind
define internal fastcc { double, double } @logarithm(double %0, double %1) unnamed_addr #0 {
  %3 = tail call fastcc { double, i32 } @split(double noundef %0) #8
  %4 = extractvalue { double, i32 } %3, 0
  %5 = extractvalue { double, i32 } %3, 1
  %6 = fcmp olt double %4, 7.500000e-01
  %7 = select i1 %6, double %4, double -0.000000e+00
  %8 = fadd double %4, %7
  %9 = sext i1 %6 to i32
  %10 = add nsw i32 %5, %9
  %11 = fcmp une double %1, 0.000000e+00
  br i1 %11, label %12, label %15

12:                                               ; preds = %2
  %13 = sub nsw i32 0, %10
  %14 = tail call double @ldexp(double noundef %1, i32 noundef %13) #7
  br label %15

15:                                               ; preds = %2, %12
  %16 = phi double [ %14, %12 ], [ 0.000000e+00, %2 ]
  %17 = fmul double %8, 1.280000e+02
  %18 = fadd double %17, 0x4338000000000000
  %19 = fadd double %18, 0xC338000000000000
  %20 = fmul double %19, 7.812500e-03
  %21 = fsub double %8, %20
  %22 = fadd double %21, %16
  %23 = fsub double %22, %21
  %24 = fsub double %22, %23
  %25 = fsub double %21, %24
  %26 = fsub double %16, %23
  %27 = fadd double %26, %25
  %28 = tail call fastcc { double, double } @plus(double %8, double %16, double noundef %20) #8
  %29 = extractvalue { double, double } %28, 0
  %30 = extractvalue { double, double } %28, 1
  %31 = tail call fastcc { double, double } @divide(double %22, double %27, double %29, double %30) #8
  %32 = extractvalue { double, double } %31, 0
  %33 = extractvalue { double, double } %31, 1
  %34 = fmul double %32, %32
  %35 = tail call double @fma(double noundef 0x3FBC71C71C71C71C, double noundef %34, double noundef 0x3FC2492492492492) #7
  %36 = tail call double @fma(double noundef %35, double noundef %34, double noundef 2.000000e-01) #7
  %37 = tail call double @fma(double noundef %36, double noundef %34, double noundef 0x3FD5555555555555) #7
  %38 = fmul double %34, %37
  %39 = tail call double @fma(double noundef 3.000000e+00, double noundef %33, double noundef %32) #7
  %40 = tail call double @fma(double noundef %38, double noundef %39, double noundef %33) #7
  %41 = fadd double %32, %40
  %42 = fsub double %41, %32
  %43 = fsub double %40, %42
  %44 = fmul double %41, 2.000000e+00
  %45 = fmul double %43, 2.000000e+00
  %46 = sitofp i32 %10 to double
  %47 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 0), align 8
  %48 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 1), align 8
  %49 = tail call fastcc { double, double } @times(double %47, double %48, double noundef %46) #8
  %50 = extractvalue { double, double } %49, 0
  %51 = extractvalue { double, double } %49, 1
  %52 = fptosi double %19 to i64
  %53 = add nsw i64 %52, -96
  %54 = getelementptr inbounds [97 x %struct.wide], [97 x %struct.wide]* @weft_log_table, i64 0, i64 %53, i32 0
  %55 = load double, double* %54, align 16
  %56 = getelementptr inbounds [97 x %struct.wide], [97 x %struct.wide]* @weft_log_table, i64 0, i64 %53, i32 1
  %57 = load double, double* %56, align 8
  %58 = tail call fastcc { double, double } @add(double %50, double %51, double %55, double %57) #8
  %59 = extractvalue { double, double } %58, 0
  %60 = extractvalue { double, double } %58, 1
  %61 = tail call fastcc { double, double } @add(double %59, double %60, double %44, double %45) #8
  ret { double, double } %61
}

declare double @fabs(double noundef) local_unnamed_addr #2

; Function Attrs: noinline nounwind
define internal fastcc double @roundScaled(double %0, double %1, i32 noundef %2) unnamed_addr #0 {
  %4 = add i32 %2, 999
  %5 = icmp ult i32 %4, 1999
  br i1 %5, label %6, label %12

6:                                                ; preds = %3
  %7 = sext i32 %2 to i64
  %8 = shl nsw i64 %7, 52
  %9 = add i64 %8, 4607182418800017408
  %10 = bitcast i64 %9 to double
  %11 = fmul double %10, %0
  br label %32

12:                                               ; preds = %3
  %13 = tail call double @ldexp(double noundef %0, i32 noundef %2) #7
  %14 = sub nsw i32 0, %2
  %15 = tail call double @ldexp(double noundef %13, i32 noundef %14) #7
  %16 = fsub double %0, %15
  %17 = fcmp une double %16, 0.000000e+00
  br i1 %17, label %18, label %32

18:                                               ; preds = %12
  %19 = tail call double @fabs(double noundef %16) #7
  %20 = sub nsw i32 -1075, %2
  %21 = tail call double @ldexp(double noundef 1.000000e+00, i32 noundef %20) #7
  %22 = fcmp oeq double %19, %21
  %23 = fcmp une double %1, 0.000000e+00
  %24 = select i1 %22, i1 %23, i1 false
  br i1 %24, label %25, label %32

25:                                               ; preds = %18
  %26 = fcmp ule double %16, 0.000000e+00
  %27 = fcmp ogt double %1, 0.000000e+00
  %28 = xor i1 %27, %26
  br i1 %28, label %29, label %32

29:                                               ; preds = %25
  %30 = tail call double @copysign(double noundef 4.940660e-324, double noundef %16) #7
  %31 = fadd double %13, %30
  br label %32

32:                                               ; preds = %12, %29, %25, %18, %6
  %33 = phi double [ %11, %6 ], [ %31, %29 ], [ %13, %25 ], [ %13, %18 ], [ %13, %12 ]
  ret double %33
}

; Function Attrs: noinline nounwind
define internal fastcc { double, double } @times(double %0, double %1, double noundef %2) unnamed_addr #0 {
  %4 = fmul double %0, %2
  %5 = fneg double %4
  %6 = tail call double @fma(double noundef %0, double noundef %2, double noundef %5) #7
  %7 = tail call double @fma(double noundef %1, double noundef %2, double noundef %6) #7
  %8 = fadd double %4, %7
  %9 = fsub double %8, %4
  %10 = fsub double %7, %9
  %11 = insertvalue { double, double } poison, double %8, 0
  %12 = insertvalue { double, double } %11, double %10, 1
  ret { double, double } %12
}

declare double @fma(double noundef, double noundef, double noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind readnone willreturn
define internal fastcc { double, double } @add(double %0, double %1, double %2, double %3) unnamed_addr #6 {
  %5 = fadd double %0, %2
  %6 = fsub double %5, %0
  %7 = fsub double %5, %6
  %8 = fsub double %0, %7
  %9 = fsub double %2, %6
  %10 = fadd double %9, %8
  %11 = fadd double %1, %3
  %12 = fadd double %11, %10
  %13 = fadd double %5, %12
  %14 = fsub double %13, %5
  %15 = fsub double %12, %14
  %16 = insertvalue { double, double } poison, double %13, 0
  %17 = insertvalue { double, double } %16, double %15, 1
  ret { double, double } %17
}

; Function Attrs: noinline nounwind
define internal fastcc { double, double } @mul(double %0, double %1, double %2, double %3) unnamed_addr #0 {
  %5 = fmul double %0, %2
  %6 = fneg double %5
  %7 = tail call double @fma(double noundef %0, double noundef %2, double noundef %6) #7
  %8 = tail call double @fma(double noundef %1, double noundef %2, double noundef %7) #7
  %9 = tail call double @fma(double noundef %0, double noundef %3, double noundef %8) #7
  %10 = fadd double %5, %9
  %11 = fsub double %10, %5
  %12 = fsub double %9, %11
  %13 = insertvalue { double, double } poison, double %10, 0
  %14 = insertvalue { double, double } %13, double %12, 1
  ret { double, double } %14
}

; Function Attrs: noinline nounwind
define internal fastcc { double, double } @divide(double %0, double %1, double %2, double %3) unnamed_addr #0 {
  %5 = fdiv double %0, %2
  %6 = fneg double %5
  %7 = tail call double @fma(double noundef %6, double noundef %2, double noundef %0) #7
  %8 = fadd double %7, %1
  %9 = tail call double @fma(double noundef %6, double noundef %3, double noundef %8) #7
  %10 = fdiv double %9, %2
  %11 = fadd double %5, %10
  %12 = fsub double %11, %5
  %13 = fsub double %10, %12
  %14 = insertvalue { double, double } poison, double %11, 0
  %15 = insertvalue { double, double } %14, double %13, 1
  ret { double, double } %15
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind readnone willreturn
define internal fastcc { double, double } @plus(double %0, double %1, double noundef %2) unnamed_addr #6 {
  %4 = fadd double %0, %2
  %5 = fsub double %4, %0
  %6 = fsub double %4, %5
  %7 = fsub double %0, %6
  %8 = fsub double %2, %5
  %9 = fadd double %8, %7
  %10 = fadd double %9, %1
  %11 = fadd double %4, %10
  %12 = fsub double %11, %4
  %13 = fsub double %10, %12
  %14 = insertvalue { double, double } poison, double %11, 0
  %15 = insertvalue { double, double } %14, double %13, 1
  ret { double, double } %15
}

declare double @exp(double noundef) local_unnamed_addr #2

declare double @log(double noundef) local_unnamed_addr #2

; Function Attrs: noinline nounwind
define internal fastcc double @inverseHyperbolic(double noundef %0, double noundef %1) unnamed_addr #0 {
  %3 = tail call double @fabs(double noundef %0) #7
  %4 = fcmp ugt double %3, 0x7FEFFFFFFFFFFFFF
  br i1 %4, label %41, label %5

5:                                                ; preds = %2
  %6 = fcmp ogt double %0, 0x4270000000000000
  br i1 %6, label %33, label %7

7:                                                ; preds = %5
  %8 = fmul double %0, %0
  %9 = fneg double %8
  %10 = tail call double @fma(double noundef %0, double noundef %0, double noundef %9) #7
  %11 = tail call fastcc { double, double } @plus(double %8, double %10, double noundef %1) #8
  %12 = extractvalue { double, double } %11, 0
  %13 = extractvalue { double, double } %11, 1
  %14 = fcmp oeq double %12, 0.000000e+00
  br i1 %14, label %25, label %15

15:                                               ; preds = %7
  %16 = tail call double @sqrt(double noundef %12) #7
  %17 = fneg double %16
  %18 = tail call double @fma(double noundef %17, double noundef %16, double noundef %12) #7
  %19 = fadd double %13, %18
  %20 = fadd double %16, %16
  %21 = fdiv double %19, %20
  %22 = fadd double %16, %21
  %23 = fsub double %22, %16
  %24 = fsub double %21, %23
  br label %25

25:                                               ; preds = %15, %7
  %26 = phi double [ %22, %15 ], [ %12, %7 ]
  %27 = phi double [ %24, %15 ], [ %13, %7 ]
  %28 = tail call fastcc { double, double } @plus(double %26, double %27, double noundef %0) #8
  %29 = extractvalue { double, double } %28, 1
  %30 = extractvalue { double, double } %28, 0
  %31 = tail call fastcc { double, double } @logarithm(double %30, double %29) #8
  %32 = extractvalue { double, double } %31, 0
  br label %41

33:                                               ; preds = %5
  %34 = tail call fastcc { double, double } @logarithm(double %0, double 0.000000e+00) #8
  %35 = extractvalue { double, double } %34, 0
  %36 = extractvalue { double, double } %34, 1
  %37 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 0), align 8
  %38 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 1), align 8
  %39 = tail call fastcc { double, double } @add(double %35, double %36, double %37, double %38) #8
  %40 = extractvalue { double, double } %39, 0
  br label %41

41:                                               ; preds = %25, %33, %2
  %42 = phi double [ %0, %2 ], [ %40, %33 ], [ %32, %25 ]
  ret double %42
}

declare double @sqrt(double noundef) local_unnamed_addr #2

; Function Attrs: noinline nounwind
define internal fastcc double @erfcTail(double noundef %0) unnamed_addr #0 {
  %2 = fcmp ogt double %0, 2.800000e+01
  %3 = select i1 %2, double 2.800000e+01, double %0
  br label %62

4:                                                ; preds = %62
  %5 = extractvalue { double, double } %71, 0
  %6 = extractvalue { double, double } %71, 1
  %7 = fneg double %3
  %8 = fmul double %3, %7
  %9 = fneg double %8
  %10 = tail call double @fma(double noundef %3, double noundef %7, double noundef %9) #7
  %11 = fmul double %8, 0x40671547652B82FE
  %12 = fadd double %11, 0x4338000000000000
  %13 = fadd double %12, 0xC338000000000000
  %14 = fmul double %13, 7.812500e-03
  %15 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 0), align 8, !noalias !35
  %16 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 1, i32 1), align 8, !noalias !35
  %17 = tail call fastcc { double, double } @times(double %15, double %16, double noundef %14) #7, !noalias !35
  %18 = extractvalue { double, double } %17, 0
  %19 = extractvalue { double, double } %17, 1
  %20 = fneg double %18
  %21 = fneg double %19
  %22 = tail call fastcc { double, double } @add(double %8, double %10, double %20, double %21) #7
  %23 = extractvalue { double, double } %22, 0
  %24 = extractvalue { double, double } %22, 1
  %25 = fmul double %23, %23
  %26 = fneg double %25
  %27 = tail call double @fma(double noundef %23, double noundef %23, double noundef %26) #7, !noalias !35
  %28 = tail call double @fma(double noundef 0x3F2A01A01A01A01A, double noundef %23, double noundef 0x3F56C16C16C16C17) #7, !noalias !35
  %29 = tail call double @fma(double noundef %28, double noundef %23, double noundef 0x3F81111111111111) #7, !noalias !35
  %30 = tail call double @fma(double noundef %29, double noundef %23, double noundef 0x3FA5555555555555) #7, !noalias !35
  %31 = tail call double @fma(double noundef %30, double noundef %23, double noundef 0x3FC5555555555555) #7, !noalias !35
  %32 = fmul double %25, 5.000000e-01
  %33 = tail call double @fma(double noundef %31, double noundef %25, double noundef %24) #7, !noalias !35
  %34 = fmul double %27, 5.000000e-01
  %35 = tail call double @fma(double noundef %23, double noundef %33, double noundef %34) #7, !noalias !35
  %36 = fptosi double %13 to i64
  %37 = lshr i64 %36, 7
  %38 = trunc i64 %37 to i32
  %39 = and i64 %36, 127
  %40 = getelementptr inbounds [128 x %struct.wide], [128 x %struct.wide]* @weft_exp_table, i64 0, i64 %39, i32 0
  %41 = load double, double* %40, align 16
  %42 = getelementptr inbounds [128 x %struct.wide], [128 x %struct.wide]* @weft_exp_table, i64 0, i64 %39, i32 1
  %43 = load double, double* %42, align 8
  %44 = tail call fastcc { double, double } @add(double %23, double %24, double %32, double %35) #7
  %45 = extractvalue { double, double } %44, 0
  %46 = extractvalue { double, double } %44, 1
  %47 = tail call fastcc { double, double } @mul(double %41, double %43, double %45, double %46) #7
  %48 = extractvalue { double, double } %47, 0
  %49 = extractvalue { double, double } %47, 1
  %50 = tail call fastcc { double, double } @add(double %41, double %43, double %48, double %49) #7
  %51 = extractvalue { double, double } %50, 0
  %52 = extractvalue { double, double } %50, 1
  %53 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 2, i32 0), align 8
  %54 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 2, i32 1), align 8
  %55 = tail call fastcc { double, double } @mul(double %5, double %6, double %53, double %54) #8
  %56 = extractvalue { double, double } %55, 0
  %57 = extractvalue { double, double } %55, 1
  %58 = tail call fastcc { double, double } @divide(double %51, double %52, double %56, double %57) #8
  %59 = extractvalue { double, double } %58, 0
  %60 = extractvalue { double, double } %58, 1
  %61 = tail call fastcc double @roundScaled(double %59, double %60, i32 noundef %38) #8
  ret double %61

62:                                               ; preds = %1, %62
  %63 = phi double [ 0.000000e+00, %1 ], [ %73, %62 ]
  %64 = phi double [ %3, %1 ], [ %72, %62 ]
  %65 = phi i32 [ 48, %1 ], [ %74, %62 ]
  %66 = sitofp i32 %65 to double
  %67 = fmul double %66, 5.000000e-01
  %68 = tail call fastcc { double, double } @divide(double %67, double 0.000000e+00, double %64, double %63) #8
  %69 = extractvalue { double, double } %68, 0
  %70 = extractvalue { double, double } %68, 1
  %71 = tail call fastcc { double, double } @plus(double %69, double %70, double noundef %3) #8
  %72 = extractvalue { double, double } %71, 0
  %73 = extractvalue { double, double } %71, 1
  %74 = add nsw i32 %65, -1
  %75 = icmp ugt i32 %65, 1
  br i1 %75, label %62, label %4, !llvm.loop !38
}

; Function Attrs: noinline nounwind
define internal fastcc { double, double } @erfSeries(double noundef %0) unnamed_addr #0 {
  %2 = fneg double %0
  %3 = fmul double %2, %0
  %4 = fneg double %3
  %5 = tail call double @fma(double noundef %0, double noundef %2, double noundef %4) #7
  %6 = tail call double @fabs(double noundef %0) #7
  %7 = tail call double @fabs(double noundef %0) #7
  %8 = fmul double %7, 0x39B0000000000000
  %9 = fcmp ogt double %6, %8
  br i1 %9, label %21, label %14

10:                                               ; preds = %21
  %11 = extractvalue { double, double } %39, 0
  %12 = extractvalue { double, double } %39, 1
  %13 = fmul double %12, 2.000000e+00
  br label %14

14:                                               ; preds = %10, %1
  %15 = phi double [ %11, %10 ], [ %0, %1 ]
  %16 = phi double [ %13, %10 ], [ 0.000000e+00, %1 ]
  %17 = fmul double %15, 2.000000e+00
  %18 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 2, i32 0), align 8
  %19 = load double, double* getelementptr inbounds (%struct.anon, %struct.anon* @weft_constants, i64 0, i32 2, i32 1), align 8
  %20 = tail call fastcc { double, double } @divide(double %17, double %16, double %18, double %19) #8
  ret { double, double } %20

21:                                               ; preds = %1, %21
  %22 = phi double [ %41, %21 ], [ 0.000000e+00, %1 ]
  %23 = phi double [ %40, %21 ], [ %0, %1 ]
  %24 = phi double [ %38, %21 ], [ 0.000000e+00, %1 ]
  %25 = phi double [ %37, %21 ], [ %0, %1 ]
  %26 = phi double [ %42, %21 ], [ 1.000000e+00, %1 ]
  %27 = fadd double %26, -5.000000e-01
  %28 = tail call fastcc { double, double } @times(double %3, double %5, double noundef %27) #8
  %29 = extractvalue { double, double } %28, 0
  %30 = extractvalue { double, double } %28, 1
  %31 = fadd double %26, 5.000000e-01
  %32 = fmul double %26, %31
  %33 = tail call fastcc { double, double } @divide(double %29, double %30, double %32, double 0.000000e+00) #7
  %34 = extractvalue { double, double } %33, 0
  %35 = extractvalue { double, double } %33, 1
  %36 = tail call fastcc { double, double } @mul(double %25, double %24, double %34, double %35) #8
  %37 = extractvalue { double, double } %36, 0
  %38 = extractvalue { double, double } %36, 1
  %39 = tail call fastcc { double, double } @add(double %23, double %22, double %37, double %38) #8
  %40 = extractvalue { double, double } %39, 0
  %41 = extractvalue { double, double } %39, 1
  %42 = fadd double %26, 1.000000e+00
  %43 = tail call double @fabs(double noundef %37) #7
  %44 = tail call double @fabs(double noundef %40) #7
  %45 = fmul double %44, 0x39B0000000000000
  %46 = fcmp ogt double %43, %45
  br i1 %46, label %21, label %10, !llvm.loop !39
}

; Function Attrs: noinline nounwind
define internal fastcc { double, double } @logGammaNearOne(double noundef %0) unnamed_addr #0 {
  %2 = tail call double @fma(double noundef 0x3FC5B40CB100C306, double noundef %0, double noundef 0xBFCA8B9C17AA6149) #7
  %3 = tail call double @fma(double noundef %2, double noundef %0, double noundef 0x3FD151322AC7D848) #7
  %4 = tail call double @fma(double noundef %3, double noundef %0, double noundef 0xBFD9A4D55BEAB2D7) #7
  %5 = tail call double @fma(double noundef %4, double noundef %0, double noundef 0x3FEA51A6625307D3) #7
  %6 = fmul double %5, %0
  %7 = fneg double %6
  %8 = tail call double @fma(double noundef %5, double noundef %0, double noundef %7) #7
  %9 = tail call fastcc { double, double } @add(double %6, double %8, double 0xBFE2788CFC6FB619, double 0x3C56CB90701FBFAB) #7
  %10 = extractvalue { double, double } %9, 0
  %11 = extractvalue { double, double } %9, 1
  %12 = tail call fastcc { double, double } @times(double %10, double %11, double noundef %0) #8
  ret { double, double } %12
}

declare double @fmod(double noundef, double noundef) local_unnamed_addr #2

attributes #0 = { noinline nounwind "frame-pointer"="none" "min-legal-vector-width"="0" "no-builtins" "no-jump-tables"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind "frame-pointer"="none" "min-legal-vector-width"="0" "no-builtins" "no-jump-tables"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { "frame-pointer"="none" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nofree norecurse nosync nounwind readnone willreturn "frame-pointer"="none" "min-legal-vector-width"="0" "no-builtins" "no-jump-tables"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nofree norecurse nosync nounwind readonly "frame-pointer"="none" "min-legal-vector-width"="0" "no-builtins" "no-jump-tables"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { nofree norecurse nosync nounwind "frame-pointer"="none" "min-legal-vector-width"="0" "no-builtins" "no-jump-tables"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nofree noinline norecurse nosync nounwind readnone willreturn "frame-pointer"="none" "min-legal-vector-width"="0" "no-builtins" "no-jump-tables"="true" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nobuiltin nounwind "no-builtins" }
attributes #8 = { nobuiltin "no-builtins" }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"PIC Level", i32 2}
!2 = !{i32 7, !"PIE Level", i32 2}
!3 = !{!4}
!4 = distinct !{!4, !5, !"reduceExp: argument 0"}
!5 = distinct !{!5, !"reduceExp"}
!6 = !{!7}
!7 = distinct !{!7, !8, !"logGamma: argument 0"}
!8 = distinct !{!8, !"logGamma"}
!9 = distinct !{!9, !10, !11}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!"llvm.loop.unroll.disable"}
!12 = !{!13}
!13 = distinct !{!13, !14, !"logGamma: argument 0"}
!14 = distinct !{!14, !"logGamma"}
!15 = distinct !{!15, !10, !11}
!16 = distinct !{!16, !10, !11}
!17 = distinct !{!17, !10, !11}
!18 = distinct !{!18, !10, !11}
!19 = distinct !{!19, !10, !11}
!20 = distinct !{!20, !10, !11}
!21 = distinct !{!21, !10, !11}
!22 = distinct !{!22, !10, !11}
!23 = distinct !{!23, !10, !11}
!24 = distinct !{!24, !10, !11}
!25 = distinct !{!25, !11}
!26 = distinct !{!26, !10, !11}
!27 = distinct !{!27, !10, !11}
!28 = distinct !{!28, !10, !11}
!29 = distinct !{!29, !10, !11}
!30 = distinct !{!30, !10, !11}
!31 = distinct !{!31, !10, !11}
!32 = !{!33}
!33 = distinct !{!33, !34, !"reduceExp: argument 0"}
!34 = distinct !{!34, !"reduceExp"}
!35 = !{!36}
!36 = distinct !{!36, !37, !"reduceExp: argument 0"}
!37 = distinct !{!37, !"reduceExp"}
!38 = distinct !{!38, !10, !11}
!39 = distinct !{!39, !10, !11}
