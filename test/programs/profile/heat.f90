! One routine takes the time, and one is never called.
module plate
  implicit none
  procedure(relax), pointer :: step => relax
contains
  subroutine relax(n, a, b)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n)
    real(8), intent(out) :: b(n, n)
    integer :: i, j
    do i = 2, n - 1
      do j = 2, n - 1
        b(i, j) = (a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1)) / 5
      end do
    end do
  end subroutine

  subroutine flip(n, a, b)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n, n)
    real(8), intent(out) :: b(n, n)
    integer :: i, j
    do i = 1, n
      do j = 1, n
        b(i, j) = -a(i, j)
      end do
    end do
  end subroutine
end module

program heat
  use plate
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: k
  allocate (a(600, 600), b(600, 600), source=1d0)
  do k = 1, 200
    call step(600, a, b)
    call step(600, b, a)
  end do
  print *, a(300, 300)
end program
