module declared
  real, allocatable :: coefficients(:)
  real :: scale
  real :: constants(3) = [1, 2, 3]
  !$acc declare create(coefficients, scale) copyin(constants)
contains
  real function weighted(i)
    !$acc routine seq
    integer :: i
    weighted = scale * coefficients(lbound(coefficients, 1) + i - 1) + ubound(coefficients, 1) + constants(3)
  end function

  subroutine scoped(a, n)
    integer :: n, i
    real :: a(n), doubled(n)
    real, allocatable :: work(:)
    !$acc declare copyout(a) create(doubled, work)
    allocate (work(n))
    !$acc parallel loop present(work, doubled)
    do i = 1, n
      work(i) = i
      doubled(i) = 2 * work(i)
    end do
    if (n > 100) return
    !$acc kernels present(a, doubled)
    a = doubled
    !$acc end kernels
  end subroutine
end module
