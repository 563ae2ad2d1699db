// Package notdone marks the errors that prove that an action had no effect. The
// journal takes any other error for an unknown outcome.
package notdone

import "errors"

type (
	marked   struct{ error }
	unmarked struct{ error }
)

func (m marked) Unwrap() error   { return m.error }
func (u unmarked) Unwrap() error { return u.error }

// Mark returns err with the mark. Nil stays nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Unmark takes the mark back for good, for an action whose earlier part did happen.
func Unmark(err error) error {
	if !Is(err) {
		return err
	}
	return unmarked{err}
}

// Is reports whether err has the mark.
func Is(err error) bool {
	_, isMarked := errors.AsType[marked](err)
	_, takenBack := errors.AsType[unmarked](err)
	return isMarked && !takenBack
}
