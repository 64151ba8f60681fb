! Pointers, targets, equivalences and associations may overlap, and then a kernels construct keeps the order.
module aliases
  type patch
    real, allocatable :: u(:)
  end type
contains
  subroutine interleaved(x, y)
    real :: x(:), y(:)
    integer :: i
    !$acc parallel loop
    do i = 1, size(x)
      x(i) = i
      y(i) = -i
    end do
  end subroutine

  subroutine targets(x, y)
    real, target :: x(:), y(:)
    integer :: i
    !$acc kernels
    do i = 1, size(x)
      x(i) = y(i) + 1
    end do
    !$acc end kernels
  end subroutine

  subroutine twins(p, k, l, n)
    type(patch) :: p(:)
    integer :: k, l, n, i
    !$acc kernels
    do i = 2, n
      p(k)%u(i) = p(l)%u(i - 1) + 1
    end do
    !$acc end kernels
  end subroutine
end module

program main
  use aliases
  integer, parameter :: n = 5000
  real, target :: t(n)
  real, pointer :: p(:), q(:)
  real :: pairs(2, n), whole(n), tail(n - 1)
  equivalence (whole(2), tail(1))
  type(patch) :: patches(2)
  integer :: i

  t = 0
  p => t(2:)
  q => t
  !$acc kernels copy(t)
  do i = 1, n - 1
    p(i) = q(i) + 1
  end do
  !$acc end kernels
  if (t(n) /= n - 1) error stop "two pointers"

  t = 0
  !$acc kernels
  do i = 1, n - 1
    p(i) = t(i) + 2
  end do
  !$acc end kernels
  if (t(n) /= 2 * (n - 1)) error stop "a pointer and its target"

  t = 0
  call targets(t(2:), t(:n - 1))
  if (t(n) /= n - 1) error stop "two targets"

  whole = 0
  !$acc kernels copy(whole)
  do i = 1, n - 1
    tail(i) = whole(i) + 1
  end do
  !$acc end kernels
  if (whole(n) /= n - 1) error stop "equivalence"

  pairs = 0
  associate (later => pairs(1, 2:))
    !$acc kernels
    do i = 1, n - 1
      later(i) = pairs(1, i) + 1
    end do
    !$acc end kernels
  end associate
  if (pairs(1, n) /= n - 1) error stop "associate"

  call interleaved(pairs(1, :), pairs(2, :))
  if (pairs(1, n) /= n .or. pairs(2, n) /= -n .or. sum(pairs) /= 0) error stop "interleaved rows"

  allocate (patches(2)%u(n), source=0.0)
  call twins(patches, 2, 2, n)
  if (patches(2)%u(n) /= n - 1) error stop "one component by two subscripts"
end program
