! The routines of the module openacc, host_data, deviceptr and queues.
module on_device
contains
  subroutine double(a, n)
    integer :: n
    real :: a(n)
    !$acc kernels deviceptr(a)
    a = 2 * a
    !$acc end kernels
  end subroutine

  subroutine double_shaped(a)
    real :: a(:)
    !$acc data deviceptr(a)
    !$acc kernels default(present)
    a = 2 * a
    !$acc end kernels
    !$acc end data
  end subroutine
end module

program main
  use on_device
  use openacc
  use iso_c_binding
  type holder
    real, pointer :: p(:) => null()
  end type
  type(holder) :: holders(2)
  real, target :: a(100), b(100)
  real, allocatable :: c(:)
  real, pointer :: raw(:)
  type(c_ptr) :: memory
  character(60) :: name
  logical :: on_host
  integer :: i

  call acc_get_property_string(acc_get_device_num(acc_device_current), acc_get_device_type(), acc_property_name, name)
  if (name == "" .or. acc_get_num_devices(acc_get_device_type()) < 1) error stop "devices"

  a = 1
  c = [(i, i = 1, 50)]
  call acc_copyin(a)
  call acc_copyin_async(c(1), 200, 3)
  call acc_wait(3)
  if (.not. acc_is_present(a(2:9)) .or. .not. acc_is_present(c, 200_8)) error stop "copyin"
  !$acc host_data use_device(a, c)
  call double(a, 100)
  call double_shaped(c)
  !$acc end host_data
  call acc_update_self_async(c, async_arg=1)
  !$acc wait(1)
  if (c(50) /= 100 .or. .not. acc_async_test(1)) error stop "host_data"
  call acc_delete(c)

  holders(2)%p(0:) => a(11:)
  !$acc data create(holders)
  call acc_attach(holders(2)%p)
  !$acc parallel loop
  do i = 2, 2
    holders(i)%p(0) = size(holders(i)%p)
  end do
  call acc_detach(holders(2)%p)
  !$acc end data
  call acc_copyout(a)
  if (a(11) /= 90 .or. a(12) /= 2) error stop "attach"

  memory = acc_malloc(c_sizeof(a))
  call acc_memcpy_to_device(memory, a, 400)
  call c_f_pointer(memory, raw, [100])
  call double(raw, 100)
  call acc_memcpy_from_device(b, memory, 400)
  call acc_free(memory)
  if (any(b /= 2 * a)) error stop "device memory"

  !$acc serial copyout(on_host) if(.false.)
  on_host = acc_on_device(acc_device_host)
  !$acc end serial
  if (.not. on_host) error stop "acc_on_device"
end program
