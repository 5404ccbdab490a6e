//go:build unix

package native

import (
	"syscall"

	"golang.org/x/sys/cpu"

	"github.com/weft/weft/internal/sim/memory"
	"github.com/weft/weft/sim/internal/code"
)

// supported takes LZCNT for granted, as every processor with BMI2 has it.
func supported() bool {
	has := &cpu.X86
	return has.HasAVX2 && has.HasBMI1 && has.HasBMI2 && has.HasFMA && has.HasPOPCNT
}

// enter calls a prologue, which goes on to entry. The registers are as in emit.go.
//
//go:noescape
func enter(prologue, entry *byte, frame *uint64, windows *memory.Window, count int) code.PC

func mapWritable(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func makeExecutable(pages []byte) error {
	return syscall.Mprotect(pages, syscall.PROT_READ|syscall.PROT_EXEC)
}

func unmap(pages []byte) {
	_ = syscall.Munmap(pages) // it fails only for what is not mapped
}
