! The temperature of a plate whose edges are held fixed.
module plates
  implicit none
  private
  public :: plate, make_plate, relax, mean_of

  integer, parameter, public :: wp = kind(1.0d0)

  ! Row 0, column 0 and the last of each are the edges.
  type plate
    integer :: n
    real(wp), allocatable :: now(:, :), next(:, :)
  end type

contains

  subroutine make_plate(p, n)
    type(plate), intent(out) :: p
    integer, intent(in) :: n
    p%n = n
    allocate (p%now(0:n + 1, 0:n + 1), p%next(n, n))
    p%now = 0
    p%now(:, 0) = 100
    !$acc enter data copyin(p, p%now) create(p%next)
  end subroutine

  ! Takes one step, and gives the largest change.
  subroutine relax(p, change)
    type(plate), intent(inout) :: p
    real(wp), intent(out) :: change
    integer :: i, j
    change = 0
    !$acc parallel loop collapse(2) reduction(max:change) default(present)
    do j = 1, p%n
      do i = 1, p%n
        p%next(i, j) = (p%now(i - 1, j) + p%now(i + 1, j) + p%now(i, j - 1) + p%now(i, j + 1)) / 4
        change = max(change, abs(p%next(i, j) - p%now(i, j)))
      end do
    end do
    !$acc kernels default(present)
    p%now(1:p%n, 1:p%n) = p%next
    !$acc end kernels
  end subroutine

  real(wp) function mean_of(values)
    real(wp), intent(in) :: values(:, :)
    !$acc kernels present(values)
    mean_of = sum(values) / size(values)
    !$acc end kernels
  end function
end module
