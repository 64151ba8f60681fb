! A routine gives on the device what it gives on the host, for each numeric intrinsic.
module intrinsics
  use, intrinsic :: ieee_arithmetic
contains
  subroutine evaluate(x, k, reals, integers, complexes)
    !$acc routine seq
    real(8), intent(in) :: x
    integer, intent(in) :: k
    real(8), intent(out) :: reals(30)
    integer, intent(out) :: integers(24)
    complex(8), intent(out) :: complexes(9)
    complex(8) :: z
    real :: y
    y = real(x)
    z = cmplx(x, 0.5d0 * k + 0.25d0, 8)
    reals(1:10) = [abs(x), sqrt(abs(x)), exp(x), log(1 + x * x), sin(x), cos(x), tan(x), atan2(x, 2d0), tanh(x), erf(x)]
    reals(11:18) = [mod(x, 0.75d0), modulo(x, -0.75d0), sign(2d0, x), aint(x), anint(x), max(x, 0d0), dim(x, 1d0), x**k]
    reals(19:25) = [x**3, x**(-2), abs(x)**1.5d0, hypot(x, 3d0), gamma(1 + abs(x)), abs(z), aimag(z)]
    reals(26:30) = [real(y * y, 8), real(floor(y), 8), log10(abs(x)), asinh(x), real(real(k), 8)]
    integers(1:10) = [nint(x), floor(x), ceiling(x), int(x), mod(k, 3), modulo(k, 3), abs(k), sign(5, k), k**3, 2**k]
    integers(11:18) = [ishft(k, 2), ishft(k, -1), iand(k, 6), ior(k, 8), ieor(k, 5), popcnt(k), leadz(k), not(k)]
    integers(19:24) = [ibits(k, 1, 2), merge(1, 0, btest(k, 1)), transfer(y, 1), merge(1, 0, ieee_is_nan(x)), &
                       merge(1, 0, ieee_is_finite(x)), (-1)**k]
    complexes = [z * z, 1 / z, conjg(z), exp(z), sqrt(z), z**2, z**k, z**1.5d0, -z + 2]
  end subroutine
end module

program main
  use intrinsics
  integer, parameter :: n = 9
  real(8) :: reals(30, n), wanted_reals(30)
  integer :: integers(24, n), wanted_integers(24), i
  complex(8) :: complexes(9, n), wanted_complexes(9)
  !$acc parallel loop
  do i = 1, n
    call evaluate(0.625d0 * i - 3, i - 4, reals(:, i), integers(:, i), complexes(:, i))
  end do
  do i = 1, n
    call evaluate(0.625d0 * i - 3, i - 4, wanted_reals, wanted_integers, wanted_complexes)
    if (any(abs(reals(:, i) - wanted_reals) > 1d-13 * abs(wanted_reals))) error stop "reals"
    if (any(integers(:, i) /= wanted_integers)) error stop "integers"
    if (any(abs(complexes(:, i) - wanted_complexes) > 1d-13 * abs(wanted_complexes))) error stop "complexes"
  end do
end program
