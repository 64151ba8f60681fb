! Components that are allocatable or pointers, read by the host or by the device, and attached with their bounds.
! with: derived_types_module.f90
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
  type, extends(field) :: scaled
    real(8) :: factor = 4
  end type
  type alias
    real(8), pointer :: to(:)
  end type
  type point
    real :: x, y
    integer(1) :: mark
  end type
  type, extends(point) :: particle
    real :: mass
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

  subroutine rescale(this)
    class(field) :: this
    select type (this)
    type is (scaled)
      !$acc kernels
      this%u = this%factor * this%u
      !$acc end kernels
    end select
  end subroutine

  subroutine mark_all(points)
    class(point) :: points(:)
    call mark_packed(points, size(points))
  end subroutine

  subroutine mark_packed(points, n)
    type(point) :: points(n)
    points%x = 1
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
  call dynamic_types
  call changed_descriptors
  call types_of_other_files
end program

subroutine dynamic_types
  use fields
  type(scaled) :: own
  type(particle) :: particles(3)
  own%u = [1, 2]
  call rescale(own)
  if (own%u(2) /= 8) error stop "a component of an extension"
  particles = particle(0, 0, 0, 5)
  !$acc serial
  call mark_all(particles)
  !$acc end serial
  if (any(particles%x /= 1) .or. any(particles%mass /= 5)) error stop "an array of an extension"
  deallocate (own%u)
end subroutine

! The host cannot tell which descriptor these constructs mean, or what it holds.
subroutine changed_descriptors
  use fields
  type(alias) :: aliases(2)
  real(8), target :: ones(2) = 1, twos(2) = 2
  real(8) :: found(3)
  integer :: k
  aliases = [alias(ones), alias(twos)]
  !$acc data copyin(aliases)
  !$acc data copyin(aliases(1)%to, aliases(2)%to)
  k = 1
  !$acc serial
  call advance
  found(1) = aliases(k)%to(1)
  !$acc end serial
  k = 1
  associate (other => k)
    !$acc serial
    other = 2
    found(2) = aliases(k)%to(1)
    !$acc end serial
  end associate
  !$acc serial
  aliases(1:1) = aliases(2:2)
  found(3) = aliases(1)%to(1)
  !$acc end serial
  !$acc end data
  !$acc end data
  if (any(found /= 2)) error stop "a descriptor that the construct changes"
contains
  subroutine advance
    k = k + 1
  end subroutine
end subroutine

subroutine types_of_other_files
  use plain_types
  use iso_c_binding
  type(bag), allocatable :: bags(:)
  class(container), allocatable :: anything
  type(c_ptr), allocatable :: handles(:)
  allocate (bags(2), handles(2))
  allocate (bags(1)%secrets(2))
  if (allocated(anything)) error stop "an abstract type"
  if (bags(2)%count /= 3) error stop "the default value of a type of another file"
end subroutine
