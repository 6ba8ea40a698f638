! The subscripts are those of the C spellings in reverse, so that all languages walk the same memory.
module spellings
use iso_c_binding
implicit none
real(8), allocatable :: left(:, :), right(:, :), result(:, :)
interface
  subroutine start_clock() bind(c)
  end subroutine
  subroutine stop_clock() bind(c)
  end subroutine
end interface
contains

! == product_fortran_explicit_shape
subroutine product_explicit(n, m, p, a, b, c)
  integer :: n, m, p, i, j, k
  real(8) :: a(p, n), b(m, p), c(m, n)
  do j = 1, m
    do i = 1, n
      c(j, i) = 0
      do k = 1, p
        c(j, i) = c(j, i) + a(k, i) * b(j, k)
      end do
    end do
  end do
end subroutine

subroutine run_product_fortran_explicit_shape(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(p, n), b(m, p), c(m, n)
  call start_clock()
  call product_explicit(n, m, p, a, b, c)
  call stop_clock()
end subroutine

! == product_fortran_assumed_shape
subroutine product_assumed(a, b, c)
  real(8) :: a(:, :), b(:, :), c(:, :), total
  integer :: i, j, k
  do i = 1, size(c, 2)
    do j = 1, size(c, 1)
      total = 0
      do k = 1, size(a, 1)
        total = total + a(k, i) * b(j, k)
      end do
      c(j, i) = total
    end do
  end do
end subroutine

subroutine run_product_fortran_assumed_shape(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(p, n), b(m, p), c(m, n)
  call start_clock()
  call product_assumed(a, b, c)
  call stop_clock()
end subroutine

! == product_fortran_allocatable_sections
subroutine product_allocatable(n, m, p)
  integer :: n, m, p, i, k
  do i = 1, n
    result(1:m, i) = left(1, i) * right(1:m, 1)
    do k = 2, p
      result(1:m, i) = result(1:m, i) + left(k, i) * right(1:m, k)
    end do
  end do
end subroutine

subroutine run_product_fortran_allocatable_sections(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(p, n), b(m, p), c(m, n)
  left = a
  right = b
  result = c
  call start_clock()
  call product_allocatable(n, m, p)
  call stop_clock()
  c = result
end subroutine

! == filter_fortran_explicit_shape
subroutine filter_explicit(h, w, gain, decay, a, c)
  integer :: h, w, x, y
  real(8) :: gain, decay, a(w, h), c(w, h)
  do x = 1, w
    c(x, 1) = gain * a(x, 1)
    do y = 2, h
      c(x, y) = gain * a(x, y) + decay * c(x, y - 1)
    end do
  end do
end subroutine

subroutine run_filter_fortran_explicit_shape(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(m, n), b(2), c(m, n)
  call start_clock()
  call filter_explicit(n, m, b(1), b(2), a, c)
  call stop_clock()
end subroutine

! == filter_fortran_assumed_shape
subroutine filter_assumed(gain, decay, a, c)
  real(8) :: gain, decay, a(:, :), c(:, :), state
  integer :: x, y
  do x = 1, size(a, 1)
    state = 0
    do y = 1, size(a, 2)
      state = gain * a(x, y) + decay * state
      c(x, y) = state
    end do
  end do
end subroutine

subroutine run_filter_fortran_assumed_shape(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(m, n), b(2), c(m, n)
  call start_clock()
  call filter_assumed(b(1), b(2), a, c)
  call stop_clock()
end subroutine

! == filter_fortran_allocatable
subroutine filter_allocatable(gain, decay)
  real(8) :: gain, decay
  integer :: x, y
  do x = 1, size(left, 1)
    do y = 1, size(left, 2)
      result(x, y) = gain * left(x, y)
      if (y > 1) result(x, y) = result(x, y) + decay * result(x, y - 1)
    end do
  end do
end subroutine

subroutine run_filter_fortran_allocatable(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(m, n), b(2), c(m, n)
  left = a
  result = c
  call start_clock()
  call filter_allocatable(b(1), b(2))
  call stop_clock()
  c = result
end subroutine

! == solve_fortran_explicit_shape
subroutine solve_explicit(n, m, l, x)
  integer :: n, m, i, j, k
  real(8) :: l(n, n), x(m, n)
  do j = 1, m
    do i = 1, n
      do k = 1, i - 1
        x(j, i) = x(j, i) - l(k, i) * x(j, k)
      end do
      x(j, i) = x(j, i) / l(i, i)
    end do
  end do
end subroutine

subroutine run_solve_fortran_explicit_shape(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(n, n), b(*), c(m, n)
  call start_clock()
  call solve_explicit(n, m, a, c)
  call stop_clock()
end subroutine

! == solve_fortran_assumed_shape
subroutine solve_assumed(l, x)
  real(8) :: l(:, :), x(:, :), rest
  integer :: i, j, k
  do i = 1, size(x, 2)
    do j = 1, size(x, 1)
      rest = x(j, i)
      do k = 1, i - 1
        rest = rest - l(k, i) * x(j, k)
      end do
      x(j, i) = rest / l(i, i)
    end do
  end do
end subroutine

subroutine run_solve_fortran_assumed_shape(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(n, n), b(*), c(m, n)
  call start_clock()
  call solve_assumed(a, c)
  call stop_clock()
end subroutine

! == solve_fortran_allocatable
subroutine solve_allocatable(n, m)
  integer :: n, m, i, j, k
  do j = 1, m
    do k = 1, n
      result(j, k) = result(j, k) / left(k, k)
      do i = k + 1, n
        result(j, i) = result(j, i) - left(k, i) * result(j, k)
      end do
    end do
  end do
end subroutine

subroutine run_solve_fortran_allocatable(n, m, p, a, b, c) bind(c)
  integer(c_int), value :: n, m, p
  real(c_double) :: a(n, n), b(*), c(m, n)
  left = a
  result = c
  call start_clock()
  call solve_allocatable(n, m)
  call stop_clock()
  c = result
end subroutine

end module
