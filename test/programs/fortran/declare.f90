! A declare directive follows a module's allocatable through allocation in another file, and holds for a common block.
! with: declare_module.f90
! also: -O0
program main
  use declared
  use openacc
  real :: results(8), offset
  real, allocatable :: other(:)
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
  do round = 1, 3
    ! The last assignment keeps its memory, and so the device's values.
    coefficients = [(real(min(round, 2)), i = 1, 8 * min(round, 2))]
    !$acc update device(coefficients) if(round < 3)
    !$acc serial
    results(round) = weighted(1)
    !$acc end serial
  end do
  if (any(results(:3) /= [31, 59, 59])) error stop "an assignment that allocates"
  allocate (other(4), source=1.0)
  call move_alloc(other, coefficients)
  !$acc update device(coefficients)
  !$acc serial
  results(1) = weighted(1)
  !$acc end serial
  if (results(1) /= 27) error stop "move_alloc"
  deallocate (coefficients)
  !$acc serial
  scale = -1
  !$acc end serial
  !$acc update self(scale)
  if (scale /= -1) error stop "a scalar of another file"
  call scoped(results, 8)
  if (results(8) /= 16) error stop "in a procedure"
end program
