! Reports name private copies by their subscripts, and fixes name the variable, in a main program that has no name.
! flags: -w
type field
  real, allocatable :: h(:, :)
end type
type(field) :: b
real(8) :: a(9), fixed(0:2, 4:5)
real(8), allocatable :: w(:)

allocate (w(-2:2), b%h(0:3, 0:3))
w = 1
fixed = 1
!$acc parallel loop firstprivate(w)
do i = 1, 9
  w(0) = i ! FAULT race "'w(0)'"
  a(i) = 1
end do

!$acc parallel firstprivate(fixed)
!$acc loop vector
do i = 1, 9
  fixed(1, 5) = i ! FAULT race "'fixed(1,5)'"
end do
a(1) = fixed(1, 5)
!$acc end parallel

b%h = 0
!$acc enter data copyin(b, b%h)
!$acc kernels present(b)
b%h = 1
!$acc end kernels
print *, b%h(3, 0) ! FAULT stale-host "'!$acc update self(b%h)'"
!$acc exit data delete(b%h, b)
end
