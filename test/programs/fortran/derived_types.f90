! Components that are allocatable or pointers, read by the host or by the device, and attached with their bounds.
! also: -O0
module fields
  type field
    integer :: n = 0
    real(8), allocatable :: u(:)
    real(8), pointer :: view(:, :) => null()
    real :: weights(3) = [1, 2, 3]
    character(4) :: tag = "none"
  contains
    procedure :: fill
  end type
  type, extends(field) :: layered
    type(field), pointer :: next => null()
  end type
  type point
    real :: x, y
    integer(1) :: mark
  end type
contains
  subroutine fill(this, value)
    class(field) :: this
    real(8) :: value
    integer :: i
    !$acc parallel loop
    do i = lbound(this%u, 1), ubound(this%u, 1)
      this%u(i) = value * i + this%weights(2)
    end do
  end subroutine

  pure function middle(a, b) result(c)
    !$acc routine seq
    type(point), intent(in) :: a, b
    type(point) :: c
    c = point((a%x + b%x) / 2, (a%y + b%y) / 2, a%mark)
  end function
end module

program main
  use fields
  type(field), allocatable, target :: many(:)
  type(layered) :: top
  type(point) :: points(10), halves(9)
  real(8), target :: storage(4, 6)
  real(8) :: total
  integer :: i, k

  allocate (many(3))
  !$acc enter data create(many)
  do k = 1, 3
    allocate (many(k)%u(-k:10 * k), source=1d0)
    !$acc enter data copyin(many(k)%u)
  end do
  do k = 1, 3
    !$acc kernels
    many(k)%u(:) = k * many(k)%u(:)
    !$acc end kernels
  end do
  total = 0
  !$acc parallel loop gang present(many) reduction(+:total)
  do k = 1, 3
    !$acc loop vector reduction(+:total)
    do i = lbound(many(k)%u, 1), ubound(many(k)%u, 1)
      total = total + many(k)%u(i)
    end do
  end do
  if (total /= 12 + 2 * 23 + 3 * 34) error stop "descriptors on the device"
  do k = 1, 3
    !$acc exit data copyout(many(k)%u)
  end do
  !$acc exit data delete(many)
  if (many(3)%u(-3) /= 3) error stop "copyout of a component"

  allocate (top%u(0:5))
  call top%fill(2d0)
  if (top%u(0) /= 2 .or. top%u(5) /= 12) error stop "a polymorphic argument"

  storage = 0
  top%view => storage(2:3, 1:6:2)
  do k = 1, 2
    !$acc parallel loop copy(top)
    do i = 1, 3
      top%view(2, i) = i
      if (associated(top%next)) top%view(1, i) = top%next%u(i)
      if (i == 1) top%tag = "set"
    end do
    top%next => many(2)
  end do
  if (sum(storage) /= 12 .or. storage(3, 5) /= 3 .or. top%tag /= "set") error stop "pointers"

  points = [(point(i, -i, 7), i = 1, 10)]
  !$acc kernels
  points%y = 2 * points%y
  do i = 1, 9
    halves(i) = middle(points(i), points(i + 1))
  end do
  !$acc end kernels
  if (halves(9)%x /= 9.5 .or. halves(1)%y /= -3 .or. halves(4)%mark /= 7) error stop "an array of records"
end program
