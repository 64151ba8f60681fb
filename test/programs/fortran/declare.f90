! A declare directive follows a module's allocatable through allocation in another file, and holds for a common block.
! with: declare_module.f90
! also: -O0
program main
  use declared
  use openacc
  real :: results(8), offset
  integer :: i, round
  common /settings/ i_unused, offset
  !$acc declare create(/settings/)

  do round = 1, 2
    allocate (coefficients(round:8 * round))
    if (.not. acc_is_present(coefficients)) error stop "allocation"
    coefficients = round
    scale = 10 * round
    offset = 0.5
    !$acc update device(coefficients, scale, offset)
    !$acc parallel loop
    do i = 1, 8
      results(i) = weighted(i) + offset
    end do
    if (results(8) /= 10 * round * round + 8 * round + 3.5) error stop "a routine's globals"
    deallocate (coefficients)
  end do
  !$acc serial
  scale = -1
  !$acc end serial
  !$acc update self(scale)
  if (scale /= -1) error stop "a scalar of another file"
  call scoped(results, 8)
  if (results(8) /= 16) error stop "in a procedure"
end program
