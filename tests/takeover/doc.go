// Package takeover tests kernels that the host core takes over in, and programs whose hot loops weft finds itself.
package takeover
