package testenv

import "testing"

// Must takes the results of a call that should succeed, as in Must(os.ReadFile(path))(t).
// The function that it returns gives the value, or fails the test.
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// OrPanic is [Must] for code that has no test at hand.
func OrPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
