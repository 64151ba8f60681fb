! A common block whose values are given in this file can be in a clause, and in a declare directive.
! also: -O0
block data
  real(8) :: wide
  character(3) :: tag
  common /declared/ wide, gain, unset(3), tag
  common /copied/ counts(4), shift
  data wide/2.5d0/, gain/1.5/, tag/"abc"/, counts/1, 2, 3, 4/
end block data

real function scaled(i)
  !$acc routine seq
  real(8) :: wide
  character(3) :: tag
  common /declared/ wide, gain, unset(3), tag
  scaled = gain * i + real(wide) + ichar(tag(3:3))
end function

program main
  real(8) :: wide
  character(3) :: tag
  real :: a(4)
  common /declared/ wide, gain, unset(3), tag
  common /copied/ counts(4), shift
  !$acc declare copyin(/declared/)

  !$acc parallel loop
  do i = 1, 4
    a(i) = scaled(i) + gain
  end do
  if (a(4) /= 6 + 2.5 + 99 + 1.5) error stop "declare"

  !$acc data copy(/copied/)
  !$acc parallel loop present(counts)
  do i = 1, 4
    counts(i) = 2 * counts(i)
  end do
  !$acc end data
  if (any(counts /= [2, 4, 6, 8])) error stop "a data clause"

  !$acc enter data copyin(/copied/)
  counts(4) = 9
  !$acc update device(/copied/)
  !$acc serial present(/copied/)
  counts(1) = int(counts(4))
  !$acc end serial
  !$acc exit data copyout(/copied/)
  if (counts(1) /= 9) error stop "update"
end program
