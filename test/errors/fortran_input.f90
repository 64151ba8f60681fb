! A GPU has no input.
! flags: -acc=sim
subroutine reads(a)
  real :: a(10)
  !$acc serial
  read *, a(1) ! ERROR
  !$acc end serial
end subroutine
