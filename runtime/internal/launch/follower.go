package launch

import "github.com/weft/weft/ir"

// guessFollowers reads from the host code which configuration is likely to be launched after each.
func (k *Kernel) guessFollowers() {
	for at, step := range k.Host.Steps {
		if step.Kind != ir.LaunchStep {
			continue
		}
		if c := k.Configurations[step.Target]; c.follower == nil {
			c.follower = k.nextLaunch(at+1, c)
		}
	}
}

// nextLaunch returns the first configuration other than c on the way from a step, or nil.
// It takes each loop's branch back once, and no other branch.
func (k *Kernel) nextLaunch(at int, c *Configuration) *Configuration {
	taken := map[int]bool{}
	for {
		switch step := &k.Host.Steps[at]; {
		case step.Kind == ir.LaunchStep && k.Configurations[step.Target] != c:
			return k.Configurations[step.Target]
		case step.Kind == ir.ReturnStep, step.Kind == ir.JumpStep && taken[at]:
			return nil
		case step.Kind == ir.JumpStep, step.Kind == ir.BranchStep && step.Target <= at && !taken[at]:
			taken[at] = true
			at = step.Target
		default:
			at++
		}
	}
}
