!mod$ v1 sum:9f83a293acbff852
!need$ 72d07276529809c8 i iso_fortran_env
module poisson
use,intrinsic::iso_fortran_env,only:real64
procedure(relax),pointer::kernel
contains
subroutine relax(u,f,h2,omega,sweeps)
real(8),intent(inout)::u(:,:)
real(8),intent(in)::f(:,:)
real(8),intent(in)::h2
real(8),intent(in)::omega
integer(4),intent(in)::sweeps
end
end
