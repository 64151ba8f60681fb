! Heat spreads into a plate from one edge. Each rank has some of the columns, and if it can a device of its own.
program mpi_diffusion
  use mpi
  use openacc
  implicit none
  integer, parameter :: wp = kind(1.0d0), n = 200
  real(wp), allocatable :: now(:, :), next(:, :)
  real(wp) :: own_heat, heat
  integer :: rank, ranks, first, last, step, error

  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  call acc_set_device_num(mod(rank, acc_get_num_devices(acc_get_device_type())), acc_get_device_type())

  first = rank * n / ranks + 1
  last = (rank + 1) * n / ranks
  allocate (now(0:n + 1, first - 1:last + 1), next(n, first:last))
  now = 0
  if (rank == 0) now(:, 0) = 100

  !$acc data copyin(now) create(next)
  do step = 1, 200
    call pass_column(last, rank + 1, first - 1, rank - 1)
    call pass_column(first, rank - 1, last + 1, rank + 1)
    !$acc kernels
    next = (now(0:n - 1, first:last) + now(2:n + 1, first:last) &
            + now(1:n, first - 1:last - 1) + now(1:n, first + 1:last + 1)) / 4
    now(1:n, first:last) = next
    !$acc end kernels
  end do
  !$acc kernels
  own_heat = sum(next)
  !$acc end kernels
  !$acc end data

  call mpi_reduce(own_heat, heat, 1, mpi_double_precision, mpi_sum, 0, mpi_comm_world, error)
  if (rank == 0) print "(a, f0.6)", "mean temperature ", heat / n**2
  call mpi_finalize(error)

contains

  ! Sends one column to a neighbour, and receives another from the other. They go by the host, so any MPI will do.
  subroutine pass_column(sent, receiver, received, sender)
    integer, intent(in) :: sent, receiver, received, sender
    !$acc update self(now(:, sent))
    call mpi_sendrecv(now(0, sent), n + 2, mpi_double_precision, neighbour(receiver), 0, &
                      now(0, received), n + 2, mpi_double_precision, neighbour(sender), 0, &
                      mpi_comm_world, mpi_status_ignore, error)
    !$acc update device(now(:, received))
  end subroutine

  integer function neighbour(other)
    integer, intent(in) :: other
    neighbour = merge(other, mpi_proc_null, other >= 0 .and. other < ranks)
  end function
end program
