! Flang leaves a loop as branches if anything inside it jumps. Those that a directive applies to are still shared out.
! also: -O0
program main
  integer, parameter :: n = 200
  integer :: steps(n), grid(n, 7), found, i, j, k, x, stride
  integer(1) :: small

  !$acc parallel loop private(x)
  do i = 1, n
    x = i
    do k = 0, 500
      if (x == 1) exit
      select case (mod(x, 2))
      case (0)
        x = x / 2
        cycle
      end select
      x = 3 * x + 1
    end do
    steps(i) = k
  end do
  if (steps(27) /= 111 .or. steps(1) /= 0) error stop "exit and cycle"

  grid = 0
  stride = -3
  !$acc parallel loop collapse(2)
  do j = 7, 1, stride
    do i = 1, n, 2
      select case (i)
      case (:3)
        grid(i, j) = 1
      case (5, 9:11)
        grid(i, j) = 2
      case (n - 1:)
        go to 10
      case default
        grid(i, j) = 3
      end select
      grid(i, j) = grid(i, j) * j
10    continue
    end do
  end do
  if (sum(grid) /= 12 * (2 + 6 + 3 * 94) .or. grid(n - 1, 4) /= 0) error stop "select case and goto"

  !$acc kernels
  rows: do j = 1, 7
    do i = 1, n
      if (grid(i, j) == 8) exit rows
    end do
  end do rows
  found = 1000 * j + i
  x = 0
  do while (x * x < found)
    x = x + 1
  end do
  !$acc end kernels
  if (found /= 4005 .or. x /= 64 .or. i /= 5) error stop "a search"

  !$acc parallel loop gang
  do j = 1, 7
    if (j > 100) error stop "never"
    !$acc loop vector
    do i = 1, n
      go to (20, 30), mod(i, 3)
      grid(i, j) = 0
      cycle
20    grid(i, j) = 1
      cycle
30    grid(i, j) = 2
    end do
    do k = 1, 3
    end do
    steps(j) = k
  end do
  if (sum(grid) /= 7 * (67 + 134) .or. any(steps(1:7) /= 4)) error stop "a computed goto"

  x = 0
  !$acc serial copy(x)
  do small = 1, huge(small)
    x = x + 1
  end do
  do k = huge(k) - 2, huge(k)
    x = x + 1
  end do
  !$acc end serial
  if (x /= 130) error stop "counters that reach their largest values"
  ! A routine needs no interface.
  call acc_wait_all
end program
