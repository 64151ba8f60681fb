! Fixed form, with the header, a common block and labelled loops.
      PROGRAM MAIN
      INCLUDE 'openacc_lib.h'
      PARAMETER (N = 100)
      COMMON /WORK/ K, A(N), S
      EXTERNAL TWICE
      CALL ACC_INIT(ACC_GET_DEVICE_TYPE())
      S = 0
C$ACC PARALLEL LOOP
C$ACC& REDUCTION(+:S)
      DO 10 I = 1, N
        A(I) = I
        IF (I - 50) 10, 5, 5
    5   S = S + A(I)
   10 CONTINUE
      CALL TWICE
      IF (S .NE. 3825 .OR. A(N) .NE. 2 * N) STOP 1
      END

      SUBROUTINE TWICE
      COMMON /WORK/ K, B(10, 10), S
*$ACC KERNELS
      DO 20 J = 1, 10
      DO 20 I = 1, 10
   20 B(I, J) = 2 * B(I, J)
*$ACC END KERNELS
      END
