; Replaces and repeats some of syntax.ll.

$shared = comdat any

@0 = private global i32 200
@shared = linkonce_odr global i32 1, comdat
@replaced = global [2 x i32] [i32 20, i32 21]
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @once, ptr @shared }, { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]

declare void @showAt(ptr)

define internal void @early() {
  call void @showAt(ptr @0)
  ret void
}

define internal void @once() comdat($shared) {
  call void @showAt(ptr @shared)
  ret void
}

define i32 @version() { ret i32 2 }
