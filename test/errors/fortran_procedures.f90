! What a GPU cannot call. Each error names it as the user does.
! flags: -acc=sim
subroutine varying(y)
  interface
    real function weight()
    end function
  end interface
  type cell
  contains
    procedure, nopass :: weight
  end type
  type slot
    class(cell), allocatable :: held
  end type
  type(slot) :: slots(4)
  real :: y(4)
  !$acc parallel loop
  do i = 1, 4
    y(i) = slots(i)%held%weight() ! ERROR "non_overridable, declare the object type(cell)"
  end do
end subroutine

subroutine intrinsics(a, l, k)
  real :: a(4, 3)
  integer :: l(3), k
  !$acc kernels
  a = erfc_scaled(a) ! ERROR "'erfc_scaled' is not"
  !$acc end kernels
  !$acc kernels
  l = minloc(a, 1, back=.true.) ! ERROR "'minloc' with back="
  !$acc end kernels
  !$acc kernels
  a(:, 1) = norm2(a, 2) ! ERROR "'norm2' with dim="
  !$acc end kernels
  !$acc kernels
  k = selected_int_kind(k) ! ERROR "'selected_int_kind'"
  !$acc end kernels
  !$acc kernels
  k = iall(l) ! ERROR "'iall'"
  !$acc end kernels
end subroutine

subroutine string_function(f, word)
  character(4), external :: f
  character(4) :: word
  !$acc serial
  word = f(1) ! ERROR "a character function that is an argument"
  !$acc end serial
end subroutine
