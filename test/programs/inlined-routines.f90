! flang's alias tags keep a routine's dummy arguments apart within one call, and say nothing across calls. The callers
! take their arrays from pointers, which are apart on the first call and shared on the second.
module routines
  implicit none
  type stage
    real(8), pointer, contiguous :: from(:,:), to(:,:)
  end type
contains
  subroutine relax(n, x, y)
    integer :: n, i, j
    real(8) :: x(n,n), y(n,n)
    do j = 2, n-1
      do i = 2, n-1
        y(i,j) = 0.25d0 * (x(i-1,j) + x(i+1,j) + x(i,j-1) + x(i,j+1))
      end do
    end do
  end subroutine

  ! Two copies: the output of one may be the input of the other.
  subroutine two_copies(n, first, second)
    integer :: n, t
    type(stage) :: first, second
    do t = 1, 10
      call relax(n, first%from, first%to)
      call relax(n, second%from, second%to)
    end do
  end subroutine

  subroutine halve(n, ld, x, y)
    integer :: n, ld, i
    real(8) :: x(ld,n), y(ld,n)
    do i = 1, n ! new
      y(1,i) = 0.5d0 * x(1,n+1-i)
    end do
  end subroutine

  ! One copy, in a loop of the caller: each call may read what the one before has written.
  subroutine one_copy(n, only)
    integer :: n, t
    type(stage) :: only
    do t = 1, n-1
      call halve(n, n, only%from(t,1), only%to(t+1,1))
    end do
  end subroutine

  subroutine look_up(n, at, table, y)
    integer :: n, i, j
    integer(8) :: at(n,n)
    real(8) :: table(*), y(n,n)
    do i = 1, n ! new
      do j = 1, n
        y(i,j) = table(at(i,j))
      end do
    end do
  end subroutine

  ! A copy that reads a table at addresses without bounds.
  subroutine copy_with_table(n, at, only)
    integer :: n
    integer(8) :: at(n,n)
    type(stage) :: only
    call look_up(n, at, only%from, only%to)
  end subroutine

  subroutine add(n, ldx, ldy, x, y)
    integer :: n, ldx, ldy, i, j
    real(8) :: x(ldx,*), y(ldy,*)
    do i = 1, n ! new
      do j = 1, n
        y(i,j) = y(i,j) + x(i,j)
      end do
    end do
  end subroutine

  ! A copy for two blocks of one matrix, whose ranges of addresses overlap.
  subroutine copy_for_blocks(n, ldx, ldy, x, y)
    integer :: n, ldx, ldy
    real(8) :: x(ldx,*), y(ldy,*)
    call add(n, ldx, ldy, x, y)
  end subroutine
end module

! Calls through these are not inlined.
module callers
  use routines
  procedure(two_copies), pointer :: run_two
  procedure(one_copy), pointer :: run_one
  procedure(copy_with_table), pointer :: run_table
  procedure(copy_for_blocks), pointer :: run_blocks
end module

program main
  use callers
  implicit none
  integer, parameter :: side = 300
  real(8), allocatable, target :: u(:,:), v(:,:), w(:,:), z(:,:)
  integer(8), allocatable :: at(:,:)
  integer :: n, i
  run_two => two_copies
  run_one => one_copy
  run_table => copy_with_table
  run_blocks => copy_for_blocks
  n = side + command_argument_count()
  allocate(u(n,n), v(n,n), w(n,n), z(n,n))
  call random_init(.true., .true.)
  call random_number(u)
  call random_number(v)
  call random_number(w)
  call random_number(z)
  at = reshape([(int(mod(7 * i, n * n) + 1, 8), i = 1, n * n)], [n, n])
  call run_two(n, stage(u, v), stage(w, z))
  call run_two(n, stage(u, v), stage(v, u))
  print '(4z17)', sum(u), sum(v), sum(w), sum(z)
  call run_one(n, stage(w, z))
  call run_one(n, stage(w, w))
  print '(2z17)', sum(w), sum(z)
  call run_table(n, at, stage(u, v))
  call run_blocks(n / 2, n, n, u(1,1), u(n/2+1,1))
  call run_blocks(n / 2, n, n, u(n/2+1,2), u(1,1))
  print '(2z17)', sum(u), sum(v)
end program
