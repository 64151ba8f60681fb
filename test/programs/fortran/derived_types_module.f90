! This has no directives, so its object is flang's own, which keeps no description of a type that it does not use.
module plain_types
  type, abstract :: container
  end type
  type, private :: secret
    real, allocatable :: items(:)
  end type
  type bag
    type(secret), allocatable :: secrets(:)
    integer :: count = 3
  end type
end module
