!mod$ v1 sum:6551d9358307b6af
!need$ 72d07276529809c8 i iso_fortran_env
module bench
use,intrinsic::iso_fortran_env,only:int64
use,intrinsic::iso_fortran_env,only:real64
use,intrinsic::iso_fortran_env,only:error_unit
private::int64
private::real64
private::error_unit
integer(8),private::state
integer(8),private::hash_hi
integer(8),private::hash_lo
integer(8),private::out_count
real(8),private::out_sum
contains
function now()
real(8)::now
end
function uniform()
real(8)::uniform
end
subroutine digest(v)
real(8),intent(in)::v(:)
end
subroutine report(seconds)
real(8),intent(in)::seconds
end
end
