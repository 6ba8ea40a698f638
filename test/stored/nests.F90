! The nests of the stored files. A change to them orphans those files.

subroutine product(n, c, a, b)
  integer :: n, i, j, k
  real(8) :: c(n, n), a(n, n), b(n, n)
  do j = 1, n
    do i = 1, n
      do k = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

subroutine skipping(n, c, a, b)
  integer :: n, i, j, k
  real(8) :: c(n, n), a(n, n), b(n, n)
  do j = 1, n
    do k = 1, n
      if (b(k, j) /= 0) then
        do i = 1, n
          c(i, j) = c(i, j) + b(k, j) * a(i, k)
        end do
      end if
    end do
  end do
end subroutine

subroutine mixed(n, c, x, w)
  integer :: n, i, j, w(n)
  real(8) :: c(n, n)
  real(4) :: x(n, n)
  do i = 1, n
    do j = 1, n
      c(i, j) = c(i, j) + x(i, j) * dble(w(j))
    end do
  end do
end subroutine

subroutine scaled(n, c, a, b, alpha, beta)
  integer :: n, i, j, k
  real(8) :: c(n, n), a(n, n), b(n, n), alpha, beta, total
  do j = 1, n
    do i = 1, n
      total = 0
      do k = 1, n
        total = total + a(i, k) * b(k, j)
      end do
      c(i, j) = alpha * total
    end do
  end do
  do i = 1, n
    do j = 2, n
      c(i, j) = c(i, j) + beta * c(i, j - 1)
    end do
  end do
end subroutine

! With EDITED, this is what the stored file with an edited access makes of it.
subroutine weighted(n, c, a, b)
  integer :: n, i, j
  real(8) :: c(n, n), a(n, n), b(n)
  do i = 1, n
    do j = 1, n
#ifdef EDITED
      c(i, j) = c(i, j) + a(i, j) * b(i)
#else
      c(i, j) = c(i, j) + a(i, j) * b(j)
#endif
    end do
  end do
end subroutine
