module library
  interface
    integer(c_int) function triple(n) bind(c)
      use iso_c_binding
      !$acc routine seq
      integer(c_int), value :: n
    end function
  end interface
  type counter
    integer :: step = 3
  contains
    procedure :: stepped
  end type
contains
  integer function stepped(this, n)
    !$acc routine seq
    class(counter) :: this
    integer :: n
    stepped = n * this%step
  end function

  function filled(n)
    !$acc routine seq
    integer :: n
    integer, allocatable :: filled(:)
    allocate (filled(n))
    filled(:) = n
  end function

  subroutine fill(a)
    !$acc routine gang
    real :: a(:, :)
    integer :: i, j
    !$acc loop gang
    do j = 1, size(a, 2)
      !$acc loop vector
      do i = 1, size(a, 1)
        if (i < 0) cycle
        a(i, j) = i + 100 * j
      end do
    end do
  end subroutine

  subroutine add_up(column, n, total)
    !$acc routine vector
    integer :: n, i
    real :: column(n), total, own
    own = 0
    !$acc loop vector reduction(+:own)
    do i = 1, n
      own = own + column(i)
    end do
    total = own
  end subroutine

  recursive integer function factorial(n) result(product)
    !$acc routine seq
    integer, value :: n
    product = 1
    if (n > 1) product = n * factorial(n - 1)
  end function

  integer function length_of(text)
    !$acc routine seq
    character(*) :: text
    length_of = len(text)
  end function

  real function row_sum(row, factor)
    !$acc routine seq
    real :: row(:)
    real, optional :: factor
    row_sum = sum(row)
    if (present(factor)) row_sum = factor * row_sum
  end function

  function reversed(x)
    !$acc routine seq
    real :: x(:), reversed(size(x))
    reversed = x(size(x):1:-1)
  end function

  subroutine spell(n, word)
    !$acc routine seq
    integer :: n
    character(*) :: word
    word = "odd"
    if (mod(n, 2) == 0) word = "ev" // "en"
  end subroutine
end module
