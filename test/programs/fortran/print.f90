! A region prints scalars and strings, with a format or without.
! prints: value 7 T
! prints: x=  1.50, name
program main
  real :: x = 1.5
  integer :: k = 7
  character(8) :: word = "name"
  !$acc serial
  print *, "value", k, k > 0
  write (*, "('x=', f6.2, ',', 1x, a)") x, word(1:4)
  !$acc end serial
end program
