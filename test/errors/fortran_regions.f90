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

subroutine masked(a)
  real :: a(4, 4)
  integer :: i, j
  !$acc parallel loop & ! ERROR "loses the mask"
  !$acc copy(a)
  ! A comment.
  outer: DO CONCURRENT (i = 1:min(3, 4), &
                        j = 1:4, a(i, j) == 2)
    a(i, j) = 0
  end do outer
  !$acc parallel loop
  do concurrent (i = 1:min(3, 4), j = 1:4)
    a(i, j) = 0
  end do
end subroutine
