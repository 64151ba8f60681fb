! A 'seq' loop leaves its counter as a plain loop does.
! also: -O0
program main
  integer :: found(400), ends(400), i, j
  i = -99
  !$acc parallel loop
  do j = 1, 400
    !$acc loop seq
    do i = 1, 400
      if (i == j) exit
    end do
    found(j) = i
    !$acc loop seq
    do i = 1, j
      ends(j) = 0
    end do
    ends(j) = i
  end do
  if (any(found /= [(j, j = 1, 400)])) error stop "after exit"
  if (any(ends /= found + 1)) error stop "after the last trip"
end program
