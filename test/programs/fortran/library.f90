! The intrinsics that flang leaves to its library give what the host's do.
! reference: -fno-openacc
program main
  real :: b(4, 3), c(3), d(3, 2), x(6), singles(6, 6)
  real(8) :: y(6), doubles(6, 5)
  integer :: i, exponents(6, 2)
  b = 1
  c = [1, 2, 3]
  x = [0.0, -3.75, 1e30, 1e-40, 1.0, 0.1]
  y = [0d0, -3.75d0, 1d300, 1d-310, 1d0, 0.1d0]
  !$acc kernels
  b = b + spread(c, 1, 4)
  d = spread(c(3:1:-1), 2, 2)
  c = spread(x(2), 1, 3)
  do i = 1, 6
    exponents(i, :) = [exponent(x(i)), exponent(y(i))]
    singles(i, :) = [fraction(x(i)), spacing(x(i)), rrspacing(x(i)), scale(x(i), i), set_exponent(x(i), -i), &
                     nearest(x(i), c(1))]
    doubles(i, :) = [fraction(y(i)), spacing(y(i)), rrspacing(y(i)), scale(y(i), i), set_exponent(y(i), -i)]
  end do
  !$acc end kernels
  print *, b, c, d, exponents, singles, doubles
end program
