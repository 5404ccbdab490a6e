// Package optimiser holds the end-to-end tests of the optimiser.
package optimiser
