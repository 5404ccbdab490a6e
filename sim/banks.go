package sim

// BankSet has a bit for each bank of memory.
type BankSet uint64

// Claim is the rule of arbitration. It adds the wanted banks to those taken in a cycle,
// unless one of them is taken already.
func (taken *BankSet) Claim(wanted BankSet) (granted bool) {
	if *taken&wanted != 0 {
		return false
	}
	*taken |= wanted
	return true
}
