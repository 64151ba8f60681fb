! What cannot be translated is an error at its line.
! flags: -acc=sim
subroutine assumed_size(a, n)
  real :: a(*)
  integer :: i, n
  !$acc parallel loop copy(a) ! ERROR "'a' has an assumed size, so 'copy' needs its bounds"
  do i = 1, n
    a(i) = 0
  end do
end subroutine

subroutine orphaned(x)
  real :: x
  !$acc loop ! WARNING "the host runs this loop"
  do i = 1, 10
    x = x + i
  end do
end subroutine
