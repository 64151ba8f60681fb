! An assignment in a region that would have to allocate its left side stops the program.
! prints: reached
! fails: shape
program main
  real, allocatable :: a(:), b(:)
  allocate (a(3), b(4), source=1.0)
  print *, "reached"
  flush (6)
  !$acc kernels
  a = b + 1
  !$acc end kernels
end program
