! Device code may aim a pointer elsewhere, and allocate for itself.
! also: -O0
module scratch
contains
  real function total_of(n)
    !$acc routine seq
    integer :: n, i
    real, allocatable :: work(:)
    allocate (work(n))
    do i = 1, n
      work(i) = i
    end do
    total_of = sum(work)
  end function

  subroutine clear(x, n)
    !$acc routine seq
    integer :: n
    real :: x(n)
    x = 0
  end subroutine
end module

program main
  use scratch
  real, target :: a(4, 10)
  real, pointer :: column(:)
  integer :: j
  a = 1
  !$acc parallel loop private(column)
  do j = 1, 10
    column => a(:, j)
    column(2) = total_of(j)
  end do
  if (a(2, 10) /= 55 .or. a(1, 10) /= 1) error stop "a private pointer"
  !$acc parallel loop
  do j = 3, 4
    call clear(a(j, :), 10)
  end do
  if (any(a(3:4, :) /= 0) .or. a(2, 4) /= 10) error stop "a copy for a row"
end program
