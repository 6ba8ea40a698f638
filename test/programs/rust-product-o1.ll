; From rustc 1.95 --crate-type=lib -C opt-level=1 --emit=llvm-ir, of:
;   #[no_mangle]
;   #[inline(never)]
;   pub unsafe extern "C" fn product(n: usize, a: *const f64, b: *const f64, c: *mut f64) {
;       for i in 0..n { for j in 0..n { for k in 0..n {
;           *c.add(i * n + j) += *a.add(i * n + k) * *b.add(k * n + j);
;       } } }
;   }
source_filename = "product.9bfc4763e6451c40-cgu.0"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nofree noinline norecurse nosync nounwind nonlazybind memory(argmem: readwrite) uwtable
define void @product(i64 noundef %n, ptr noundef readonly captures(none) %a, ptr noundef readonly captures(none) %b, ptr noundef captures(none) %c) unnamed_addr #0 personality ptr @rust_eh_personality {
start:
  %_0.i.i.i32.not = icmp eq i64 %n, 0
  br i1 %_0.i.i.i32.not, label %bb6, label %bb8.preheader.preheader

bb8.preheader.preheader:                          ; preds = %start
  %xtraiter = and i64 %n, 1
  %0 = icmp eq i64 %n, 1
  %unroll_iter = and i64 %n, -2
  %lcmp.mod.not = icmp eq i64 %xtraiter, 0
  %lcmp.mod36 = icmp ne i64 %xtraiter, 0
  br label %bb8.preheader

bb2.loopexit:                                     ; preds = %bb8.loopexit
  %_0.i.i.i = icmp ult i64 %spec.select35, %n
  %_0.i1.i.i = zext i1 %_0.i.i.i to i64
  %spec.select = add nuw i64 %spec.select35, %_0.i1.i.i
  br i1 %_0.i.i.i, label %bb8.preheader, label %bb6

bb8.preheader:                                    ; preds = %bb8.preheader.preheader, %bb2.loopexit
  %spec.select35 = phi i64 [ %spec.select, %bb2.loopexit ], [ 1, %bb8.preheader.preheader ]
  %iter.sroa.0.034 = phi i64 [ %spec.select35, %bb2.loopexit ], [ 0, %bb8.preheader.preheader ]
  %_28 = mul i64 %iter.sroa.0.034, %n
  %1 = getelementptr double, ptr %a, i64 %_28
  %2 = getelementptr double, ptr %c, i64 %_28
  br label %bb13.preheader

bb6:                                              ; preds = %bb2.loopexit, %start
  ret void

bb8.loopexit.unr-lcssa:                           ; preds = %bb15
  br i1 %lcmp.mod.not, label %bb8.loopexit, label %bb15.epil.preheader

bb15.epil.preheader:                              ; preds = %bb8.loopexit.unr-lcssa, %bb13.preheader
  %iter2.sroa.0.029.epil.init = phi i64 [ 0, %bb13.preheader ], [ %spec.select27.1, %bb8.loopexit.unr-lcssa ]
  %.epil.init = phi double [ %_0.i.promoted, %bb13.preheader ], [ %6, %bb8.loopexit.unr-lcssa ]
  tail call void @llvm.assume(i1 %lcmp.mod36)
  %_0.i7.epil = getelementptr double, ptr %1, i64 %iter2.sroa.0.029.epil.init
  %_25.epil = load double, ptr %_0.i7.epil, align 8, !noundef !3
  %_32.epil = mul i64 %iter2.sroa.0.029.epil.init, %n
  %gep.epil = getelementptr double, ptr %invariant.gep, i64 %_32.epil
  %_29.epil = load double, ptr %gep.epil, align 8, !noundef !3
  %_24.epil = fmul double %_25.epil, %_29.epil
  %3 = fadd double %.epil.init, %_24.epil
  store double %3, ptr %_0.i, align 8
  br label %bb8.loopexit

bb8.loopexit:                                     ; preds = %bb8.loopexit.unr-lcssa, %bb15.epil.preheader
  %_0.i.i.i11 = icmp ult i64 %spec.select2531, %n
  %_0.i1.i.i14 = zext i1 %_0.i.i.i11 to i64
  %spec.select25 = add nuw i64 %spec.select2531, %_0.i1.i.i14
  br i1 %_0.i.i.i11, label %bb13.preheader, label %bb2.loopexit

bb13.preheader:                                   ; preds = %bb8.preheader, %bb8.loopexit
  %spec.select2531 = phi i64 [ 1, %bb8.preheader ], [ %spec.select25, %bb8.loopexit ]
  %iter1.sroa.0.030 = phi i64 [ 0, %bb8.preheader ], [ %spec.select2531, %bb8.loopexit ]
  %invariant.gep = getelementptr double, ptr %b, i64 %iter1.sroa.0.030
  %_0.i = getelementptr double, ptr %2, i64 %iter1.sroa.0.030
  %_0.i.promoted = load double, ptr %_0.i, align 8
  br i1 %0, label %bb15.epil.preheader, label %bb15

bb15:                                             ; preds = %bb13.preheader, %bb15
  %iter2.sroa.0.029 = phi i64 [ %spec.select27.1, %bb15 ], [ 0, %bb13.preheader ]
  %4 = phi double [ %6, %bb15 ], [ %_0.i.promoted, %bb13.preheader ]
  %niter = phi i64 [ %niter.next.1, %bb15 ], [ 0, %bb13.preheader ]
  %spec.select27 = or disjoint i64 %iter2.sroa.0.029, 1
  %_0.i7 = getelementptr double, ptr %1, i64 %iter2.sroa.0.029
  %_25 = load double, ptr %_0.i7, align 8, !noundef !3
  %_32 = mul i64 %iter2.sroa.0.029, %n
  %gep = getelementptr double, ptr %invariant.gep, i64 %_32
  %_29 = load double, ptr %gep, align 8, !noundef !3
  %_24 = fmul double %_25, %_29
  %5 = fadd double %4, %_24
  store double %5, ptr %_0.i, align 8
  %spec.select27.1 = add nuw i64 %iter2.sroa.0.029, 2
  %_0.i7.1 = getelementptr double, ptr %1, i64 %spec.select27
  %_25.1 = load double, ptr %_0.i7.1, align 8, !noundef !3
  %_32.1 = mul i64 %spec.select27, %n
  %gep.1 = getelementptr double, ptr %invariant.gep, i64 %_32.1
  %_29.1 = load double, ptr %gep.1, align 8, !noundef !3
  %_24.1 = fmul double %_25.1, %_29.1
  %6 = fadd double %5, %_24.1
  store double %6, ptr %_0.i, align 8
  %niter.next.1 = add i64 %niter, 2
  %niter.ncmp.1 = icmp eq i64 %niter.next.1, %unroll_iter
  br i1 %niter.ncmp.1, label %bb8.loopexit.unr-lcssa, label %bb15
}

; Function Attrs: nounwind nonlazybind uwtable
declare noundef range(i32 0, 10) i32 @rust_eh_personality(i32 noundef, i32 noundef, i64 noundef, ptr noundef, ptr noundef) unnamed_addr #1

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #2

attributes #0 = { nofree noinline norecurse nosync nounwind nonlazybind memory(argmem: readwrite) uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }
attributes #1 = { nounwind nonlazybind uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

!llvm.module.flags = !{!0, !1}
!llvm.ident = !{!2}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 2, !"RtLibUseGOT", i32 1}
!2 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
!3 = !{}
