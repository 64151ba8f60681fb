! Heat spreads into a plate from one edge.
program diffusion
  use plates
  implicit none
  type(plate) :: p
  real(wp) :: change
  integer :: step

  call make_plate(p, 200)
  do step = 1, 500
    call relax(p, change)
  end do
  print "(a, f0.6, a, f0.6)", "mean temperature ", mean_of(p%next), ", last change ", change
  !$acc exit data delete(p%next, p%now, p)
end program
