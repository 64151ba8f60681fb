! Each kind of array, with any lower bound, gets an implicit clause of the right size.
! also: -O0 -g
module arrays
  real(8), allocatable :: shared(:, :)
  integer :: table(-2:5)
contains
  subroutine explicit(a, n, m)
    integer :: n, m, i, j
    real :: a(0:n, -1:m), automatic(n)
    !$acc parallel loop
    do i = 1, n
      automatic(i) = i
    end do
    !$acc parallel loop collapse(2)
    do j = -1, m
      do i = 1, n
        a(i, j) = automatic(i) + 100 * j
      end do
    end do
  end subroutine

  subroutine assumed_shape(a, by)
    real :: a(2:, :), by
    integer :: i, j
    !$acc kernels
    do j = 1, size(a, 2)
      do i = lbound(a, 1), ubound(a, 1)
        a(i, j) = a(i, j) + by * i
      end do
    end do
    !$acc end kernels
  end subroutine

  subroutine assumed_size(a, n, m)
    integer :: n, m, j
    real :: a(n, *)
    !$acc parallel loop copy(a(:, 2:m))
    do j = 2, m
      a(n, j) = -j
    end do
  end subroutine

  subroutine packed(a)
    real, contiguous :: a(:)
    !$acc kernels
    a = 2 * a
    !$acc end kernels
  end subroutine
end module

program main
  use arrays
  real :: a(0:4, -1:3), wanted(0:4, -1:3)
  real, target :: t(10, 6)
  real, pointer :: p(:, :)
  integer, allocatable :: scalar
  integer :: i, j

  a = 0
  call explicit(a, 4, 3)
  if (a(0, 0) /= 0 .or. a(4, 3) /= 304 .or. a(1, -1) /= -99) error stop "explicit shape"

  wanted = a
  wanted(4:0:-2, 0:2) = wanted(4:0:-2, 0:2) + spread([2, 3, 4], 2, 3)
  call assumed_shape(a(4:0:-2, 0:2), 1.0)
  if (any(a /= wanted)) error stop "a reversed section"
  wanted = wanted + spread([4, 6, 8, 10, 12], 2, 5)
  call assumed_shape(a, 2.0)
  if (any(a /= wanted)) error stop "a whole array"
  call assumed_shape(a(3:2, :), 2.0)
  if (any(a /= wanted)) error stop "an empty section"

  call assumed_size(a, 5, 4)
  wanted(4, 0:2) = [-2, -3, -4]
  call packed(a(1, :))
  wanted(1, :) = 2 * wanted(1, :)
  if (any(a /= wanted)) error stop "assumed size"

  allocate (shared(-3:3, 7:8), scalar)
  !$acc parallel loop collapse(2)
  do j = 7, 8
    do i = -3, 3
      shared(i, j) = i * j
      if (j == 7 .and. i >= -2) table(i) = i
      if (i == 0 .and. j == 8) scalar = 42
    end do
  end do
  if (shared(-3, 8) /= -24 .or. table(-2) /= -2 .or. table(3) /= 3 .or. scalar /= 42) error stop "in a module"

  t = 0
  p(0:, 5:) => t(2:10:4, 6:1:-5)
  !$acc parallel loop
  do i = 0, 2
    p(i, 5) = i + 1
    p(i, 6) = -p(i, 5)
  end do
  if (t(10, 6) /= 3 .or. t(2, 1) /= -1 .or. count(t /= 0) /= 6) error stop "a pointer"
  deallocate (shared, scalar)
end program
