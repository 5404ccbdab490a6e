// Package optimiser holds the end-to-end tests of the optimiser. .ci/faults shows that they can fail.
package optimiser
