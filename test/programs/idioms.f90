! Arrays whose strides only their descriptors know, and the temporaries that flang takes from the heap for them.
module kernels
  implicit none
  type field
    real(8), pointer :: cells(:, :)
  end type
  procedure(differences), pointer :: opaque_differences => differences
  procedure(shifts), pointer :: opaque_shifts => shifts
contains
  subroutine differences(from, to)
    type(field), intent(in) :: from, to
    integer :: i, j
    do i = 2, size(to%cells, 1)
      do j = 1, size(to%cells, 2)
        to%cells(i, j) = from%cells(i, j) - from%cells(i - 1, j)
      end do
    end do
  end subroutine

  subroutine shifts(steps, n, a)
    integer, intent(in) :: steps, n
    real(8), intent(inout) :: a(n, steps)
    integer :: t
    do t = 1, steps
      a(2:n-1, t) = a(1:n-2, t) + a(3:n, t)
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8), target :: a(64, 50), b(64, 50)
  integer :: i
  a = reshape([(1d0 / i, i = 1, size(a))], shape(a))
  b = 0
  call opaque_differences(field(a), field(b))
  call opaque_differences(field(b(::2, :)), field(a(2::2, :)))
  call opaque_shifts(50, 64, a)
  write (*, '(4z17)') a(:, 7), b(:, 50)
end program
