// Package palette has the styles of all output. They use only the terminal's own
// colours, so that its light or dark theme holds without asking the terminal.
package palette

import "charm.land/lipgloss/v2"

// Each style renders one line that is already escaped. The styles are inline, so that Lip Gloss
// does not measure the line for margins, which the screen would pay for hundreds of times a key.
var (
	Plain   = lipgloss.NewStyle().Inline(true)
	Bold    = Plain.Bold(true)
	Faint   = Plain.Faint(true)
	Red     = Plain.Foreground(lipgloss.Red)
	Green   = Plain.Foreground(lipgloss.Green)
	Yellow  = Plain.Foreground(lipgloss.Yellow)
	Blue    = Plain.Foreground(lipgloss.Blue)
	Magenta = Plain.Foreground(lipgloss.Magenta)
	Cyan    = Plain.Foreground(lipgloss.Cyan)
)
