; Rare syntax and linking, with syntax_other.ll. The test compares the output with a native build's.

/* A comment
   of two lines. */
$shared = comdat any

@0 = constant [4 x i8] c"%d\0A\00"
@"0" = global i32 5, section "numbers", partition "part", align 4
@far = global i32 6, code_model "large", no_sanitize_address, align 4, !note !0 #0
@"a\22b" = protected thread_local(localexec) unnamed_addr externally_initialized global i32 7
@shared = linkonce_odr global i32 1, comdat
@replaced = weak global [2 x i32] [i32 10, i32 11]
@original = alias i32, getelementptr (i32, ptr @replaced, i32 1)
@middle = weak alias i32 (), ptr @version
@mine = alias i32 (), ptr @version
@absent = extern_weak global i32
@llvm.used = appending global [1 x ptr] [ptr @far], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 300, ptr @early, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @once, ptr @shared }]

declare i32 @printf(...)
declare i32 @putchar(...)

define void @show(i32 %x) {
  call i32 (...) @printf(ptr @0, i32 %x)
  ret void
}

define internal void @early() {
  call void @show(i32 300)
  ret void
}

define internal void @once() comdat($shared) {
  call void @show(i32 65535)
  ret void
}

define weak i32 @version() { ret i32 1 }

define cc10 void @numbered() { ret void }

define private cc 8 noundef range(i32 0, 99) i32 @names(i32 %"1", i32) unnamed_addr addrspace(0) nounwind "a"="b"
    section ".text.names" align 16 prefix i32 1 !note !0 {
  %5 = sub i32 %"1", %0
  br label %"6"
"6":
  br label %6
6:
  mul i32 %5, %5
  br label %$last
$last:
  ret i32 %7
  uselistorder i32 %5, { 1, 0 }
}

define i32 @sum(i32 %first, ...) {
  %list = alloca [32 x i8], align 8, addrspace(0)
  call void @llvm.va_start(ptr %list)
  %second = va_arg ptr %list, i32
  %total = add i32 %first, %second
  ret i32 %total
}

define i32 @thunk(i32 %first, ...) {
  %doubled = shl i32 %first, 1
  %total = musttail call i32 (i32, ...) @sum(i32 %doubled, ...)
  ret i32 %total
}

define void @spoil(ptr sret(i32) %out, ptr byval([2 x i32]) align(4) %copy) {
  %old = atomicrmw xchg ptr %copy, i32 99 syncscope("") monotonic
  store i32 %old, ptr %out, !nontemporal !{i32 1}
  ret void
}

define void @showAt(ptr %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p), "align"(ptr %p, i64 4) ]
  %x = load i32, ptr %p
  notail call void dso_local_equivalent @show(i32 %x)
  ret void
}

define i32 @main() {
  call void @showAt(ptr @"0")
  call void @showAt(ptr @far)
  call void @showAt(ptr @"a\22b")
  call void @showAt(ptr @original)
  %slot = alloca i32, i1 true
  call void @spoil(ptr sret(i32) %slot, ptr byval([2 x i32]) align 4 @replaced)
  call void @showAt(ptr %slot)
  call void @showAt(ptr @replaced)
  call i32 @version()
  call void @show(i32 %1)
  call i32 @mine()
  call void @show(i32 %2)
  call i32 @middle()
  call void @show(i32 %3)
  call fastcc i32 @names(i32 9, i32 2)
  call void no_cfi @show(i32 %4)
  call i32 (i32, ...) @thunk(i32 20, i32 2)
  call void @show(i32 %5)
  call i32 (...) @printf(ptr @0, i8 signext -3)
  call i32 (...) @putchar(i32 65)
  %missing = icmp eq ptr @absent, null
  switch i1 %missing, label %other [ i1 true, label %jump ]
jump:
  indirectbr ptr blockaddress(@main, %end), [ label %other, label %end, label %end ]
other:
  unreachable
end:
  %status = phi i32 [ 0, %jump ], [ 0, %jump ]
  ret i32 %status
}

uselistorder ptr @far, { 1, 0 }

attributes #0 = { "key"="value" }
!0 = distinct !{!0, !"text", ptr @"0", null}
!named\20node = !{!0}

^0 = module: (path: "syntax.o", hash: (0, 0, 0, 0, 0))
^1 = blockcount: 0
