! A clause moves its section and nothing else, whatever the strides are.
! devices: sim nvidia
module sections
contains
  subroutine fetch(a)
    integer :: a(:, :)
    !$acc update self(a(2:3, :))
  end subroutine

  subroutine fill(x, y)
    integer :: x(:), y(:), i
    !$acc data copyout(x) copyin(y)
    !$acc parallel loop
    do i = 1, size(x)
      x(i) = y(i) + 1
    end do
    y = -1
    !$acc end data
  end subroutine
end module

program main
  use sections
  use openacc
  integer :: a(0:5, 4), wanted(0:5, 4)
  integer, allocatable :: b(:, :)

  a = 1
  !$acc data copyin(a)
  a = 0
  wanted = 0
  !$acc update self(a(1:2, 2:3), a(5, 4))
  wanted(1:2, 2:3) = 1
  wanted(5, 4) = 1
  if (any(a /= wanted)) error stop "a block"
  a = 0
  wanted = 0
  call fetch(a(5:0:-2, 4:1:-3))
  wanted(1:3:2, 1:4:3) = 1
  if (any(a /= wanted)) error stop "backwards"
  !$acc end data

  a = 5
  call fill(a(1, :), a(2, :))
  if (any(a(1, :) /= 6) .or. any(a(2, :) /= -1) .or. any(a(3, :) /= 5)) error stop "interleaved rows"

  allocate (b(-1:2, 3:9), source=7)
  !$acc enter data create(b(:, 4:6))
  if (.not. acc_is_present(b(:, 5)) .or. acc_is_present(b(:, 7))) error stop "some columns"
  !$acc kernels
  b(:, 4:6) = 8
  !$acc end kernels
  if (any(b /= 7)) error stop "separate memory"
  !$acc exit data copyout(b(:, 4:6))
  if (sum(b) /= 7 * 28 + 12) error stop "copyout"
  deallocate (b)
end program
