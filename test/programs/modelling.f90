! Assumed-shape arrays of rank 3 and 4. flang copies each nest: once for contiguous columns, where it turns strides in
! bytes into elements, and once for any others. Each copy is called once.
module kernels
  implicit none
contains
  subroutine stencil(a, b)
    integer :: a(0:, 0:, 0:), b(0:, 0:, 0:), i, j, k
    do i = 1, ubound(a, 1) - 1
      do j = 1, ubound(a, 2) - 1
        do k = 1, ubound(a, 3) - 1
          a(i, j, k) = b(i - 1, j, k) + 2 * b(i, j + 1, k) - b(i, j, k - 1) + b(i, j, 2)
        end do
      end do
    end do
  end subroutine

  subroutine shift(a)
    integer(8) :: a(:, :, :, :)
    integer :: i, j, k, l
    do i = 1, size(a, 1)
      do j = 1, size(a, 2)
        do k = 1, size(a, 3)
          do l = 4, size(a, 4)
            a(i, j, k, l) = a(i, j, k, l - 1) - a(i, j, k, 2) + 2 * a(i, j, k, 3) + l
          end do
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  integer :: a(22, 11, 9), b(22, 11, 9), i
  integer(8) :: c(18, 5, 4, 7)
  procedure(stencil), pointer :: opaque_stencil => stencil
  procedure(shift), pointer :: opaque_shift => shift
  a = 0
  b = reshape([(mod(i * i, 101), i = 1, size(b))], shape(b))
  c = reshape([(mod(i * i, 103), i = 1, size(c))], shape(c))
  call opaque_stencil(a(:, 2:, :), b(:, :10, 9:1:-1))
  print *, a
  call opaque_stencil(a(::2, :, :), b(2::2, :, :))
  call opaque_shift(c(2:, :, 4:1:-1, :))
  call opaque_shift(c(::3, :, :, :))
  print *, a, c
end program
