package syntax

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/weft/weft/ir/ssa"
)

// ignoredAttributes are the words of LLVM 14 to 22 that may decorate a symbol, a
// parameter or a call without changing what weft computes. Any may take
// arguments in parentheses. The list is closed, as an unknown word may matter.
var ignoredAttributes = wordSet(`
	dso_local dso_preemptable default hidden protected dllimport dllexport
	unnamed_addr local_unnamed_addr addrspace externally_initialized comdat
	no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit

	ccc fastcc coldcc tailcc swiftcc swifttailcc ghccc anyregcc cxx_fast_tlscc
	preserve_mostcc preserve_allcc preserve_nonecc x86_64_sysvcc x86_vectorcallcc
	x86_regcallcc aarch64_vector_pcs spir_func spir_kernel ptx_device ptx_kernel
	aarch64_sve_vector_pcs riscv_vector_cc cfguard_checkcc graalcc webkit_jscc hhvmcc hhvm_ccc
	intel_ocl_bicc x86_stdcallcc x86_fastcallcc x86_thiscallcc

	allocalign allocptr byref captures dead_on_return dead_on_unwind dereferenceable
	dereferenceable_or_null immarg initializes inreg nest nocapture noext
	nofpclass nonnull noundef range readnone readonly returned sret swiftasync
	swifterror swiftself writable writeonly zeroext

	allockind allocsize alwaysinline argmemonly builtin cold convergent
	coro_elide_safe coro_only_destroy_when_complete denormal_fpenv
	disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable
	inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory minsize
	mustprogress naked nobuiltin nocallback nocf_check nocreateundeforpoison
	nodivergencesource noduplicate nofree noimplicitfloat noinline nomerge nonlazybind
	noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync
	nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine
	returns_twice safestack sanitize_address sanitize_alloc_token sanitize_hwaddress
	sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime
	sanitize_realtime_blocking sanitize_thread sanitize_type shadowcallstack skipprofile
	speculatable speculative_load_hardening ssp sspreq sspstrong strictfp uwtable
	vscale_range willreturn`)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (p *parser) parseAttributes() Param {
	var param Param
	for p.parseAttribute(&param) {
	}
	return param
}

// parseAttribute reads one attribute into param, if the text has one next.
func (p *parser) parseAttribute(param *Param) bool {
	switch {
	case p.kind == hashToken && isDigit(p.text[0]):
		p.next()
	case p.accept(stringToken):
		if p.accept('=') {
			p.take(stringToken, "the attribute's value")
		}
	case p.kind != wordToken || isDigit(p.text[0]):
		return false
	case ignoredAttributes[p.text]:
		p.next()
		p.skipArguments()
	case p.acceptWord("noalias"):
		param.NoAlias = true
	case p.acceptWord("align"):
		param.Alignment = p.parseAlignment()
	case p.acceptWord("byval"):
		param.ByValue = p.parseTypeArgument()
	case p.acceptWord("elementtype"):
		param.Element = p.parseTypeArgument()
	case p.acceptWord("signext"):
		param.SignExtend = true
	case p.acceptWord("alignstack"):
		param.StackAlignment = p.parseAlignment()
	case p.acceptWord("section") || p.acceptWord("partition") || p.acceptWord("code_model") || p.acceptWord("gc"):
		p.take(stringToken, "a name in quotes")
	case p.acceptWord("cc"):
		p.parseNumberedConvention(p.text)
	case strings.HasPrefix(p.text, "cc"):
		p.parseNumberedConvention(p.text[len("cc"):])
	default:
		return false
	}
	return true
}

func (p *parser) parseTypeArgument() *Type {
	p.expect('(')
	t := p.parseType()
	p.expect(')')
	return t
}

func (p *parser) parseNumberedConvention(digits string) {
	const win64 = 79 // it has a va_list of its own
	if number, err := strconv.Atoi(digits); err != nil || number == win64 {
		p.refuseWord("unknown calling convention")
	}
	p.next()
}

func (p *parser) parseAlignment() uint64 {
	line := p.line
	parenthesised := p.accept('(')
	alignment := p.unsigned()
	if bits.OnesCount64(alignment) != 1 || alignment > 1<<32 {
		p.failAt(line, "alignment %d is not a power of two up to 2^32", alignment)
	}
	if parenthesised {
		p.expect(')')
	}
	return alignment
}

// parseFlags reads the modifiers that follow an opcode. Those it drops only make
// more results poison.
func (p *parser) parseFlags() (flags Flags, fastMath ssa.FastMath) {
	for p.kind == wordToken {
		switch p.text {
		case "nsw":
			flags |= NoSignedWrap
		case "nuw":
			flags |= NoUnsignedWrap
		case "disjoint":
			flags |= Disjoint
		case "nneg":
			flags |= NonNegative
		case "volatile":
			flags |= volatile
		case "weak":
			flags |= weakExchange
		case "atomic":
			flags |= atomic
		case "inrange":
			p.next()
			p.skipArguments()
			continue
		case "inbounds":
			flags |= InBounds
		case "nusw", "exact", "samesign":
		default:
			liberty := ssa.ParseFastMath(p.text)
			if liberty == 0 {
				return flags, fastMath
			}
			fastMath |= liberty
		}
		p.next()
	}
	return flags, fastMath
}
