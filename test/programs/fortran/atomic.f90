! Each form of atomic, in a region and on the host.
program main
  integer, parameter :: n = 2000
  integer :: next, slots(n), bins(4), largest, seen, i, mine
  real(8) :: total
  logical :: flag
  next = 0
  bins = 0
  largest = 0
  total = 0
  flag = .false.
  !$acc parallel loop copy(next, largest, total, flag) private(mine, seen)
  do i = 1, n
    !$acc atomic capture
    next = next + 1
    mine = next
    !$acc end atomic
    slots(mine) = i
    !$acc atomic
    bins(1 + mod(i, 4)) = bins(1 + mod(i, 4)) + 1
    !$acc atomic update
    largest = max(largest, i)
    !$acc atomic
    total = 0.5d0 * i + total
    !$acc atomic write
    flag = .true.
    !$acc atomic read
    seen = next
    if (seen < mine) slots(mine) = 0
  end do
  if (next /= n .or. sum(slots) /= n * (n + 1) / 2) error stop "capture"
  if (any(bins /= n / 4) .or. largest /= n .or. total /= n * (n + 1) / 4 .or. .not. flag) error stop "update"
  !$acc atomic capture
  mine = bins(2)
  bins(2) = 7
  !$acc end atomic
  if (mine /= n / 4 .or. bins(2) /= 7) error stop "on the host"
end program
