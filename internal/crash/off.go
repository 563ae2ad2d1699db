//go:build !chaos

// Package crash marks the moments at which the chaos test kills the process.
// Without the build tag "chaos" it compiles to nothing.
package crash

// Point marks a state transition.
func Point(string) {}

// Sabotaged reports whether the chaos test has switched off a safeguard, to
// prove that it would notice.
func Sabotaged(string) bool { return false }
