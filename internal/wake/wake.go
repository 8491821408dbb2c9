// Package wake lets any goroutine tell one other to look at its state again, without waiting for it.
package wake

// Signal receives once for any number of sends since it last did.
type Signal chan struct{}

// New returns a signal that has not been sent.
func New() Signal { return make(Signal, 1) }

// Send never blocks.
func (s Signal) Send() {
	select {
	case s <- struct{}{}:
	default: // The receiver has yet to take the last one, and will see this change too.
	}
}
