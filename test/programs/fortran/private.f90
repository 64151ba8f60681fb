! Private copies and reductions of scalars, arrays and sections.
! also: -O0
module copies
contains
  subroutine smooth(a, n, work)
    integer :: n, i, j
    real :: a(n, n), work(0:), automatic(2, n)
    !$acc parallel loop gang private(work, automatic)
    do j = 1, n
      do i = 1, n
        work(i - 1) = a(i, j)
        automatic(2, i) = j
      end do
      a(:, j) = work(n - 1:0:-1) + automatic(2, :)
    end do
  end subroutine

  subroutine add(total, term)
    integer :: total, term
    total = total + term
  end subroutine

  subroutine halve(whole, half)
    integer :: whole, half
    if (whole > 0) then
      half = whole / 2
    else
      half = 0
    end if
  end subroutine

  subroutine fill(array, value)
    real, allocatable :: array(:)
    integer :: value
    array(:) = value
  end subroutine

  ! Passing a scalar does not make it shared.
  subroutine pass_scalars(half, k)
    integer, parameter :: n = 20000
    integer :: totals(n), half, i, k
    totals = 0
    !$acc kernels loop independent
    do i = 1, n
      call halve(2 * mod(i, 50), half)
      do k = 1, 100
        if (k > half) exit
        call add(totals(i), k)
      end do
    end do
    if (sum(totals) /= n / 50 * 20825) error stop "scalars that are arguments"
  end subroutine
end module

program main
  use copies
  integer, parameter :: n = 40
  real :: a(n, n), work(2 * n), largest
  real, allocatable :: seeds(:), bins(:)
  integer :: i, j, k, bits, histogram(0:3, 2)
  logical :: every, some, same, differ
  complex(8) :: z

  a = reshape([(i, i = 1, n * n)], [n, n])
  call smooth(a, n, work(1:2 * n:2))
  if (a(1, 1) /= n + 1 .or. a(n, n) /= n * n + 1) error stop "private arrays"

  allocate (seeds(5:7), bins(3))
  seeds = [1, 2, 3]
  !$acc parallel num_gangs(1) firstprivate(seeds)
  seeds(6) = seeds(6) + seeds(7)
  a(1, 1) = seeds(6)
  !$acc end parallel
  if (a(1, 1) /= 5 .or. seeds(6) /= 2) error stop "firstprivate"

  largest = -1
  bits = 0
  z = 0
  every = .true.
  some = .false.
  same = .true.
  differ = .false.
  histogram = 1
  bins = 0
  !$acc parallel loop reduction(max:largest) reduction(ior:bits) reduction(+:z, histogram, bins(2:3)) &
  !$acc reduction(.and.:every) reduction(.or.:some) reduction(.eqv.:same) reduction(.neqv.:differ)
  do i = 1, 1001
    largest = max(largest, real(mod(i, 77)))
    bits = ior(bits, mod(i, 5))
    z = z + cmplx(1, -i, 8)
    every = every .and. i > 0
    some = some .or. i == 700
    same = same .eqv. i > 3
    differ = differ .neqv. i > 2
    histogram(mod(i, 4), 2) = histogram(mod(i, 4), 2) + 1
    bins(2 + mod(i, 2)) = bins(2 + mod(i, 2)) + 1
  end do
  if (largest /= 76 .or. bits /= 7 .or. z /= (1001, -501501)) error stop "numbers"
  if (.not. every .or. .not. some .or. same .or. .not. differ) error stop "logicals"
  if (any(histogram(:, 2) /= [251, 252, 251, 251]) .or. any(histogram(:, 1) /= 1)) error stop "an array"
  if (any(bins /= [0, 500, 501])) error stop "a section"

  ! Programs name an outer counter in an inner loop's clause, and go on using it.
  !$acc kernels
  !$acc loop independent
  do k = 1, n
    !$acc loop independent private(j, k)
    do j = 1, n
      block
        real :: own(2)
        own = [j, k]
        a(j, k) = own(1) - own(2)
      end block
    end do
  end do
  !$acc end kernels
  if (a(3, 10) /= -7) error stop "an outer counter"

  call pass_scalars(j, k)
  !$acc parallel loop private(bins)
  do j = 1, n
    call fill(bins, j)
    a(1, j) = sum(bins)
  end do
  if (a(1, n) /= 3 * n) error stop "a private allocatable that is an argument"
  deallocate (seeds, bins)
end program
