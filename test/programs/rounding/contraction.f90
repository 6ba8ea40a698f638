! At flang's default flags the back end chooses which products to fuse with a sum.
module nests
contains
  subroutine recurrence(n, a, x, y, s)
    integer :: n, i, j
    real(8) :: a(n,n), x(n), y(n), s(n)
    do i = 1, n
      do j = 1, n
        s(i) = s(i) * x(j) + a(i,j) * y(i) + x(j) * y(j)
      end do
    end do
  end subroutine
  subroutine transposed_product(n, alpha, beta, a, b, c)
    integer :: n, i, j, k
    real(8) :: alpha, beta, a(n,n), b(n,n), c(n,n), total
    do j = 1, n
      do i = 1, n
        total = 0
        do k = 1, n
          total = total + a(k,i) * b(j,k)
        end do
        c(i,j) = alpha * total + beta * c(i,j)
      end do
    end do
  end subroutine
  subroutine complex_dots(n, a, b, c)
    integer :: n, i, j, k
    complex(8) :: a(n,n), b(n,n), c(n,n), total
    do j = 1, n
      do i = 1, n
        total = 0
        do k = 1, n
          total = total + conjg(a(k,i)) * b(k,j)
        end do
        c(i,j) = total
      end do
    end do
  end subroutine
  ! Under flang 22 the vector body and the remainder of the inner loop fuse different products.
  subroutine complex_update(n, alpha, a, b, c)
    integer :: n, i, j, k
    complex(8) :: alpha, a(n,n), b(n,n), c(n,n), factor
    do j = 1, n
      do k = 1, n
        factor = alpha * b(k,j)
        do i = 1, n
          c(i,j) = c(i,j) + factor * a(i,k)
        end do
      end do
    end do
  end subroutine
end module

program main
  use nests
  integer, parameter :: n = 67
  real(8), save :: a(n,n), b(n,n), c(n,n), s(n)
  complex(8), save :: u(n,n), v(n,n), w(n,n), z(n,n)
  integer :: i, j
  integer, volatile :: m = n
  do j = 1, n; do i = 1, n
    a(i,j) = 1d0 / (i + 2 * j); b(i,j) = 1d0 / (3 * i + j); c(i,j) = 1d0 / (i + j)
  end do; end do
  u = cmplx(a, b, 8); v = cmplx(c, a, 8)
  call recurrence((m), a, b(:,1), b(:,2), s)
  call transposed_product((m), 0.7d0, 1.3d0, a, b, c)
  call complex_dots((m), u, v, w)
  call complex_update((m), (0.7d0, -0.9d0), u, v, z)
  print '(z16)', s, c, w, z
end program
