package history

import (
	"slices"

	"github.com/servicescale/kubectl-servicescale/internal/decide/fight"
	"github.com/servicescale/kubectl-servicescale/pkg/inspect"
)

// FightFinding returns the finding for a fight that a series of changes shows. Package
// inspect makes all other findings, but it sees only a single snapshot.
func FightFinding(seen fight.Fight, fix string) inspect.Finding {
	return inspect.Finding{
		Code:     inspect.CodeWritersFighting,
		Severity: inspect.SeverityError,
		Message:  seen.String() + "; each round starts and stops pods, so leave the count to one of them",
		Fix:      fix,
	}
}

// IsFight reports whether a finding is about a fight, seen or inferred.
func IsFight(finding inspect.Finding) bool {
	return finding.Code == inspect.CodeWritersFighting
}

// WithFight puts a fight that was seen first among findings, and drops any that was inferred from a snapshot.
func WithFight(findings []inspect.Finding, seen inspect.Finding) []inspect.Finding {
	others := slices.DeleteFunc(findings, IsFight)
	return slices.Insert(others, 0, seen)
}
