! Assumed-shape arrays, at flang's default contraction.
module nests
  implicit none
  procedure(smooth), pointer :: kernel => smooth
contains
  subroutine smooth(from, to) ! NEST
    real(8), intent(in) :: from(:, :)
    real(8), intent(inout) :: to(:, :)
    integer :: i, j
    do j = 2, size(from, 2) - 1
      do i = 2, size(from, 1) - 1
        to(i, j) = to(i, j) + 0.3d0 * (from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))
      end do
    end do
  end subroutine
end module

program main
  use nests
  real(8) :: a(150, 140), b(150, 140)
  integer :: i
  a = reshape([(sin(real(i, 8)), i = 1, size(a))], shape(a))
  b = 1 / (2 + a)
  call kernel(a, b)
  call kernel(b(3:140, 2:130), a(5:142, 3:131))
  print '(z16)', iparity(transfer(a, [0_8])), iparity(transfer(b, [0_8]))
end program
