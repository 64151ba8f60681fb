! The ways to make a type-bound call on an object that changes from one iteration to the next.
module cells
  type cell
    real :: w = 2
  contains
    procedure :: weight
    procedure, non_overridable :: fixed
  end type
  type slot
    class(cell), allocatable :: held
    type(cell) :: plain
  end type
contains
  real function weight(this)
    class(cell) :: this
    weight = this%w
  end function
  real function fixed(this)
    class(cell) :: this
    fixed = this%w
  end function
end module

program main
  use cells
  type(slot) :: slots(4)
  class(cell), allocatable :: alike(:)
  real :: y(4)
  integer :: i, k

  allocate (alike(4))
  !$acc enter data copyin(slots)
  do i = 1, 4
    allocate (slots(i)%held)
    slots(i)%held%w = i
    !$acc enter data copyin(slots(i)%held)
  end do
  k = 1
  !$acc parallel loop
  do i = 1, 4
    y(i) = slots(i)%held%fixed() + 10 * slots(i)%plain%weight() + 100 * weight(slots(i)%held)
    y(i) = y(i) + 1000 * alike(i)%weight() + 10000 * slots(k)%held%weight()
  end do
  if (y(3) /= 12323) error stop "bindings"
  do i = 1, 4
    !$acc exit data delete(slots(i)%held)
  end do
  !$acc exit data delete(slots)
end program
