package clang

import (
	"bytes"
	"regexp"
)

// Clang 22's optimiser drops a memmove that follows a memset of its destination, even if the source
// reaches past the bytes that were set. Clang 19 is the last release known to be right, so later ones
// see memmove under another name.

const (
	intrinsicMove = "@llvm.memmove."
	hiddenMove    = "@weft.memmove."
)

var (
	dropsMoves      = regexp.MustCompile(`clang version [2-9]\d\.`)
	moveDeclaration = regexp.MustCompile(`(?m)^declare void @llvm\.memmove\..*\n`)
)

func hideMoves(text []byte) []byte {
	if !bytes.Contains(text, []byte(intrinsicMove)) || !bytes.Contains(text, []byte("@llvm.memset.")) || !dropsMoves.Match(text) {
		return text
	}
	// Only an intrinsic may have this attribute.
	text = moveDeclaration.ReplaceAllFunc(text, func(line []byte) []byte { return bytes.ReplaceAll(line, []byte(" immarg"), nil) })
	return bytes.ReplaceAll(text, []byte("void "+intrinsicMove), []byte("void "+hiddenMove))
}

func revealMoves(text []byte) []byte {
	if !bytes.Contains(text, []byte("declare void "+hiddenMove)) {
		return text
	}
	// The optimiser may have made moves of its own, and one declaration serves them all.
	text = moveDeclaration.ReplaceAll(text, nil)
	return bytes.ReplaceAll(text, []byte("void "+hiddenMove), []byte("void "+intrinsicMove))
}
