! Reports give Fortran's subscripts and directives.
! flags: -w
program main
  type particle
    real :: x, v
  end type
  real :: a(0:9, 5), b(100), s
  real, allocatable :: c(:), d(:, :)
  type(particle) :: p(-2:7)
  integer :: i, j

  a = 0
  !$acc data copyin(a) ! NOTE "copyin(a)"
  call fill(a(9:0:-1, :))
  s = a(3, 2) ! FAULT stale-host "'a(3,2)'" "'!$acc update self(a)'"
  print *, s
  !$acc end data

  allocate (c(-5:94), d(2:11, 3:12))
  c = 1
  d = 2
  !$acc enter data copyin(c)
  c(7) = 5
  !$acc parallel loop present(c) copyout(b)
  do i = -5, 94
    b(i + 6) = c(i) ! FAULT stale-device "'c(7)'"
  end do

  !$acc parallel loop
  do i = 2, 100
    b(i) = b(i - 1) + 1 ! FAULT race "'b(2)'"
  end do

  !$acc parallel loop copy(d(:, 3:7))
  do j = 3, 8
    d(4, j) = 1 ! FAULT out-of-section "'d(4,8)', but only d(2,3) to d(11,7)"
  end do

  !$acc parallel loop create(p) reduction(+:s)
  do i = 1, 1
    s = s + p(i)%v ! FAULT never-written "'p(1)%v'"
  end do
  deallocate (c) ! FAULT freed-while-mapped "'!$acc exit data delete(c) finalize'"
contains
  subroutine fill(x)
    real :: x(:, :)
    integer :: i, j
    !$acc parallel loop collapse(2) present(x)
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        x(i, j) = i + j
      end do
    end do
  end subroutine
end program
