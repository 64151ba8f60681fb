! The other file of procedures.f90.
module shapes
  implicit none
  abstract interface
    pure real function curve(x)
      real, intent(in) :: x
    end function
  end interface
  type line
    real :: slope = 2
  contains
    procedure :: first => triple_of
    procedure :: at => line_at
  end type
contains
  pure real function triple(x)
    !$acc routine seq
    real, intent(in) :: x
    triple = 3 * x
  end function

  pure real function triple_of(this)
    !$acc routine seq
    class(line), intent(in) :: this
    triple_of = 3 * this%slope
  end function

  pure real function line_at(this, x)
    !$acc routine seq
    class(line), intent(in) :: this
    real, intent(in) :: x
    line_at = this%slope * x
  end function

  subroutine tabulate(f, y)
    procedure(curve) :: f
    real :: y(4)
    integer :: i
    !$acc parallel loop
    do i = 1, 4
      y(i) = f(real(i))
    end do
  end subroutine
end module
