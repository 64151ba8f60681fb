package depend

// The analysis gives up on a nest that goes beyond any of these.
const (
	mostSymbols = 200_000
	// mostCounters limits the loops around one access.
	mostCounters = 12
	// mostSteps limits the work of the proofs.
	mostSteps = 100_000
	// mostTerms and largestCoefficient limit a polynomial.
	mostTerms          = 96
	largestCoefficient = 1 << 55
)

// tooComplex is the panic with which it does so.
type tooComplex struct{}

// spend counts one step of a proof.
func (n *Nest) spend() {
	n.steps++
	if n.steps > mostSteps {
		panic(tooComplex{})
	}
}

// attempt reports whether some work ended without meeting a limit.
func attempt(work func()) (ended bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (tooComplex{}) {
			panic(cause)
		}
	}()
	work()
	return true
}

// answer works on a question with a budget of its own, unless the nest is too large.
func (n *Nest) answer(work func()) {
	if !n.gaveUp {
		n.steps = 0
		attempt(work)
	}
}
