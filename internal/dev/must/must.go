// Package must ends a test at an error that the test is not about.
package must

import "testing"

// Do fails the test at once if err is not nil.
func Do(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Get returns value, and panics if err is not nil. It takes no test, so that it can wrap a call.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
