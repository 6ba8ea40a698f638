declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @triple(ptr addrspace(1) %values) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %at = getelementptr double, ptr addrspace(1) %values, i64 %i
  %old = load double, ptr addrspace(1) %at
  %new = fmul double %old, 3.0
  store double %new, ptr addrspace(1) %at
  ret void
}
