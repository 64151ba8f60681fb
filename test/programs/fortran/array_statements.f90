! Array statements and intrinsics give in a region what they give on the host.
program main
  integer, parameter :: n = 300
  real(8) :: a(n), b(n), m(3, 3), sums(8), wanted_a(n), wanted_b(n), wanted_m(3, 3), wanted_sums(8)
  real(8), allocatable :: c(:), d(:, :)
  integer :: order(n), counts(5), wanted_counts(5), i, j
  logical :: on_device

  allocate (c(n), d(3, n))
  do j = 1, 2
    on_device = j == 2
    a = [(mod(i * 37, 101) - 50, i = 1, n)]
    b = [(i, i = 1, n)]
    order = [(n + 1 - i, i = 1, n)]
    m = reshape([(i, i = 1, 9)], [3, 3])
    !$acc kernels if(on_device)
    a(2:n) = a(1:n - 1)
    b(1:n - 1) = b(2:n) + b(1:n - 1)
    a(n:1:-1) = a
    c = a + b
    d = 1
    d(2, :) = c(order)
    where (a > 0)
      a = -a
    elsewhere
      b = d(2, :)
    end where
    forall (i = 2:n) b(i) = b(i - 1)
    m = matmul(m, transpose(m))
    sums(1) = sum(a)
    sums(2) = maxval(b)
    sums(3) = minval(c, mask=c > 100)
    sums(4) = dot_product(a, b)
    sums(5) = product(m(1, :))
    sums(6) = norm2(m(:, 2))
    sums(7:8) = [sum(d(2, 1:n:3)), maxval(abs(a))]
    counts(1) = count(b > 7)
    counts(2) = maxloc(a, 1)
    counts(3) = merge(1, 0, any(a < -49))
    counts(4) = merge(1, 0, all(b > 0))
    counts(5) = size(d, 2)
    do concurrent (i = 1:n, a(i) < -10)
      a(i) = a(i) / 2
    end do
    !$acc end kernels
    if (on_device) exit
    wanted_a = a
    wanted_b = b
    wanted_m = m
    wanted_sums = sums
    wanted_counts = counts
  end do
  if (any(a /= wanted_a) .or. any(b /= wanted_b) .or. any(m /= wanted_m)) error stop "arrays"
  if (any(abs(sums - wanted_sums) > 1d-9) .or. any(counts /= wanted_counts)) error stop "reductions"
  if (m(1, 1) /= 66 .or. sums(6) /= norm2(m(:, 2)) .and. abs(sums(6) - norm2(m(:, 2))) > 1d-9) error stop "matrix"
  if (sums(7) /= sum(c(n:1:-3)) .or. counts(5) /= n) error stop "sections"
  deallocate (c, d)

  order(:2) = [3, 4]
  j = 7
  !$acc kernels
  counts = [order(2:1:-1), 0, order(:2)]
  do concurrent (i = 1:n) local_init(j)
    j = j + i
    order(i) = j
  end do
  !$acc end kernels
  if (any(counts /= [4, 3, 0, 3, 4])) error stop "a constructor of arrays"
  if (order(n) /= n + 7 .or. j /= 7) error stop "local_init"
end program
