! An absent argument, or something unallocated, may be named where the region does not use it.
! also: -O0
module optionals
contains
  subroutine accumulate(total, shaped, explicit, factor, owned)
    real :: total(4)
    real, optional :: shaped(:), explicit(4), factor
    real, allocatable, optional :: owned(:)
    integer :: i
    !$acc data copyin(shaped, explicit)
    !$acc parallel loop
    do i = 1, 4
      total(i) = 1
      if (present(shaped)) total(i) = total(i) + shaped(i)
      if (present(explicit)) total(i) = total(i) + explicit(i)
      if (present(factor)) total(i) = total(i) * factor
      if (present(owned)) then
        if (allocated(owned)) total(i) = total(i) + owned(i)
      end if
      total(i) = total(i) + or_zero(factor)
    end do
    !$acc end parallel loop
    !$acc end data
    !$acc kernels
    if (present(factor)) total = total + factor
    !$acc end kernels
  end subroutine

  subroutine through_host(total, shaped)
    real :: total(4)
    real, optional :: shaped(2:)
    call launch
  contains
    subroutine launch
      !$acc parallel loop
      do i = 1, 4
        total(i) = second()
      end do
    end subroutine

    real function second()
      second = -1
      if (present(shaped)) second = shaped(3)
    end function
  end subroutine

  real function or_zero(x)
    real, optional :: x
    or_zero = 0
    if (present(x)) or_zero = x
  end function
end module

program main
  use optionals
  real :: total(4), tens(8) = 10
  real, allocatable :: owned(:)
  call accumulate(total)
  if (any(total /= 1)) error stop "all absent"
  call accumulate(total, shaped=tens(1:8:2), owned=owned)
  if (any(total /= 11)) error stop "unallocated"
  allocate (owned(4), source=100.0)
  call accumulate(total, explicit=tens, factor=2.0, owned=owned)
  if (any(total /= 126)) error stop "present"
  deallocate (owned)
  call through_host(total)
  if (any(total /= -1)) error stop "absent in the host procedure"
  call through_host(total, tens)
  if (any(total /= 10)) error stop "present in the host procedure"
end program
