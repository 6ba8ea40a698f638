; From rustc 1.95 --crate-type=lib -C opt-level=3 --emit=llvm-ir, of:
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
define void @product(i64 noundef %n, ptr noundef readonly captures(none) %a, ptr noundef readonly captures(none) %b, ptr noundef captures(none) %c) unnamed_addr #0 {
start:
  %_228.not = icmp eq i64 %n, 0
  br i1 %_228.not, label %bb5, label %bb4.preheader

bb4.preheader:                                    ; preds = %start
  %xtraiter = and i64 %n, 1
  %0 = icmp eq i64 %n, 1
  %unroll_iter = and i64 %n, -2
  %lcmp.mod.not = icmp eq i64 %xtraiter, 0
  %lcmp.mod13 = icmp ne i64 %xtraiter, 0
  br label %bb4

bb1.loopexit:                                     ; preds = %bb2.loopexit
  %1 = add nuw i64 %iter.sroa.0.09, 1
  %exitcond11.not = icmp eq i64 %1, %n
  br i1 %exitcond11.not, label %bb5, label %bb4

bb5:                                              ; preds = %bb1.loopexit, %start
  ret void

bb4:                                              ; preds = %bb4.preheader, %bb1.loopexit
  %iter.sroa.0.09 = phi i64 [ %1, %bb1.loopexit ], [ 0, %bb4.preheader ]
  %_15 = mul i64 %iter.sroa.0.09, %n
  %2 = getelementptr double, ptr %a, i64 %_15
  %3 = getelementptr double, ptr %c, i64 %_15
  br label %bb6

bb2.loopexit.unr-lcssa:                           ; preds = %bb8
  br i1 %lcmp.mod.not, label %bb2.loopexit, label %bb8.epil.preheader

bb8.epil.preheader:                               ; preds = %bb2.loopexit.unr-lcssa, %bb6
  %iter2.sroa.0.06.epil.init = phi i64 [ 0, %bb6 ], [ %9, %bb2.loopexit.unr-lcssa ]
  %.epil.init = phi double [ %_20.promoted, %bb6 ], [ %10, %bb2.loopexit.unr-lcssa ]
  tail call void @llvm.assume(i1 %lcmp.mod13)
  %_13.epil = getelementptr double, ptr %2, i64 %iter2.sroa.0.06.epil.init
  %_12.epil = load double, ptr %_13.epil, align 8, !noundef !3
  %_19.epil = mul i64 %iter2.sroa.0.06.epil.init, %n
  %gep.epil = getelementptr double, ptr %invariant.gep, i64 %_19.epil
  %_16.epil = load double, ptr %gep.epil, align 8, !noundef !3
  %_11.epil = fmul double %_12.epil, %_16.epil
  %4 = fadd double %.epil.init, %_11.epil
  store double %4, ptr %_20, align 8
  br label %bb2.loopexit

bb2.loopexit:                                     ; preds = %bb2.loopexit.unr-lcssa, %bb8.epil.preheader
  %5 = add nuw i64 %iter1.sroa.0.07, 1
  %exitcond10.not = icmp eq i64 %5, %n
  br i1 %exitcond10.not, label %bb1.loopexit, label %bb6

bb6:                                              ; preds = %bb4, %bb2.loopexit
  %iter1.sroa.0.07 = phi i64 [ 0, %bb4 ], [ %5, %bb2.loopexit ]
  %invariant.gep = getelementptr double, ptr %b, i64 %iter1.sroa.0.07
  %_20 = getelementptr double, ptr %3, i64 %iter1.sroa.0.07
  %_20.promoted = load double, ptr %_20, align 8
  br i1 %0, label %bb8.epil.preheader, label %bb8

bb8:                                              ; preds = %bb6, %bb8
  %iter2.sroa.0.06 = phi i64 [ %9, %bb8 ], [ 0, %bb6 ]
  %6 = phi double [ %10, %bb8 ], [ %_20.promoted, %bb6 ]
  %niter = phi i64 [ %niter.next.1, %bb8 ], [ 0, %bb6 ]
  %7 = or disjoint i64 %iter2.sroa.0.06, 1
  %_13 = getelementptr double, ptr %2, i64 %iter2.sroa.0.06
  %_12 = load double, ptr %_13, align 8, !noundef !3
  %_19 = mul i64 %iter2.sroa.0.06, %n
  %gep = getelementptr double, ptr %invariant.gep, i64 %_19
  %_16 = load double, ptr %gep, align 8, !noundef !3
  %_11 = fmul double %_12, %_16
  %8 = fadd double %6, %_11
  store double %8, ptr %_20, align 8
  %9 = add nuw i64 %iter2.sroa.0.06, 2
  %_13.1 = getelementptr double, ptr %2, i64 %7
  %_12.1 = load double, ptr %_13.1, align 8, !noundef !3
  %_19.1 = mul i64 %7, %n
  %gep.1 = getelementptr double, ptr %invariant.gep, i64 %_19.1
  %_16.1 = load double, ptr %gep.1, align 8, !noundef !3
  %_11.1 = fmul double %_12.1, %_16.1
  %10 = fadd double %8, %_11.1
  store double %10, ptr %_20, align 8
  %niter.next.1 = add i64 %niter, 2
  %niter.ncmp.1 = icmp eq i64 %niter.next.1, %unroll_iter
  br i1 %niter.ncmp.1, label %bb2.loopexit.unr-lcssa, label %bb8
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #1

attributes #0 = { nofree noinline norecurse nosync nounwind nonlazybind memory(argmem: readwrite) uwtable "probe-stack"="inline-asm" "target-cpu"="x86-64" }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

!llvm.module.flags = !{!0, !1}
!llvm.ident = !{!2}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 2, !"RtLibUseGOT", i32 1}
!2 = !{!"rustc version 1.95.0 (59807616e 2026-04-14)"}
!3 = !{}
