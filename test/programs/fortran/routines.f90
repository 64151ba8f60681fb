! Routines at each level, in this file and in another, with every way of passing an argument.
! with: routines_module.f90 routines_in_c.c
! also: -O0
program main
  use library
  integer, parameter :: n = 64
  real :: a(n, 5), sums(5), bias
  integer :: values(n), i, j
  character(6) :: words(n)
  type(counter) :: threes

  !$acc parallel
  call fill(a)
  !$acc end parallel
  if (a(n, 5) /= n + 500) error stop "gang"

  !$acc parallel loop gang
  do j = 1, 5
    call add_up(a(:, j), n, sums(j))
  end do
  if (sums(2) /= n * (n + 1) / 2 + 200 * n) error stop "vector"

  bias = 0.5
  !$acc parallel loop
  do i = 1, n
    values(i) = factorial(mod(i, 6)) + length_of("four") + triple(i) + nint(row_sum(a(i, :)) - row_sum(a(i, 1:5:2), 2.0))
    a(i, 1:3) = reversed(a(i, 1:3))
    call spell(i, words(i))
    call internal(i)
  end do
  if (values(5) /= 120 + 4 + 15 + (25 + 1500) - 2 * (15 + 900)) error stop "arguments"
  if (a(7, 1) /= 307 .or. a(7, 3) /= 107) error stop "an array result"
  if (words(1) /= "odd" .or. words(2) /= "even") error stop "strings"
  if (a(7, 5) /= 7.5) error stop "an internal procedure"

  !$acc parallel loop
  do i = 1, 4
    values(i) = threes%stepped(i) + sum(filled(i))
  end do
  if (values(4) /= 12 + 16) error stop "a bound procedure and an allocatable result"

  ! The host has its own versions.
  call fill(a)
  call add_up(a(:, 1), n, sums(1))
  if (sums(1) /= n * (n + 1) / 2 + 100 * n) error stop "on the host"
contains
  subroutine internal(row)
    !$acc routine seq
    integer :: row
    a(row, 5) = row + bias
  end subroutine
end program
