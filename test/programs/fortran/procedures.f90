! Calls of procedures that are arguments, pointers and bindings.
! with: procedures_module.f90
! also: -O0
module own
  use shapes
  implicit none
  type, extends(line) :: raised
    real :: height = 100
  contains
    procedure :: at => raised_at
    procedure :: put
  end type
  type holder
    procedure(curve), pointer, nopass :: f
  end type
  procedure(curve), pointer :: chosen => null()
contains
  pure real function half(x)
    !$acc routine seq
    real, intent(in) :: x
    half = x / 2
  end function

  pure real function with_no_directive(x)
    real, intent(in) :: x
    with_no_directive = x + 10
  end function

  complex function turned(x)
    !$acc routine seq
    real, intent(in) :: x
    turned = cmplx(-x, x)
  end function

  subroutine negate(x)
    real :: x
    x = -x
  end subroutine

  real function twice(f, x)
    !$acc routine seq
    procedure(curve), optional :: f
    real, intent(in) :: x
    twice = x
    if (present(f)) twice = f(f(x))
  end function

  pure real function raised_at(this, x)
    !$acc routine seq
    class(raised), intent(in) :: this
    real, intent(in) :: x
    raised_at = this%slope * x + this%height
  end function

  subroutine put(this, x)
    class(raised), intent(in) :: this
    real, intent(out) :: x
    x = this%height
  end subroutine

  subroutine apply(f, g, change, y)
    procedure(curve) :: f
    complex, external :: g
    external :: change
    real :: y(4), x
    integer :: i
    !$acc parallel loop
    do i = 1, 4
      x = i
      y(i) = f(x) + twice(f, x) + aimag(g(x))
      call change(y(i))
    end do
  end subroutine

  subroutine sample(object, y, absent)
    class(line) :: object
    class(raised), optional :: absent
    real :: y(4)
    integer :: i
    !$acc parallel loop
    do i = 1, 4
      y(i) = object%at(real(i)) + object%first()
      if (present(absent)) call absent%put(y(i))
    end do
  end subroutine
end module

program main
  use own
  real :: y(4)
  type(holder) :: table(2)
  procedure(curve), pointer :: local
  type(line) :: plain
  type(raised) :: high
  integer :: i

  call tabulate(half, y)
  if (y(3) /= 1.5) error stop "an argument of another file's procedure"
  call apply(triple, turned, negate, y)
  if (y(2) /= -(6 + 18 + 2)) error stop "another file's procedure as an argument"
  call apply(with_no_directive, turned, negate, y)
  if (y(2) /= -(12 + 22 + 2)) error stop "no routine directive"

  chosen => triple
  table(1)%f => half
  table(2)%f => triple
  !$acc parallel loop
  do i = 1, 4
    y(i) = twice(half, 4.0) + twice(triple, 1.0) + twice(x=100.0) + table(mod(i, 2) + 1)%f(2.0)
    if (associated(chosen)) y(i) = y(i) + chosen(1000.0)
  end do
  if (y(1) /= 3116 .or. y(2) /= 3111) error stop "pointers"

  !$acc serial
  local => half
  y(1) = local(8.0)
  !$acc end serial
  if (y(1) /= 4) error stop "a pointer that a region sets"

  call sample(plain, y)
  if (y(4) /= 14) error stop "a binding"
  call sample(high, y)
  if (y(4) /= 114) error stop "a binding that is overridden"
  call sample(plain, y, high)
  if (y(4) /= 100) error stop "a bound subroutine"
end program
