! A GPU has no input.
! flags: -acc=sim
subroutine reads(a)
  real :: a(10)
  !$acc serial
  read *, a(1) ! ERROR "'input and output' is not supported on a GPU"
  !$acc end serial
end subroutine
