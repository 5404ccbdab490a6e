package dfg

import "github.com/weft/weft/sim/internal/native"

// UseScript replaces the script by one that is compiled at once, and may write down so many firings.
func (e *Engine) UseScript(grant int) { e.script = e.newScript(native.AtOnce, grant) }

// DropScript leaves every launch to the actors.
func (e *Engine) DropScript() { e.script = nil }

// ActorFirings counts the firings that no script has made. It needs a profile.
func (e *Engine) ActorFirings() (firings uint64) {
	for _, count := range e.ledger.firings {
		firings += count
	}
	return firings
}
